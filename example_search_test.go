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

// A search finds the trend and the season of the airline series unaided.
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
		fmt.Printf("%s: %s\n", c.Name, c.Description)
	}
	// Output:
	// trend: A wandering trend that rises from 122 to 489, by about 12% a year, and is expected to keep rising (92% of the variance).
	// cycle: A 12-month cycle of about ±22% that grows with the level, peaks in July or August and slowly changes shape (8% of the variance).
	// variation: Nothing that stands out by itself.
}
