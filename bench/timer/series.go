//go:build unix

package main

import (
	"context"
	"runtime"
	"strconv"

	"github.com/ockham-gp/ockham"
)

// forecasts fits and forecasts each series in turn, on one core: REPEATS HORIZON FILE...
func forecasts(ctx context.Context, args []string) figures {
	repeats, horizon := must(strconv.Atoi(args[0])), must(strconv.Atoi(args[1]))
	var all []ockham.Data
	for _, path := range args[2:] {
		all = append(all, readData(ctx, path))
	}
	runtime.GOMAXPROCS(1)
	return figures{"seconds": fastest(repeats, func() {
		for _, data := range all {
			p := must(ockham.FitSeries(ctx, ockham.Model{}, data, ockham.Options{}))
			must(p.Forecast(ctx, horizon, ockham.PredictOptions{}))
		}
	})}
}
