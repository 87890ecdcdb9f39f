package obs_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cli"
	"github.com/ockham-gp/ockham/kernel"
)

// These tests take the likelihood and the transform of toy_test.go through the product.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// amounts are gamma with a shape of 12.
func amounts(rows int, seed uint64) ockham.Data {
	source := rand.NewPCG(seed, 0)
	x, y := floats.Span(make([]float64, rows), 0, 6), make([]float64, rows)
	for i := range y {
		y[i] = distuv.Gamma{Alpha: 12, Beta: 12 / math.Exp(1+math.Sin(x[i])), Src: source}.Rand()
	}
	return ockham.Data{X: mat.NewVecDense(rows, x), Y: y}
}

func TestANewTransformEqualsTransformingByHand(t *testing.T) {
	data, byHand := amounts(60, 1), amounts(60, 1)
	var jacobian float64
	for i, y := range data.Y {
		byHand.Y[i], jacobian = math.Asinh(y), jacobian-math.Log1p(y*y)/2
	}
	p := must(ockham.Fit(t.Context(), ockham.Model{Transform: "asinh", Kernel: must(kernel.Parse("rbf"))}, data, ockham.Options{}))
	q := must(ockham.Fit(t.Context(), ockham.Model{Kernel: must(kernel.Parse("rbf"))}, byHand, ockham.Options{}))
	got, z := must(p.PredictOne([]float64{2})), must(q.PredictOne([]float64{2}))
	found := []float64{p.Summary().LogEvidence, got.Lower, got.Upper, got.Mean}
	want := []float64{q.Summary().LogEvidence + jacobian, math.Sinh(z.Lower), math.Sinh(z.Upper), math.Sinh(z.Mean) * math.Exp(z.SD*z.SD/2)}
	if !floats.EqualApprox(found, want, 1e-9) {
		t.Errorf("the evidence, bounds and mean are %v, want %v", found, want)
	}
}

func TestANewLikelihoodLearnsItsParameter(t *testing.T) {
	for _, engine := range []ockham.Engine{"", ockham.EngineLaplace, ockham.Sparse(20)} {
		p := must(ockham.Fit(t.Context(), ockham.Model{Likelihood: "gamma", Engine: engine}, amounts(200, 1), ockham.Options{Restarts: -1}))
		parameters, scores := p.Summary().Parameters, must(p.Score(t.Context(), amounts(1000, 2)))
		if shape := parameters[len(parameters)-1]; shape.Name != "shape" || shape.Value < 9 || shape.Value > 16 || math.Abs(scores.Coverage95-0.95) > 0.03 {
			t.Errorf("engine %q found %v, and its intervals hold %g", engine, shape, scores.Coverage95)
		}
	}
}

func TestNewObservationModelsWorkEverywhere(t *testing.T) {
	data := amounts(50, 1)
	for _, model := range []ockham.Model{{Likelihood: "gamma"}, {Transform: "asinh"}, {Transform: "asinh", Kernel: kernel.Auto()}} {
		options := ockham.Options{Restarts: -1, Budget: 8}
		p := must(ockham.Fit(t.Context(), model, data, options))
		var file bytes.Buffer
		if err := p.Write(&file); err != nil {
			t.Fatal(err)
		}
		loaded := must(ockham.Read(t.Context(), &file, ockham.LoadOptions{}))
		if !reflect.DeepEqual(must(loaded.Predict(t.Context(), data.X, ockham.PredictOptions{})), must(p.Predict(t.Context(), data.X, ockham.PredictOptions{}))) {
			t.Errorf("%+v predicts otherwise after loading", model)
		}
		if v := must(ockham.CrossValidate(t.Context(), model, data, ockham.Folds{Count: 3}, options)); v.RMSE > 0.8*stat.StdDev(data.Y, nil) || v.Coverage95 < 0.85 {
			t.Errorf("%+v validates at %+v", model, v.RegressionScores)
		}
		for _, kind := range []figure.Kind{figure.Curve, figure.Residuals, figure.Calibration, figure.Draws} {
			if err := must(figure.New(t.Context(), loaded, figure.Options{Kind: kind})).Write(io.Discard, figure.SVG); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestTheCommandOffersThem(t *testing.T) {
	rows, data := "x,y\n", amounts(30, 1)
	for i, y := range data.Y {
		rows += fmt.Sprintf("%g,%g\n", data.X.At(i, 0), y)
	}
	for line, want := range map[string]string{"fit - --likelihood=gamma": "shape", "fit - --transform=asinh": "describe asinh y", "help fit": "gamma"} {
		var out strings.Builder
		if status := cli.Run(t.Context(), strings.Fields(line), strings.NewReader(rows), &out, &out); status != 0 || !strings.Contains(out.String(), want) {
			t.Errorf("%s exited %d, and wanted %q in:\n%s", line, status, want, &out)
		}
	}
}
