package softmax

import (
	"context"
	"errors"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/newton"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Condition implements engine.Engine.
func (Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	s := newSystem(rows)
	mode := newton.Origin(len(s.pi.Data), len(s.pi.Data))
	outcome, err := s.fit(ctx, h, mode)
	if err != nil {
		return nil, err
	}
	return s.posterior(h, outcome.Save(engine.State{"alpha": mode.Coefficients, "mode": mode.Latent}))
}

// Restore implements engine.Engine.
func (Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	mode, err := state.Take("mode", rows.Classes*len(rows.Y))
	if err != nil {
		return nil, err
	}
	s := newSystem(rows)
	h.Kernel.Gram(ctx, s.k, rows.X)
	if _, err := s.factor(ctx, s.byClass(mode)); err != nil {
		return nil, err
	}
	return s.posterior(h, state)
}

func (s *system) posterior(h engine.Hyper, state engine.State) (engine.Posterior, error) {
	alpha, errAlpha := state.Take("alpha", len(s.pi.Data))
	record, errRecord := site.Read(state, engine.Approximate, newton.Unconverged)
	if err := errors.Join(errAlpha, errRecord); err != nil {
		return nil, err
	}
	l := latent{h.Kernel, s.rows.X, s.byClass(alpha), s.m, s.e}
	return site.Softmax(s.rows.Classes, l.moments, record), nil
}

// latent is the posterior of the classes' functions.
type latent struct {
	kernel   *cov.Function
	x        frame.Points
	alpha, m linalg.Matrix
	e        []linalg.Matrix
}

// moments is a site.Moments: algorithm 3.4, at 3Cn² flops a point.
func (l latent) moments(ctx context.Context, x frame.Points, visit func(i int, mean []float64, covariance linalg.Matrix)) {
	count, n, classes := x.Len(), l.x.Len(), len(l.e)
	k, releaseK := engine.Scratch(count, n)
	defer releaseK()
	solved, releaseSolved := engine.Scratch(count, classes*n)
	defer releaseSolved()
	l.kernel.Cross(ctx, k, x, l.x)
	prior, explained := make([]float64, count), linalg.New(count, classes)
	l.kernel.Diagonal(prior, x)
	for c, e := range l.e {
		block := solved.Slice(0, count, c*n, (c+1)*n)
		linalg.Product(ctx, block, 1, k, linalg.Plain, e, linalg.Plain, 0)
		for i := range count {
			explained.Set(i, c, simd.Dot(block.Row(i), k.Row(i)))
		}
		linalg.SolveRows(ctx, l.m, linalg.Plain, block)
	}
	mean, covariance := make([]float64, classes), linalg.New(classes, classes)
	for i := range count {
		site.Inner(covariance, linalg.View(solved.Row(i), classes, n))
		for c := range mean {
			mean[c] = simd.Dot(k.Row(i), l.alpha.Row(c))
			covariance.Row(c)[c] += max(0, prior[i]-explained.At(i, c))
		}
		visit(i, mean, covariance)
	}
}
