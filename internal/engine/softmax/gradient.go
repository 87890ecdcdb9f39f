package softmax

import (
	"context"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// gradient contracts ∂K with
//
//	½ Σ_c (α_c α_cᵀ − Q_cc) + Σ_c u_c α_cᵀ,  u = (I + WK)⁻¹ s,
//
// where s is the slope of −½ log det(I + KW) in the mode, and needs each row's
// C × C posterior covariance. Since K E_c = I − D_c⁻¹E_c, that is
//
//	δ_cd (1 − E_c[i,i]/π_ci)/π_ci + G_c[i]·G_d[i]/(π_ci π_di),  G_c = E_c M⁻ᵀ,
//
// but for a shift common to all classes, which the softmax does not see.
func (s *system) gradient(ctx context.Context, h engine.Hyper, alpha linalg.Matrix, grad []float64) error {
	n, classes := alpha.Cols, alpha.Rows
	sumQ, release := engine.Scratch(n, n)
	defer release()
	s.sumE(sumQ)
	g := make([]linalg.Matrix, classes)
	for c, e := range s.e {
		g[c], release = engine.Scratch(n, n)
		defer release()
		g[c].CopyFrom(e)
		linalg.SolveRows(ctx, s.m, linalg.Plain, g[c])
		linalg.SymmetricProduct(ctx, sumQ, -1, g[c], linalg.Plain, 1)
	}
	skew := s.vector()
	engine.Blocks(ctx, n, func(from, to int) {
		rows, covariance := s.vector(), linalg.New(classes, classes)
		pi, slopes := make([]float64, classes), make([]float64, classes)
		for i := from; i < to; i++ {
			for c, p := range column(pi, s.pi, i) {
				simd.Affine(rows.Row(c), g[c].Row(i), 0, 1/p)
			}
			site.Inner(covariance, rows)
			for c, p := range pi {
				covariance.Row(c)[c] += (1 - s.e[c].At(i, i)/p) / p
			}
			obs.SoftmaxSkew(slopes, pi, covariance)
			for c, slope := range slopes {
				skew.Set(c, i, 2*slope)
			}
		}
	})
	s.discount(skew)
	var alphas, partners [][]float64
	for c := range classes {
		simd.Axpy(skew.Row(c), 1, alpha.Row(c))
		alphas, partners = append(alphas, alpha.Row(c)), append(partners, skew.Row(c))
	}
	return site.Contract(ctx, h, s.rows, grad, sumQ, alphas, partners)
}
