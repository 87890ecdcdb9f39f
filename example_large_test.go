package ockham_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

// A long series needs no settings. Its fit is exact, in time linear in its length.
func ExampleFit_longSeries() {
	const n = 50_000
	random, times, values := rand.New(rand.NewPCG(1, 1)), make([]float64, n), make([]float64, n)
	for i := range n {
		times[i] = 1000 * random.Float64()
		values[i] = math.Sin(times[i]) + 0.3*random.NormFloat64()
	}
	fit, err := ockham.Fit(context.Background(), ockham.Model{}, ockham.Data{X: mat.NewVecDense(n, times), Y: values}, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	summary := fit.Summary()
	fmt.Printf("engine %s, evidence %s, noise %.2f\n", summary.Engine, summary.EvidenceKind, summary.Noise)
	// Output: engine statespace, evidence exact, noise 0.30
}
