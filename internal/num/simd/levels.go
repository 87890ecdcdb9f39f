package simd

import "math"

// AddUnlike adds weights[d] to dst[i,j] for each category d in which a[d][i] is not
// b[d][j]. The layout is that of SquaredDistances.
func AddUnlike(dst []float64, a, b [][]float64, weights []float64) {
	rows, cols := pairShape(a, b)
	dst, weights = head(dst, rows*cols), head(weights, len(a))
	if useAVX2 && len(dst) > 0 {
		addUnlikeAVX2(dst, a, b, weights, rows, cols)
		return
	}
	for i := range rows {
		row := dst[i*cols:][:cols]
		for d, weight := range weights {
			level := a[d][i]
			for j, other := range b[d][:cols] {
				row[j] += ifUnlike(weight, level, other)
			}
		}
	}
}

// SumUnlike adds to sums[d] each g[i,j] for which a[d][i] is not b[d][j], which is the
// gradient of Σ g·AddUnlike in the weights.
func SumUnlike(sums, g []float64, a, b [][]float64) {
	rows, cols := pairShape(a, b)
	if g = head(g, rows*cols); len(g) == 0 {
		return
	}
	for d := range a {
		sums[d] += sumUnlike(g, a[d][:rows], b[d][:cols])
	}
}

func sumUnlike(g, a, b []float64) float64 {
	if useAVX2 {
		return sumUnlikeAVX2(g, a, b)
	}
	var partial [lanes]float64
	for from := 0; from < len(b); from += lanes {
		others := b[from:min(from+lanes, len(b))]
		for i, level := range a {
			for j, term := range g[i*len(b)+from:][:len(others)] {
				partial[j%lanes] += ifUnlike(term, level, others[j])
			}
		}
	}
	return fold(&partial)
}

// ifUnlike is term if a is not b, and else 0.
func ifUnlike(term, a, b float64) float64 {
	var mask uint64 // an integer, which compiles to no branch
	if a != b {
		mask = math.MaxUint64
	}
	return math.Float64frombits(math.Float64bits(term) & mask)
}
