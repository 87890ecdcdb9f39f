package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRowsAreFusedMultiplyAddsInOrder(t *testing.T) {
	source := rand.New(rand.NewPCG(4, 4))
	for width := range 70 {
		rows := width % 5
		a, x, y := normals(source, rows*width+1), normals(source, rows), normals(source, width+1) // each last must stay as it is
		sums, updated := slices.Clone(y), slices.Clone(a)
		for i := range rows * width {
			sums[i%width], updated[i] = math.FMA(x[i/width], a[i], sums[i%width]), math.FMA(x[i/width], y[i%width], a[i])
		}
		got := slices.Clone(y)
		AddRows(got[:width], a, x)
		if AddOuter(a, x, y[:width]); !slices.Equal(got, sums) || !slices.Equal(a, updated) {
			t.Errorf("%d rows of %d: got %v and %v, want %v and %v", rows, width, got, a, sums, updated)
		}
	}
}

func TestRecurIsItsFormula(t *testing.T) {
	source := rand.New(rand.NewPCG(5, 5))
	for width := range 40 {
		rows := width % 5
		a, sums, y, right := normals(source, rows*width+1), normals(source, width+1), normals(source, width), normals(source, width)
		x, left, h := normals(source, rows), normals(source, rows), normals(source, rows)
		updated, summed := slices.Clone(a), slices.Clone(sums)
		for k := range rows * width {
			i, j := k/width, k%width
			updated[k] = float64(math.FMA(x[i], y[j], a[k])*left[i]) * right[j]
			summed[j] = math.FMA(h[i], updated[k], summed[j])
		}
		if Recur(sums[:width], a, x, y, left, right, h); !slices.Equal(sums, summed) || !slices.Equal(a, updated) {
			t.Errorf("%d rows of %d: got %v and %v, want %v and %v", rows, width, sums, a, summed, updated)
		}
	}
}

func normals(source *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = source.NormFloat64()
	}
	return values
}
