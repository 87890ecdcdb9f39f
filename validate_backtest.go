package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/trend"
)

// Baseline is the error of the seasonal-naive forecast, which repeats the last
// season that it saw.
type Baseline struct {
	// Season is in steps of the series. At 1 the forecast is the last value.
	Season int     `json:"season"`
	RMSE   float64 `json:"rmse"`
	MAE    float64 `json:"mae"`
}

// Origins place the forecasts of a backtest. The zero value works.
type Origins struct {
	// Count is how many forecasts are made; by default up to 5.
	Count int
	// Horizon is how many rows each predicts; by default a tenth of the series,
	// or one season if that is less.
	Horizon int
	// Season is the baseline's. By default it is the lag at which the rows before
	// the first origin best repeat themselves.
	Season int
}

// Backtest scores forecasts from rolling origins. The end of the series is cut
// into stretches, and each is predicted by a model fitted, from nothing, to
// the rows before it. Time is the date input, or else the first.
func Backtest(ctx context.Context, model Model, data Data, origins Origins, options Options) (*Validation, error) {
	all, err := prepareValidation(model, data, options)
	if err != nil {
		return nil, err
	}
	if origins.Count < 0 || origins.Horizon < 0 || origins.Season < 0 {
		return nil, errors.New("a backtest's count, horizon and season cannot be negative; give 0 for the default")
	}
	if all.classes != nil {
		return nil, errors.New("a backtest needs a numeric target; cross-validate a classifier with folds")
	}
	time := all.timeColumn(true)
	order, n := all.orderBy(time), len(all.y)
	early := all.pick(order[:(n+1)/2])
	horizon := cmp.Or(origins.Horizon, max(1, n/10))
	if season := cmp.Or(origins.Season, trend.Season(early.X[time], early.y, early.Step(time))); origins.Horizon == 0 && season > 1 {
		horizon = min(horizon, season)
	}
	count := cmp.Or(origins.Count, max(1, min(5, n/2/horizon)))
	if count > n || horizon > n || count*horizon >= n {
		return nil, fmt.Errorf("%d forecasts of %d rows leave none of the %d rows to fit; ask for fewer or shorter ones", count, horizon, n)
	}
	cut := func(fold int) (training, test *observations) {
		origin := n - (count-fold)*horizon
		return all.pick(order[:origin]), all.pick(order[origin : origin+horizon])
	}
	v := &Validation{Method: MethodBacktest, Horizon: horizon, Warnings: append([]string{}, all.warnings()...)}
	if err := v.run(ctx, model, count, options, cut); err != nil {
		return nil, err
	}
	first, _ := cut(0)
	step := first.Step(time)
	v.Baseline = &Baseline{Season: cmp.Or(origins.Season, trend.Season(first.X[time], first.y, step))}
	for fold := range count {
		training, test := cut(fold)
		for i, y := range test.y {
			miss := y - trend.Repeat(training.X[time], training.y, test.X[time][i], float64(v.Baseline.Season)*step, step)
			v.Baseline.RMSE, v.Baseline.MAE = v.Baseline.RMSE+miss*miss/float64(v.Rows), v.Baseline.MAE+math.Abs(miss)/float64(v.Rows)
		}
	}
	if v.Baseline.RMSE = math.Sqrt(v.Baseline.RMSE); v.Baseline.RMSE < v.RMSE {
		v.Warnings = slices.Insert(v.Warnings, 0, "the seasonal-naive baseline has a lower RMSE than the model")
	}
	return v, nil
}
