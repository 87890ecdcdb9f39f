package series

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ockham-gp/ockham/internal/kern/days"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// span is the period that a dated row stands for.
func (r *rows) span() days.Span {
	if months := int(math.Round(12 * r.step)); months > 0 && 12%months == 0 && r.step > 29*param.Day {
		return days.Span{Months: months}
	}
	if length := int(math.Round(r.step / param.Day)); length > 1 {
		return days.Span{Days: min(length, days.MaxShift)}
	}
	return days.Span{}
}

func (r *rows) daysBlock(kind role, t feature.Term, size value) block {
	t.Name, t.On, t.NoConstant, t.Span = feature.Days, r.on(), true, r.span()
	b := r.newBlock(kind, basis(t), size)
	b.name = b.leaf.String()
	return b
}

func daysOf(rules []string) feature.Term { return feature.Term{Rules: rules} }

func (b block) rules() []string { return slices.Clone(b.leaf.Basis.Spec.Terms[0].Rules) }

// withOccasions gives holidays, or events, an effect in common and one each of their own. The rows
// around them get both too.
func (r *rows) withOccasions(m model, rules []string) model {
	if rules == nil {
		return m
	}
	p, span, around := r.priors(), r.span(), []int{-2, -1, 1, 2}
	several := len(rules) > 1
	if parsed, _ := days.Parse(rules[0]); len(parsed) > 1 {
		several = true
	}
	add := func(shifts []int, common, own value) {
		m.blocks = append(m.blocks, r.daysBlock(occasion, feature.Term{Rules: rules, Shifts: shifts, Pooled: several}, common))
		if several {
			m.blocks = append(m.blocks, r.daysBlock(occasion, feature.Term{Rules: rules, Shifts: shifts}, own))
		}
	}
	if add(nil, p.occasion, p.ownOccasion); span.Days > 0 {
		around = []int{-span.Days, span.Days}
	}
	if span.Months == 0 {
		add(around, p.around, p.ownAround)
	}
	return m
}

// recurrence is a rule of the calendar with the rows that it picks.
type recurrence struct {
	rule  *days.Rule
	rows  []int
	score float64
}

// recurrences lists the rules that a series of days or weeks might follow.
func (r *rows) recurrences() (all []recurrence) {
	span := r.span()
	if !r.axis.Dated || span.Months > 0 || span.Days > 7 || r.step < 0.9*param.Day {
		return nil
	}
	places := map[*days.Rule]int{}
	var rules []*days.Rule
	for t, x := range r.X[0] {
		first, last := span.Period(days.Of(r.Columns[0].Calendar.Time(x)))
		for rules = rules[:0]; first <= last; first++ {
			rules = days.Recurring(rules, first)
		}
		for _, rule := range rules {
			if _, known := places[rule]; !known {
				places[rule], all = len(all), append(all, recurrence{rule: rule})
			}
			all[places[rule]].rows = append(all[places[rule]].rows, t)
		}
	}
	return all
}

// recurring returns the rules whose rows stray together by more than the least score, and not
// through one of them alone. Rows that are set aside have their say.
func (s smoothed) recurring(candidates []recurrence, least, scale float64) (found []recurrence) {
	tests := make([]test, len(s.z))
	for t := range tests {
		if tests[t] = s.spikes[t]; s.aside[t] {
			tests[t] = s.absentee(t)
		}
	}
	var passed []recurrence
	for _, c := range candidates {
		var all, most test
		for _, t := range c.rows {
			if all.pull, all.precision = all.pull+tests[t].pull, all.precision+tests[t].precision; math.Abs(tests[t].score()) > math.Abs(most.score()) {
				most = tests[t]
			}
		}
		rest := test{all.pull - most.pull, all.precision - most.precision}
		// One great outlier and an ordinary stray are no pattern.
		agrees := rest.size()/most.size() > 0.25
		if c.score = all.score(); math.Abs(c.score) > least && math.Abs(rest.score()) > confirmed*scale && agrees {
			passed = append(passed, c)
		}
	}
	slices.SortStableFunc(passed, func(a, b recurrence) int { return cmp.Compare(math.Abs(b.score), math.Abs(a.score)) })
	// A row pulls its neighbours' scores the other way.
	sides := make([]float64, len(s.z)+2)
	for _, c := range passed {
		claimed := 0
		for _, t := range c.rows {
			if sides[t+1] != 0 || sides[t]*c.score < 0 || sides[t+2]*c.score < 0 {
				claimed++
			}
		}
		if 3*claimed < len(c.rows) {
			for _, t := range c.rows {
				sides[t+1] = c.score
			}
			found = append(found, c)
		}
	}
	return found
}

