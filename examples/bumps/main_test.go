package main

import (
	"io"
	"math"
	"testing"

	"github.com/ockham-gp/ockham/examples/internal/toy"
)

func TestErrorBarsNarrowAndHoldTheSine(t *testing.T) {
	fits, err := run(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	for k, f := range fits {
		for i, sd := range f.prediction.LatentSD {
			x := toy.Sine.Grid(places).At(i, 0)
			if miss := math.Abs(f.prediction.Mean[i] - toy.Sine.Curve(x)); miss > 3*sd {
				t.Errorf("fit %d misses by %g at %g, with an error of %g", k, miss, x, sd)
			}
			if k > 0 && sd > fits[k-1].prediction.LatentSD[i] || k == 3 && sd > fits[0].prediction.LatentSD[i]*0.7 {
				t.Errorf("fit %d has not narrowed at %g", k, x)
			}
		}
	}
}
