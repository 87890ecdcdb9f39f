package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Anomalies are the rows that the others do not explain. The root package documents them.
type Anomalies struct {
	Data *checked.Observations
	// Doubtful are the rows that were at first set aside, and Wild those of them that the fit had.
	Rows, Doubtful, Wild       []int
	Mean, Lower, Upper, PValue []float64
}

// Anomalies screens the rows that the model was fitted to.
//
// Each row is predicted from the ordinary others. Any that is at all doubtful is first set
// aside, so that it neither hides an anomaly beside it nor makes one of an ordinary neighbour.
// Those that then pass the strict test are taken back. Each stage is repeated until it settles.
func (p *Posterior) Anomalies(ctx context.Context, level, falseAlarms float64) (*Anomalies, error) {
	const mostPasses, mostDoubt = 6, 0.02
	s, err := p.newScreen()
	if err != nil {
		return nil, err
	}
	n := float64(len(s.Y))
	if err := s.judge(ctx, s.wild); err != nil {
		return nil, err
	}
	var doubtful []int
	for stage, bound := range []float64{max(min(2/n, mostDoubt), falseAlarms/n), falseAlarms / n} {
		for pass := 0; pass < mostPasses && !slices.Equal(s.below(bound), s.aside); pass++ {
			if err := s.judge(ctx, s.below(bound)); err != nil {
				return nil, err
			}
		}
		if stage == 0 {
			doubtful = s.aside
		}
	}
	found, err := s.describe(ctx, level, falseAlarms/n)
	found.Doubtful = doubtful
	return found, err
}

// Among returns a model of the kept rows as one of them all, fit only for Anomalies. Some of
// the others are known to be wild.
func (p *Posterior) Among(ctx context.Context, all *checked.Observations, kept, wild []int) *Posterior {
	m, data := p.ordinary(), *all
	data.Columns = p.Data.Columns
	wider := &Posterior{Data: &data, Rows: len(all.Y), Members: []*Member{new(*m)}}
	if !obs.Adds(m.Likelihood) {
		return wider
	}
	values, _ := m.Targets(p.Data) // conditioning has checked them
	level, spread := obs.Gaussian{}.Typical(values, 0)
	standIns, others := make([]obs.StandIn, len(all.Y)), frame.Others(len(all.Y), kept)
	for k, i := range kept {
		if standIns[i].Value = values[k]; m.StandIns != nil {
			standIns[i] = m.StandIns[k]
		}
	}
	for k, c := range m.Foresee(ctx, data.Keep(others)) {
		i := others[k]
		if standIns[i] = obs.Void(level, spread); m.Transform.Takes(all.Y[i]) && !slices.Contains(wild, i) {
			standIns[i] = c.StandIn(all.Y[i])
		}
	}
	wider.Best().StandIns = standIns
	return wider
}

// ordinary is the member that says what is ordinary: the best, unless that has learnt from few of
// the rows, as for a series that has stopped.
func (p *Posterior) ordinary() *Member {
	return p.Members[max(0, slices.IndexFunc(p.Members, func(m *Member) bool { return 2*len(m.voided()) < len(p.Data.Y) }))]
}

// screen is one member's predictions of its rows, each from others.
type screen struct {
	*checked.Observations
	member *Member
	// wild are the rows that the fit does not learn from, and aside has those and more.
	wild, aside []int
	// originals has each row's first occurrence, if some are copies.
	originals []int
	// calibrates says that the null comes from the scores. Ties would shrink it.
	calibrates bool

	expected []obs.Component
	null     obs.Null
	pValues  []float64
}

func (p *Posterior) newScreen() (*screen, error) {
	const leastRows, leastValues, mostOnLimits = 5, 10, 0.1
	switch {
	case p.Data.Classes != nil:
		return nil, errors.New("anomalies are values far from their prediction, and this model predicts classes; choose a numeric target")
	case !p.Complete():
		return nil, fmt.Errorf("the model holds only a sample of its %d rows; give the data to find its anomalies", p.Rows)
	case p.Rows < leastRows:
		return nil, fmt.Errorf("%d rows are too few to tell what is ordinary; give at least %d", p.Rows, leastRows)
	}
	s := &screen{Observations: p.Data, member: p.ordinary()}
	if s.wild = s.member.voided(); s.member.Encoding != nil {
		s.originals = s.Originals()
	}
	onLimits := len(slices.DeleteFunc(slices.Clone(s.Y), func(y float64) bool { return !s.member.Limits.Reached(y) }))
	values := len(slices.Compact(slices.Sorted(slices.Values(s.Y))))
	s.calibrates = obs.Adds(s.member.Likelihood) && values >= min(leastValues, len(s.Y)) && float64(onLimits) <= mostOnLimits*float64(len(s.Y))
	return s, nil
}

