package days

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/rickar/cal/v2"
)

// catalog has every rule that needs no list of dates. Months and days count from 1.
type catalog struct {
	byText             map[string]*Rule // by text and by name, in lower case
	dates              [13][32]*Rule
	weekdays           [13][7][len(weeks)]*Rule
	fromStart, fromEnd [32]*Rule
	easter             [len(easterNames)]*Rule
	firstWork          *Rule
	lastWork           *Rule
}

var (
	weeks       = [...]string{"first", "second", "third", "fourth", "last"}
	easterNames = [...]string{"Maundy Thursday", "Good Friday", "Holy Saturday", "Easter Sunday", "Easter Monday"}
	dateNames   = map[string]string{"01-01": "New Year's Day", "12-24": "Christmas Eve", "12-25": "Christmas Day", "12-31": "New Year's Eve"}
)

const lastWeek = len(weeks) - 1

// maundyThursday starts easterNames, by the Western reckoning.
func maundyThursday(year int) Day { return Of(cal.CalcEasterOffset(&cal.Holiday{Offset: -3}, year)) }

var recurring = sync.OnceValue(func() *catalog {
	c := &catalog{byText: map[string]*Rule{}}
	for month := time.January; month <= time.December; month++ {
		c.addDates(month)
		c.addWeekdays(month)
	}
	for n := 1; n <= 31; n++ {
		fromEnd := "the " + ordinal(n) + " last day of the month"
		if n == 1 {
			fromEnd = "the last day of the month"
		}
		c.fromStart[n] = c.monthly(MonthDay, fmt.Sprint("day ", n), "the "+ordinal(n)+" of the month", func(first, _ Day) Day { return first + Day(n-1) })
		c.fromEnd[n] = c.monthly(MonthEnd, fmt.Sprint("day ", -n), fromEnd, func(_, last Day) Day { return last - Day(n-1) })
	}
	c.firstWork = c.monthly(WorkingDay, "first working day", "the first working day of the month", func(first, _ Day) Day { return first.working(1) })
	c.lastWork = c.monthly(WorkingDay, "last working day", "the last working day of the month", func(_, last Day) Day { return last.working(-1) })
	for i, name := range easterNames {
		c.easter[i] = c.add(Easter, name, name, func(dst []Day, year int) []Day { return append(dst, maundyThursday(year)+Day(i)) })
	}
	return c
})

func (c *catalog) add(kind Kind, text, name string, in func([]Day, int) []Day) *Rule {
	rule := &Rule{Text: text, Name: name, Kind: kind, in: in}
	c.byText[strings.ToLower(text)], c.byText[strings.ToLower(name)] = rule, rule
	return rule
}

// choice picks a day of the month that has the given ends. One outside it is none.
type choice func(first, last Day) Day

func (pick choice) from(dst []Day, year int, month time.Month) []Day {
	first, last := date(year, month, 1), date(year, month+1, 0)
	if day := pick(first, last); first <= day && day <= last {
		dst = append(dst, day)
	}
	return dst
}

func (c *catalog) yearly(kind Kind, text, name string, month time.Month, pick choice) *Rule {
	return c.add(kind, text, name, func(dst []Day, year int) []Day { return pick.from(dst, year, month) })
}

func (c *catalog) monthly(kind Kind, text, name string, pick choice) *Rule {
	return c.add(kind, text, name, func(dst []Day, year int) []Day {
		for month := time.January; month <= time.December; month++ {
			dst = pick.from(dst, year, month)
		}
		return dst
	})
}

func (c *catalog) addDates(month time.Month) {
	const leapYear = 2000
	for n := 1; n <= date(leapYear, month+1, 0).Time().Day(); n++ {
		text := fmt.Sprintf("%02d-%02d", month, n)
		name := cmp.Or(dateNames[text], fmt.Sprint(n, " ", month))
		c.dates[month][n] = c.yearly(Date, text, name, month, func(first, _ Day) Day { return first + Day(n-1) })
	}
}

func (c *catalog) addWeekdays(month time.Month) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		for week, word := range weeks {
			text := word + " " + weekday.String() + " of " + month.String()
			c.weekdays[month][weekday][week] = c.yearly(NthWeekday, text, "the "+text, month, func(first, last Day) Day {
				start := first + Day(7*week)
				if week == lastWeek {
					start = last - 6
				}
				return start + Day(weekday-start.Weekday()+7)%7
			})
		}
	}
}

// Recurring appends the rules that pick the day, apart from holidays and events. A rule
// is always the same pointer, so it can key a map.
func Recurring(dst []*Rule, d Day) []*Rule {
	c := recurring()
	year, month, n := d.Time().Date()
	first, last := d-Day(n-1), date(year, month+1, 0)
	dst = append(dst, c.dates[month][n], c.fromStart[n], c.fromEnd[last-d+1])
	if week := (n - 1) / 7; week < lastWeek {
		dst = append(dst, c.weekdays[month][d.Weekday()][week])
	}
	if last-d < 7 {
		dst = append(dst, c.weekdays[month][d.Weekday()][lastWeek])
	}
	switch d {
	case first.working(1):
		dst = append(dst, c.firstWork)
	case last.working(-1):
		dst = append(dst, c.lastWork)
	}
	if month == time.March || month == time.April {
		if i := int(d - maundyThursday(year)); i >= 0 && i < len(c.easter) {
			dst = append(dst, c.easter[i])
		}
	}
	return dst
}
