package notation

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

// The formats of a year and a week in six digits. Week 1 is the one with 4 January.
const (
	Weeks       = "yyyyww"        // from Monday, as in ISO 8601
	SundayWeeks = "yyyyww-sunday" // as epidemiologists count them
)

// IsWeeks reports whether a format of digits is one of weeks.
func IsWeeks(digits string) bool { return digits == Weeks || digits == SundayWeeks }

func startOfWeek(t time.Time, format string) time.Time {
	if format == SundayWeeks {
		return t.AddDate(0, 0, -int(t.Weekday()))
	}
	return t.AddDate(0, 0, -(int(t.Weekday())+6)%7)
}

// Week returns the year and the week that a day is in.
func Week(t time.Time, format string) (year, week int) {
	middle := startOfWeek(t, format).AddDate(0, 0, 3)
	return middle.Year(), (middle.YearDay()-1)/7 + 1
}

// FirstDay returns the day on which a week starts, and whether the year has that week.
func FirstDay(year, week int, format string) (time.Time, bool) {
	day := startOfWeek(time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC), format).AddDate(0, 0, 7*(week-1))
	found, _ := Week(day, format)
	return day, found == year
}

// FormatWeek prints a year and a week in six digits.
func FormatWeek(t time.Time, format string) string {
	year, week := Week(t, format)
	return fmt.Sprintf("%04d%02d", year, week)
}

// DatePart is a column that completes a column of years.
type DatePart struct {
	Name string `json:"name"`
	// Unit is "quarter", "month", "week" or "day".
	Unit string `json:"unit"`
	// Spellings has the numbers that were written in another way, such as "March" or "03".
	Spellings map[int]string `json:"spellings,omitempty"`
}

// Number returns the part's number in a date.
func (p DatePart) Number(t time.Time) int {
	switch p.Unit {
	case "quarter":
		return (int(t.Month()) + 2) / 3
	case "month":
		return int(t.Month())
	case "week":
		_, week := t.ISOWeek()
		return week
	}
	return t.Day()
}

// Cells writes a date as its year, and then its DateParts.
func (c Column) Cells(t time.Time) []string {
	cells := []string{strconv.Itoa(t.Year())}
	for _, part := range c.DateParts {
		if part.Unit == "week" {
			year, _ := t.ISOWeek()
			cells[0] = strconv.Itoa(year)
		}
		cells = append(cells, cmp.Or(part.Spellings[part.Number(t)], strconv.Itoa(part.Number(t))))
	}
	return cells
}
