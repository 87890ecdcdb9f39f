package ockham

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Update returns the model given further rows too, as a fit of all the rows at
// the same hyperparameters would. The receiver is unchanged. An exact model
// takes O(n²) for each new row.
//
// A mixture keeps its weights. A model that holds only sums of its rows
// (weights, sparse) keeps its mean and its inducing points as well. Rows that
// were held out stay out, and are forgotten.
//
// The data is matched to the model as by [Posterior.Align]. A level of a category
// that training never saw is an error.
func (p *Posterior) Update(ctx context.Context, data Data) (*Posterior, error) {
	more, err := p.data.further(data)
	if err != nil {
		return nil, err
	}
	if p.best().likelihood == Poisson {
		if err := more.checkCounts(); err != nil {
			return nil, err
		}
	}
	all := p.data.join(more)
	if p.best().likelihood == Gaussian && p.best().noise == 0 && !hasWhite(p.best().kernel) {
		if err := all.checkRepeats(); err != nil {
			return nil, fmt.Errorf("counting the new rows after the old, %w", err)
		}
	}
	next := &Posterior{data: all, summary: p.Summary()}
	for _, m := range p.members {
		updated, err := m.update(ctx, more, all, p.complete())
		if err != nil {
			return nil, err
		}
		next.members = append(next.members, updated)
	}
	s := &next.summary
	jacobian := s.LogEvidence - p.best().posterior.Report().LogEvidence + p.best().logJacobian(more)
	s.Rows, s.Holdout, s.Optima, s.Warnings = s.Rows+len(more.y), nil, nil, all.warnings()
	if held := p.summary.Holdout; held != nil {
		s.Notes = append(s.Notes, fmt.Sprintf("the rows held out of the fit (%d) are still not in the model, which no longer keeps them; add them by an update, or fit again with no holdout", held.Rows))
	}
	if err := next.describe(ctx, jacobian); err != nil {
		return nil, err
	}
	next.dropRows()
	return next, nil
}

// update adds more rows to a member. All is those after the ones still held.
func (m *member) update(ctx context.Context, more, all *observations, complete bool) (*member, error) {
	next := *m
	updater, updates := m.posterior.(engine.Updater)
	if !updates && !complete {
		return nil, fmt.Errorf("engine %s cannot add rows, and the model no longer holds its old ones; fit all the rows again", m.engine)
	}
	kind, _, _ := m.mean.parse()
	recentres := m.likelihood == Gaussian && (kind == MeanAverage || kind == meanMoving) && !m.summarises()
	if recentres {
		y, err := m.transformed(all)
		if err != nil {
			return nil, err
		}
		level, spread := levelAndSpread(y)
		if next.centring, err = m.mean.centre(all.Frame, y, level, spread); err != nil {
			return nil, err
		}
	}
	if _, retargets := m.posterior.(engine.Retargeter); !updates || recentres && !retargets {
		return &next, next.condition(ctx, all)
	}
	added, err := next.rows(more)
	if err != nil {
		return nil, err
	}
	rows, err := next.rows(all)
	if err := cmp.Or(err, checkMemory(m.engine, m.method.Memory(m.hyper.Kernel, rows), len(rows.Y))); err != nil {
		return nil, err
	}
	if next.posterior, err = updater.Update(ctx, added); err == nil && recentres {
		next.posterior = next.posterior.(engine.Retargeter).Retarget(rows.Y)
	}
	if estimator, ok := next.posterior.(engine.NoiseEstimator); ok {
		next.noise = estimator.Noise()
	}
	return &next, explainNumerical(err)
}

// join keeps the spreads that the model was made with, and widens the ranges.
func (o *observations) join(more *observations) *observations {
	all := *o
	all.Frame = frame.Frame{X: o.X.Join(more.X), Columns: slices.Clone(o.Columns)}
	for d := range all.Columns {
		c := &all.Columns[d]
		c.Min, c.Max = min(c.Min, slices.Min(more.X[d])), max(c.Max, slices.Max(more.X[d]))
	}
	if all.y = slices.Concat(o.y, more.y); more.noiseSD != nil {
		all.noiseSD = make([]float64, len(all.y))
		copy(all.noiseSD, o.noiseSD)
		copy(all.noiseSD[len(o.y):], more.noiseSD)
	}
	return &all
}
