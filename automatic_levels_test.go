package ockham_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

// Five rows with a noise of ½ leave a standard normal effect in doubt by 1/√21.
func TestACrowdedCategoryMayBeTheOnlyInput(t *testing.T) {
	t.Parallel()
	const levels, rows = 1000, 5000
	r, effects, x := rand.New(rand.NewPCG(1, 0)), make([]float64, levels), mat.NewDense(rows, 1, nil)
	data := ockham.Data{X: x, Y: make([]float64, rows), Inputs: []dataset.Column{{Name: "shop"}}}
	for level := range effects {
		effects[level], data.Inputs[0].Levels = r.NormFloat64(), append(data.Inputs[0].Levels, strconv.Itoa(level))
	}
	for i := range data.Y {
		x.Set(i, 0, float64(i%levels))
		data.Y[i] = effects[i%levels] + r.NormFloat64()/2
	}
	p := reloaded(t, fitted(t, ockham.Model{}, data))
	miss := floats.Distance(predicted(t, p, x.Slice(0, levels, 0, 1)).Mean, effects, 2) / math.Sqrt(levels)
	if miss > 1.1/math.Sqrt(21) || countSaying(p.Summary().Choices, "Each level of shop") != 1 {
		t.Errorf("the effects are missed by %g, after %q", miss, p.Summary().Choices)
	}
}