// voided lists the rows whose stand-ins teach nothing.
func (m *Member) voided() (rows []int) {
	const least = 1e3 // of the values' variance
	if m.StandIns == nil {
		return nil
	}
	values, _ := m.Targets(nil)
	_, spread := frame.Moments(values)
	for i, s := range m.StandIns {
		if s.Variance > least*spread*spread {
			rows = append(rows, i)
		}
	}
	return rows
}

// below lists, in order, the wild rows and those whose p-values are below a bound. The latter
// are at most a fifth of all, or the rest would no longer show what is ordinary.
func (s *screen) below(bound float64) []int {
	order := frame.Ascending(s.pValues)
	rows := slices.DeleteFunc(order[:len(order)/5], func(i int) bool { return s.pValues[i] >= bound })
	return slices.Compact(slices.Sorted(slices.Values(append(rows, s.wild...))))
}

// judge predicts each row from the others that are not set aside.
func (s *screen) judge(ctx context.Context, aside []int) error {
	const folds = 5
	s.aside, s.expected = aside, make([]obs.Component, len(s.Y))
	kept := frame.Others(len(s.Y), aside)
	m, err := s.foresee(ctx, kept, aside)
	if err != nil {
		return err
	}
	if _, closed := m.Posterior.(engine.LeaveOneOut); closed && obs.Adds(m.Likelihood) {
		for k, c := range m.Cavities(ctx, s.Keep(kept)) {
			s.expected[kept[k]] = c
		}
	} else {
		places := rand.New(rand.NewPCG(0, 0)).Perm(len(s.Y))
		for fold := range folds {
			inside := func(i int) bool { return places[i]%folds == fold }
			taken := slices.DeleteFunc(slices.Clone(kept), func(i int) bool { return !inside(i) })
			if _, err := s.foresee(ctx, slices.DeleteFunc(slices.Clone(kept), inside), taken); err != nil {
				return err
			}
		}
	}
	s.test(ctx)
	return ctx.Err()
}

// foresee conditions the member on some rows, and predicts others.
func (s *screen) foresee(ctx context.Context, known, unknown []int) (*Member, error) {
	if len(known) == 0 {
		return nil, errors.New("too few rows are ordinary to judge the others by; give more")
	}
	m := s.member.forRows(ctx, nil, wildRows{})
	m.StandIns = frame.Pick(s.member.StandIns, known)
	if err := m.Condition(ctx, s.Keep(known)); err != nil || len(unknown) == 0 {
		return m, err
	}
	for k, c := range m.Foresee(ctx, s.Keep(unknown)) {
		s.expected[unknown[k]] = c
	}
	return m, nil
}

// test turns the predictions into p-values.
func (s *screen) test(ctx context.Context) {
	if s.originals != nil {
		s.expected = frame.Pick(s.expected, s.originals)
	}
	scores := make([]float64, len(s.Y))
	par.For(ctx, len(scores), func(i int) {
		y := obs.Mixture(s.expected[i : i+1])
		if s.Size != nil {
			y.SetSize(s.Size[i])
		}
		if s.calibrates { // the null has the tails
			y[0].Likelihood = obs.Gaussian{Noise: obs.Noise(y[0].Likelihood)}
		}
		scores[i] = y.StandardScore(s.Y[i])
	})
	if s.null = obs.StandardNull; s.calibrates {
		s.null = obs.FitNull(frame.Pick(scores, frame.Others(len(scores), s.wild)))
	}
	for i, z := range scores {
		scores[i] = s.null.PValue(z)
	}
	s.pValues = scores
}

// describe reports the wild rows too, unless they are only copies, or lie on a limit as expected.
func (s *screen) describe(ctx context.Context, level, bound float64) (*Anomalies, error) {
	fields := frame.NewPoints(len(s.Y), 3)
	a := &Anomalies{Data: s.Observations, Rows: []int{}, Wild: s.wild, Mean: fields[0], Lower: fields[1], Upper: fields[2], PValue: s.pValues}
	stretch := s.null.Stretch(level)
	err := par.Try(ctx, len(s.Y), func(i int) error {
		c := s.expected[i]
		if s.calibrates {
			c.Function.Variance, c.Known = stretch*stretch*c.Function.Variance, stretch*stretch*c.Known
			c.Likelihood = obs.Gaussian{Noise: stretch * obs.Noise(c.Likelihood)}
		}
		point := describePoint(obs.Mixture{c}, level)
		a.Mean[i], a.Lower[i], a.Upper[i] = point.Mean, point.Lower, point.Upper
		return checkOverflow("prediction", i, point.Mean, point.Lower, point.Upper, a.PValue[i])
	})
	for i, y := range s.Y {
		_, wild := slices.BinarySearch(s.wild, i)
		excused := s.originals != nil && s.originals[i] != i || s.member.Limits.Reached(y) && a.Lower[i] <= y && y <= a.Upper[i]
		if a.PValue[i] < bound || wild && !excused {
			a.Rows = append(a.Rows, i)
		}
	}
	return a, cmp.Or(err, ctx.Err())
}
