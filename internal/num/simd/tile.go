package simd

import "math"

// A tile of this shape fills twelve of the sixteen AVX2 registers, or
// twenty-four of the thirty-two NEON ones.
const (
	TileRows = 6
	TileCols = 8
)

// Sliver is a matrix of 1 to TileRows rows whose element (i, k) is
// Data[i*RowStride+k*ColStride].
type Sliver struct {
	Data                 []float64
	Rows, Cols           int
	RowStride, ColStride int
}

// Panels is a matrix cut into Count panels of TileCols columns. Element (i, j)
// of panel p is Data[p*PanelStride+i*RowStride+j].
type Panels struct {
	Data                   []float64
	Count                  int
	RowStride, PanelStride int
}

// SubtractProduct subtracts a·b from the first a.Rows rows of c. b has a.Cols
// rows, and is packed: its panels start bStride apart and their rows touch.
//
// Each element of c loses its terms one at a time, in order, by fused
// multiply-add. How a product is cut into calls therefore changes no digit.
func SubtractProduct(c *Panels, a *Sliver, b []float64, bStride int) {
	if c.Count == 0 || a.Cols == 0 {
		return
	}
	checkTiles(c, a)
	_ = b[(c.Count-1)*bStride+a.Cols*TileCols-1]
	if useAVX2 {
		p := 0
		if useAVX512 && a.Rows == TileRows && c.Count >= 3 {
			p = c.Count - c.Count%3
			subtractProductAVX512(&c.Data[0], c.RowStride, c.PanelStride, p,
				&a.Data[0], a.RowStride, a.ColStride, a.Rows, a.Cols, &b[0], bStride)
		}
		if p < c.Count {
			subtractProductAVX2(&c.Data[p*c.PanelStride], c.RowStride, c.PanelStride, c.Count-p,
				&a.Data[0], a.RowStride, a.ColStride, a.Rows, a.Cols, &b[p*bStride], bStride)
		}
		return
	}
	for p := range c.Count {
		if useNEON && a.Rows == TileRows {
			subtractTileNEON(&c.Data[p*c.PanelStride], c.RowStride, &a.Data[0], a.RowStride, a.ColStride, a.Cols, &b[p*bStride])
			continue
		}
		for i := range a.Rows {
			subtractRow(c.row(p, i), a.Data[i*a.RowStride:], a.ColStride, b[p*bStride:][:a.Cols*TileCols])
		}
	}
}

// subtractRow names its eight sums so that they stay in registers.
func subtractRow(c *[TileCols]float64, a []float64, stride int, b []float64) {
	c0, c1, c2, c3, c4, c5, c6, c7 := c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]
	for k := 0; len(b) >= TileCols; k, b = k+stride, b[TileCols:] {
		v := -a[k]
		c0, c1, c2, c3 = math.FMA(v, b[0], c0), math.FMA(v, b[1], c1), math.FMA(v, b[2], c2), math.FMA(v, b[3], c3)
		c4, c5, c6, c7 = math.FMA(v, b[4], c4), math.FMA(v, b[5], c5), math.FMA(v, b[6], c6), math.FMA(v, b[7], c7)
	}
	*c = [TileCols]float64{c0, c1, c2, c3, c4, c5, c6, c7}
}

// SolveLower replaces the first t.Rows rows of c with t⁻¹c. It reads only the
// lower triangle of the square t.
func SolveLower(c *Panels, t *Sliver) { substitute(c, t, 0, 1) }

// SolveUpper is SolveLower for an upper triangle.
func SolveUpper(c *Panels, t *Sliver) { substitute(c, t, t.Rows-1, -1) }

// substitute solves for rows first, first+step, … in turn.
func substitute(c *Panels, t *Sliver, first, step int) {
	if c.Count == 0 {
		return
	}
	if t.Rows != t.Cols {
		panic("simd: the triangle is not square")
	}
	checkTiles(c, t)
	if useAVX2 {
		substituteAVX2(&c.Data[first*c.RowStride], step*c.RowStride, c.PanelStride, c.Count,
			&t.Data[first*(t.RowStride+t.ColStride)], step*t.RowStride, step*t.ColStride, t.Rows)
		return
	}
	for i := first; 0 <= i && i < t.Rows; i += step {
		coefficients := t.Data[i*t.RowStride:]
		reciprocal := 1 / coefficients[i*t.ColStride]
		for p := range c.Count {
			row := c.row(p, i)
			for k := first; k != i; k += step {
				for j, known := range c.row(p, k) {
					row[j] = math.FMA(-coefficients[k*t.ColStride], known, row[j])
				}
			}
			for j := range row {
				row[j] *= reciprocal
			}
		}
	}
}

func (c *Panels) row(panel, i int) *[TileCols]float64 {
	return (*[TileCols]float64)(c.Data[panel*c.PanelStride+i*c.RowStride:])
}

// checkTiles makes the bounds checks that the assembly leaves out.
func checkTiles(c *Panels, a *Sliver) {
	if a.Rows < 1 || a.Rows > TileRows {
		panic("simd: a sliver must have 1 to 6 rows")
	}
	_ = a.Data[(a.Rows-1)*a.RowStride+(a.Cols-1)*a.ColStride]
	_ = c.Data[(c.Count-1)*c.PanelStride+(a.Rows-1)*c.RowStride+TileCols-1]
}
