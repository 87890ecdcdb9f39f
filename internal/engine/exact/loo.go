package exact

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// leaveOneOut is Σ log p(yᵢ | the other rows). With P = K⁻¹, row i is predicted
// with error αᵢ/Pᵢᵢ and variance 1/Pᵢᵢ (equation 5.12).
type leaveOneOut struct {
	*system
	curvature linalg.Matrix
}

// objective rewrites equation 5.13, which takes a matrix product for each
// parameter, as one contraction for all:
//
//	W = ½(uαᵀ + αuᵀ) − P diag(c) P,  u = P(α/diag P),  cᵢ = (1 + αᵢ²/Pᵢᵢ)/2Pᵢᵢ.
func (s *leaveOneOut) objective(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
	if _, err := s.solve(ctx, h, h.LeastJitter(s.rows)); err != nil {
		return 0, err
	}
	p, n := s.l, len(s.alpha)
	linalg.InverseFromCholesky(ctx, p)
	var density float64
	errors, rootC := make([]float64, n), make([]float64, n)
	for i, a := range s.alpha {
		precision := p.At(i, i)
		errors[i] = a / precision
		density += (math.Log(precision/(2*math.Pi)) - a*errors[i]) / 2
		rootC[i] = math.Sqrt((1 + a*errors[i]) / (2 * precision))
	}
	if grad == nil {
		return density, ctx.Err()
	}
	u := make([]float64, n)
	linalg.SymmetricMulVec(u, p, errors)
	p.Mirror()
	par.For(ctx, n, func(i int) { simd.Mul(p.Row(i), p.Row(i), rootC) })
	if s.curvature.Data == nil {
		s.curvature = linalg.New(n, n)
	}
	linalg.SymmetricProduct(ctx, s.curvature, -1, p, linalg.Plain, 0)
	s.contract(ctx, h, grad, func(w []float64, i, column int) {
		end := column + len(w)
		copy(w, s.curvature.Row(i)[column:end])
		simd.Axpy(w, u[i]/2, s.alpha[column:end])
		simd.Axpy(w, s.alpha[i]/2, u[column:end])
	})
	return density, ctx.Err()
}

// LeaveOneOut implements engine.LeaveOneOut.
func (p *posterior) LeaveOneOut(ctx context.Context, mean, variance []float64) {
	if p.NeedFactor(ctx); ctx.Err() != nil {
		return
	}
	inverse := p.Factor.Clone()
	linalg.InvertTriangle(ctx, inverse)
	clear(variance)
	engine.Blocks(ctx, inverse.Rows, func(from, to int) {
		for i := from; i < inverse.Rows; i++ {
			part := inverse.Row(i)[from:min(to, i+1)]
			simd.MulAdd(variance[from:from+len(part)], part, part)
		}
	})
	for i, precision := range variance {
		mean[i], variance[i] = p.rows.Y[i]-p.Alpha[i]/precision, 1/precision
	}
}
