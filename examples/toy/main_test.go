package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

func TestSureAtTheDataAndUnsureAway(t *testing.T) {
	posterior, err := fit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var x mat.Dense
	x.Stack(points().X, mat.NewDense(1, 2, []float64{5, 5}))
	got, err := posterior.Predict(t.Context(), &x, ockham.PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if want := points().Labels; !slices.Equal(got.Class[:15], want) {
		t.Errorf("classes %v, want %v", got.Class[:15], want)
	}
	if far := got.Probabilities.At(15, 0); math.Abs(far-0.5) > 1e-3 {
		t.Errorf("far from the data the probability is %g", far)
	}
	if evidence := posterior.Summary().LogEvidence; evidence <= -15*math.Ln2 {
		t.Errorf("log evidence %g is no better than tossing a coin", evidence)
	}
}

func TestRun(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil || !strings.Contains(out.String(), "chance of a circle") {
		t.Errorf("error %v, output:\n%s", err, &out)
	}
}
