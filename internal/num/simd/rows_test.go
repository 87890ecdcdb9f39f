package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRowsAreFusedMultiplyAddsInOrder(t *testing.T) {
	source := rand.New(rand.NewPCG(4, 4))
	normals := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = source.NormFloat64()
		}
		return values
	}
	for width := range 70 {
		rows := width % 5
		a, x, y := normals(rows*width+1), normals(rows), normals(width+1) // each last must stay as it is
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
