package dataset

import (
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	secondsPerDay  = 24 * 60 * 60
	secondsPerYear = 365.2425 * secondsPerDay
	// farthestYears keeps date arithmetic clear of integer overflow.
	farthestYears = 1e5
)

// Calendar converts between dates and the years that a model counts in.
type Calendar struct {
	// Origin is the date of year zero: the earliest training date.
	Origin time.Time
	// Monthly counts calendar months ÷ 12 rather than elapsed time ÷ 365.2425
	// days, so that months of unequal length are evenly spaced.
	Monthly bool
	// MonthEnd puts each whole month of a monthly calendar on its last day,
	// rather than on the day of the month of Origin.
	MonthEnd bool
	// Precision is the last unit that Format prints: "year", "quarter",
	// "month", "day", "second" or "microsecond". If empty, Format prints the
	// day, and the time unless it is midnight.
	Precision string
	// Zoned says that the dates are instants, printed in the zone of Origin.
	// Otherwise a date counts as its own clock reads, whatever its zone, so that
	// every day is 24 hours long.
	Zoned bool
	// Clock, if set, makes the dates count as that local clock reads, so that
	// daylight saving does not shift the day. They are printed in its offsets.
	Clock *Clock
}

// NewCalendar returns the calendar that suits the given training dates. They are
// instants, unless all are midnights, which are days whatever daylight saving
// does. Instants that keep to a local clock through its changes get a Clock.
// It is monthly if there are two or more, all at one time of day, and
// either on one day of the month or all on the last.
func NewCalendar(dates []time.Time) *Calendar {
	if len(dates) == 0 {
		return &Calendar{}
	}
	c, first := &Calendar{}, slices.MinFunc(dates, time.Time.Compare)
	if slices.ContainsFunc(dates, func(t time.Time) bool { return !isMidnight(t) }) {
		first = fixed(first)
		if c.Origin, c.Zoned, c.Clock = first, true, localClock(dates); c.Clock == nil {
			c.suit(dates)
			return c
		}
	}
	readings := make([]time.Time, len(dates))
	for i, t := range dates {
		readings[i] = readingIn(t, time.UTC)
	}
	c.Origin = readingIn(first, time.UTC)
	c.suit(readings)
	c.Origin = first
	return c
}

// readingIn returns the time at which a clock in the zone reads as t's does.
func readingIn(t time.Time, zone *time.Location) time.Time {
	if t.Location() == zone {
		return t
	}
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// steady returns the calendar on a clock without daylight saving, for arithmetic.
func (c *Calendar) steady() *Calendar {
	steady := *c
	if !c.Zoned || c.Clock != nil {
		steady.Origin, steady.Zoned, steady.Clock = readingIn(c.Origin, time.UTC), false, nil
	}
	return &steady
}

// suit chooses the kind of month and the precision.
func (c *Calendar) suit(dates []time.Time) {
	several := slices.ContainsFunc(dates, func(t time.Time) bool { return !t.Equal(c.Origin) })
	for _, monthEnd := range []bool{true, false} {
		trial := Calendar{Origin: c.Origin, MonthEnd: monthEnd}
		between := func(t time.Time) bool { return !trial.month(trial.monthsTo(t)).Equal(t) }
		if several && !slices.ContainsFunc(dates, between) {
			c.Monthly, c.MonthEnd = true, monthEnd
			break
		}
	}
	c.Precision = c.precisionOf(dates)
}

func (c *Calendar) precisionOf(dates []time.Time) string {
	timed, january := false, true
	for _, t := range dates {
		if t.Nanosecond() != 0 {
			return "microsecond"
		}
		t = t.In(c.Origin.Location())
		timed = timed || !isMidnight(t)
		january = january && t.Month() == time.January
	}
	switch {
	case timed:
		return "second"
	case !c.Monthly || c.Origin.Day() != 1:
		return "day"
	case january:
		return "year"
	}
	return "month"
}

func isMidnight(t time.Time) bool {
	hour, minute, second := t.Clock()
	return hour+minute+second+t.Nanosecond() == 0
}

// monthsTo counts the calendar months from the origin's to that of t.
func (c *Calendar) monthsTo(t time.Time) int {
	t = t.In(c.Origin.Location())
	return 12*(t.Year()-c.Origin.Year()) + int(t.Month()-c.Origin.Month())
}

// month returns the date k whole months after the origin.
func (c *Calendar) month(k int) time.Time { return addMonths(c.Origin, k, c.MonthEnd) }

// addMonths differs from AddDate in that it never spills into the month after.
func addMonths(t time.Time, k int, monthEnd bool) time.Time {
	year, month, day := t.Date()
	month += time.Month(k)
	if last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day(); monthEnd || day > last {
		day = last
	}
	return time.Date(year, month, day, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), t.Location())
}

