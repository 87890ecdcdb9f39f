package logvariance

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// simulate fits errors over two numbers from 0 to 1 and a category of three levels. It
// returns the gain, and the root mean square error of the log variance.
func simulate(seed uint64, freedom, known float64, truth func(a, level float64) float64) (gain, miss float64) {
	const rows = 1000
	source := rand.NewPCG(seed, 0)
	random, x, squares, want := rand.New(source), frame.NewPoints(rows, 3), make([]float64, rows), make([]float64, rows)
	for i := range rows {
		x[0][i], x[1][i], x[2][i] = random.Float64(), random.Float64(), float64(random.IntN(3))
		want[i] = truth(x[0][i], x[2][i])
		squares[i] = (known + math.Exp(want[i])) * math.Pow(distuv.StudentsT{Sigma: 1, Nu: freedom, Src: source}.Rand(), 2)
	}
	f := frame.New(x, []dataset.Column{{}, {}, {Levels: []string{"a", "b", "c"}}})
	curves, gain := Fit(context.Background(), f, squares, slices.Repeat([]float64{known}, rows), stat.Mean(squares, nil)-known)
	return gain, floats.Distance(curves.All(x), want, 2) / math.Sqrt(rows)
}

func TestAVaryingVarianceIsFound(t *testing.T) {
	for name, c := range map[string]struct {
		known float64
		truth func(a, level float64) float64
	}{
		"a slope in small units":  {0, func(a, _ float64) float64 { return 4*a - 30 }},
		"a wave and levels":       {0, func(a, level float64) float64 { return math.Sin(6*a) + level }},
		"beside a known variance": {1, func(a, _ float64) float64 { return 3 * a }},
	} {
		if gain, miss := simulate(1, 1e6, c.known, c.truth); gain < 20 || !(miss < 0.25) {
			t.Errorf("%s: the gain is %g, and the error %g", name, gain, miss)
		}
	}
}

func TestAnEvenVarianceGainsNothingWhateverItsTails(t *testing.T) {
	for _, freedom := range []float64{3, 1e6} {
		for seed := range uint64(10) {
			if gain, _ := simulate(seed, freedom, 0, func(_, _ float64) float64 { return 1 }); !(gain < 2) {
				t.Errorf("with %g degrees of freedom, seed %d gains %g", freedom, seed, gain)
			}
		}
	}
}

func TestAnEvenVarianceGainsNothingAmongManyInputs(t *testing.T) {
	const rows, inputs = 100, 2000
	for seed := range uint64(5) {
		random, x, squares := rand.New(rand.NewPCG(seed, 0)), frame.NewPoints(rows, inputs), make([]float64, rows)
		for i := range rows {
			squares[i] = math.Pow(random.NormFloat64(), 2)
			for d := range x {
				x[d][i] = random.Float64()
			}
		}
		if _, gain := Fit(t.Context(), frame.New(x, make([]dataset.Column, inputs)), squares, make([]float64, rows), 1); !(gain < 2) {
			t.Errorf("seed %d gains %g", seed, gain)
		}
	}
}
