package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// profile is what the rows themselves show of a cycle, once the other parts are taken
// out: an average for each month, weekday or hour, or else for each twelfth of the period.
// Neighbouring rows err together, so each visit to a slot counts as one observation.
type profile struct {
	slots []slot // those that have rows
	// within is the variance between visits to one slot, with its degrees of freedom.
	within, freedom float64
	// preposition goes before the slots' names. It is empty if they have none.
	preposition string
}

type slot struct {
	name          string
	visits        []float64
	seen, claimed float64 // the average of the visits, and of the model's cycle
	rows          float64
}

// clock divides a period into slots, and names them.
type clock struct {
	count       int
	of          func(x float64) int
	name        func(slot int) string
	preposition string
}

func newClock(c frame.Column, x []float64, period float64) clock {
	at := func(x float64) time.Time { return c.Calendar.Time(x) }
	switch {
	case isDated(c, period, 1) && c.Calendar.Precision == "quarter":
		return clock{4, func(x float64) int { return int(at(x).Month()-1) / 3 }, func(k int) string { return fmt.Sprint("Q", k+1) }, "in"}
	case isDated(c, period, 1):
		return clock{12, func(x float64) int { return int(at(x).Month() - 1) }, func(k int) string { return time.Month(k + 1).String() }, "in"}
	case isDated(c, period, 7*param.Day):
		return clock{7, func(x float64) int { return int(at(x).Weekday()+6) % 7 }, func(k int) string { return time.Weekday((k+1)%7).String() + "s" }, "on"}
	case isDated(c, period, param.Day):
		return clock{24, func(x float64) int { return at(x).Hour() }, func(k int) string { return fmt.Sprintf("%02d:00", k) }, "around"}
	}
	count := min(phaseCount(x, period), 12)
	return clock{count, func(v float64) int { return phaseOf(v, x[0], period, count) }, func(int) string { return "" }, ""}
}

func (w *writer) newProfile(l layer) profile {
	x := w.x[l.column]
	c := newClock(w.columns[l.column], x, l.period)
	slots, previous, since, rows := make([]slot, c.count), -1, 0.0, 0.0
	for _, i := range frame.Ascending(x) {
		k := c.of(x[i])
		s := &slots[k]
		if k != previous || x[i]-since > l.period/2 {
			s.visits, previous, since, rows = append(s.visits, 0), k, x[i], 0
		}
		rows, s.rows = rows+1, s.rows+1
		visit := &s.visits[len(s.visits)-1]
		*visit += (w.shown(i, l.values[i]) - *visit) / rows
		s.claimed += (l.values[i] - s.claimed) / s.rows
	}
	p := profile{preposition: c.preposition}
	for k, s := range slots {
		if s.visits != nil {
			s.name, s.seen = c.name(k), average(s.visits)
			p.slots = append(p.slots, s)
			p.within, p.freedom = p.within+variance(s.visits)*float64(len(s.visits)), p.freedom+float64(len(s.visits)-1)
		}
	}
	p.within /= p.freedom
	return p
}

// shown is what row i has beyond all but a cycle of the given value.
func (w *writer) shown(i int, cycle float64) float64 {
	if w.limited { // what stands in for a row on a limit only echoes the model
		return w.Function(w.targets[i]) - w.measured(w.targets[i]-w.rest[i]-cycle)
	}
	const wild = 4 // scatters, past which a row counts no further
	return cycle + min(max(w.rest[i], -wild*w.scatter), wild*w.scatter)
}

// differs is the analysis of variance: whether the slots' averages differ by more than chance.
func (p profile) differs() bool {
	const chance = 0.002
	var all []float64
	for _, s := range p.slots {
		all = append(all, s.visits...)
	}
	others := float64(len(p.slots) - 1)
	if others < 1 || p.freedom < 1 {
		return false
	}
	between := (variance(all)*float64(len(all)) - p.within*p.freedom) / others
	return between > 0 && (p.within < 1e-9*between || distuv.F{D1: others, D2: p.freedom}.Survival(between/p.within) < chance)
}

// extreme says when the cycle peaks or, if it has a plateau and no peak, when it is lowest.
// The rows must agree with the model, and set those slots apart from most others.
func (p profile) extreme() string {
	if p.preposition == "" || !p.differs() {
		return ""
	}
	for k, verb := range []string{"peaks", "is lowest"} {
		side := float64(1 - 2*k)
		top := slices.MaxFunc(p.slots, func(a, b slot) int { return int(math.Copysign(1, side*(a.seen-b.seen))) })
		claim := slices.MaxFunc(p.slots, func(a, b slot) int { return int(math.Copysign(1, side*(a.claimed-b.claimed))) })
		var tied []string
		for _, s := range p.slots {
			if doubt := math.Sqrt(p.within/float64(len(s.visits)) + p.within/float64(len(top.visits))); side*(top.seen-s.seen) <= 2.5*doubt {
				tied = append(tied, s.name)
			}
		}
		if 5*len(tied) > 2*len(p.slots) || !slices.Contains(tied, claim.name) {
			continue
		}
		if len(tied) > 2 || p.preposition == "around" {
			tied = []string{claim.name}
		} else if tied[0] == p.slots[0].name && tied[len(tied)-1] == p.slots[len(p.slots)-1].name {
			slices.Reverse(tied) // December comes just before January
		}
		return verb + " " + p.preposition + " " + strings.Join(tied, map[string]string{"on": " and ", "in": " or "}[p.preposition])
	}
	return ""
}
