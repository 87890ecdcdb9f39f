package days

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// MaxShift bounds a shift, in days either way.
const MaxShift = 366

// Counter has a function of the date for each rule and each shift, a rule's shifts side
// by side: how many of its days, moved later by the shift, fall in the date's period.
// It is safe for concurrent use.
type Counter struct {
	Rules  []*Rule
	Shifts []int // at least one
	// Pooled makes one rule of them all. A day that two of them pick counts once.
	Pooled bool
	Span   Span

	years sync.Map // of []hit, by year
}

// hit is a day that a function counts.
type hit struct {
	day      Day
	function int
}

// Names has a name for each function that fits in a sentence.
func (c *Counter) Names() (names []string) {
	rules := c.Rules
	switch {
	case !c.Pooled || len(rules) == 1:
	case slices.ContainsFunc(rules, func(r *Rule) bool { return r.Kind != Holiday }):
		rules = []*Rule{{Name: "a special day"}}
	default:
		rules = []*Rule{{Name: "a holiday"}}
	}
	for _, rule := range rules {
		for _, shift := range c.Shifts {
			names = append(names, Shifted(rule.Name, shift))
		}
	}
	return names
}

// hits lists in order what the rules pick for one year, once shifted.
func (c *Counter) hits(year int) []hit {
	if known, ok := c.years.Load(year); ok {
		return known.([]hit) //nolint:forcetypeassert // nothing else is stored
	}
	var hits []hit
	var picked []Day
	for r, rule := range c.Rules {
		if c.Pooled {
			r = 0
		}
		picked = rule.in(picked[:0], year)
		for _, day := range slices.Compact(picked) {
			for s, shift := range c.Shifts {
				hits = append(hits, hit{day + Day(shift), r*len(c.Shifts) + s})
			}
		}
	}
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(int(a.day-b.day), a.function-b.function) })
	hits = slices.Compact(hits)
	c.years.Store(year, hits)
	return hits
}

// Each calls count once for each day that a function counts in the period of a row dated d.
func (c *Counter) Each(d Day, count func(function int)) {
	const stray = 10 // days: a rule's own week, and the error of the year below
	year := func(d Day) int { return 1970 + int(math.Floor(float64(d)/365.2425)) }
	first, last := c.Span.Period(d)
	for y, end := year(first-Day(slices.Max(c.Shifts))-stray), year(last-Day(slices.Min(c.Shifts))+stray); y <= end; y++ {
		hits := c.hits(y)
		i, _ := slices.BinarySearchFunc(hits, first, func(h hit, d Day) int { return int(h.day - d) })
		for ; i < len(hits) && hits[i].day <= last; i++ {
			count(hits[i].function)
		}
	}
}
