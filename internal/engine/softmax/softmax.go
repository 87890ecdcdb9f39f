// Package softmax is the Laplace approximation for C classes, each with its own
// latent function under the same kernel: Rasmussen and Williams, algorithms 3.3
// and 3.4, with the gradient of the evidence, which the book leaves out.
//
// With π the class probabilities at the mode and D_c = diag π_c,
//
//	E_c = (K + D_c⁻¹)⁻¹,  Σ E_c = MMᵀ,  Q = (K + W⁻¹)⁻¹,
//	Q_cd = δ_cd E_c − E_c (MMᵀ)⁻¹ E_d.
//
// So nothing of size Cn × Cn is formed. A Newton step costs Cn³ flops, and the
// gradient twice that. Hyper.Offset is common to all classes, and has no effect.
package softmax

import (
	"context"
	"errors"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/newton"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Engine is the softmax Laplace approximation.
type Engine struct{}

// Memory implements engine.Engine.
func (Engine) Memory(_ *cov.Function, rows engine.Rows) int64 {
	n := int64(len(rows.Y))
	return 8 * n * n * int64(2*rows.Classes+3)
}

// system is the curvature at some latent values. A vector of them holds one
// class after another.
type system struct {
	rows engine.Rows
	k, m linalg.Matrix
	e    []linalg.Matrix
	pi   linalg.Matrix // a row per class
}

func newSystem(rows engine.Rows) *system {
	n := len(rows.Y)
	s := &system{rows: rows, k: linalg.New(n, n), m: linalg.New(n, n), pi: linalg.New(rows.Classes, n)}
	for range rows.Classes {
		s.e = append(s.e, linalg.New(n, n))
	}
	return s
}

// byClass views a vector as a row per class.
func (s *system) byClass(v []float64) linalg.Matrix { return linalg.View(v, s.pi.Rows, s.pi.Cols) }

func (s *system) vector() linalg.Matrix { return linalg.New(s.pi.Rows, s.pi.Cols) }

// Objective implements engine.Engine.
func (Engine) Objective(rows engine.Rows) engine.Objective {
	s := newSystem(rows)
	mode := newton.Origin(len(s.pi.Data), len(s.pi.Data))
	return func(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
		outcome, err := s.fit(ctx, h, mode)
		if err != nil || grad == nil {
			return outcome.LogEvidence, err
		}
		return outcome.LogEvidence, s.gradient(ctx, h, s.byClass(mode.Coefficients), grad)
	}
}

// climb is the search for the mode.
type climb struct {
	*system
	logDet float64 // of I + KW, at the last step
}

// fit moves p to the mode, starting from its latent values.
func (s *system) fit(ctx context.Context, h engine.Hyper, p newton.Point) (site.Outcome, error) {
	h.Kernel.Gram(ctx, s.k, s.rows.X)
	c := &climb{system: s}
	// Latent values found under another kernel need a step to give coefficients.
	if simd.Dot(p.Latent, p.Latent) > 0 && c.Step(ctx, p, p) != nil {
		clear(p.Coefficients)
		clear(p.Latent)
	}
	converged, err := newton.Climb(ctx, c, p, newton.Tolerance)
	if err != nil {
		return site.Outcome{}, err
	}
	outcome := site.Outcome{LogEvidence: c.Height(p) - c.logDet/2, Converged: converged}
	return outcome, outcome.Check()
}

// column copies row i's value for each class into dst.
func column(dst []float64, m linalg.Matrix, i int) []float64 {
	for c := range dst {
		dst[c] = m.At(c, i)
	}
	return dst
}

// Height implements newton.Problem.
func (c *climb) Height(p newton.Point) float64 {
	height, f, values := -simd.Dot(p.Coefficients, p.Latent)/2, c.byClass(p.Latent), make([]float64, c.rows.Classes)
	for i, y := range c.rows.Y {
		height += f.At(int(y), i) - obs.Softmax(column(values, f, i))
	}
	return height
}

// Step implements newton.Problem. The points may be the same.
func (c *climb) Step(ctx context.Context, p, next newton.Point) (err error) {
	f, alpha := c.byClass(p.Latent), c.byClass(next.Coefficients)
	if c.logDet, err = c.factor(ctx, f); err != nil {
		return err
	}
	pi, values := make([]float64, f.Rows), make([]float64, f.Rows)
	for i, y := range c.rows.Y {
		average := simd.Dot(column(pi, c.pi, i), column(values, f, i))
		for class := range pi {
			alpha.Set(class, i, pi[class]*(values[class]-average-1)) // Wf + y − π
		}
		alpha.Row(int(y))[i]++
	}
	c.discount(alpha)
	for class := range alpha.Rows {
		linalg.SymmetricMulVec(c.byClass(next.Latent).Row(class), c.k, alpha.Row(class))
	}
	return ctx.Err()
}

// factor sets π, E and M for the latent values f, and returns log det(I + KW).
func (s *system) factor(ctx context.Context, f linalg.Matrix) (float64, error) {
	pi := make([]float64, f.Rows)
	for i := range f.Cols {
		obs.Softmax(column(pi, f, i))
		for c, p := range pi {
			s.pi.Set(c, i, max(p, site.LeastPrecision))
		}
	}
	logDets := make([]float64, f.Rows)
	err := par.Try(ctx, f.Rows, func(c int) error {
		class := site.NewSystem(s.k, s.e[c])
		err := class.Factor(ctx, s.pi.Row(c))
		if err == nil {
			logDets[c] = linalg.LogDet(class.L)
			class.Invert(ctx)
			class.L.Mirror()
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	s.sumE(s.m)
	if err := linalg.Cholesky(ctx, s.m); errors.Is(err, linalg.ErrIndefinite) {
		return 0, engine.ErrNumerical
	}
	return simd.Sum(logDets) + linalg.LogDet(s.m), ctx.Err()
}

// sumE sets the lower triangle of dst.
func (s *system) sumE(dst linalg.Matrix) {
	linalg.EachRow(dst.Rows, func(i int) {
		sum := dst.Row(i)[:i+1]
		clear(sum)
		for _, e := range s.e {
			simd.Axpy(sum, 1, e.Row(i))
		}
	})
}

// discount replaces b with (I + WK)⁻¹b = b − QKb.
func (s *system) discount(b linalg.Matrix) {
	spread, shared, product := make([]float64, b.Cols), make([]float64, b.Cols), make([]float64, b.Cols)
	for c, e := range s.e {
		linalg.SymmetricMulVec(spread, s.k, b.Row(c))
		linalg.MulVec(product, e, linalg.Plain, spread)
		simd.Axpy(b.Row(c), -1, product)
		simd.Axpy(shared, 1, product)
	}
	linalg.SolveCholesky(s.m, shared)
	for c, e := range s.e {
		linalg.MulVec(product, e, linalg.Plain, shared)
		simd.Axpy(b.Row(c), 1, product)
	}
}
