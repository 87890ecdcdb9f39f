// Package toy generates the one-input data of the linear-model examples.
package toy

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/figure"
)

// Source is a curve on an interval, observed with Gaussian noise.
type Source struct {
	Curve           func(x float64) float64
	From, To, Noise float64
}

// Sine is the running example of Bishop's Pattern Recognition and Machine
// Learning: sin 2πx on [0, 1].
var Sine = Source{func(x float64) float64 { return math.Sin(2 * math.Pi * x) }, 0, 1, 0.3}

// Grid returns n evenly spaced inputs, as a column.
func (s Source) Grid(n int) *mat.Dense {
	return mat.NewDense(n, 1, floats.Span(make([]float64, n), s.From, s.To))
}

// View shows a fit over the whole interval, with the truth, between two heights.
func (s Source) View(title string, bottom, top float64) figure.Options {
	truth := figure.Series{Name: "true function", X: s.Grid(200).RawMatrix().Data}
	for _, x := range truth.X {
		truth.Y = append(truth.Y, s.Curve(x))
	}
	return figure.Options{Title: title, From: []float64{s.From}, To: []float64{s.To}, Bottom: bottom, Top: top, Series: []figure.Series{truth}}
}

// Even observes the curve at n evenly spaced inputs.
func (s Source) Even(n int, seed uint64) ockham.Data {
	grid := s.Grid(n)
	return s.observe(n, seed, func(i int, _ *rand.Rand) float64 { return grid.At(i, 0) })
}

// Scattered observes the curve at n random inputs. With one seed, a larger n
// adds rows to a smaller.
func (s Source) Scattered(n int, seed uint64) ockham.Data {
	return s.observe(n, seed, func(_ int, random *rand.Rand) float64 { return s.From + (s.To-s.From)*random.Float64() })
}

func (s Source) observe(n int, seed uint64, input func(i int, random *rand.Rand) float64) ockham.Data {
	random, x, y := rand.New(rand.NewPCG(seed, 0)), make([]float64, n), make([]float64, n)
	for i := range n {
		x[i] = input(i, random)
		y[i] = s.Curve(x[i]) + s.Noise*random.NormFloat64()
	}
	return ockham.Data{X: mat.NewDense(n, 1, x), Y: y, Inputs: []dataset.Column{{Name: "x"}}}
}

// Rows returns the rows of data from up to but not including to.
func Rows(data ockham.Data, from, to int) ockham.Data {
	data.X, data.Y = mat.DenseCopyOf(data.X).Slice(from, to, 0, 1), data.Y[from:to]
	return data
}
