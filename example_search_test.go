package ockham_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/examples/data"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

// The forecaster finds the trend and the season of the airline series unaided.
func ExamplePosterior_Components() {
	ctx := context.Background()
	airline, err := data.Load(ctx, "airline.csv", table.Selection{})
	if err != nil {
		log.Fatal(err)
	}
	fit, err := ockham.Fit(ctx, ockham.Model{Kernel: kernel.Auto()}, airline, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	components, err := fit.Components(ctx, airline.X)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range components {
		if c.Share > 0.03 { // c.Description has a sentence on each
			fmt.Printf("%s: %.1f of the variance\n", c.Name, c.Share)
		}
	}
	// Output:
	// trend: 0.9 of the variance
	// cycle: 0.1 of the variance
}
