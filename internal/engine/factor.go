package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Jitters are the relative amounts tried on a diagonal, least first.
var Jitters = []float64{0, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6}

// NoiselessJitter is the least jitter where a row has no noise at all. Without
// it a smooth kernel's factor can succeed on pivots that are pure rounding, and
// the evidence would be rounding too.
const NoiselessJitter = 1e-10

// LeastJitter is the jitter to start from for these rows.
func (h Hyper) LeastJitter(rows Rows) float64 {
	if h.Noise*h.Noise == 0 && (rows.Noise == nil || slices.Contains(rows.Noise, 0)) {
		return NoiselessJitter
	}
	return 0
}

// Factor has fill write a symmetric matrix into a's lower triangle, and
// replaces it with its Cholesky factor. Where that fails it fills again and
// multiplies the diagonal by 1 + jitter, for each of the Jitters from least on.
// It returns the jitter that worked.
func Factor(ctx context.Context, a linalg.Matrix, least float64, fill func()) (float64, error) {
	for _, jitter := range Jitters {
		if jitter < least {
			continue
		}
		fill()
		for i := range a.Rows {
			a.Row(i)[i] *= 1 + jitter
		}
		err := linalg.Cholesky(ctx, a)
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		if !errors.Is(err, linalg.ErrIndefinite) {
			return jitter, err
		}
	}
	return 0, ErrNumerical
}

// Factor is the function Factor for the covariance of the rows' Y.
func (h Hyper) Factor(ctx context.Context, a linalg.Matrix, rows Rows, least float64) (float64, error) {
	return Factor(ctx, a, least, func() {
		h.Kernel.Gram(ctx, a, rows.X)
		for i := range a.Rows {
			a.Row(i)[i] += h.Variance(rows, i)
		}
	})
}

var scratch = sync.Pool{New: func() any { return new([]float64) }}

func borrow(size int) *[]float64 {
	store := scratch.Get().(*[]float64)
	if cap(*store) < size {
		*store = memory.Floats(size)
	}
	*store = (*store)[:size]
	return store
}

// Scratch lends a matrix with stale contents until release is called.
func Scratch(rows, cols int) (m linalg.Matrix, release func()) {
	store := borrow(rows * cols)
	return linalg.View(*store, rows, cols), func() { scratch.Put(store) }
}
