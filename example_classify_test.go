package ockham_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

// Labels make the model a classifier. A loss matrix changes its decisions, and
// leaves its probabilities alone.
func ExampleFit_classifier() {
	ctx := context.Background()
	data := ockham.Data{
		X:      mat.NewDense(8, 1, []float64{36.4, 36.6, 36.9, 37.1, 37.6, 38.2, 38.9, 39.5}),
		Labels: []string{"well", "well", "well", "well", "ill", "ill", "ill", "ill"},
	}
	posterior, err := ockham.Fit(ctx, ockham.Model{}, data, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// The classes are ill and well. Missing an illness costs ten false alarms.
	for _, loss := range []mat.Matrix{nil, mat.NewDense(2, 2, []float64{0, 10, 1, 0})} {
		prediction, err := posterior.Predict(ctx, mat.NewDense(1, 1, []float64{37.24}), ockham.PredictOptions{Loss: loss})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s, with p(ill) = %.1f\n", prediction.Class[0], prediction.Probabilities.At(0, 0))
	}
	// Output:
	// well, with p(ill) = 0.2
	// ill, with p(ill) = 0.2
}
