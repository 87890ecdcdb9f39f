package dataset_test

import (
	"fmt"
	"time"

	"github.com/ockham-gp/ockham/dataset"
)

func ExampleSeries() {
	month := func(m time.Month) time.Time { return time.Date(2024, m, 1, 0, 0, 0, 0, time.UTC) }
	data := dataset.Series([]time.Time{month(1), month(4), month(7)}, []float64{10, 12, 15})
	fmt.Println(data.X.At(2, 0), data.Inputs[0].Calendar.Time(1.25).Format(time.DateOnly))
	// Output: 0.5 2025-04-01
}
