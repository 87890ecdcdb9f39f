package linalg

import "github.com/ockham-gp/ockham/internal/simd"

// MulVec sets dst = op(a)·x. dst must not overlap x.
func MulVec(dst []float64, a Matrix, op Op, x []float64) {
	rows, cols := a.shape(op)
	mustFit(len(dst) == rows && len(x) == cols)
	inBands(rows, cols, func(lo, hi int) {
		if op == Plain {
			for i := lo; i < hi; i++ {
				dst[i] = simd.Dot(a.Row(i), x)
			}
			return
		}
		clear(dst[lo:hi])
		for k, v := range x {
			simd.Axpy(dst[lo:hi], v, a.Row(k)[lo:])
		}
	})
}

// SymmetricMulVec sets dst = a·x for a symmetric a. dst must not overlap x.
func SymmetricMulVec(dst []float64, a Matrix, x []float64) { mulLower(dst, a, x, true, true) }

// TriangleMulVec sets dst = op(l)·x for a lower triangle l. dst must not overlap x.
func TriangleMulVec(dst []float64, l Matrix, op Op, x []float64) {
	mulLower(dst, l, x, op == Plain, op == Transposed)
}

// mulLower multiplies x by the diagonal of a, plus its strict lower triangle if
// below is set, plus the transpose of that if above is set.
func mulLower(dst []float64, a Matrix, x []float64, below, above bool) {
	n := a.Rows
	mustFit(a.Cols == n && len(dst) == n && len(x) == n)
	inBands(n, n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if below {
				dst[i] = simd.Dot(a.from(i, 0)[:i+1], x)
			} else {
				dst[i] = a.At(i, i) * x[i]
			}
		}
		for k := lo + 1; above && k < n; k++ {
			simd.Axpy(dst[lo:min(k, hi)], x[k], a.from(k, lo))
		}
	})
}
