package explain

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/days"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// occasion is a rule of days at one shift, with the rows whose periods it falls in.
type occasion struct {
	name   string
	rule   *days.Rule
	shift  int
	counts map[int]int // by row
	span   days.Span
}

// occasions lists those of a part, the plainest names first. Pooled rules count singly,
// since the effect of each is the pool's and its own together.
func (w *writer) occasions(p *part) (all []*occasion) {
	dates, seen := make([]days.Day, w.x.Len()), map[string]bool{}
	for i, t := range w.x[0] {
		dates[i] = days.Of(w.columns[0].Calendar.Time(t))
	}
	for _, leaf := range p.days {
		for _, term := range leaf.Basis().Spec.Terms {
			counter, _ := term.Counter() // binding has checked it
			counter.Pooled = false
			names := counter.Names()
			own := make([]occasion, len(names))
			for j, name := range names {
				shifts := len(counter.Shifts)
				own[j] = occasion{name, counter.Rules[j/shifts], counter.Shifts[j%shifts], map[int]int{}, counter.Span}
			}
			for i, date := range dates {
				counter.Each(date, func(j int) { own[j].counts[i]++ })
			}
			for j, name := range names {
				if !seen[name] && len(own[j].counts) > 0 {
					seen[name], all = true, append(all, &own[j])
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *occasion) int {
		return cmp.Or(cmp.Compare(a.shift*a.shift, b.shift*b.shift), cmp.Compare(max(b.rule.Kind, days.WorkingDay), max(a.rule.Kind, days.WorkingDay)))
	})
	return all
}

// days tells the effect of each occasion on the row where the fewest others fall too.
// Of those that are never seen apart, it tells the first.
func (w *writer) days(ctx context.Context, p *part, mean []float64) string {
	all, crowd := w.occasions(p), make([]int, w.x.Len())
	for _, o := range all {
		for i := range o.counts {
			crowd[i]++
		}
	}
	taken := make([]bool, len(crowd)) // by a holiday or an event, which no other name should get credit for
	var clearest []int
	var effects []named
	var counts []float64
	for _, o := range all {
		rows := slices.DeleteFunc(slices.Sorted(maps.Keys(o.counts)), func(i int) bool { return taken[i] })
		if len(rows) == 0 {
			continue
		}
		for _, i := range rows {
			taken[i] = o.shift == 0 && o.rule.Kind >= days.Holiday
		}
		row := slices.MinFunc(rows, func(i, j int) int { return cmp.Or(crowd[i]-crowd[j], o.counts[i]-o.counts[j], j-i) })
		// An effect that was only lent by the pool is not in the rows.
		fitted, missed := average(frame.Pick(mean, rows)), average(frame.Pick(w.rest, rows))
		if slices.Contains(clearest, row) || !w.matters(mean[row]) || missed/fitted < -0.5 {
			continue
		}
		name, count := o.name, 1.0
		switch {
		case o.span.Days <= 1 && o.span.Months == 0:
		case o.span.Days == 7 && o.shift*o.shift == 7*7:
			name = "the week " + bySign(float64(o.shift), "after ", "before ") + o.rule.Name
		case o.rule.Kind == days.Event && o.counts[row] > 1 && crowd[row] == 1:
			name, count = "each day of "+name, float64(o.counts[row])
		default:
			name = "the " + periodName(o.span) + " of " + name
		}
		clearest, effects, counts = append(clearest, row), append(effects, named{name: name}), append(counts, count)
	}
	found := frame.NewPoints(len(clearest), 2)
	w.Posterior.Part(ctx, p.summands, w.x.Pick(clearest), found[0], found[1])
	for k, count := range counts {
		effects[k].estimate = estimate{found[0][k] / count, math.Sqrt(found[1][k]) / count}
	}
	text := w.largest(effects, "special day")
	if strings.HasPrefix(text, "the ") || strings.HasPrefix(text, "each ") { // other names keep the user's case
		return capitalised(text)
	}
	return text
}

func periodName(s days.Span) string {
	return cmp.Or(map[days.Span]string{{Days: 7}: "week", {Months: 1}: "month", {Months: 3}: "quarter", {Months: 12}: "year"}[s], "period")
}
