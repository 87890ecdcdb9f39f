package sparse

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Basis is inducing points at one setting of the hyperparameters: all that is
// needed to turn rows into Sums, and Sums into a posterior. It is safe for
// concurrent use. Equal arguments give equal digits, so each machine of a
// cluster can build its own.
type Basis struct {
	hyper engine.Hyper
	// White summands are noise that no inducing point can explain, so they are
	// counted as noise and not charged to the bound.
	smooth, white *cov.Function
	inducing      *inducing.Basis
}

// leastJitter is on every K_uu.
const leastJitter = 1e-10

// NewBasis factors the covariance of the inducing points, in O(m³).
func NewBasis(ctx context.Context, h engine.Hyper, points frame.Points) (*Basis, error) {
	var smooth, white []int
	for i, summand := range h.Kernel.Kernel.Summands() {
		isWhite := func(t *cov.Term) bool { return t.Name == "white" }
		if isWhite(summand) || summand.Name == cov.ProductName && slices.ContainsFunc(summand.Terms, isWhite) {
			white = append(white, i)
		} else {
			smooth = append(smooth, i)
		}
	}
	b := &Basis{hyper: h, smooth: h.Kernel.Part(smooth), white: h.Kernel.Part(white)}
	var err error
	b.inducing, err = inducing.NewBasis(ctx, b.smooth, points, leastJitter)
	return b, err
}

// blockRows are enough for the products to run at full speed.
const blockRows = 4 * engine.BlockRows

// block is some rows as the basis sees them.
type block struct {
	x               frame.Points
	y               []float64
	phi             linalg.Matrix
	prior, variance []float64 // of the smooth function, and of the noise
}

var errNoNoise = errors.New("the sparse engine needs noise on every row; let the noise be tuned, or use the exact or vecchia engine")

// stream shows the rows to visit in order, a block at a time.
func (b *Basis) stream(ctx context.Context, rows engine.Rows, visit func(block)) error {
	n := len(rows.Y)
	store, release := engine.Scratch(min(n, blockRows), b.inducing.Points.Len())
	defer release()
	vectors := linalg.New(2, store.Rows)
	for from := 0; from < n && ctx.Err() == nil; from += blockRows {
		size := min(blockRows, n-from)
		part := block{
			x: rows.X.Slice(from, from+size), y: rows.Y[from : from+size], phi: store.Slice(0, size, 0, store.Cols),
			prior: vectors.Row(0)[:size], variance: vectors.Row(1)[:size],
		}
		b.white.Diagonal(part.variance, part.x)
		for i := range size {
			if part.variance[i] += b.hyper.Variance(rows, from+i); part.variance[i] == 0 {
				return errNoNoise
			}
		}
		b.smooth.Diagonal(part.prior, part.x)
		b.inducing.Project(ctx, b.smooth, part.x, part.phi, nil)
		visit(part)
	}
	return ctx.Err()
}

// Sums is everything that the model needs to know about any number of rows.
// With v a row's noise variance and φ its features, each field is a sum over
// the rows. The zero Sums is that of none.
type Sums struct {
	Outer     []float64 // φφᵀ/v: the lower triangle, row by row
	Projected []float64 // φy/v
	// Cost is log 2πv + (y² + k(x, x) − φ·φ)/v.
	Cost float64
}

// Summarise returns the rows' sums, in 2m² flops a row and constant memory.
func (b *Basis) Summarise(ctx context.Context, rows engine.Rows) (Sums, error) {
	sums, _, err := b.summarise(ctx, rows)
	return sums, err
}

// summarise also returns the mean ratio of the variance that the points miss to
// that of the noise.
func (b *Basis) summarise(ctx context.Context, rows engine.Rows) (_ Sums, missed float64, _ error) {
	m := b.inducing.Points.Len()
	sums, outer := Sums{Projected: make([]float64, m)}, linalg.New(m, m)
	err := b.stream(ctx, rows, func(part block) {
		var cost float64
		for i, y := range part.y {
			phi, v := part.phi.Row(i), part.variance[i]
			ratio := (part.prior[i] - simd.Dot(phi, phi)) / v
			cost += math.Log(2*math.Pi*v) + y*y/v + ratio
			missed += ratio / float64(len(rows.Y))
			simd.Axpy(sums.Projected, y/v, phi)
			simd.Affine(phi, phi, 0, 1/math.Sqrt(v))
		}
		sums.Cost += cost
		linalg.SymmetricProduct(ctx, outer, 1, part.phi, linalg.Transposed, 1)
	})
	sums.Outer = outer.Lower()
	return sums, missed, err
}

// Merge returns the sums of both sets of rows, which must come from equal
// bases, in O(m²). It changes neither. The order of merging affects only rounding.
func (s Sums) Merge(other Sums) Sums {
	if len(s.Projected) == 0 {
		return other
	}
	merged := Sums{slices.Clone(s.Outer), slices.Clone(s.Projected), s.Cost + other.Cost}
	if len(other.Projected) > 0 {
		simd.Axpy(merged.Outer, 1, other.Outer)
		simd.Axpy(merged.Projected, 1, other.Projected)
	}
	return merged
}

// outerRow is row i of the triangle.
func (s Sums) outerRow(i int) []float64 { return s.Outer[i*(i+1)/2:][:i+1] }
