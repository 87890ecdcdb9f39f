package ockham_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

// The rows are too many for a dense engine, and each level has about twenty.
func TestALargeClassifierLearnsCrowdedLevels(t *testing.T) {
	t.Parallel()
	logOdds := func(x []float64) float64 { return x[0] - 2 + 2*math.Sin(7*x[2]) }
	g := generated{levels: 300, target: func(x []float64, r *rand.Rand) float64 { return logistic(logOdds(x)) - r.Float64() }}
	x := g.table(2000, 2).X
	got := predicted(t, reloaded(t, fitted(t, ockham.Model{}, bySign(g.table(6000, 1)))), x).Probabilities
	var lost, lostWithoutLevels float64
	for i := range 2000 {
		row := mat.Row(nil, i, x)
		truth := logistic(logOdds(row))
		divergence := func(p float64) float64 {
			return (truth*math.Log(truth/p) + (1-truth)*math.Log((1-truth)/(1-p))) / 2000
		}
		lost, lostWithoutLevels = lost+divergence(got.At(i, 1)), lostWithoutLevels+divergence(logistic(0.7*(row[0]-2)))
	}
	// An estimate from n rows loses about 1/2n nats.
	if lost > 0.035 || lostWithoutLevels < 0.1 {
		t.Errorf("a row loses %g nats, and %g without the levels", lost, lostWithoutLevels)
	}
}