// secondsBetween differs from Sub in that it can span more than 292 years.
func secondsBetween(from, to time.Time) float64 {
	return float64(to.Unix()-from.Unix()) + float64(to.Nanosecond()-from.Nanosecond())/1e9
}

// addSeconds rounds to the unit, in nanoseconds, to shed floating-point error.
func addSeconds(t time.Time, seconds, unit float64) time.Time {
	whole, part := math.Modf(seconds)
	nanos := int64(math.Round(part*1e9/unit) * unit)
	return time.Unix(t.Unix()+int64(whole), int64(t.Nanosecond())+nanos).In(t.Location())
}

// Years returns the time from the origin to t. On a monthly calendar, a date
// between two whole months counts in proportion to the time elapsed.
func (c *Calendar) Years(t time.Time) float64 {
	if c.Clock != nil {
		t = c.Clock.local(t, c.Origin)
	}
	if c = c.steady(); !c.Zoned {
		t = readingIn(t, time.UTC)
	}
	if !c.Monthly {
		return secondsBetween(c.Origin, t) / secondsPerYear
	}
	k := c.monthsTo(t)
	if c.month(k).After(t) {
		k--
	}
	start := c.month(k)
	return (float64(k) + secondsBetween(start, t)/secondsBetween(start, c.month(k+1))) / 12
}

// Time is the inverse of [Calendar.Years], to the millisecond, or to the
// microsecond at that precision. It stops at 100,000 years from the origin.
func (c *Calendar) Time(years float64) time.Time {
	if c.Clock != nil {
		return c.Clock.instant(c.steady().time(years), c.Origin)
	}
	return readingIn(c.steady().time(years), c.Origin.Location())
}

func (c *Calendar) time(years float64) time.Time {
	years = max(-farthestYears, min(years, farthestYears))
	unit := 1e6
	if c.Precision == "microsecond" {
		unit = 1e3
	}
	if !c.Monthly {
		return addSeconds(c.Origin, years*secondsPerYear, unit)
	}
	k := math.Floor(12 * years)
	start := c.month(int(k))
	return addSeconds(start, (12*years-k)*secondsBetween(start, c.month(int(k)+1)), unit)
}

// Format prints the date in ISO 8601 form at the calendar's precision: 1961,
// 1961-Q1, 1961-01, 1961-01-31 or 1961-01-31T18:00:00.
func (c *Calendar) Format(years float64) string {
	t := c.steady().time(years)
	if c.Clock != nil {
		t = c.Clock.instant(t, c.Origin)
	}
	zone := ""
	if c.Zoned {
		zone = "Z07:00"
	}
	switch {
	case c.Precision == "year":
		return t.Format("2006")
	case c.Precision == "quarter":
		return fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3)
	case c.Precision == "month":
		return t.Format("2006-01")
	case c.Precision == "day", c.Precision == "" && isMidnight(t):
		return t.Format(time.DateOnly)
	case c.Precision == "microsecond":
		return t.Format("2006-01-02T15:04:05.999999" + zone)
	}
	return t.Round(time.Second).Format("2006-01-02T15:04:05" + zone)
}
