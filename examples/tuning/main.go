// Tuning sets the three rates and the kind of season of a Holt–Winters forecaster, so that
// it best predicts airline passengers a year ahead. It is allowed 30 trials.
package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/examples/data"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/suggest"
	"github.com/ockham-gp/ockham/table"
)

func main() { gallery.Main(gallery.Printing(run), figures) }

var settings = []suggest.Range{
	{Name: "level", Low: 0.01, High: 1},
	{Name: "trend", Low: 0.001, High: 1, Log: true},
	{Name: "season", Low: 0.01, High: 1},
	{Name: "kind", Levels: []string{"added", "multiplied"}},
}

// miss is the root mean square error of the forecasts a year ahead, from the third year on.
func miss(y, x []float64) float64 {
	const year = 12
	without, with := func(a, b float64) float64 { return a - b }, func(a, b float64) float64 { return a + b }
	if x[3] == 1 {
		without, with = func(a, b float64) float64 { return a / b }, func(a, b float64) float64 { return a * b }
	}
	level, trend, season := stat.Mean(y[:year], nil), 0.0, slices.Clone(y[:year])
	for month := range season {
		season[month] = without(y[month], level)
	}
	var squares []float64
	for t := year; t+year < len(y); t++ {
		surprise := without(y[t], season[t%year]) - (level + trend)
		level, trend = level+trend+x[0]*surprise, trend+x[1]*x[0]*surprise
		season[t%year] += x[2] * (without(y[t], level) - season[t%year])
		if t >= 2*year {
			off := y[t+year] - with(level+year*trend, season[t%year])
			squares = append(squares, off*off)
		}
	}
	return math.Sqrt(stat.Mean(squares, nil))
}

func run(ctx context.Context, out io.Writer) (*suggest.Advice, error) {
	passengers, err := data.Load(ctx, "airline.csv", table.Selection{})
	if err != nil {
		return nil, err
	}
	study, err := suggest.New(suggest.Options{Vary: settings, Goals: []suggest.Goal{suggest.Lowest("error")}})
	if err != nil {
		return nil, err
	}
	for trials := 0; ; trials++ {
		advice, err := study.Ask(ctx, 1)
		if err != nil {
			return nil, err
		}
		if trials == 30 {
			for _, reason := range advice.Reasons {
				fmt.Fprintln(out, reason)
			}
			return advice, nil
		}
		if err := study.Tell(advice.Next[0].X, miss(passengers.Y, advice.Next[0].X)); err != nil {
			return nil, err
		}
	}
}
