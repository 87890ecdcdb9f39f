package statespace

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// information is the regression of y on the fixed features Φ, whose weights
// have the prior N(0, I). With K the covariance of everything else, it is the
// lower triangle L for which
//
//	LLᵀ = [Φ y]ᵀ K⁻¹ [Φ y] + diag(1, …, 1, 0).
type information struct{ linalg.Matrix }

func newInformation(weights int) information {
	l := linalg.New(weights+1, weights+1)
	l.Slice(0, weights, 0, weights).AddDiagonal(1)
	return information{l}
}

// panel is how many reflections are applied by one matrix product.
const panel = 24

// absorb takes in standardised innovations, a row for each row of L, and spoils
// them. Householder reflections keep the misfit accurate even when the fixed
// features explain nearly all of y, as the Gram matrix would not. Those of a
// panel reach the later rows together (Schreiber and Van Loan, 1989).
func (l information) absorb(ctx context.Context, v linalg.Matrix) {
	for from := 0; from < l.Rows; from += panel {
		var leads [panel]float64
		to := min(from+panel, l.Rows)
		for j := from; j < to; j++ {
			leads[j-from] = l.reflect(v, j, to)
		}
		if to == l.Rows {
			return
		}
		dots, release := engine.Scratch(l.Rows-from, panel)
		pivots, overlaps, shares := v.Slice(from, to, 0, v.Cols), dots.Slice(0, panel, 0, panel), dots.Slice(panel, dots.Rows, 0, panel)
		linalg.Product(ctx, dots, 1, v.Slice(from, v.Rows, 0, v.Cols), linalg.Plain, pivots, linalg.Transposed, 0)
		for j, lead := range &leads {
			overlaps.Set(j, j, lead*l.At(from+j, from+j))
		}
		for k := range shares.Rows {
			simd.MulAdd(shares.Row(k), leads[:], l.Row(to + k)[from:])
		}
		linalg.SolveRows(ctx, overlaps, linalg.Plain, shares)
		for k := range shares.Rows {
			top := l.Row(to + k)[from:to]
			simd.Affine(top, top, 0, -1)
			simd.MulAdd(top, leads[:], shares.Row(k))
		}
		linalg.Product(ctx, v.Slice(to, v.Rows, 0, v.Cols), -1, shares, linalg.Plain, pivots, linalg.Plain, 1)
		release()
	}
}

// reflect turns row j of v into L's diagonal, and does the same to the rows up to
// the end. The reflection's vector is the lead that it returns, and then that row.
func (l information) reflect(v linalg.Matrix, j, end int) (lead float64) {
	top, pivot := l.At(j, j), v.Row(j)
	norm := math.Sqrt(top*top + simd.Dot(pivot, pivot))
	lead = top + norm
	for k := j + 1; k < end; k++ {
		row, top := v.Row(k), &l.Data[k*l.Stride+j]
		share := (lead**top + simd.Dot(pivot, row)) / (norm * lead)
		*top = share*lead - *top
		simd.Axpy(row, -share, pivot)
	}
	l.Set(j, j, norm)
	return lead
}

// finish returns the misfit of y plus the log determinant that the weights add,
// and puts 1 in the misfit's place. L⁻¹ then whitens: it changes [Φ y] to features
// whose weights have the posterior N(0, I), and y less its regression. The evidence
// and the predictions are sums over those columns, each filtered by itself.
func (l information) finish() float64 {
	last := l.Rows - 1
	misfit := l.At(last, last)
	l.Set(last, last, 1)
	return misfit*misfit + linalg.LogDet(l.Matrix)
}

// whiten replaces a table v, which has a row for each of L's, with op(L)⁻¹v.
func (l information) whiten(ctx context.Context, op linalg.Op, v linalg.Matrix) {
	if l.Rows == 1 {
		return
	}
	byPoint, release := engine.Scratch(v.Cols, v.Rows)
	defer release()
	simd.Transpose(byPoint.Data, byPoint.Stride, v.Data, v.Stride, v.Rows, v.Cols)
	linalg.SolveRows(ctx, l.Matrix, op, byPoint)
	simd.Transpose(v.Data, v.Stride, byPoint.Data, byPoint.Stride, v.Cols, v.Rows)
}

// weights is their posterior mean.
func (l information) weights() []float64 {
	last := l.Rows - 1
	mean := append([]float64(nil), l.Row(last)[:last]...)
	linalg.SolveVec(l.Slice(0, last, 0, last), linalg.Transposed, mean)
	return mean
}
