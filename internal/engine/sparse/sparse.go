// Package sparse is variational Gaussian process regression on m inducing
// points: Titsias, Variational learning of inducing variables in sparse
// Gaussian processes, 2009.
//
// With K_uu = LLᵀ the points' covariance, a row has features φ = L⁻¹k(points, x)
// whose weights have the prior N(0, I). Their posterior is N(β, B⁻¹), where
// B = I + Σ φφᵀ/v and Bβ = Σ φy/v for noise variances v. The bound is the evidence
// of this linear model, less ½ Σ (k(x, x) − φ·φ)/v for the variance it misses.
//
// Rows enter only through sums, so time is O(nm²) and memory O(m²).
package sparse

import (
	"cmp"
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Engine is sparse variational regression. It suits smooth functions, and is
// exact once every distinct row is an inducing point.
type Engine struct {
	// Inducing is the most inducing points; zero means inducing.DefaultCount.
	Inducing int
}

func (e Engine) count() int { return cmp.Or(e.Inducing, inducing.DefaultCount) }

// Memory implements engine.Engine.
func (e Engine) Memory(_ *cov.Function, rows engine.Rows) int64 {
	m := int64(min(e.count(), len(rows.Y)))
	return max(inducing.Memory(len(rows.Y), e.count()), 8*m*(6*m+2*blockRows))
}

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	points, err := inducing.Choose(ctx, h.Kernel, rows.X, e.count())
	if err != nil {
		return nil, err
	}
	return fit(ctx, h, points, rows)
}

func fit(ctx context.Context, h engine.Hyper, points frame.Points, rows engine.Rows) (*posterior, error) {
	b, err := NewBasis(ctx, h, points)
	if err != nil {
		return nil, err
	}
	sums, err := b.Summarise(ctx, rows)
	if err != nil {
		return nil, err
	}
	return b.solve(ctx, sums)
}

// Objective implements engine.Engine. The inducing points are chosen at its
// first call, and held.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	var points frame.Points
	return func(ctx context.Context, h engine.Hyper, grad []float64) (bound float64, err error) {
		if points == nil {
			if points, err = inducing.Choose(ctx, h.Kernel, rows.X, e.count()); err != nil {
				return 0, err
			}
		}
		p, err := fit(ctx, h, points, rows)
		if err != nil {
			return 0, err
		}
		if grad != nil {
			err = p.gradient(ctx, grad, rows)
		}
		return p.bound, err
	}
}

// gradient streams the rows again, at 3m² flops each. With E = I − B⁻¹ and a
// row's residual r = y − φ·β, the bound's derivatives are
//
//	in K_uu:          ½ L⁻ᵀ(E − ββᵀ − Σ φφᵀ/v)L⁻¹
//	in k(points, x):  L⁻ᵀ(rβ + Eφ)/v
//	in k(x, x):       −1/2v
//	in v:             (r² + k(x, x) − φᵀEφ − v)/2v².
func (p *posterior) gradient(ctx context.Context, grad []float64, rows engine.Rows) error {
	clear(grad)
	explained := p.Root.Clone()
	linalg.InverseFromCholesky(ctx, explained)
	for i := range explained.Rows {
		row := explained.Row(i)[:i+1]
		simd.Affine(row, row, 0, -1)
		row[i]++
	}
	p.contractPoints(ctx, grad, explained.Clone())
	explained.Mirror()
	linalg.SolveRows(ctx, p.Factor, linalg.Transposed, explained) // now EL⁻¹
	alpha := slices.Clone(p.Mean)
	linalg.SolveVec(p.Factor, linalg.Transposed, alpha)

	store, release := engine.Scratch(min(len(rows.Y), blockRows), len(alpha))
	defer release()
	return p.stream(ctx, rows, func(part block) {
		w := store.Slice(0, len(part.y), 0, store.Cols)
		linalg.Product(ctx, w, 1, part.phi, linalg.Plain, explained, linalg.Plain, 0)
		fitted := make([]float64, len(part.y))
		linalg.MulVec(fitted, part.phi, linalg.Plain, p.Mean)
		covariances := part.phi // φᵀEφ is k·L⁻ᵀEφ, and k is cheaper than a product
		p.smooth.Cross(ctx, covariances, part.x, p.Points)
		byPrior, byVariance := part.prior, part.variance
		for i, y := range part.y {
			r, v, row := y-fitted[i], part.variance[i], w.Row(i)
			latent := part.prior[i] - simd.Dot(row, covariances.Row(i))
			byPrior[i], byVariance[i] = -0.5/v, ((r*r+latent)/v-1)/(2*v)
			simd.Axpy(row, r, alpha)
			simd.Affine(row, row, 0, 1/v)
		}
		p.smooth.ContractCross(ctx, grad, part.x, p.Points, cov.MatrixWeights(w))
		p.smooth.ContractDiagonal(grad, part.x, byPrior)
		p.white.ContractDiagonal(grad, part.x, byVariance)
		grad[p.hyper.NoiseIndex()] += 2 * p.hyper.Noise * p.hyper.Noise * simd.Sum(byVariance)
	})
}

// contractPoints adds the gradient that flows through K_uu. It spoils w, which
// holds the lower triangle of E.
func (p *posterior) contractPoints(ctx context.Context, grad []float64, w linalg.Matrix) {
	for i := range w.Rows {
		row := w.Row(i)[:i+1]
		simd.Axpy(row, -p.Mean[i], p.Mean)
		simd.Axpy(row, -1, p.sums.outerRow(i))
		simd.Affine(row, row, 0, 0.5)
	}
	w.Mirror()
	p.Contract(ctx, grad, w)
}
