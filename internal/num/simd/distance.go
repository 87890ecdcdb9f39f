package simd

import "math"

// SquaredDistances sets dst[i,j] = Σ weights[d]·(a[d][i] − b[d][j])², summed
// over the coordinates d, of which there must be at least one.
//
// Points are stored by column: a[d][i] is coordinate d of point i. dst is
// row-major, len(a[0]) × len(b[0]). Coordinates are subtracted first, so a huge
// common offset costs no accuracy, and exchanging a and b changes no digit.
func SquaredDistances(dst []float64, a, b [][]float64, weights []float64) {
	rows, cols := pairShape(a, b)
	dst, weights = head(dst, rows*cols), head(weights, len(a))
	if len(dst) == 0 {
		return
	}
	if useAVX2 {
		squaredDistancesAVX2(dst, a, b, weights, rows, cols)
		return
	}
	for i := range rows {
		row, done := dst[i*cols:][:cols], 0
		if useNEON {
			done = squaredDistancesNEON(row, a, b, weights, i)
		}
		row = row[done:]
		clear(row)
		for d, weight := range weights {
			for j, v := range b[d][done:cols] {
				gap := a[d][i] - v
				row[j] = math.FMA(weight*gap, gap, row[j])
			}
		}
	}
}

// WeightedSquares adds Σᵢⱼ g[i,j]·(a[d][i] − b[d][j])² to sums[d], which is the
// gradient of Σ g·SquaredDistances in the weights. The layout is the same.
func WeightedSquares(sums, g []float64, a, b [][]float64) {
	rows, cols := pairShape(a, b)
	g = head(g, rows*cols)
	if len(g) == 0 {
		return
	}
	for d := range a {
		sums[d] += weightedSquares(g, a[d][:rows], b[d][:cols])
	}
}

func weightedSquares(g, a, b []float64) float64 {
	if useAVX2 {
		return weightedSquaresAVX2(g, a, b)
	}
	var partial [lanes]float64
	done := 0
	if useNEON {
		done = weightedSquaresNEON(&partial, g, a, b)
	}
	for j := done; j < len(b); j++ {
		sum, v := partial[j%lanes], b[j]
		for i, u := range a {
			gap := u - v
			sum = math.FMA(g[i*len(b)+j]*gap, gap, sum)
		}
		partial[j%lanes] = sum
	}
	return fold(&partial)
}

// pairShape returns the numbers of points, having checked what the assembly cannot.
func pairShape(a, b [][]float64) (rows, cols int) {
	rows, cols = len(a[0]), len(b[0])
	for d := range a {
		if len(a[d]) < rows || len(b[d]) < cols {
			panic("simd: a coordinate is shorter than the first")
		}
	}
	return rows, cols
}
