package ockham_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

// A cheap measurement is taken everywhere, and a dear one only up to x = 5.
func ExamplePosterior_Targets() {
	var x, cheap, dear []float64
	for i := range 50 {
		at := float64(i) / 5
		x, cheap = append(x, at), append(cheap, math.Sin(at)+0.02*math.Sin(float64(i*i)))
		if dear = append(dear, 20-3*math.Sin(at)+0.05*math.Cos(float64(i*i*i))); at > 5 {
			dear[i] = math.NaN()
		}
	}
	ctx := context.Background()
	data := ockham.Data{X: mat.NewVecDense(len(x), x), Targets: []dataset.Target{{Name: "cheap", Y: cheap}, {Name: "dear", Y: dear}}}
	fitted, err := ockham.Fit(ctx, ockham.Model{}, data, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ofDear := fitted.Targets()[1]
	prediction, err := ofDear.Predict(ctx, mat.NewVecDense(1, []float64{2.5 * math.Pi}), ockham.PredictOptions{Below: new(18.0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("correlation %.1f\n", ofDear.Summary().Correlations[0].Function)
	fmt.Printf("at x = 7.85: %.0f, and below 18 with probability %.1f\n", prediction.Mean[0], prediction.Below[0])
	// Output:
	// correlation -1.0
	// at x = 7.85: 17, and below 18 with probability 1.0
}
