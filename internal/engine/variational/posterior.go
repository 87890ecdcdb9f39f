package variational

import (
	"context"
	"errors"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

const unconverged = "the variational bound did not settle; use a smaller scale, or more inducing points"

type posterior struct {
	engine.Record
	inducing.Posterior // of u, with Root that of A
	likelihood         obs.Site
}

// prior returns a posterior with room for u's Gaussian.
func (e Engine) prior(h engine.Hyper, basis *inducing.Basis) *posterior {
	m := basis.Points.Len()
	u := inducing.Posterior{Basis: basis, Kernel: h.Kernel, Offset: h.Offset, Mean: make([]float64, m), Root: linalg.New(m, m)}
	return &posterior{Posterior: u, likelihood: h.Site(e.Likelihood)}
}

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	v, err := engine.Share(h, func() (*view, error) {
		points, err := inducing.Choose(ctx, h.Kernel, rows.X, e.Inducing)
		if err != nil {
			return nil, err
		}
		return newView(ctx, h.Kernel, rows.X, points)
	})
	if err != nil {
		return nil, err
	}
	f, err := e.fit(ctx, h, rows, v, site.New(len(rows.Y)))
	if err != nil {
		return nil, err
	}
	state := engine.State{"points": slices.Concat(f.Points...), "mean": f.Mean, "factor": f.Root.Lower()}
	return e.Restore(ctx, h, rows, f.outcome.Save(state))
}

// Restore implements engine.Engine. It does not read the rows.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, _ engine.Rows, state engine.State) (engine.Posterior, error) {
	m := max(1, len(state["mean"]))
	u, errMean := state.Take("mean", m)
	points, errPoints := state.Take("points", m*len(h.Kernel.Kernel.Columns))
	factor, errFactor := state.Take("factor", m*(m+1)/2)
	record, errRecord := site.Read(state, engine.LowerBound, unconverged)
	if err := errors.Join(errMean, errPoints, errFactor, errRecord); err != nil {
		return nil, err
	}
	basis, err := inducing.NewBasis(ctx, h.Kernel, slices.Collect(slices.Chunk(points, m)), leastJitter)
	if err != nil {
		return nil, err
	}
	p := e.prior(h, basis)
	p.Record, p.Mean = record, u
	p.Root.SetLower(factor)
	for j := range m {
		if !(p.Root.At(j, j) > 0) {
			return nil, errors.New("the factor has a pivot that is not positive")
		}
	}
	return p, nil
}

// Report implements engine.Posterior.
func (p *posterior) Report() engine.Report {
	report := p.Record.Report()
	report.Jitter = p.Jitter()
	return report
}

// Probabilities implements engine.Classifier.
func (p *posterior) Probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix) {
	site.Probabilities(ctx, p, p.likelihood, x, dst)
}

// Cavities fills in each training row's latent distribution with its own site
// taken out.
func (p *posterior) Cavities(ctx context.Context, rows engine.Rows, mean, variance []float64) {
	p.Marginals(ctx, p.Kernel, rows.X, func(i int, m, seen, unseen float64) {
		mean[i], variance[i] = site.Remove(obs.Expected(rows.Site(p.likelihood, i), rows.Y[i], p.Offset+m, seen+unseen), p.Offset+m, seen)
		variance[i] += unseen
	})
}
