// Package period reads lengths and spans of calendar time, and cuts the calendar into
// periods. It works on readings of a clock, held as times in UTC, so every day has 24 hours.
package period

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Reading returns the time at which a clock in UTC reads as t's does.
func Reading(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// Length is a number of calendar months, or else of seconds.
type Length struct{ months, seconds int64 }

// The lengths that have a name.
var (
	Minute  = Length{seconds: 60}
	Hour    = Length{seconds: 3600}
	Day     = Length{seconds: 24 * 3600}
	Week    = Length{seconds: 7 * 24 * 3600}
	Month   = Length{months: 1}
	Quarter = Length{months: 3}
	Year    = Length{months: 12}
)

var units = map[string]Length{
	"min": Minute, "minute": Minute, "h": Hour, "hour": Hour, "hourly": Hour, "d": Day, "day": Day, "daily": Day,
	"w": Week, "week": Week, "weekly": Week, "m": Month, "mo": Month, "month": Month, "monthly": Month,
	"q": Quarter, "quarter": Quarter, "quarterly": Quarter, "y": Year, "year": Year, "yearly": Year,
}

var lengthForm = regexp.MustCompile(`^([1-9]\d{0,4})? ?([a-z]+?)s?$`)

// Parse reads a unit with or without a count, such as "week", "6w" or "18 months".
func Parse(text string) (Length, error) {
	parts := lengthForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil || units[parts[2]] == (Length{}) || parts[0] == parts[1]+"ms" {
		return Length{}, fmt.Errorf("%q is no length of time; give hour, day, week, month, quarter or year, or a whole number of them, as in 15min, 12h, 30d, 6w, 3mo, 2q or 1y", text)
	}
	count, _ := strconv.ParseInt(cmp.Or(parts[1], "1"), 10, 64)
	return Length{count * units[parts[2]].months, count * units[parts[2]].seconds}, nil
}

// String writes "week", or "6 weeks".
func (l Length) String() string {
	for _, name := range []string{"year", "quarter", "month", "week", "day", "hour", "minute"} {
		unit := units[name]
		own, size := l.months+l.seconds, unit.months+unit.seconds
		switch {
		case l == unit:
			return name
		case l.Monthly() == unit.Monthly() && own%size == 0:
			return fmt.Sprintf("%d %ss", own/size, name)
		}
	}
	return "second"
}

// Monthly reports whether the length is whole months.
func (l Length) Monthly() bool { return l.months > 0 }

// Seconds is the length, on average if it is Monthly.
func (l Length) Seconds() int64 { return l.seconds + l.months*2_629_746 }

// Add moves a reading on by so many lengths. Unlike AddDate it never spills into a later month.
func (l Length) Add(t time.Time, count int) time.Time {
	if !l.Monthly() {
		return time.Unix(t.Unix()+int64(count)*l.seconds, int64(t.Nanosecond())).UTC()
	}
	moved := t.AddDate(0, count*int(l.months), 0)
	if moved.Day() != t.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

// monday is in seconds of Unix time. Periods count from it, so weeks start on its weekday.
const monday = 4 * 24 * 3600

// Index numbers the period of this length that a reading is in.
func (l Length) Index(t time.Time) int64 {
	if l.Monthly() {
		return (12*int64(t.Year()) + int64(t.Month()) - 1) / l.months
	}
	return int64(math.Floor(float64(t.Unix()-monday) / float64(l.seconds)))
}

// Start returns the first reading in a period.
func (l Length) Start(index int64) time.Time {
	if l.Monthly() {
		return time.Date(0, time.Month(index*l.months+1), 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Unix(monday+index*l.seconds, 0).UTC()
}

// Precision is that of a dataset.Calendar which prints the starts of the periods.
func (l Length) Precision() string {
	switch {
	case l.Seconds()%Day.seconds != 0 && !l.Monthly():
		return "second"
	case !l.Monthly():
		return "day"
	case l.months%Year.months == 0:
		return "year"
	case l == Quarter:
		return "quarter"
	}
	return "month"
}
