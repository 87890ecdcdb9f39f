package fit

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/search/series"
)

// Many fits the wanted ones among sibling series, each as Series would, but with a prior that
// is learnt from them all. All have the same columns, with one calendar and one list of levels,
// though a series may have a single row, or only a plan. In a backtest, one that has yet to start
// has no X.
//
// Each outcome goes to keep, from any goroutine, so that few models are ever held whole. A
// series that fails stops nothing.
func Many(ctx context.Context, spec Spec, siblings []dataset.Data, wanted []int, options Options, keep func(series int, r *Result, err error)) error {
	step, each := options.stage("fitting series", len(wanted)), options
	each.Progress, each.Series = nil, true
	lenders := make([]series.Sibling, len(siblings))
	var settings series.Settings
	for i, data := range siblings {
		if j, ok := lender(spec, data, each); ok {
			settings = j.seriesSettings()
			lenders[i] = series.Sibling{Frame: j.Data.Frame, Y: j.Data.Y, Limits: settings.Limits}
		}
	}
	if len(siblings) > fewSiblings {
		each.siblings = series.Learn(ctx, lenders, settings)
	}
	return par.Try(ctx, len(wanted), func(k int) error {
		defer step()
		i, own := wanted[k], each
		if len(siblings) <= fewSiblings {
			own.siblings = series.Learn(ctx, slices.Delete(slices.Clone(lenders), i, i+1), settings)
		}
		r, err := Series(ctx, spec, siblings[i], own)
		keep(i, r, err)
		return ctx.Err()
	})
}

// Among so few series, one would count twice if it helped to make its own prior.
const fewSiblings = 8

// lender returns the job of a series, if the forecaster can fit it. Its own fit reports why not.
func lender(spec Spec, data dataset.Data, options Options) (job, bool) {
	past, _, err := checked.SplitPlan(data)
	if err != nil {
		return job{}, false
	}
	j := job{Spec: spec.forSeries(past), Options: options}
	if j.Data, _, err = prepare(j.Spec, past, false, options); err != nil {
		return j, false
	}
	_, err = j.observation(nil).Transform.Apply(j.Data.Y, "")
	return j, err == nil && j.searches() && j.forecasts() && j.Data.Classes == nil && j.checkOccasions() == nil
}
