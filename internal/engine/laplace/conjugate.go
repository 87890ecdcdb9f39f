package laplace

import (
	"context"
	"errors"
	"slices"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/newton"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

const (
	// A factorisation takes about as long as a product with K for every so many rows.
	rowsPerProduct = 12
	// Fewer products than this seldom reach the mode.
	leastProducts = 60
)

var errSlow = errors.New("factoring would be quicker")

// conjugate nears the mode with no factorisation: it is Newton's method, with each
// step found roughly by conjugate gradients (Nocedal and Wright, algorithm 7.1).
type conjugate struct {
	*mode
	products int // left, before it has cost as much as the factorisations that it saves
}

// approach moves p from the origin towards the mode, by way of the sites if they are
// warm, and reports whether it tried.
func (m *mode) approach(ctx context.Context, p newton.Point, warm bool) bool {
	const factorisations = 3
	a := &conjugate{m, factorisations * len(m.rows.Y) / rowsPerProduct}
	if a.products < leastProducts {
		return false
	}
	if !warm || a.ascend(p) == nil {
		_, _ = newton.Climb(ctx, a, p, m.tolerance) // however it ends, p is only a start
	}
	return true
}

// Step implements newton.Problem.
func (a *conjugate) Step(_ context.Context, p, next newton.Point) error {
	a.expand(p)
	copy(next.Coefficients, p.Coefficients)
	copy(next.Latent, p.Latent)
	return a.ascend(next)
}

// ascend moves p towards the posterior mean under the sites, where
// (K⁻¹ + τ)f = ν. K is the preconditioner, so that a direction is known both as
// coefficients and as latent values, and K⁻¹ is never needed.
func (a *conjugate) ascend(p newton.Point) error {
	const leftOver = 0.01 // of the gain so far, as the latest iterations' gains suggest
	n := len(a.rows.Y)
	residual, smoothed, bent := slices.Clone(a.sites.Shift), make([]float64, n), make([]float64, n)
	simd.Mul(bent, a.sites.Precision, p.Latent)
	simd.Axpy(residual, -1, bent)
	simd.Axpy(residual, -1, p.Coefficients)
	direction := newton.Origin(n, n)
	var size, total, latest float64
	for iteration := 0; a.products > 0; iteration++ {
		a.products--
		linalg.SymmetricMulVec(smoothed, a.K, residual)
		previous, kept := size, 0.0
		if size = simd.Dot(residual, smoothed); !(size > 0) {
			return nil
		} else if iteration > 0 {
			kept = size / previous
		}
		simd.Affine(direction.Coefficients, direction.Coefficients, 0, kept)
		simd.Axpy(direction.Coefficients, 1, residual)
		simd.Affine(direction.Latent, direction.Latent, 0, kept)
		simd.Axpy(direction.Latent, 1, smoothed)

		copy(bent, direction.Coefficients)
		simd.MulAdd(bent, a.sites.Precision, direction.Latent)
		length := size / simd.Dot(direction.Latent, bent)
		simd.Axpy(p.Coefficients, length, direction.Coefficients)
		simd.Axpy(p.Latent, length, direction.Latent)
		simd.Axpy(residual, -length, bent)

		gain := length * size
		if total += gain; gain+latest < leftOver*total {
			return nil
		}
		latest = gain
	}
	return errSlow
}
