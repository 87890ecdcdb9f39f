package linalg

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

const (
	dotRows = simd.DotRows

	// Up to fewRows rows are solved faster one by one than in a panel that is mostly padding.
	fewRows = 2

	// A triangle of up to serialRows rows is not worth sharing for one right-hand side.
	serialRows = 768
)

// SolveRows replaces each row r of b with op(l)⁻¹ r, in n² flops a row. A row's
// digits do not depend on which other rows are in b. Up to eight rows are solved
// on the caller's core, with no allocation once the pool of strips is warm.
func SolveRows(ctx context.Context, l Matrix, op Op, b Matrix) {
	n := l.Rows
	mustFit(l.Cols == n && b.Cols == n)
	if n == 0 || b.Rows == 0 {
		return
	}
	if op == Plain && b.Rows <= fewRows {
		forwardRows(l, b)
		return
	}
	count := roundUp(ceilDiv(b.Rows, blockWidth), coresFor(n, n, b.Rows))
	width := roundUp(ceilDiv(b.Rows, count), tileCols)
	par.With(ctx, ceilDiv(b.Rows, width), rowSolve{ctx, l, b, op, width}, rowSolve.band)
}

// A rowSolve is a call to SolveRows, cut into bands of width rows.
type rowSolve struct {
	ctx   context.Context
	l, b  Matrix
	op    Op
	width int
}

func (r rowSolve) band(i int) {
	n := r.l.Rows
	band := r.b.Slice(i*r.width, min((i+1)*r.width, r.b.Rows), 0, n)
	s := newStrip(r.l, band.Rows)
	defer s.release()
	s.load(&band, 0, n)
	if r.op == Plain {
		s.forward(r.ctx, 0, n)
	} else {
		s.backward(r.ctx)
	}
	s.store(&band, 0, n)
}

// forwardRows replaces each row r of b with l⁻¹ r, reading l once. It repeats the
// arithmetic of strip.forward: an element loses its terms in order, and is then
// multiplied by the reciprocal of its pivot.
func forwardRows(l, b Matrix) {
	// The short band comes first, where nothing lies to the left of its triangle.
	for top, bottom := 0, (l.Rows-1)%dotRows+1; bottom <= l.Rows; top, bottom = bottom, bottom+dotRows {
		for r := range b.Rows {
			x := b.Row(r)
			if top > 0 {
				simd.SubtractDots((*[dotRows]float64)(x[top:]), l.from(top, 0), l.Stride, x[:top])
			}
			forwardSmall(l.from(top, top), l.Stride, x[top:bottom])
		}
	}
}

// forwardSmall solves by a triangle one element at a time.
func forwardSmall(l []float64, stride int, x []float64) {
	for i, sum := range x {
		row := l[i*stride:][:i+1]
		for k, known := range x[:i] {
			sum = math.FMA(-row[k], known, sum)
		}
		x[i] = sum * (1 / row[i])
	}
}

// SolveVec replaces x with op(l)⁻¹ x, in n² flops. It allocates only if the
// triangle is large enough to share among cores.
func SolveVec(l Matrix, op Op, x []float64) {
	n := len(x)
	mustFit(l.Rows == n && l.Cols == n)
	if n > serialRows {
		solveHalves(l, op, x)
		return
	}
	if op == Plain {
		for i := range x {
			row := l.from(i, 0)
			x[i] = (x[i] - simd.Dot(row[:i], x)) / row[i]
		}
		return
	}
	for i := n - 1; i >= 0; i-- {
		row := l.from(i, 0)
		x[i] /= row[i]
		simd.Axpy(x[:i], -x[i], row)
	}
}

// SolveCholesky replaces x with (l lᵀ)⁻¹ x.
func SolveCholesky(l Matrix, x []float64) {
	SolveVec(l, Plain, x)
	SolveVec(l, Transposed, x)
}

// solveHalves solves by two triangles in turn, and shares out the rectangle
// between them. The cut sets the order of the sums, and depends on the size alone.
func solveHalves(l Matrix, op Op, x []float64) {
	n := len(x)
	cut := n / 2
	upper, between, lower := l.Slice(0, cut, 0, cut), l.Slice(cut, n, 0, cut), l.Slice(cut, n, cut, n)
	head, tail := x[:cut], x[cut:]
	if op == Plain {
		SolveVec(upper, op, head)
		inBands(len(tail), len(head), matVec{tail, between, head, -1}, matVec.addDots)
		SolveVec(lower, op, tail)
		return
	}
	SolveVec(lower, op, tail)
	inBands(len(head), len(tail), matVec{head, between, tail, -1}, matVec.addRows)
	SolveVec(upper, op, head)
}
