package ockham_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

func Example() {
	ctx := context.Background()
	data := ockham.Data{X: mat.NewVecDense(10, []float64{20, 25, 30, 35, 40, 50, 55, 60, 65, 70}), Y: []float64{3.1, 4.3, 4.9, 5.9, 6.2, 6.4, 5.9, 5.6, 4.7, 4.1}}
	posterior, err := ockham.Fit(ctx, ockham.Model{}, data, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	p, err := posterior.Predict(ctx, mat.NewVecDense(1, []float64{45}), ockham.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f ± %.1f\n", p.Mean[0], p.SD[0])
	// Output: 6.4 ± 0.3
}

func ExampleFit_fromAFile() {
	ctx := context.Background()
	t, err := table.ReadFile(ctx, "examples/data/motorcycle.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	data, _, err := t.Data(table.Selection{Target: "accel_g"})
	if err != nil {
		log.Fatal(err)
	}
	posterior, err := ockham.Fit(ctx, ockham.Model{Kernel: kernel.RBF(kernel.Radial{})}, data, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, parameter := range posterior.Summary().Parameters {
		fmt.Printf("%s %.0f\n", parameter.Name, parameter.Value)
	}
	// Output:
	// rbf.length 5
	// rbf.scale 46
	// noise 23
}

// A kernel of your own is one function. Pass its definition again to load it.
func ExampleRead() {
	ctx := context.Background()
	cauchy := kernel.Definition{Name: "cauchy", Parameters: []string{"width"}, Func: func(a, b, p []float64) float64 {
		r := (a[0] - b[0]) / p[0]
		return 1 / (1 + r*r)
	}}
	model := ockham.Model{Kernel: kernel.Custom(cauchy, kernel.Own{Parameters: []kernel.Param{kernel.Fixed(2)}, Scale: kernel.Fixed(1)})}
	posterior, err := ockham.Fit(ctx, model, ockham.Data{X: mat.NewVecDense(3, []float64{1, 2, 4}), Y: []float64{1, 2, 1}}, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := posterior.Write(&file); err != nil {
		log.Fatal(err)
	}
	loaded, err := ockham.Read(ctx, &file, ockham.LoadOptions{Kernels: []kernel.Definition{cauchy}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Kernel())
	// Output: own.cauchy(width=fixed(2), scale=fixed(1))
}
