package ockham_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/examples/data"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

// must unwraps a result whose error would be a bug in the test's setting up.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed(text string) kernel.Kernel { return must(kernel.Parse(text)) }

func column(values ...float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }

func example(t *testing.T, name string) ockham.Data {
	return must(data.Load(t.Context(), name, table.Selection{}))
}

// waves has sin(2·x1) + x2/2 with noise 0.1, and any further columns idle.
func waves(rows, columns int, seed uint64) ockham.Data {
	random := rand.New(rand.NewPCG(seed, 0))
	x, y := mat.NewDense(rows, columns, nil), make([]float64, rows)
	for i := range y {
		for d := range columns {
			x.Set(i, d, 4*random.Float64())
		}
		y[i] = math.Sin(2*x.At(i, 0)) + 0.1*random.NormFloat64()
		if columns > 1 {
			y[i] += x.At(i, 1) / 2
		}
	}
	return ockham.Data{X: x, Y: y}
}

func fitted(t *testing.T, model ockham.Model, data ockham.Data) *ockham.Posterior {
	t.Helper()
	p, err := ockham.Fit(t.Context(), model, data, ockham.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// asGiven is a model that is not tuned.
func asGiven(text string, noise float64, mean ockham.Mean) ockham.Model {
	return ockham.Model{Kernel: parsed(text), Noise: kernel.Start(noise), Mean: mean, Tune: ockham.TuneNone}
}

func predicted(t *testing.T, p *ockham.Posterior, x mat.Matrix) *ockham.Prediction {
	t.Helper()
	prediction, err := p.Predict(t.Context(), x, ockham.PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return prediction
}

func written(t *testing.T, p *ockham.Posterior) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := p.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func reloaded(t *testing.T, p *ockham.Posterior) *ockham.Posterior {
	t.Helper()
	loaded, err := ockham.Read(t.Context(), bytes.NewReader(written(t, p)), ockham.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// near fails unless |got − want| ≤ tolerance·(1 + |want|) everywhere.
func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*(1+math.Abs(want[i]))) {
			t.Errorf("%s[%d] = %.15g, want %.15g", what, i, got[i], want[i])
			return
		}
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

func warns(warnings []string, words string) bool {
	return strings.Contains(strings.Join(warnings, "\n"), words)
}
