package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/days"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// dayArguments are those of a days term alone. The first needs no name.
var dayArguments = []string{"of", "shifts", "pooled", "span"}

const spanCure = "span must be up to 366 days, or 1, 2, 3, 4, 6 or 12 months, as in 7d or 3mo"

// Counter returns the functions of a days term.
func (t Term) Counter() (*days.Counter, error) {
	c := &days.Counter{Shifts: t.Shifts, Pooled: t.Pooled, Span: t.Span}
	if len(c.Shifts) == 0 {
		c.Shifts = []int{0}
	}
	switch s := t.Span; {
	case len(t.Rules) == 0:
		return nil, errors.New(`say which days, as in days(["12-24", "DE"])`)
	case slices.Min(c.Shifts) < -days.MaxShift || slices.Max(c.Shifts) > days.MaxShift:
		return nil, fmt.Errorf("a shift must be from -%d to %[1]d days", days.MaxShift)
	case s.Days < 0 || s.Days > 366 || s.Months < 0 || s.Months > 0 && (s.Days > 0 || 12%s.Months != 0):
		return nil, errors.New(spanCure)
	}
	for _, text := range t.Rules {
		rules, err := days.Parse(text)
		if err != nil {
			return nil, err
		}
		c.Rules = append(c.Rules, rules...)
	}
	if !c.Pooled && len(c.Rules)*len(c.Shifts) > MaxFeatures {
		return nil, fmt.Errorf("it has more than %d functions; give fewer rules or shifts, or pooled=yes", MaxFeatures)
	}
	return c, nil
}

// days adds the functions of a days term, which reads the one date among its columns.
func (b *builder) days(t *Term) error {
	counter, err := t.Counter()
	if err != nil {
		return err
	}
	columns, err := b.frame.Find(t.On)
	if err != nil {
		return err
	}
	columns = slices.DeleteFunc(columns, func(d int) bool { return b.frame.Columns[d].Calendar == nil })
	if len(columns) != 1 {
		return fmt.Errorf("it needs one column of dates and has %d; pick one with on=[…]", len(columns))
	}
	d, first := columns[0], len(b.Features)
	b.Columns = append(b.Columns, d)
	for _, name := range counter.Names() {
		b.add(name, Other)
	}
	calendar, end := b.frame.Columns[d].Calendar, len(b.Features)
	b.steps = append(b.steps, func(dst, x frame.Points) {
		for _, column := range dst[first:end] {
			clear(column)
		}
		for i, years := range x[d] {
			if !math.IsNaN(years) {
				counter.Each(days.Of(calendar.Time(years)), func(j int) { dst[first+j][i]++ })
			}
		}
	})
	return nil
}

// parseDays reads one of dayArguments.
func (t *Term) parseDays(name string, n *expr.Node) (err error) {
	switch name {
	case "of":
		for _, rule := range n.Elements() {
			if rule.Kind != expr.Quoted && (rule.Kind != expr.Call || rule.Items != nil) {
				return rule.Errorf(`expected a rule in quotes, as in "12-24"`)
			}
			t.Rules = append(t.Rules, rule.Text)
		}
	case "shifts":
		t.Shifts = make([]int, len(n.Elements()))
		for i := 0; i < len(t.Shifts) && err == nil; i++ {
			t.Shifts[i], err = n.Elements()[i].Int(-days.MaxShift, days.MaxShift)
		}
	case "pooled":
		var answer int
		answer, err = n.Choice("choice", "yes", "no")
		t.Pooled = answer == 0
	case "span":
		unit, known := map[string]days.Span{"d": {Days: 1}, "w": {Days: 7}, "mo": {Months: 1}, "y": {Months: 12}}[n.Unit]
		count := int(min(n.Value, 1000))
		if !known || count < 1 || float64(count) != n.Value {
			return n.Errorf(spanCure)
		}
		t.Span = days.Span{Days: count * unit.Days, Months: count * unit.Months}
	}
	return err
}

// formatDays writes dayArguments. For people, an event's name stands without its dates.
func (t Term) formatDays(digits int) []string {
	rules := make([]string, len(t.Rules))
	for i, rule := range t.Rules {
		if colon := strings.LastIndexByte(rule, ':'); colon >= 0 && digits > 0 && len(strings.Fields(rule[colon+1:])) > 2 {
			rule = rule[:colon] + ": …"
		}
		rules[i] = strconv.Quote(rule)
	}
	parts := []string{"of=[" + strings.Join(rules, ", ") + "]"}
	if len(t.Shifts) > 0 {
		parts = append(parts, "shifts="+strings.ReplaceAll(fmt.Sprint(t.Shifts), " ", ", "))
	}
	if t.Pooled {
		parts = append(parts, "pooled=yes")
	}
	switch {
	case t.Span.Months != 0:
		parts = append(parts, fmt.Sprintf("span=%dmo", t.Span.Months))
	case t.Span.Days != 0:
		parts = append(parts, fmt.Sprintf("span=%dd", t.Span.Days))
	}
	return parts
}
