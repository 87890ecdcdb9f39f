package statespace

import (
	"math"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// information is the regression of y on the fixed features Φ, whose weights
// have the prior N(0, I). With K the covariance of everything else, it is the
// upper triangle U for which
//
//	UᵀU = [Φ y]ᵀ K⁻¹ [Φ y] + diag(1, …, 1, 0).
type information struct{ linalg.Matrix }

func newInformation(weights int) information {
	u := linalg.New(weights+1, weights+1)
	u.Slice(0, weights, 0, weights).AddDiagonal(1)
	return information{u}
}

// absorb takes in standardised innovations, a row for each column of U, and
// spoils them. Householder reflections keep the misfit accurate even when the
// fixed features explain nearly all of y.
func (u information) absorb(v linalg.Matrix) {
	for j := range u.Rows {
		top, pivot := u.Row(j), v.Row(j)
		norm := math.Sqrt(top[j]*top[j] + simd.Dot(pivot, pivot))
		lead := top[j] + norm
		for k := j + 1; k < u.Cols; k++ {
			share := (lead*top[k] + simd.Dot(pivot, v.Row(k))) / (norm * lead)
			top[k] = share*lead - top[k]
			simd.Axpy(v.Row(k), -share, pivot)
		}
		top[j] = norm
	}
}

// cost is the misfit of y plus the log determinant that the weights add.
func (u information) cost() float64 {
	last := u.Rows - 1
	return u.At(last, last)*u.At(last, last) + linalg.LogDet(u.Slice(0, last, 0, last))
}

// whiten changes the rows of v from [Φ y] to features whose weights have the
// posterior N(0, I), and y less its regression. Then the evidence and the
// predictions are sums over the columns, each filtered by itself.
func (u information) whiten(v linalg.Matrix) {
	for j := range u.Rows - 1 {
		simd.Affine(v.Row(j), v.Row(j), 0, 1/u.At(j, j))
		for k := j + 1; k < u.Cols; k++ {
			simd.Axpy(v.Row(k), -u.At(j, k), v.Row(j))
		}
	}
}

// whitenAdjoint applies the transpose of whiten.
func (u information) whitenAdjoint(v linalg.Matrix) {
	for j := u.Rows - 2; j >= 0; j-- {
		for k := j + 1; k < u.Cols; k++ {
			simd.Axpy(v.Row(j), -u.At(j, k), v.Row(k))
		}
		simd.Affine(v.Row(j), v.Row(j), 0, 1/u.At(j, j))
	}
}
