// Package design holds what linear models share: rows reduced by QR to a
// summary of fixed size, and predictions from a normal distribution of weights.
//
// Φ is the design matrix, with a row per observation and p columns.
package design

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Triangle stands for a least-squares problem in p weights. It is Rᵀ, where
// [Φ y] = QR, so ‖Φw − y‖ = ‖R·(w, −1)‖ for every w. Row j of the matrix is
// column j of R, and the diagonal is never negative.
//
// ΦᵀΦ is never formed, since that would square the condition number.
type Triangle struct{ linalg.Matrix }

// NewTriangle returns the problem of p weights and no rows.
func NewTriangle(p int) Triangle { return Triangle{linalg.New(p+1, p+1)} }

// Size is the number of weights.
func (t Triangle) Size() int { return t.Rows - 1 }

// Column returns the entries of R's column j down to the diagonal. Its length as
// a vector is that of Φ's column j, or of y for the last.
func (t Triangle) Column(j int) []float64 { return t.Row(j)[:j+1] }

// Absorb adds the rows of a block [Φ y] to the problem, in 2p² flops a row, and
// destroys the block.
func (t Triangle) Absorb(block frame.Points) {
	for j := range block {
		t.reflect(block, j, block.Len())
	}
}

// absorbTriangle is Absorb for a square block that is zero below its diagonal,
// and stays so. It takes a third of the flops.
func (t Triangle) absorbTriangle(block linalg.Matrix) {
	columns := Columns(block)
	for j := range columns {
		t.reflect(columns, j, j+1)
	}
}

// reflect moves the first rows entries of the block's column j into R's diagonal
// with one Householder reflection (Golub and Van Loan, algorithm 5.2.1), which
// touches only row j of R.
func (t Triangle) reflect(block frame.Points, j, rows int) {
	const negligible = 1e-280 // nearer to underflow the reflection would not be orthogonal
	v := block[j][:rows]
	squares := simd.Dot(v, v)
	if squares < negligible {
		return
	}
	pivot := t.At(j, j)
	norm := math.Sqrt(pivot*pivot + squares)
	t.Set(j, j, norm)
	simd.Affine(v, v, 0, 1/(pivot+norm))
	tau := 1 + pivot/norm
	for k := j + 1; k < len(block); k++ {
		column, top := block[k][:rows], &t.Data[k*t.Stride+j]
		s := tau * (*top + simd.Dot(v, column))
		*top = s - *top // negated along with the diagonal
		simd.Axpy(column, -s, v)
	}
}

// Columns views the rows of a matrix as the columns of a set of points.
func Columns(m linalg.Matrix) frame.Points { return m.Lines() }

// Join returns the problem with the rows of both, in 2p³/3 flops.
func (t Triangle) Join(other Triangle) Triangle {
	both := Triangle{t.Clone()}
	both.absorbTriangle(other.Clone())
	return both
}

// Scaled returns the problem with Φ's column j multiplied by scales[j].
func (t Triangle) Scaled(scales []float64) Triangle {
	scaled := Triangle{t.Clone()}
	for j, s := range scales {
		simd.Affine(scaled.Column(j), t.Column(j), 0, s)
	}
	return scaled
}

// Penalized returns the problem with Σ (roots[j]·(w[j] − centers[j]))² added to
// its sum of squares. Nil centers are zeros.
func (t Triangle) Penalized(roots, centers []float64) Triangle {
	penalty, both := NewTriangle(t.Size()), Triangle{t.Clone()}
	for j, root := range roots {
		penalty.Set(j, j, root)
	}
	if centers != nil {
		simd.Mul(penalty.Row(t.Size())[:t.Size()], roots, centers)
	}
	both.absorbTriangle(penalty.Matrix)
	return both
}

// Factor is the lower triangle L for which LLᵀ = ΦᵀΦ.
func (t Triangle) Factor() linalg.Matrix { return t.Slice(0, t.Size(), 0, t.Size()) }

// Solve returns the best weights. The problem must have full rank.
func (t Triangle) Solve() []float64 {
	w := slices.Clone(t.Row(t.Size())[:t.Size()])
	linalg.SolveVec(t.Factor(), linalg.Transposed, w)
	return w
}

// Least is the sum of squares at the best weights.
func (t Triangle) Least() float64 {
	last := t.At(t.Size(), t.Size())
	return last * last
}

// Residual returns Qᵀ(y − Φw), which has p + 1 entries.
func (t Triangle) Residual(w []float64) []float64 {
	r := slices.Clone(t.Row(t.Size()))
	for j, weight := range w {
		simd.Axpy(r[:j+1], -weight, t.Column(j))
	}
	return r
}

// Squares is ‖y − Φw‖².
func (t Triangle) Squares(w []float64) float64 {
	r := t.Residual(w)
	return simd.Dot(r, r)
}

// Root returns R⁻¹, which times its transpose is (ΦᵀΦ)⁻¹.
func (t Triangle) Root(ctx context.Context) linalg.Matrix {
	inverse := t.Factor().Clone()
	linalg.InvertTriangle(ctx, inverse)
	return inverse.Transpose()
}
