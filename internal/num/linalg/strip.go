package linalg

import (
	"context"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// A strip is a few right-hand sides of a triangular system, packed side by side
// as its columns. The factor, the solves and the inverse all substitute through
// strips: the solution is born packed, and the triangle is read where it lies.
// Columns never mix, so the width of a strip changes no digit.
type strip struct {
	*workspace
	l      Matrix // the triangle
	width  int
	panels int
	stride int // between panels

	// lowerOnly says that the strip is the first columns of a lower triangle,
	// so that work above the diagonal can be skipped.
	lowerOnly bool
}

// newStrip returns a strip of garbage, as tall as l. The caller releases it.
func newStrip(l Matrix, width int) strip {
	panels, stride := ceilDiv(width, tileCols), l.Rows*tileCols
	return strip{workspace: newWorkspace(panels * stride), l: l, width: width, panels: panels, stride: stride}
}

// from returns the storage from element (i, j) onwards.
func (s *strip) from(i, j int) []float64 {
	return s.packed[j/tileCols*s.stride+i*tileCols+j%tileCols:]
}

// tiles returns panels [p0, p1), from row i down.
func (s *strip) tiles(i, p0, p1 int) simd.Panels {
	return simd.Panels{Data: s.packed[p0*s.stride+i*tileCols:], Count: p1 - p0, RowStride: tileCols, PanelStride: s.stride}
}

// panelsAbove returns how many panels matter in the rows above i.
func (s *strip) panelsAbove(i int) int {
	if s.lowerOnly {
		return min(s.panels, ceilDiv(i, tileCols))
	}
	return s.panels
}

// load fills rows [k0, k1) from the same columns of b, one row of b to a column.
func (s *strip) load(b *Matrix, k0, k1 int) {
	pack(s.from(k0, 0), s.stride, b, Transposed, k0, k1, 0, s.width)
}

// store undoes load.
func (s *strip) store(b *Matrix, k0, k1 int) {
	for lo, hi := range blocks(0, s.width, tileCols) {
		simd.Transpose(b.from(lo, k0), b.Stride, s.from(k0, lo), tileCols, k1-k0, hi-lo)
	}
}

// eliminate subtracts op(l)[i0:i1, k0:k1] times rows [k0, k1) from the sliver of
// rows [i0, i1), in panels [p0, p1).
func (s *strip) eliminate(op Op, i0, i1, k0, k1, p0, p1 int) {
	if k0 >= k1 {
		return
	}
	a, c := s.sliverOf(&s.l, op, i0, i1, k0, k1), s.tiles(i0, p0, p1)
	simd.SubtractProduct(&c, &a, s.packed[p0*s.stride+k0*tileCols:], s.stride)
}

// eliminateDown is eliminate for forward substitution, skipping the zeros above
// the diagonal of a lowerOnly strip.
func (s *strip) eliminateDown(i0, i1, k0, k1 int) {
	if !s.lowerOnly || k0 >= s.width {
		s.eliminate(Plain, i0, i1, k0, k1, 0, s.panels)
		return
	}
	for p0, p1 := range blocks(0, s.panels, grain/tileCols) {
		s.eliminate(Plain, i0, i1, max(k0, p0*tileCols), k1, p0, p1)
	}
}

// divide solves the sliver of rows [i0, i1) by its diagonal block of op(l), in
// panels [p0, p1).
func (s *strip) divide(op Op, i0, i1, p0, p1 int) {
	t := simd.Sliver{Data: s.l.from(i0, i0), Rows: i1 - i0, Cols: i1 - i0, RowStride: s.l.Stride, ColStride: 1}
	c := s.tiles(i0, p0, p1)
	if op == Plain {
		simd.SolveLower(&c, &t)
		return
	}
	t.RowStride, t.ColStride = t.ColStride, t.RowStride
	simd.SolveUpper(&c, &t)
}

// forward solves l·x = strip for rows [lo, hi), those above being solved.
func (s *strip) forward(ctx context.Context, lo, hi int) {
	for top, bottom := range blocks(lo, hi, blockDepth) {
		if ctx.Err() != nil {
			return
		}
		// A third level of blocks would not be inlined, and would allocate.
		for k0 := 0; k0 < top; k0 += blockDepth {
			for i0, i1 := range blocks(top, bottom, tileRows) {
				s.eliminateDown(i0, i1, k0, min(k0+blockDepth, top))
			}
		}
		for i0, i1 := range blocks(top, bottom, tileRows) {
			s.eliminateDown(i0, i1, top, i0)
			s.divide(Plain, i0, i1, 0, s.panelsAbove(i1))
		}
	}
}

// backward solves lᵀ·x = strip. The blocks set the order of each sum, so they are
// counted from the last row, which a strip shares with those of other widths.
func (s *strip) backward(ctx context.Context) {
	for bottom := s.l.Rows; bottom > 0 && ctx.Err() == nil; bottom -= blockDepth {
		top := max(bottom-blockDepth, 0)
		for i1 := bottom; i1 > top; i1 -= tileRows {
			i0 := max(i1-tileRows, top)
			s.eliminate(Transposed, i0, i1, i1, bottom, 0, s.panelsAbove(i1))
			s.divide(Transposed, i0, i1, 0, s.panelsAbove(i1))
		}
		for i0, i1 := range blocks(0, top, tileRows) {
			s.eliminate(Transposed, i0, i1, top, bottom, 0, s.panelsAbove(i1))
		}
	}
}
