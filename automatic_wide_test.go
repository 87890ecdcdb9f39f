package ockham_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

// normalTable has standard normal inputs, and a noise of 0.1.
func normalTable(rows, inputs int, seed uint64, f func(x []float64) float64) ockham.Data {
	random, x, y := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(rows, inputs, nil), make([]float64, rows)
	for i := range y {
		for d := range inputs {
			x.Set(i, d, random.NormFloat64())
		}
		y[i] = f(x.RawRowView(i)) + 0.1*random.NormFloat64()
	}
	return ockham.Data{X: x, Y: y}
}

func product(x []float64) float64 { return x[7] * x[60] }

func TestWideTablesAreFittedOnTheInputsThatMatter(t *testing.T) {
	for name, c := range map[string]struct {
		rows, inputs int
		f            func(x []float64) float64
		mostError    float64
	}{
		"a line":                           {80, 1000, func(x []float64) float64 { return x[7] }, 0.15},
		"a curve":                          {100, 600, func(x []float64) float64 { return math.Cos(2 * x[7]) }, 0.2},
		"a product":                        {150, 100, product, 0.2},
		"a weak input beside a strong one": {120, 200, func(x []float64) float64 { return 3*x[7] + 0.2*x[60] }, 0.15},
	} {
		t.Run(name, func(t *testing.T) {
			p, test := fitted(t, ockham.Model{}, normalTable(c.rows, c.inputs, 1, c.f)), normalTable(200, c.inputs, 2, c.f)
			if choices := p.Summary().Choices; !warns(choices, "the rest tell no more than chance") {
				t.Errorf("the choices are %q", choices)
			}
			if miss := floats.Distance(predicted(t, reloaded(t, p), test.X).Mean, test.Y, 2) / math.Sqrt(200); miss > c.mostError {
				t.Errorf("the error is %.3f", miss)
			}
		})
	}
	t.Run("one factor behind every input", func(t *testing.T) {
		draw := func(rows int, seed uint64) ockham.Data {
			return normalTable(rows, 520, seed, func(x []float64) float64 {
				factor := x[0]
				floats.AddConst(factor, x)
				x[0] = x[1] - x[2]
				return factor
			})
		}
		p, test := fitted(t, ockham.Model{}, draw(60, 1)), draw(100, 2)
		// An average of only 24 inputs would miss by 0.23.
		miss := floats.Distance(predicted(t, reloaded(t, p), test.X).Mean, test.Y, 2) / 10
		if choices := p.Summary().Choices; !warns(choices, "they share one") || miss > 0.2 {
			t.Errorf("the error is %.3f, and the choices are %q", miss, choices)
		}
	})
}

func TestAWideClassifierFindsAnInteraction(t *testing.T) {
	p, test := fitted(t, ockham.Model{}, bySign(normalTable(200, 100, 1, product))), bySign(normalTable(200, 100, 2, product))
	wrong := 0
	for i, class := range predicted(t, p, test.X).Class {
		if class != test.Labels[i] {
			wrong++
		}
	}
	if wrong > 40 {
		t.Errorf("%d of 200 are wrong", wrong)
	}
}

func TestAWideTableMayHaveGaps(t *testing.T) {
	data := normalTable(120, 70, 1, func(x []float64) float64 { return x[7] })
	x, random := mat.DenseCopyOf(data.X), rand.New(rand.NewPCG(3, 0))
	for range 300 {
		x.Set(random.IntN(120), random.IntN(70), gap)
	}
	data.X = x
	rows := mat.NewDense(3, 70, slices.Repeat([]float64{1}, 3*70))
	rows.Set(1, 8, gap)
	rows.Set(2, 7, gap)
	got := predicted(t, fitted(t, ockham.Model{}, data), rows)
	near(t, "means, with no gap and with an idle input's", got.Mean[:2], []float64{1, 1}, 0.1)
	if got.SD[1] > 0.2 || got.SD[2] < 0.6 {
		t.Errorf("the deviations are %.3f", got.SD)
	}
}
