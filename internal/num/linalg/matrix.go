// Package linalg is dense linear algebra for positive definite matrices: a
// packed product, the Cholesky factor, triangular solves and the inverse.
//
// Matrices are row-major. Symmetric and triangular ones keep their values in
// the lower triangle; the strict upper one is neither read nor written, except
// by the methods of Matrix. An output must not overlap an input. Shapes that
// do not match are a fault in the caller, and panic.
//
// Work is spread over the spare cores, and the digits never depend on how many
// there are. A routine whose context is done returns early and leaves garbage,
// so its caller must check ctx.Err().
//
// # Back ends
//
// The engines do their dense cubic work through six functions, which are all
// that another back end, such as a GPU, must supply. In LAPACK's terms, on lower
// triangles stored by rows:
//
//	Product              dgemm
//	SymmetricProduct     dsyrk
//	Cholesky             dpotrf
//	SolveRows            dtrsm, from the right
//	InvertTriangle       dtrtri
//	InverseFromCholesky  dpotri
//
// Each takes a context and strided views of the caller's memory, keeps none of
// them, and may be called from many goroutines at once. A back end must also
// leave upper triangles alone, report a bad pivot as ErrIndefinite, give the same
// digits on every run, and give a row of SolveRows the same digits in any batch.
// This package's tests check those promises, and that no other package reaches
// the micro-kernels. Everything else here is at most quadratic.
package linalg

import (
	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Matrix is a view of row-major storage: element (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// Op says whether a routine takes a matrix as it is or transposed.
type Op bool

// The two ways to take a matrix.
const (
	Plain      Op = false
	Transposed Op = true
)

// New returns a contiguous matrix of zeros.
func New(rows, cols int) Matrix { return View(memory.Floats(rows*cols), rows, cols) }

// View returns the contiguous matrix that data holds.
func View(data []float64, rows, cols int) Matrix { return Matrix{rows, cols, cols, data} }

// At returns element (i, j).
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set sets element (i, j).
func (m Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// Row returns row i, sharing m's storage.
func (m Matrix) Row(i int) []float64 {
	if m.Cols == 0 {
		return nil
	}
	return m.from(i, 0)[:m.Cols:m.Cols]
}

// Lines returns every row, sharing m's storage. Where rows are a few numbers long,
// finding them through the matrix would cost more than the arithmetic.
func (m Matrix) Lines() [][]float64 {
	lines := make([][]float64, m.Rows)
	for i := range lines {
		lines[i] = m.Row(i)
	}
	return lines
}

// AddDiagonal adds v to each element of the diagonal.
func (m Matrix) AddDiagonal(v float64) {
	for i := range m.Rows {
		m.Row(i)[i] += v
	}
}

// ScaleRows multiplies each row by its scale.
func (m Matrix) ScaleRows(scales []float64) {
	for i, s := range scales {
		simd.Affine(m.Row(i), m.Row(i), 0, s)
	}
}

// Lower lists the lower triangle, row by row.
func (m Matrix) Lower() []float64 {
	lower := memory.Floats(m.Rows * (m.Rows + 1) / 2)
	EachRow(m.Rows, func(i int) { copy(lower[i*(i+1)/2:], m.Row(i)[:i+1]) })
	return lower
}

// SetLower is the inverse of Lower.
func (m Matrix) SetLower(lower []float64) {
	EachRow(m.Rows, func(i int) { copy(m.Row(i)[:i+1], lower[i*(i+1)/2:]) })
}

// Transpose returns a transposed copy.
func (m Matrix) Transpose() Matrix {
	t := New(m.Cols, m.Rows)
	simd.Transpose(t.Data, t.Stride, m.Data, m.Stride, m.Rows, m.Cols)
	return t
}

// Slice returns rows [i0, i1) and columns [j0, j1), sharing m's storage.
func (m Matrix) Slice(i0, i1, j0, j1 int) Matrix {
	mustFit(0 <= i0 && i0 <= i1 && i1 <= m.Rows && 0 <= j0 && j0 <= j1 && j1 <= m.Cols)
	s := Matrix{Rows: i1 - i0, Cols: j1 - j0, Stride: m.Stride}
	if s.Rows > 0 && s.Cols > 0 {
		s.Data = m.Data[i0*m.Stride+j0 : (i1-1)*m.Stride+j1]
	}
	return s
}

// Clone returns a contiguous copy.
func (m Matrix) Clone() Matrix {
	c := New(m.Rows, m.Cols)
	c.CopyFrom(m)
	return c
}

// CopyFrom overwrites m with src, which has the same shape.
func (m Matrix) CopyFrom(src Matrix) {
	mustFit(m.Rows == src.Rows && m.Cols == src.Cols)
	inBands(m.Rows, m.Cols, [2]Matrix{m, src}, func(pair [2]Matrix, lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(pair[0].Row(i), pair[1].Row(i))
		}
	})
}

// Zero sets every element to 0.
func (m Matrix) Zero() {
	inBands(m.Rows, m.Cols, m, func(m Matrix, lo, hi int) {
		for i := lo; i < hi; i++ {
			clear(m.Row(i))
		}
	})
}

// Mirror copies the lower triangle of a square matrix onto the upper.
func (m Matrix) Mirror() {
	mustFit(m.Rows == m.Cols)
	inBands(m.Rows, m.Cols, m, func(m Matrix, lo, hi int) {
		for i0, i1 := range blocks(lo, hi, tileCols) {
			simd.Transpose(m.from(0, i0), m.Stride, m.from(i0, 0), m.Stride, i1-i0, i0)
			for i := i0; i < i1; i++ {
				for j := i0; j < i; j++ {
					m.Set(j, i, m.At(i, j))
				}
			}
		}
	})
}

// from returns the storage from element (i, j) onwards.
func (m *Matrix) from(i, j int) []float64 { return m.Data[i*m.Stride+j:] }

// shape returns the rows and columns of op(m).
func (m *Matrix) shape(op Op) (rows, cols int) {
	if op == Transposed {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

func mustFit(ok bool) {
	if !ok {
		panic("linalg: shapes do not match")
	}
}
