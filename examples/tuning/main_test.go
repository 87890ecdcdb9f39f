package main

import (
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ockham-gp/ockham/examples/data"
	"github.com/ockham-gp/ockham/table"
)

func TestThirtyTrialsMatchThousandsAtRandom(t *testing.T) {
	advice, err := run(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	passengers, err := data.Load(t.Context(), "airline.csv", table.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	random, want := rand.New(rand.NewPCG(1, 1)), math.Inf(1)
	for i := range 3000 {
		want = min(want, miss(passengers.Y, []float64{0.01 + 0.99*random.Float64(), math.Pow(0.001, random.Float64()), 0.01 + 0.99*random.Float64(), float64(i % 2)}))
	}
	if got := advice.Runs.Y[advice.Best[0]][0]; got > 1.02*want {
		t.Errorf("the best error is %v, and random trials reach %v", got, want)
	}
}
