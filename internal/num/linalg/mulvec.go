package linalg

import (
	"context"

	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// A matVec is the operands of a product of a matrix and a vector. Its methods
// each add the product, with its sign, to dst[lo:hi].
type matVec struct {
	dst  []float64
	a    Matrix
	x    []float64
	sign float64
}

// MulVec sets dst = op(a)·x. dst must not overlap x.
func MulVec(dst []float64, a Matrix, op Op, x []float64) {
	rows, cols := a.shape(op)
	mustFit(len(dst) == rows && len(x) == cols)
	clear(dst)
	if op == Plain {
		inBands(rows, cols, matVec{dst, a, x, 1}, matVec.addDots)
		return
	}
	// A tall matrix has too few columns to share out, so it is summed in pieces.
	// Their height sets the order of the sum, and depends on the shape alone.
	const leastHeight = 4096
	if height := max(leastHeight, bandElements/max(a.Cols, 1)); a.Rows > height {
		addPieces(dst, a, x, height)
		return
	}
	inBands(rows, cols, matVec{dst, a, x, 1}, matVec.addRows)
}

// addPieces adds aᵀ·x to dst, from the products of pieces of the given height.
func addPieces(dst []float64, a Matrix, x []float64, height int) {
	sums := New(ceilDiv(a.Rows, height), a.Cols)
	par.For(context.Background(), sums.Rows, func(i int) {
		lo, hi := i*height, min((i+1)*height, a.Rows)
		MulVec(sums.Row(i), a.Slice(lo, hi, 0, a.Cols), Transposed, x[lo:hi])
	})
	for i := range sums.Rows {
		simd.Axpy(dst, 1, sums.Row(i))
	}
}

// addDots multiplies by a.
func (m matVec) addDots(lo, hi int) {
	for i := lo; i < hi; i++ {
		m.dst[i] += m.sign * simd.Dot(m.a.Row(i), m.x)
	}
}

// addRows multiplies by aᵀ.
func (m matVec) addRows(lo, hi int) {
	for k, v := range m.x {
		simd.Axpy(m.dst[lo:hi], m.sign*v, m.a.Row(k)[lo:])
	}
}
