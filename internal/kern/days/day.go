// Package days knows the days that people single out: dates of the year, days of the
// month, public holidays and events. A Rule names some, and a Counter counts them in
// the periods that rows stand for.
package days

import (
	"math"
	"time"
)

// Day counts from 1 January 1970.
type Day int

const secondsPerDay = 24 * 60 * 60

// Of returns the day that t's own clock shows.
func Of(t time.Time) Day {
	_, offset := t.Zone()
	return Day(math.Floor(float64(t.Unix()+int64(offset)) / secondsPerDay))
}

// date lets a month or a day spill over, as time.Date does.
func date(year int, month time.Month, day int) Day {
	return Of(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}

// Time is the day's midnight in UTC.
func (d Day) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// String is the date in ISO 8601 form.
func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// Weekday is the day of the week.
func (d Day) Weekday() time.Weekday { return time.Weekday((d%7 + 7 + Day(time.Thursday)) % 7) }

// working returns the first day from Monday to Friday, starting at d and moving by step.
func (d Day) working(step Day) Day {
	for d.Weekday() == time.Saturday || d.Weekday() == time.Sunday {
		d += step
	}
	return d
}

// Span is the length of the period that a row stands for: some days, or a number of
// months that divides 12. The zero Span is one day, which also serves hourly rows.
type Span struct{ Days, Months int }

// Period returns the first and last days that a row dated d covers. Days start at d.
// Months are those of the calendar's month, quarter or year in which d lies.
func (s Span) Period(d Day) (first, last Day) {
	if s.Months == 0 {
		return d, d + Day(max(s.Days, 1)) - 1
	}
	year, month, _ := d.Time().Date()
	month -= (month - 1) % time.Month(s.Months)
	return date(year, month, 1), date(year, month+time.Month(s.Months), 0)
}
