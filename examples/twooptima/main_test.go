package main

import (
	"io"
	"math"
	"testing"

	"github.com/ockham-gp/ockham"
)

func TestRestartsFindThePeaksOfTheSurface(t *testing.T) {
	if err := run(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	p, err := fit(t.Context(), ockham.TuneEvidence)
	if err != nil {
		t.Fatal(err)
	}
	const side = 80
	s, err := surface(t.Context(), p, side)
	if err != nil {
		t.Fatal(err)
	}
	optima := p.Summary().Optima
	if len(optima) != 2 || math.Abs(math.Log(optima[0].Noise/optima[1].Noise)) < 1 {
		t.Fatalf("want two optima far apart in noise, got %+v", optima)
	}
	// Each is the highest point among the noises near its own.
	for _, optimum := range optima {
		highest := math.Inf(-1)
		for i, noise := range s.A.Values {
			for j := 0; j < side && math.Abs(math.Log(noise/optimum.Noise)) < 0.1; j++ {
				highest = max(highest, s.LogEvidence.At(i, j))
			}
		}
		if gap := optimum.LogEvidence - highest; gap < -1e-4 || gap > 0.03 {
			t.Errorf("the optimum %+v is %v above the grid's best", optimum, gap)
		}
	}
}
