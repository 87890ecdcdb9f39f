package main

import (
	"io"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham"
)

func TestDrawsPassThroughTheObservations(t *testing.T) {
	if err := run(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, data := range []ockham.Data{line, plane} {
		_, prior, posterior, err := sample(t.Context(), data, 2000)
		if err != nil {
			t.Fatal(err)
		}
		for i := range 6 {
			wantMean, wantSD, tolerance := 0.0, 1.0, 0.08
			if mean, sd := stat.MeanStdDev(mat.Col(nil, i, prior), nil); math.Abs(mean) > tolerance || math.Abs(sd-1) > tolerance {
				t.Errorf("prior draws at point %d are %v ± %v, want 0 ± 1", i, mean, sd)
			}
			if i < len(values) {
				wantMean, wantSD, tolerance = values[i], 0, 1e-4
			}
			if mean, sd := stat.MeanStdDev(mat.Col(nil, i, posterior), nil); math.Abs(mean-wantMean) > tolerance || math.Abs(sd-wantSD) > tolerance {
				t.Errorf("posterior draws at point %d are %v ± %v, want %v ± %v", i, mean, sd, wantMean, wantSD)
			}
		}
	}
}
