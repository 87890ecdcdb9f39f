package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Origins place the forecasts of a backtest. The root package documents them.
type Origins struct{ Count, Horizon, Season int }

// Settled fills in the count and the horizon for a series of n rows with a season.
func (o Origins) Settled(n, season int) (Origins, error) {
	if o.Count < 0 || o.Horizon < 0 || o.Season < 0 {
		return o, errors.New("a backtest's count, horizon and season cannot be negative; give 0 for the default")
	}
	if o.Horizon == 0 {
		if o.Horizon = max(1, n/10); season > 1 {
			o.Horizon = min(o.Horizon, season)
		}
	}
	o.Count = cmp.Or(o.Count, max(1, min(5, n/2/o.Horizon)))
	if o.Count > n || o.Horizon > n || o.Count*o.Horizon >= n {
		return o, fmt.Errorf("%d forecasts of %d rows leave none of the %d rows to fit; ask for fewer or shorter ones", o.Count, o.Horizon, n)
	}
	return o, nil
}

// Backtest forecasts from rolling origins, each as Series would.
func Backtest(ctx context.Context, spec Spec, data dataset.Data, origins Origins, options Options) (*Validation, error) {
	data, _, err := checked.SplitPlan(data)
	if err != nil {
		return nil, err
	}
	spec, options.Series = spec.forSeries(data), true
	all, v, err := prepareValidation(spec, data, options)
	if err != nil {
		return nil, err
	}
	if all.Classes != nil {
		return nil, errors.New("a backtest needs a numeric target; cross-validate a classifier with folds")
	}
	time := all.TimeColumn(true)
	order, n := frame.Ascending(all.X[time]), len(all.Y)
	early := all.Pick(order[:(n+1)/2])
	if origins, err = origins.Settled(n, cmp.Or(origins.Season, model.Season(early))); err != nil {
		return nil, err
	}
	count, horizon := origins.Count, origins.Horizon
	cut := func(fold int) (training, test *checked.Observations) {
		origin := n - (count-fold)*horizon
		return all.Pick(order[:origin]), all.Pick(order[origin : origin+horizon])
	}
	v.Horizon = horizon
	if err := v.run(ctx, spec, count, options, cut); err != nil {
		return nil, err
	}
	first, _ := cut(0)
	season := cmp.Or(origins.Season, model.Season(first))
	for fold, forecast := range v.Folds {
		training, test := cut(fold)
		forecast.AgainstNaive(training, test, season)
	}
	v.Warnings = slices.Insert(v.Warnings, 0, model.Pool(v.Folds).NaiveWarnings()...)
	return v, nil
}
