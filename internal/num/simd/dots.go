package simd

import "math"

// DotRows is how many ordered sums it takes to hide the latency of each.
const DotRows = 16

// SubtractDots subtracts a·x from y, where a has DotRows rows that start stride
// apart. It is SubtractProduct for a single column, digit for digit.
func SubtractDots(y *[DotRows]float64, a []float64, stride int, x []float64) {
	if len(x) == 0 {
		return
	}
	_ = a[(DotRows-1)*stride+len(x)-1]
	if useAVX2 {
		even := len(x) &^ 1
		subtractDotsAVX2(&y[0], &a[0], stride, x[:even])
		if a, x = a[even:], x[even:]; len(x) == 0 {
			return
		}
	}
	for i := 0; i < DotRows; i += 4 {
		a0, a1, a2, a3 := a[i*stride:][:len(x)], a[(i+1)*stride:][:len(x)], a[(i+2)*stride:][:len(x)], a[(i+3)*stride:][:len(x)]
		y0, y1, y2, y3 := y[i], y[i+1], y[i+2], y[i+3]
		for k, v := range x {
			y0, y1, y2, y3 = math.FMA(a0[k], -v, y0), math.FMA(a1[k], -v, y1), math.FMA(a2[k], -v, y2), math.FMA(a3[k], -v, y3)
		}
		y[i], y[i+1], y[i+2], y[i+3] = y0, y1, y2, y3
	}
}

// MirrorPair adds a·upper and then b·lower to y, and returns the dot products of
// those two rows with x, all over the length of y. It is Axpy and Dot, digit for
// digit, with one reading of the rows.
func MirrorPair(y, upper, lower, x []float64, a, b float64) (upperDot, lowerDot float64) {
	upper, lower, x = head(upper, len(y)), head(lower, len(y)), head(x, len(y))
	if useAVX2 && len(y) > 0 {
		return mirrorPairAVX2(y, &upper[0], &lower[0], &x[0], a, b)
	}
	Axpy(y, a, upper)
	Axpy(y, b, lower)
	return Dot(upper, x), Dot(lower, x)
}

// SubtractColumns subtracts a·x from y, whose length is a multiple of TileCols.
// The matrix a is a stack of squares, each stored by columns. Like SubtractDots, it
// has the digits of SubtractProduct.
func SubtractColumns(y, a []float64, x *[TileCols]float64) {
	a = head(a, len(y)*TileCols)
	if useAVX2 && len(y) > 0 {
		subtractColumnsAVX2(y, &a[0], &x[0])
		return
	}
	for i := 0; i+TileCols <= len(y); i += TileCols {
		subtractRow((*[TileCols]float64)(y[i:]), x[:], 1, a[i*TileCols:][:TileCols*TileCols])
	}
}
