// Package newton finds the mode of a log-concave posterior by Newton's method
// with step halving.
package newton

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Point is a vector of coefficients with the latent values that it gives. Those
// are linear in it, so a shortened step needs no matrix product.
type Point struct {
	Coefficients, Latent []float64
}

// Origin returns the point of zeros.
func Origin(coefficients, latent int) Point {
	return Point{make([]float64, coefficients), make([]float64, latent)}
}

// Problem is a log posterior.
type Problem interface {
	// Height is the log posterior, up to a constant.
	Height(p Point) float64
	// Step sets next to the maximum of the quadratic expansion about p, or to a
	// point that is higher than both.
	Step(ctx context.Context, p, next Point) error
}

// Unconverged is the warning for a mode that was not reached.
const Unconverged = "Newton's method did not reach the posterior's mode; use a smaller scale or a tighter prior"

const (
	maxSteps    = 200
	maxHalvings = 60
	// Tolerance is a move of the latent values that is little more than rounding.
	Tolerance = 1e-10
	// SafeStep is a move of the latent values that is always sound: a curvature
	// changes by about that share. Heights so close may differ by rounding.
	SafeStep = 1e-2
)

// Climb moves p to the mode, starting from the origin if that is higher, until no
// latent value would move by the tolerance. The last Step that it takes is from
// the final p, so the problem is left holding the curvature there.
func Climb(ctx context.Context, problem Problem, p Point, tolerance float64) (converged bool, err error) {
	next := Origin(len(p.Coefficients), len(p.Latent))
	if !(problem.Height(p) >= problem.Height(next)) {
		clear(p.Coefficients)
		clear(p.Latent)
	}
	previous := math.Inf(1)
	for steps := 0; ; steps++ {
		if err := problem.Step(ctx, p, next); err != nil {
			return false, err
		}
		size := floats.Distance(p.Latent, next.Latent, math.Inf(1))
		if math.IsNaN(simd.Sum(next.Latent)) {
			return false, ctx.Err()
		}
		// Safe steps shrink quadratically, until all that is left is rounding.
		if size < tolerance || previous < SafeStep && size > previous/2 {
			return true, ctx.Err()
		}
		if steps == maxSteps || !shorten(problem, p, next, size) {
			return false, ctx.Err()
		}
		copy(p.Coefficients, next.Coefficients)
		copy(p.Latent, next.Latent)
		previous = size
	}
}

// shorten moves next towards p until it is no lower, and reports success.
func shorten(problem Problem, p, next Point, size float64) bool {
	height := problem.Height(p)
	for range maxHalvings {
		if size < SafeStep || problem.Height(next) >= height {
			return true
		}
		halfway(next.Coefficients, p.Coefficients)
		halfway(next.Latent, p.Latent)
		size /= 2
	}
	return false
}

func halfway(dst, towards []float64) {
	simd.Axpy(dst, 1, towards)
	simd.Affine(dst, dst, 0, 0.5)
}
