package site

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Evaluation finds an approximation's log evidence, by moving the sites on from where
// the last one left them. For a gradient it leaves the system inverted, with its Partner.
type Evaluation func(ctx context.Context, s *System, h engine.Hyper, rows engine.Rows, sites Sites, gradient bool) (Outcome, error)

// Objective sums an evidence over the rows' Functions, each with a new evaluation. They
// share one kernel matrix and one contraction, and only O(n) memory is held between calls.
func Objective(rows engine.Rows, newEvaluation func() Evaluation) engine.Objective {
	return newEvidence(rows, newEvaluation).at
}

// InformedObjective adds an estimate of the curvature.
func InformedObjective(rows engine.Rows, newEvaluation func() Evaluation) (engine.Objective, engine.Information) {
	e := newEvidence(rows, newEvaluation)
	e.informs = true
	return e.at, func(context.Context) linalg.Matrix { return e.information }
}

// evidence has an entry in each list for each latent function.
type evidence struct {
	rows        []engine.Rows
	evaluations []Evaluation
	sites       []Sites

	informs     bool
	information linalg.Matrix
	informedAt  []float64 // θ
}

func newEvidence(rows engine.Rows, newEvaluation func() Evaluation) *evidence {
	e := &evidence{rows: rows.Functions()}
	for range e.rows {
		e.evaluations, e.sites = append(e.evaluations, newEvaluation()), append(e.sites, New(len(rows.Y)))
	}
	return e
}

func (e *evidence) at(ctx context.Context, h engine.Hyper, grad []float64) (total float64, err error) {
	x := e.rows[0].X
	k, release := engine.Scratch(x.Len(), x.Len())
	defer release()
	h.Kernel.Gram(ctx, k, x)
	systems, outcomes := make([]*System, len(e.rows)), make([]Outcome, len(e.rows))
	for c := range systems {
		l, release := engine.Scratch(x.Len(), x.Len())
		defer release()
		systems[c] = NewSystem(k, l)
	}
	err = par.Try(ctx, len(systems), func(c int) (err error) {
		outcomes[c], err = e.evaluations[c](ctx, systems[c], h, e.rows[c], e.sites[c], grad != nil)
		return err
	})
	for _, outcome := range outcomes {
		total += outcome.LogEvidence
	}
	if err != nil || grad == nil {
		return total, err
	}
	if theta := slices.Concat(h.Kernel.Theta, h.Own); e.informs && !slices.EqualFunc(theta, e.informedAt, alike) {
		e.information, e.informedAt = information(ctx, h, x, systems, outcomes), theta
	}
	var alphas, partners [][]float64
	for c, s := range systems {
		if alphas, partners = append(alphas, s.Alpha), append(partners, s.Partner); c > 0 {
			linalg.EachRow(x.Len(), func(i int) { simd.Axpy(systems[0].L.Row(i)[:i+1], 1, s.L.Row(i)) })
		}
	}
	err = Contract(ctx, h, e.rows[0], grad, systems[0].L, alphas, partners)
	grad[h.NoiseIndex()] = outcomes[0].OwnSlope // only counts have one, and they have one function
	return total, err
}
