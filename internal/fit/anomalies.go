package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Anomalies fits a model and screens its rows. Anomalies can hide behind the transform or the
// kernel that they lead a fit to, so it then fits again without the doubtful rows.
func Anomalies(ctx context.Context, spec Spec, data dataset.Data, options Options, level, falseAlarms float64) (*model.Anomalies, error) {
	const mostRefitted = 5000 // rows, among which a few sway nothing
	if options.Holdout != 0 {
		return nil, errors.New("every row is judged by the others; leave the holdout out")
	}
	fit := Fit
	options.screening = true
	if options.Series || spec.isDefault() && isRegular(data) {
		fit = Series
	}
	first, err := fit(ctx, spec, data, options)
	if err != nil {
		return nil, err
	}
	found, err := first.Anomalies(ctx, level, falseAlarms)
	if err != nil || len(found.Doubtful) == len(found.Wild) || first.Rows > mostRefitted {
		return found, err
	}
	kept := frame.Others(first.Rows, found.Doubtful)
	second, err := fit(ctx, spec, first.Data.Pick(kept).Copy(), options)
	if err != nil {
		return nil, err
	}
	return second.Among(ctx, first.Data, kept, found.Wild).Anomalies(ctx, level, falseAlarms)
}

// isRegular reports whether each row has a time of its own, most of them follow at one step,
// and no input has a gap.
func isRegular(data dataset.Data) bool {
	const mostly, slack = 0.7, 0.15 // of the rows, which allows for weekends, and of a step
	o, err := checked.New(data, false, false)
	if err != nil || o.Classes != nil || o.TimeColumn(false) < 0 {
		return false
	}
	d := o.TimeColumn(false)
	times, step, even := slices.Sorted(slices.Values(o.X[d])), o.Step(d), 0.0
	for i := 1; i < len(times); i++ {
		if times[i] == times[i-1] {
			return false
		}
		if math.Abs(times[i]-times[i-1]-step) <= slack*step {
			even++
		}
	}
	return even >= mostly*float64(len(times)-1)
}
