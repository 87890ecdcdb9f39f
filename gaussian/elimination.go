package gaussian

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// panel is the number of rows eliminated between updates of the rest.
const panel = 64

// An elimination is a Cholesky factorisation under way in the upper triangle of a.
type elimination struct {
	n        int
	a        []float64
	variance []float64 // what is left of the diagonal
	order    []int     // the coordinate at each position
	pending  []int     // finished rows not yet subtracted from the rest
}

// next moves the largest remaining variance to position k, and returns its row
// of the Schur complement from the diagonal on.
func (e *elimination) next(k int) []float64 {
	n, a := e.n, e.a
	if len(e.pending) == panel {
		e.flush(k)
	}
	if p := k + floats.MaxIdx(e.variance[k:]); p != k {
		e.order[k], e.order[p] = e.order[p], e.order[k]
		swap(e.variance, k, p)
		swap(a, k*n+k, p*n+p)
		for i := range k {
			swap(a, i*n+k, i*n+p)
		}
		for i := k + 1; i < p; i++ {
			swap(a, k*n+i, i*n+p)
		}
		for j := p + 1; j < n; j++ {
			swap(a, k*n+j, p*n+j)
		}
	}
	row := a[k*n+k : (k+1)*n]
	for _, i := range e.pending {
		simd.Axpy(row, -a[i*n+k], a[i*n+k:(i+1)*n])
	}
	return row
}

// eliminate turns the row that next returned into a row of the factor.
func (e *elimination) eliminate(k int) {
	row := e.a[k*e.n+k : (k+1)*e.n]
	floats.Scale(1/math.Sqrt(row[0]), row)
	for j, v := range row {
		e.variance[k+j] -= v * v
	}
	e.pending = append(e.pending, k)
}

// flush subtracts the pending rows from all rows from k on, in bands that
// cover little more than the upper triangle.
func (e *elimination) flush(k int) {
	const band = 4 * panel
	n := e.n
	a := linalg.View(e.a, n, n)
	done := linalg.New(panel, n)
	for j, i := range e.pending {
		copy(done.Row(j), a.Row(i))
	}
	for i := k; i < n; i += band {
		end := min(i+band, n)
		linalg.Product(context.Background(), a.Slice(i, end, i, n), -1,
			done.Slice(0, panel, i, end), linalg.Transposed, done.Slice(0, panel, i, n), linalg.Plain, 1)
	}
	e.pending = e.pending[:0]
}

func swap(x []float64, i, j int) { x[i], x[j] = x[j], x[i] }
