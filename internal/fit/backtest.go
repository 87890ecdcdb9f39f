package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/trend"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Origins place the forecasts of a backtest. The root package documents them.
type Origins struct{ Count, Horizon, Season int }

// Backtest forecasts from rolling origins, each as Series would.
func Backtest(ctx context.Context, spec Spec, data dataset.Data, origins Origins, options Options) (*Validation, error) {
	spec = spec.forSeries(data)
	all, v, err := prepareValidation(spec, data, options)
	if err != nil {
		return nil, err
	}
	if origins.Count < 0 || origins.Horizon < 0 || origins.Season < 0 {
		return nil, errors.New("a backtest's count, horizon and season cannot be negative; give 0 for the default")
	}
	if all.Classes != nil {
		return nil, errors.New("a backtest needs a numeric target; cross-validate a classifier with folds")
	}
	time := all.TimeColumn(true)
	order, n := frame.Ascending(all.X[time]), len(all.Y)
	early := all.Pick(order[:(n+1)/2])
	horizon := cmp.Or(origins.Horizon, max(1, n/10))
	if season := cmp.Or(origins.Season, trend.Season(early.X[time], early.Y, early.Step(time))); origins.Horizon == 0 && season > 1 {
		horizon = min(horizon, season)
	}
	count := cmp.Or(origins.Count, max(1, min(5, n/2/horizon)))
	if count > n || horizon > n || count*horizon >= n {
		return nil, fmt.Errorf("%d forecasts of %d rows leave none of the %d rows to fit; ask for fewer or shorter ones", count, horizon, n)
	}
	cut := func(fold int) (training, test *checked.Observations) {
		origin := n - (count-fold)*horizon
		return all.Pick(order[:origin]), all.Pick(order[origin : origin+horizon])
	}
	v.Horizon = horizon
	if err := v.run(ctx, spec, count, options, cut); err != nil {
		return nil, err
	}
	first, _ := cut(0)
	step := first.Step(time)
	v.Baseline = &model.Baseline{Season: cmp.Or(origins.Season, trend.Season(first.X[time], first.Y, step))}
	for fold := range count {
		training, test := cut(fold)
		v.Folds[fold].Baseline = nil // the average is no rival to a forecast
		rates := slices.Clone(training.Y)
		for i, size := range training.Size {
			rates[i] /= size
		}
		for i, y := range test.Y {
			naive := trend.Repeat(training.X[time], rates, test.X[time][i], float64(v.Baseline.Season)*step, step)
			if test.Size != nil {
				naive *= test.Size[i]
			}
			miss := y - naive
			v.Baseline.RMSE, v.Baseline.MAE = v.Baseline.RMSE+miss*miss/float64(count*horizon), v.Baseline.MAE+math.Abs(miss)/float64(count*horizon)
		}
	}
	if v.Baseline.RMSE = math.Sqrt(v.Baseline.RMSE); v.Baseline.RMSE < model.Pool(v.Folds).Scores().Numbers.RMSE {
		v.Warnings = slices.Insert(v.Warnings, 0, "the seasonal-naive baseline has a lower RMSE than the model")
	}
	return v, nil
}
