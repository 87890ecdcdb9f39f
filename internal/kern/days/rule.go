package days

import (
	"fmt"
	"strings"
)

// Rule picks out some days. It is never changed once built.
type Rule struct {
	// Text is what Parse reads. The holidays of a region all have its code.
	Text string
	// Name fits in a sentence: "Christmas Eve", "the last day of the month".
	Name string
	Kind Kind
	// in appends the days of one year, which may stray outside it by up to a week.
	in func(dst []Day, year int) []Day
}

// Kind tells what sort of days a Rule picks.
type Kind int

// The kinds of rule, each with examples of its text.
const (
	Date       Kind = iota // 12-24
	NthWeekday             // fourth Thursday of November, last Monday of May
	Easter                 // Good Friday, Easter Sunday
	MonthDay               // day 15
	MonthEnd               // day -1, which is the last
	WorkingDay             // first working day, last working day
	Holiday                // DE, DE-BY
	Event                  // match: 2024-03-02 2024-06-14..2024-07-14
)

// Parse reads a rule, in any case. A region's code gives a rule for each of its holidays.
// The result is shared, and must not be changed.
func Parse(text string) ([]*Rule, error) {
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		rule, err := parseEvent(text[:colon], text[colon+1:])
		return []*Rule{rule}, err
	}
	if rule := recurring().byText[strings.ToLower(strings.Join(strings.Fields(text), " "))]; rule != nil {
		return []*Rule{rule}, nil
	}
	if !strings.ContainsAny(strings.TrimSpace(text), " 0123456789") {
		return Holidays(text)
	}
	return nil, fmt.Errorf(`%q is no rule for days; write one like "12-24", "last Monday of May", "day 15", "day -1", "last working day", "Good Friday", "DE" or "match: 2024-03-02"`, text)
}

// Shifted names the days that lie some days after those of the given name.
func Shifted(name string, shift int) string {
	side := "after"
	if shift < 0 {
		side, shift = "before", -shift
	}
	switch shift {
	case 0:
		return name
	case 1:
		return "the day " + side + " " + name
	}
	return fmt.Sprintf("the %s day %s %s", ordinal(shift), side, name)
}

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(n, suffix)
}
