package ockham_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

func TestAWaveAmongIdleInputsIsNotTakenForNoise(t *testing.T) {
	t.Parallel()
	const rows, inputs, noise = 200, 20, 0.1
	for name, f := range map[string]func(x []float64) float64{
		"alone":              func(x []float64) float64 { return math.Sin(24 * x[3]) },
		"in two, on a slope": func(x []float64) float64 { return 3*x[0] + math.Sin(10*x[3])*math.Cos(6*x[7]) },
		"beside another":     func(x []float64) float64 { return math.Sin(25*x[0]) + math.Sin(9*x[3]*x[7]) },
	} {
		random, x, y := rand.New(rand.NewPCG(1, 0)), mat.NewDense(rows, inputs, nil), make([]float64, rows)
		for i := range y {
			for d := range inputs {
				x.Set(i, d, random.Float64())
			}
			y[i] = f(x.RawRowView(i)) + noise*random.NormFloat64()
		}
		if got := fitted(t, ockham.Model{}, ockham.Data{X: x, Y: y}).Summary().Noise; got > 1.5*noise {
			t.Errorf("%s: the noise is %g, want about %g", name, got, noise)
		}
	}
}
