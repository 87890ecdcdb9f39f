package linalg

import (
	"context"
	"errors"
	"math"
)

// ErrIndefinite reports a pivot that is not a positive finite number.
var ErrIndefinite = errors.New("the matrix is not positive definite")

// Cholesky replaces the symmetric a with the lower triangle L for which
// a = L Lᵀ, in n³/3 flops. It returns ErrIndefinite or ctx.Err(), leaving
// garbage, if it cannot.
//
// This is the bordered, or up-looking, form: each band of rows is solved against
// the rows above it, as soon as those are ready.
func Cholesky(ctx context.Context, a Matrix) error {
	mustFit(a.Rows == a.Cols)
	r := newSchedule(a.Rows)
	ok := r.run(ctx, func(i int) bool { return factorBand(ctx, a, r, i) })
	if err := ctx.Err(); err != nil {
		return err
	}
	if !ok {
		return ErrIndefinite
	}
	return nil
}

// factorBand computes the rows of L that belong to one strip.
func factorBand(ctx context.Context, a Matrix, r *schedule, index int) bool {
	top, bottom := r.edges[index], r.edges[index+1]
	band := a.Slice(top, bottom, 0, bottom)
	s := newStrip(a, band.Rows)
	defer s.release()
	s.loadDiagonal(&band, top)

	for next := 0; next < index; {
		if !r.wait(next) {
			return false
		}
		lo := r.edges[next]
		for next++; next < index && r.edges[next+1]-lo <= blockDepth && r.finished(next); {
			next++
		}
		hi := r.edges[next]
		s.load(&band, lo, hi)
		s.forward(ctx, lo, hi)
		if ctx.Err() != nil {
			return false
		}
		s.store(&band, lo, hi)
		for i0, i1 := range blocks(top, bottom, tileRows) {
			s.eliminate(Plain, i0, i1, lo, hi, (i0-top)/tileCols, s.panels)
		}
	}
	return s.factorDiagonal(top, bottom)
}

// loadDiagonal loads the triangle at the right end of band, which starts at
// column top, with zeros in place of the elements above the diagonal.
func (s *strip) loadDiagonal(band *Matrix, top int) {
	for lo, hi := range blocks(0, s.width, tileCols) {
		panel := s.from(top, lo)[:s.width*tileCols]
		pack(panel, s.stride, band, Transposed, top, top+lo, lo, hi)
		corner := panel[lo*tileCols:]
		clear(corner)
		for j := range hi - lo {
			for k, v := range band.from(lo+j, top+lo)[:j+1] {
				corner[k*tileCols+j] = v
			}
		}
	}
}

// factorDiagonal factors rows [top, bottom) of the strip into the diagonal block of l.
func (s *strip) factorDiagonal(top, bottom int) bool {
	for i0, i1 := range blocks(top, bottom, tileRows) {
		first := (i0 - top) / tileCols
		s.eliminate(Plain, i0, i1, top, i0, first, s.panels)
		s.storeColumns(top, i0, i1, i0, i1)
		if !factorSmall(s.l.from(i0, i0), s.l.Stride, i1-i0) {
			return false
		}
		s.divide(Plain, i0, i1, first, s.panels)
		s.storeColumns(top, i1, bottom, i0, i1)
	}
	return true
}

// storeColumns writes what lies in the lower triangle of l[i0:i1, k0:k1], from a
// strip whose first column is row top of l.
func (s *strip) storeColumns(top, i0, i1, k0, k1 int) {
	for i := i0; i < i1; i++ {
		row, column := s.l.from(i, k0)[:min(k1, i+1)-k0], s.from(k0, i-top)
		for k := range row {
			row[k] = column[k*tileCols]
		}
	}
}

// factorSmall factors an n × n block one element at a time.
func factorSmall(a []float64, stride, n int) bool {
	for j := range n {
		pivot := a[j*stride+j]
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		root := math.Sqrt(pivot)
		a[j*stride+j] = root
		reciprocal := 1 / root
		for i := j + 1; i < n; i++ {
			row := a[i*stride:][:i+1]
			row[j] *= reciprocal
			for k := j + 1; k <= i; k++ {
				row[k] = math.FMA(-row[j], a[k*stride+j], row[k])
			}
		}
	}
	return true
}

// LogDet returns log det(L Lᵀ) for a Cholesky factor l.
func LogDet(l Matrix) float64 {
	// Multiplying the fractions and adding the exponents needs one logarithm,
	// and can neither overflow nor underflow.
	fraction, exponent := 1.0, 0
	for i := range l.Rows {
		f, e := math.Frexp(l.At(i, i))
		fraction, exponent = fraction*f, exponent+e
		if fraction < 0.5 {
			fraction, exponent = 2*fraction, exponent-1
		}
	}
	return 2 * math.FMA(float64(exponent-1), math.Ln2, math.Log(2*fraction))
}
