package variational

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

const unconverged = "the variational bound did not settle; use a smaller scale, or more inducing points"

type posterior struct {
	site.Record
	likelihood obs.Site
	kernel     *cov.Function
	offset     float64
	points     frame.Points
	l          linalg.Matrix // of K_mm
	jitter     float64
	u          []float64     // its mean
	factor     linalg.Matrix // of A
}

// prior returns a posterior that lacks u's Gaussian.
func (e Engine) prior(ctx context.Context, h engine.Hyper, points frame.Points) (p *posterior, err error) {
	p = &posterior{likelihood: h.Site(e.Likelihood), kernel: h.Kernel, offset: h.Offset, points: points, l: linalg.New(points.Len(), points.Len())}
	p.jitter, err = engine.Factor(ctx, p.l, leastJitter, func() {
		h.Kernel.Gram(ctx, p.l, points)
		for j := range p.l.Rows {
			// Where the function is zero, any variance will do.
			p.l.Set(j, j, cmp.Or(p.l.At(j, j), 1))
		}
	})
	return p, err
}

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	points, err := inducing.Choose(ctx, h.Kernel, rows.X, e.Inducing)
	if err != nil {
		return nil, err
	}
	f, err := e.fit(ctx, h, rows, points, site.New(len(rows.Y)))
	if err != nil {
		return nil, err
	}
	state := engine.State{"points": slices.Concat(points...), "mean": f.u}
	for j := range f.u {
		state["factor"] = append(state["factor"], f.factor.Row(j)[:j+1]...)
	}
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
	p, err := e.prior(ctx, h, slices.Collect(slices.Chunk(points, m)))
	if err != nil {
		return nil, err
	}
	p.Record, p.u, p.factor = record, u, linalg.New(m, m)
	for j := range m {
		factor = factor[copy(p.factor.Row(j)[:j+1], factor):]
		if !(p.factor.At(j, j) > 0) {
			return nil, errors.New("the factor has a pivot that is not positive")
		}
	}
	return p, nil
}

// Report implements engine.Posterior.
func (p *posterior) Report() engine.Report {
	report := p.Record.Report()
	if p.jitter > leastJitter {
		report.Jitter = p.jitter
	}
	return report
}

// Summarises implements engine.Summariser.
func (*posterior) Summarises() {}

// project fills in a row of ψ for each point, and the variance that it leaves unseen.
func (p *posterior) project(ctx context.Context, k *cov.Function, x frame.Points, psi linalg.Matrix, unseen []float64) {
	k.Cross(ctx, psi, x, p.points)
	linalg.SolveRows(ctx, p.l, linalg.Plain, psi)
	k.Diagonal(unseen, x)
	for i := range unseen {
		unseen[i] = max(0, unseen[i]-simd.Dot(psi.Row(i), psi.Row(i)))
	}
}

// moments fills in the mean and variance of each ψᵀu, and leaves in psi a square
// root of their covariance.
func (p *posterior) moments(ctx context.Context, psi linalg.Matrix, mean, seen []float64) {
	linalg.MulVec(mean, psi, linalg.Plain, p.u)
	linalg.SolveRows(ctx, p.factor, linalg.Plain, psi)
	for i := range seen {
		seen[i] = simd.Dot(psi.Row(i), psi.Row(i))
	}
}

// marginals visits each point with its mean and the two parts of its variance.
func (p *posterior) marginals(ctx context.Context, k *cov.Function, x frame.Points, visit func(i int, mean, seen, unseen float64)) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		psi, release := engine.Scratch(to-from, len(p.u))
		defer release()
		mean, seen, unseen := make([]float64, to-from), make([]float64, to-from), make([]float64, to-from)
		p.project(ctx, k, x.Slice(from, to), psi, unseen)
		p.moments(ctx, psi, mean, seen)
		for i := range mean {
			visit(from+i, mean[i], seen[i], unseen[i])
		}
	})
}

// Latent implements engine.Regressor.
func (p *posterior) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	p.marginals(ctx, p.kernel, x, func(i int, m, seen, unseen float64) { mean[i], variance[i] = p.offset+m, seen+unseen })
}

// Part implements engine.Additive.
func (p *posterior) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	p.marginals(ctx, p.kernel.Part(summands), x, func(i int, m, seen, unseen float64) { mean[i], variance[i] = m, seen+unseen })
}

// Joint implements engine.Joint.
func (p *posterior) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	psi, unused := linalg.New(x.Len(), len(p.u)), make([]float64, x.Len())
	p.project(ctx, p.kernel, x, psi, unused)
	p.kernel.Gram(ctx, covariance, x)
	linalg.SymmetricProduct(ctx, covariance, -1, psi, linalg.Plain, 1)
	p.moments(ctx, psi, mean, unused)
	linalg.SymmetricProduct(ctx, covariance, 1, psi, linalg.Plain, 1)
	simd.Affine(mean, mean, p.offset, 1)
}

// Probabilities implements engine.Classifier.
func (p *posterior) Probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix) {
	site.Probabilities(ctx, p, p.likelihood, x, dst)
}

// Cavities fills in each training row's latent distribution with its own site
// taken out.
func (p *posterior) Cavities(ctx context.Context, rows engine.Rows, mean, variance []float64) {
	p.marginals(ctx, p.kernel, rows.X, func(i int, m, seen, unseen float64) {
		mean[i], variance[i] = site.Remove(obs.Expected(p.likelihood, rows.Y[i], p.offset+m, seen+unseen), p.offset+m, seen)
		variance[i] += unseen
	})
}