// absentee is the test that a row which is set aside would have.
func (s smoothed) absentee(t int) test {
	if !s.transform.Takes(s.y[t]) || t < s.launch || t >= s.stop {
		return test{}
	}
	cavity := s.cavity(t)
	return test{(s.standard(t, s.transform.Forward(s.y[t])) - cavity.Mean) / cavity.Variance, 1 / cavity.Variance}
}

// withRecurring adds rules to those that the model has, which share one prior.
func (c *chooser) withRecurring(m model, found []recurrence) (_ model, changed bool) {
	var rules []string
	m, size := m.clone(), c.priors().recurring
	if i := m.find(recurring); i >= 0 {
		rules, size = m.blocks[i].rules(), m.blocks[i].size
		m.blocks = slices.Delete(m.blocks, i, i+1)
	}
	for _, f := range found {
		if len(rules) < mostRecurring && !slices.Contains(rules, f.rule.Text) {
			rules, changed = append(rules, f.rule.Text), true
			for _, t := range f.rows {
				c.aside[t] = t < c.launch || t >= c.stop
			}
		}
	}
	if rules != nil {
		b := c.daysBlock(recurring, daysOf(rules), size)
		if c.Siblings != nil { // they lend to a block of their own
			b.name = ""
		}
		m.blocks = append(m.blocks, b)
	}
	return m, changed
}

// festive returns a rule for each row of an episode that lies in the weeks around Christmas, if
// no other year has shown that they can be ordinary. There, once is enough to expect it again.
func (r *rows) festive(e surprise) (found []recurrence) {
	x := r.X[0]
	if !r.axis.Dated || r.step < 0.9*param.Day || r.span().Months > 1 || x[e.from]+1 < x[len(x)-1]+r.step/2 || x[e.to-1]-1 > x[0]-r.step/2 || e.to == len(x) {
		return nil
	}
	for t := e.from; t < e.to; t++ {
		first, last := r.span().Period(days.Of(r.Columns[0].Calendar.Time(x[t])))
		middle, kind := (first+last)/2, days.Date
		switch _, month, day := middle.Time().Date(); {
		case month == time.November && day >= 20 && first == last:
			kind = days.NthWeekday
		case month != time.December && (month != time.November || day < 15) && (month != time.January || day > 6):
			return nil
		}
		rules := days.Recurring(nil, middle)
		found = append(found, recurrence{rule: rules[slices.IndexFunc(rules, func(rule *days.Rule) bool { return rule.Kind == kind })]})
	}
	return found
}

// onOccasion reports whether row t holds a holiday or an event, which may then be as odd as it likes.
func (m *model) onOccasion(t int) bool {
	return slices.ContainsFunc(m.blocks, func(b block) bool {
		return b.role == occasion && b.leaf.Basis.Spec.Terms[0].Shifts == nil && slices.ContainsFunc(b.features, func(f []float64) bool { return f[t] != 0 })
	})
}

// unseen names the holidays and events of the coming year, in order, that fall on no kept row and
// that no sibling has lent.
func (f *fit) unseen() (names []string) {
	for _, b := range f.blocks {
		if b.role != occasion {
			continue
		}
		term := b.leaf.Basis.Spec.Terms[0]
		if term.Pooled || term.Shifts != nil {
			continue
		}
		counter, _ := term.Counter() // expanding has checked it
		own, last := counter.Names(), days.Of(f.Columns[0].Calendar.Time(f.X[0][len(f.y)-1]))
		for day := last + 1; day <= last+366; day++ {
			counter.Each(day, func(j int) {
				lent := f.lent[b.name] != nil && f.lent[b.name][j] != 0
				if !lent && simd.Sum(kept(b.features[j], f.aside)) == 0 && !slices.Contains(names, own[j]) {
					names = append(names, own[j])
				}
			})
		}
	}
	return names
}
