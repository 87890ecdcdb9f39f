// Package site is what the Gaussian approximations share. Each stands a site
// exp(νᵢfᵢ − τᵢfᵢ²/2) in for a row's likelihood, with f measured from its prior
// mean; they differ in how they choose τ and ν.
//
// As in Rasmussen and Williams, section 3.4.3, all the work goes through
// B = I + SKS = LLᵀ with S = diag √τ. Its eigenvalues are at least 1, so it needs
// no jitter however singular K is.
package site

import (
	"context"
	"errors"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// LeastPrecision is far too small to matter, and large enough to divide by.
const LeastPrecision = 1e-40

// Sites holds τ and ν for each row.
type Sites struct {
	Precision, Shift []float64
}

// New returns n sites that say nothing.
func New(n int) Sites { return Sites{make([]float64, n), make([]float64, n)} }

// Blank reports whether the sites say nothing.
func (s Sites) Blank() bool { return simd.Sum(s.Precision) == 0 && simd.Dot(s.Shift, s.Shift) == 0 }

// Clear makes the sites say nothing.
func (s Sites) Clear() {
	clear(s.Precision)
	clear(s.Shift)
}

// Match returns the site that gives a cavity its tilted moments, and the share of
// the cavity's variance that is then kept.
func Match(tilted obs.Expansion, mean, variance float64) (precision, shift, kept float64) {
	kept = max(1-variance*tilted.Curvature, 1e-14)
	return tilted.Curvature / kept, (tilted.Slope + mean*tilted.Curvature) / kept, kept
}

// Remove takes out of a marginal the site that has the given slope and curvature
// at its mean, and returns the cavity.
func Remove(own obs.Expansion, mean, variance float64) (cavityMean, cavityVariance float64) {
	// At a fixed point τ·variance < 1; short of one, a lone row's may not be.
	cavityVariance = variance / max(1-own.Curvature*variance, 1e-3)
	return mean - cavityVariance*own.Slope, cavityVariance
}

// System is a kernel matrix combined with sites.
type System struct {
	K, L linalg.Matrix // lower triangles
	Root []float64     // √τ
	// Alpha is (K + S⁻²)⁻¹ν/τ, so that the posterior mean is K·Alpha.
	Alpha []float64
	// Partner gives the gradient with Alpha, as in Contract.
	Partner []float64
}

// NewSystem returns a system for the matrix k that keeps its factor in l.
func NewSystem(k, l linalg.Matrix) *System {
	return &System{K: k, L: l, Root: make([]float64, k.Rows), Alpha: make([]float64, k.Rows)}
}

// Memory is the size in bytes of a system's matrices.
func Memory(rows engine.Rows) int64 {
	n := int64(len(rows.Y))
	return 2 * 8 * n * n
}

// Factor sets Root and L, in n³/3 flops. K and L may be the same matrix.
func (s *System) Factor(ctx context.Context, precision []float64) error {
	for i, tau := range precision {
		s.Root[i] = math.Sqrt(max(tau, LeastPrecision))
	}
	linalg.EachRow(len(s.Root), func(i int) {
		row := s.L.Row(i)[:i+1]
		simd.Mul(row, s.K.Row(i), s.Root)
		simd.Affine(row, row, 0, s.Root[i])
		row[i]++
	})
	err := linalg.Cholesky(ctx, s.L)
	if errors.Is(err, linalg.ErrIndefinite) {
		return engine.ErrNumerical
	}
	return err
}

// Solve factors, and sets Alpha.
func (s *System) Solve(ctx context.Context, sites Sites) error {
	if err := s.Factor(ctx, sites.Precision); err != nil {
		return err
	}
	s.Weigh(s.Alpha, sites.Shift)
	return nil
}

// Weigh sets alpha = S B⁻¹ S⁻¹ν, in O(n²). The book's ν − S B⁻¹ SKν cancels badly
// where the sites are far more precise than the prior, as for large counts.
func (s *System) Weigh(alpha, shift []float64) {
	simd.Div(alpha, shift, s.Root)
	linalg.SolveCholesky(s.L, alpha)
	simd.Mul(alpha, alpha, s.Root)
}

// WeighAfterCavities is Weigh, from the L⁻¹ that Cavities left.
func (s *System) WeighAfterCavities(alpha, shift []float64) {
	scaled := make([]float64, len(alpha))
	simd.Div(scaled, shift, s.Root)
	linalg.SumRows(alpha, func(sum []float64, lo int) {
		for i := lo; i < len(sum); i++ {
			row := s.L.Row(i)[:i+1]
			simd.Axpy(sum[:i+1], simd.Dot(row, scaled), row)
		}
	})
	simd.Mul(alpha, alpha, s.Root)
}

// Invert replaces L with (K + S⁻²)⁻¹ = S B⁻¹ S, in 2n³/3 flops.
func (s *System) Invert(ctx context.Context) {
	linalg.InverseFromCholesky(ctx, s.L)
	s.scaleInverse()
}

// InvertAfterCavities is Invert from the L⁻¹ that Cavities left, in n³/3 flops. Each band
// of its rows adds only to itself and to those above, which have been read by then.
func (s *System) InvertAfterCavities(ctx context.Context) {
	const height = 96
	n := len(s.Root)
	store := make([]float64, height*n)
	for top := 0; top < n; top += height {
		bottom := min(n, top+height)
		band := linalg.View(store[:(bottom-top)*bottom], bottom-top, bottom)
		for i := top; i < bottom; i++ {
			own := s.L.Row(i)[:i+1]
			clear(band.Row(i - top)[copy(band.Row(i-top), own):])
			clear(own)
		}
		linalg.SymmetricProduct(ctx, s.L.Slice(0, bottom, 0, bottom), 1, band, linalg.Transposed, 1)
	}
	s.scaleInverse()
}

// scaleInverse turns B⁻¹, in L, into S B⁻¹ S.
func (s *System) scaleInverse() {
	linalg.EachRow(len(s.Root), func(i int) {
		row := s.L.Row(i)[:i+1]
		simd.Mul(row, row, s.Root)
		simd.Affine(row, row, 0, s.Root[i])
	})
}

// Cavities fills in each row's latent distribution given all the other sites,
// in n³/3 flops, and replaces L with its inverse.
// With b = (B⁻¹)ᵢᵢ the variance is (1 − b)/τb.
//
// For a weak site b is nearly 1. So 1 − b is built from terms that are each
// proportional to τ, and is accurate however small that is.
func (s *System) Cavities(ctx context.Context, mean, variance []float64) {
	excess := variance // Lᵢᵢ² − 1
	linalg.EachRow(len(excess), func(i int) {
		before := s.L.Row(i)[:i]
		excess[i] = s.Root[i]*s.Root[i]*s.K.At(i, i) - simd.Dot(before, before)
	})
	linalg.InvertTriangle(ctx, s.L)
	below := make([]float64, len(mean)) // squares under the diagonal of L⁻¹
	linalg.SumRows(below, func(sum []float64, lo int) {
		for i := lo; i < len(sum); i++ {
			simd.MulAdd(sum[:i], s.L.Row(i), s.L.Row(i))
		}
	})
	linalg.SymmetricMulVec(mean, s.K, s.Alpha)
	for i, root := range s.Root {
		own := s.L.At(i, i) * s.L.At(i, i)
		variance[i] = max(0, excess[i]*own-below[i]) / (root * root * (own + below[i]))
		mean[i] -= variance[i] * s.Alpha[i]
	}
}

// Contract sets grad to Σ W∘∂K for W = ½(Σ (aᵢbᵢᵀ + bᵢaᵢᵀ)/2 − inverse), the
// form that the gradient of every approximate evidence takes.
func Contract(ctx context.Context, h engine.Hyper, rows engine.Rows, grad []float64, inverse linalg.Matrix, a, b [][]float64) error {
	clear(grad)
	h.Kernel.ContractGram(ctx, grad, rows.X, func(w []float64, i, column int) {
		simd.Affine(w, inverse.Row(i)[column:], 0, -0.5)
		for c := range a {
			simd.Axpy(w, a[c][i]/4, b[c][column:])
			simd.Axpy(w, b[c][i]/4, a[c][column:])
		}
	})
	return ctx.Err()
}
