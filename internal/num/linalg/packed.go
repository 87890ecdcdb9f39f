package linalg

import (
	"math"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Packed is a copy of a lower triangle in the order that a solve for one vector
// reads it, which is then as fast as the cache can stream. Each band of columns
// is its square on the diagonal, with the pivots inverted, and the squares below.
type Packed struct {
	// Size is the triangle's, rounded up with rows and columns of zeros.
	Size    int
	squares []float64
}

const squareSize = tileCols * tileCols

// Pack copies l, into half its space.
func Pack(l Matrix) *Packed {
	bands := ceilDiv(l.Rows, tileCols)
	p := &Packed{bands * tileCols, make([]float64, bands*(bands+1)/2*squareSize)}
	square := p.squares
	for j0, j1 := range blocks(0, l.Rows, tileCols) {
		for i := j0; i < l.Rows; i++ {
			for k, v := range l.Row(i)[j0:min(j1, i+1)] {
				if j0+k == i {
					v = 1 / v
				}
				square[(i-j0)/tileCols*squareSize+k*tileCols+i%tileCols] = v
			}
		}
		square = square[(p.Size-j0)*tileCols:]
	}
	return p
}

// Solve replaces x, of length Size, with l⁻¹x. It has the digits of SolveRows.
func (p *Packed) Solve(x []float64) {
	mustFit(len(x) == p.Size)
	for squares := p.squares; len(x) > 0; squares, x = squares[len(x)*tileCols:], x[tileCols:] {
		known := (*[tileCols]float64)(x)
		solveSquare((*[squareSize]float64)(squares), known)
		simd.SubtractColumns(x[tileCols:], squares[squareSize:], known)
	}
}

// solveSquare names its eight unknowns so that they stay in registers.
func solveSquare(t *[squareSize]float64, x *[tileCols]float64) {
	less := func(sum float64, at int, known float64) float64 { return math.FMA(-t[at], known, sum) }
	x0, x1, x2, x3, x4, x5, x6, x7 := x[0]*t[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
	x1, x2, x3, x4 = less(x1, 1, x0)*t[9], less(x2, 2, x0), less(x3, 3, x0), less(x4, 4, x0)
	x5, x6, x7 = less(x5, 5, x0), less(x6, 6, x0), less(x7, 7, x0)
	x2, x3, x4 = less(x2, 10, x1)*t[18], less(x3, 11, x1), less(x4, 12, x1)
	x5, x6, x7 = less(x5, 13, x1), less(x6, 14, x1), less(x7, 15, x1)
	x3, x4, x5, x6, x7 = less(x3, 19, x2)*t[27], less(x4, 20, x2), less(x5, 21, x2), less(x6, 22, x2), less(x7, 23, x2)
	x4, x5, x6, x7 = less(x4, 28, x3)*t[36], less(x5, 29, x3), less(x6, 30, x3), less(x7, 31, x3)
	x5, x6, x7 = less(x5, 37, x4)*t[45], less(x6, 38, x4), less(x7, 39, x4)
	x6, x7 = less(x6, 46, x5)*t[54], less(x7, 47, x5)
	x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = x0, x1, x2, x3, x4, x5, x6, less(x7, 55, x6)*t[63]
}
