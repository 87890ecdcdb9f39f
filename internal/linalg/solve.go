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

// InvertTriangle replaces l with l⁻¹, in n³/3 flops.
func InvertTriangle(ctx context.Context, l Matrix) { solveIdentity(ctx, l, false) }

// InverseFromCholesky replaces l with the lower triangle of (l lᵀ)⁻¹, in 2n³/3 flops.
func InverseFromCholesky(ctx context.Context, l Matrix) { solveIdentity(ctx, l, true) }

// solveIdentity replaces l with the lower triangle of l⁻¹, or of l⁻ᵀl⁻¹. From row
// j down, column j of either depends only on l[j:, j:]. So strips of columns are
// independent, and each may overwrite l once those to its left have finished.
func solveIdentity(ctx context.Context, l Matrix, thenTransposed bool) {
	n := l.Rows
	mustFit(l.Cols == n)
	runStrips(ctx, n, func(r *relay, i int) bool {
		left := r.edges[i]
		s := newStrip(l.Slice(left, n, left, n), r.edges[i+1]-left)
		defer s.release()
		s.lowerOnly = true
		clear(s.packed)
		for j := range s.width {
			s.from(j, j)[0] = 1
		}
		s.forward(ctx, 0, s.l.Rows)
		if thenTransposed {
			s.backward(ctx)
		}
		if !r.wait(i-1) || ctx.Err() != nil {
			return false
		}
		s.storeLower()
		return true
	})
}

// storeLower overwrites the first columns of l with the strip.
func (s *strip) storeLower() {
	// A few rows at a time, so that their pages are looked up only once.
	for i0, i1 := range blocks(0, s.l.Rows, grain) {
		for j0, j1 := range blocks(0, min(s.width, i1), tileCols) {
			i := max(i0, j0)
			for ; i < j1-1; i++ {
				copy(s.l.from(i, j0)[:i+1-j0], s.from(i, j0))
			}
			simd.Copy(s.l.from(i, j0), s.l.Stride, s.from(i, j0), tileCols, i1-i, j1-j0)
		}
	}
}
