package ockham_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/table"
)

// From an export of orders to next quarter's totals by store, and for the whole chain.
func ExampleFitMany() {
	ctx, by := context.Background(), []string{"store"}
	orders, err := table.ReadFile(ctx, "examples/orders/orders.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	monthly, _, _, err := orders.Series(table.Selection{By: by, Resampling: dataset.Resampling{Every: "month"}})
	if err != nil {
		log.Fatal(err)
	}
	stores, err := ockham.FitMany(ctx, ockham.Model{}, monthly, by, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	totals, err := stores.Totals(ctx, 3, "quarter", ockham.PredictOptions{Above: new(30_000.0)})
	if err != nil {
		log.Fatal(err)
	}
	for i, key := range totals.Keys {
		fmt.Println(key, totals.Periods[i], "is likely to pass 30,000:", totals.Sums.Above[i] > 0.5)
	}
	// Output:
	// [Airport] 2024-Q4 is likely to pass 30,000: false
	// [Harbour] 2024-Q4 is likely to pass 30,000: false
	// [Market] 2024-Q4 is likely to pass 30,000: false
	// [Station] 2024-Q4 is likely to pass 30,000: false
	// [] 2024-Q4 is likely to pass 30,000: true
}
