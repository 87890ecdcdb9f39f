package gaussian

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

const (
	epsilon = 0x1p-52
	// tiny is the scale of a coordinate with no variance; its square is still a normal number.
	tiny = 0x1p-500
)

// A root is a pivoted Cholesky factor: a matrix R with as many rows as Σ has
// rank, such that Σ = RᵀR. Its columns are in the order of the coordinates, and
// row k is zero at the pivots of the rows before it.
type root struct {
	linalg.Matrix
	pivots []int
	// Entry (i, j) of RᵀR is within misfit·scale[i]·scale[j] of Σ's.
	scale  []float64
	misfit float64
}

// factor returns the root of the covariance.
//
// It factors the correlation matrix, so that units do not matter. But the
// correlations of a variance that is only rounding error are meaningless, and
// may exceed 1. If that shows, it starts again on the covariance itself, where
// such coordinates come last and can spoil no others.
func (g *Normal) factor() (*root, error) {
	g.once.Do(func() {
		if g.Dim() == 0 {
			g.err = errEmpty
			return
		}
		scale := g.SD()
		for i := range scale {
			scale[i] = max(scale[i], tiny)
		}
		if g.root = g.decompose(scale); g.root.misfit <= 1e-10 {
			return
		}
		common := g.commonScale()
		g.root = g.decompose(common)
		if excess := g.root.misfit * common[0] * common[0]; !(excess <= g.slack) {
			g.err = fmt.Errorf("gaussian: %w: it is off by about %.2g, and rounding explains %.2g", ErrIndefinite, excess, g.slack)
		}
	})
	return g.root, g.err
}

// commonScale returns the same positive scale for every coordinate.
func (g *Normal) commonScale() []float64 {
	scale := max(math.Sqrt(floats.Norm(g.cov, math.Inf(1))), tiny)
	return slices.Repeat([]float64{scale}, g.Dim())
}

// decompose factors Σ with each coordinate divided by its scale, always taking
// the largest remaining variance next (Higham, Accuracy and Stability of
// Numerical Algorithms, section 10.3), in O(n²·rank) time.
//
// Where the usual algorithm stops at the first negligible pivot, this one
// drops it and goes on, and so measures everything that it leaves out.
func (g *Normal) decompose(scale []float64) *root {
	n := g.Dim()
	e := elimination{n: n, a: make([]float64, n*n), variance: make([]float64, n), order: make([]int, n)}
	for i := range n {
		for j := i; j < n; j++ {
			e.a[i*n+j] = g.at(i, j) / scale[i] / scale[j]
		}
		e.variance[i], e.order[i] = e.a[i*n+i], i
	}
	negligible := floats.ScaleTo(make([]float64, n), g.resolution(), e.variance)

	r := &root{scale: scale}
	var kept []int
	for k := range n {
		row := e.next(k)
		// In a semi-definite matrix nothing exceeds the largest variance, so a
		// row in which something clearly does is rounding error.
		if largest := floats.Norm(row, math.Inf(1)); row[0] > negligible[e.order[k]] && largest <= 2*row[0] {
			e.eliminate(k)
			kept = append(kept, k)
		} else {
			r.misfit = max(r.misfit, largest)
		}
	}
	r.Matrix = linalg.New(len(kept), n)
	for i, k := range kept {
		row := r.Row(i)
		for j := k; j < n; j++ {
			row[e.order[j]] = e.a[k*n+j] * scale[e.order[j]]
		}
		r.pivots = append(r.pivots, e.order[k])
	}
	return r
}

// resolution is the share of a variance that rounding can leave after elimination.
func (g *Normal) resolution() float64 { return float64(g.Dim()+8) * epsilon }

// whiten solves Rᵀz = x at the pivots and returns z. It leaves in x the part
// that lies outside the range of Σ.
func (r *root) whiten(x []float64) []float64 {
	z := make([]float64, r.Rows)
	for k, p := range r.pivots {
		z[k] = x[p] / r.At(k, p)
		simd.Axpy(x, -z[k], r.Row(k))
		x[p] = 0
	}
	return z
}
