package cov

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/internal/num/linalg"
)

func shifted(x []float64, d int, step float64) []float64 {
	return slices.Replace(slices.Clone(x), d, d+1, x[d]+step)
}

func TestSlopesMatchDifferencesOfTheClosedForms(t *testing.T) {
	const step = 1e-6
	a, b := points(1, 2), points(tileColumns+3, 1)
	at := byPoint(a)[0]
	for text, k := range closedForms {
		line, slopes := make([]float64, b.Len()), linalg.New(3, b.Len())
		compile(t, text, b).Slopes(line, slopes, a, b)
		for j, other := range byPoint(b) {
			want := []float64{0, 0, 0, k(at, other)}
			for d := range 2 {
				want[d] = (k(shifted(at, d, step), other) - k(shifted(at, d, -step), other)) / (2 * step)
			}
			for d, got := range []float64{slopes.At(0, j), slopes.At(1, j), slopes.At(2, j), line[j]} {
				if !(math.Abs(got-want[d]) <= 1e-6*(1+math.Abs(want[d]))) {
					t.Fatalf("entry %d of %s at %v is %v, want %v", d, text, other, got, want[d])
				}
			}
		}
	}
}

func TestDerivativeMatchesDifferencesOfTheClosedForms(t *testing.T) {
	const step = 2e-5
	a, b := points(1, 2), points(5, 1)
	at, other := byPoint(a)[0], byPoint(b)[4]
	for text, k := range closedForms {
		if strings.HasPrefix(text, "matern12") || strings.HasPrefix(text, "white") || strings.Contains(text, "damping=0.001") {
			continue // they have none, or none that this step can see
		}
		for d := range 2 {
			cross, gram := linalg.New(2, b.Len()), linalg.New(2, 2)
			compile(t, text, b).Derivative(cross, gram, a, b, d)
			slope := func(to []float64) float64 {
				return (k(shifted(at, d, step), to) - k(shifted(at, d, -step), to)) / (2 * step)
			}
			want := []float64{k(at, other), slope(other), k(at, at), slope(at), (slope(shifted(at, d, step)) - slope(shifted(at, d, -step))) / (2 * step)}
			for i, got := range []float64{cross.At(0, 4), cross.At(1, 4), gram.At(0, 0), gram.At(1, 0), gram.At(1, 1)} {
				tolerance := 1e-6
				if i == 4 { // a second difference is of first order under the roughest kernels
					tolerance = 1e-4
				}
				if !(math.Abs(got-want[i]) <= tolerance*(1+math.Abs(want[i]))) {
					t.Errorf("entry %d of %s in input %d is %v, want %v", i, text, d, got, want[i])
				}
			}
		}
	}
}
