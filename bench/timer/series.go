//go:build unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"runtime"
	"strconv"

	"github.com/ockham-gp/ockham"
)

// forecasts fits and forecasts each series in turn, on one core: REPEATS HORIZON FILE...
// It leaves each forecast in FILE.json.
func forecasts(ctx context.Context, args []string) figures {
	repeats, horizon := must(strconv.Atoi(args[0])), must(strconv.Atoi(args[1]))
	var all []ockham.Data
	for _, path := range args[2:] {
		all = append(all, readData(ctx, path))
	}
	runtime.GOMAXPROCS(1)
	found := make([]*ockham.Forecast, len(all))
	seconds := fastest(repeats, func() {
		for i, data := range all {
			p := must(ockham.FitSeries(ctx, ockham.Model{}, data, ockham.Options{}))
			found[i] = must(p.Forecast(ctx, horizon, ockham.PredictOptions{}))
		}
	})
	for i, path := range args[2:] {
		columns := map[string][]float64{"median": found[i].Median, "lower": found[i].Lower, "upper": found[i].Upper}
		check(os.WriteFile(path+".json", must(json.Marshal(columns)), 0o600))
	}
	return figures{"seconds": seconds}
}
