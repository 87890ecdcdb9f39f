package ockham_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/dataset"
)

func ExamplePosterior_Weights() {
	readings := ockham.Data{
		Inputs: []dataset.Column{{Name: "volts"}},
		X:      mat.NewDense(6, 1, []float64{0, 1, 2, 3, 4, 5}),
		Y:      []float64{0.9, 3.1, 5.0, 7.1, 8.8, 11.1},
	}
	p, err := ockham.Fit(context.Background(), ockham.Model{Basis: basis.Linear(), Prior: basis.Flat()}, readings, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range p.Summary().Weights {
		fmt.Printf("%s: %.2f ± %.2f\n", w.Name, w.Mean, w.SD)
	}
	joint, err := p.Weights(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("correlation: %.2f\n", joint.Covariance().At(0, 1)/joint.SD()[0]/joint.SD()[1])
	// Output:
	// 1: 0.99 ± 0.10
	// volts: 2.01 ± 0.03
	// correlation: -0.83
}

func ExampleRegularizationPath() {
	data := ockham.Data{X: mat.NewDense(4, 2, []float64{1, 1, 1, -1, -1, 1, -1, -1}), Y: []float64{4, 2, -2, -4}}
	model := ockham.Model{Basis: basis.Linear(), Prior: basis.Lasso(basis.Penalty{})}
	path, err := ockham.RegularizationPath(context.Background(), model, data, []float64{32, 16, 4}, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range path.Steps {
		fmt.Printf("λ = %g: slopes %.3g\n", step.Lambda, step.Weights[1:])
	}
	// Output:
	// λ = 32: slopes [0 0]
	// λ = 16: slopes [1 0]
	// λ = 4: slopes [2.5 0.5]
}
