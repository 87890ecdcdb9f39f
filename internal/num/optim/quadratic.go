package optim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// minimizeQuadratic minimises q(d) = gᵀd + ½dᵀBd over lo ≤ d ≤ hi, where
// lo ≤ 0 ≤ hi and B is positive definite, and returns d and the gain −q(d).
//
// It is an active-set method (Nocedal and Wright, algorithm 16.3) that searches
// along the projected Newton path, so that one factorisation can put many
// coordinates on their bounds.
func minimizeQuadratic(b *mat.SymDense, g, lo, hi []float64) (d []float64, gain float64) {
	d = make([]float64, len(g))
	slope := slices.Clone(g) // g + Bd
	held := make([]bool, len(g))
	pressed := func(i int) bool { return d[i] == lo[i] && slope[i] >= 0 || d[i] == hi[i] && slope[i] <= 0 }
	for i := range held {
		held[i] = pressed(i)
	}
	// Every pass lowers q, so the limit matters only if rounding makes a cycle.
	for range 20 + 2*len(g) {
		if followPath(b, newtonStep(b, slope, held), d, slope, lo, hi, held) {
			continue
		}
		released := false
		for i := range held {
			if held[i] && !pressed(i) {
				held[i], released = false, true
			}
		}
		if !released {
			break
		}
	}
	return d, -(floats.Dot(g, d) + floats.Dot(slope, d)) / 2
}

// newtonStep solves Bp = −slope in the coordinates that are not held. If
// rounding has left B indefinite, it returns the direction of steepest descent.
func newtonStep(b *mat.SymDense, slope []float64, held []bool) []float64 {
	var free []int
	var descent []float64
	for i := range held {
		if !held[i] {
			free, descent = append(free, i), append(descent, -slope[i])
		}
	}
	p := make([]float64, len(slope))
	if len(free) == 0 {
		return p
	}
	var block mat.SymDense
	block.SubsetSym(b, free)
	if factor, ok := lapack64.Potrf(block.RawSymmetric()); ok {
		lapack64.Potrs(factor, blas64.General{Rows: len(free), Cols: 1, Stride: 1, Data: descent})
	}
	for k, i := range free {
		p[i] = descent[k]
	}
	return p
}

// followPath moves d along p to the first minimum of q, holding each
// coordinate that meets a bound on the way, and reports whether any did.
// It keeps slope up to date and destroys p.
func followPath(b *mat.SymDense, p, d, slope, lo, hi []float64, held []bool) (blocked bool) {
	for {
		rate := floats.Dot(slope, p)
		if !(rate < 0) {
			return blocked
		}
		bp := multiply(b, p)
		length := math.Inf(1)
		if curvature := floats.Dot(p, bp); curvature > 0 {
			length = -rate / curvature
		}
		blocker, wall := -1, 0.0
		for i, v := range p {
			bound := hi[i]
			if v < 0 {
				bound = lo[i]
			}
			if v != 0 && (bound-d[i])/v < length {
				length, blocker, wall = (bound-d[i])/v, i, bound
			}
		}
		floats.AddScaled(d, length, p)
		floats.AddScaled(slope, length, bp)
		if blocker < 0 {
			return blocked
		}
		d[blocker], p[blocker], held[blocker], blocked = wall, 0, true, true
	}
}
