package linalg

import (
	"context"

	"github.com/ockham-gp/ockham/internal/par"
	"github.com/ockham-gp/ockham/internal/simd"
)

// SolveRows replaces each row r of b with op(l)⁻¹ r, in n² flops a row. A row's
// digits do not depend on which other rows are in b.
func SolveRows(ctx context.Context, l Matrix, op Op, b Matrix) {
	n := l.Rows
	mustFit(l.Cols == n && b.Cols == n)
	if n == 0 || b.Rows == 0 {
		return
	}
	count := roundUp(ceilDiv(b.Rows, blockWidth), coresFor(n, n, b.Rows))
	width := roundUp(ceilDiv(b.Rows, count), tileCols)
	par.For(ctx, ceilDiv(b.Rows, width), func(i int) {
		band := b.Slice(i*width, min((i+1)*width, b.Rows), 0, n)
		s := newStrip(l, band.Rows)
		defer s.release()
		s.load(&band, 0, n)
		if op == Plain {
			s.forward(ctx, 0, n)
		} else {
			s.backward(ctx)
		}
		s.store(&band, 0, n)
	})
}

// SolveVec replaces x with op(l)⁻¹ x, in n² flops on one core, without allocating.
func SolveVec(l Matrix, op Op, x []float64) {
	mustFit(l.Rows == l.Cols && len(x) == l.Rows)
	if op == Plain {
		for i := range x {
			row := l.from(i, 0)
			x[i] = (x[i] - simd.Dot(row[:i], x)) / row[i]
		}
		return
	}
	for i := len(x) - 1; i >= 0; i-- {
		row := l.from(i, 0)
		x[i] /= row[i]
		simd.Axpy(x[:i], -x[i], row)
	}
}
