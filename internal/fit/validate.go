package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Validation is predictions of rows that the model had not seen.
type Validation struct {
	// Folds has one entry if the predictions came from a closed form.
	Folds    []*model.Prediction
	Classes  []string
	Groups   int
	Horizon  int
	Warnings []string
}

// CrossValidate predicts each of count folds, or each row or group, from the others.
func CrossValidate(ctx context.Context, spec Spec, data dataset.Data, count int, leaveOneOut bool, options Options) (*Validation, error) {
	all, v, err := prepareValidation(spec, data, options)
	if err != nil {
		return nil, err
	}
	if leaveOneOut && count != 0 {
		return nil, errors.New("leave-one-out has a fold for each row; leave the count out")
	}
	labels := data.Groups
	if labels == nil && all.Classes == nil && spec.adds() && (job{Spec: spec, Data: all}).isAutomatic() {
		for _, row := range all.Originals() { // a copy would give its original away
			labels = append(labels, strconv.Itoa(row))
		}
	}
	groups, err := all.Groups(labels, options.Seed)
	if err != nil {
		return nil, err
	}
	n, units := len(groups), "rows"
	if data.Groups != nil {
		v.Groups, units = n, "groups"
	} else if labels != nil {
		units = "distinct rows"
	}
	if count = cmp.Or(count, min(10, n)); count < 2 || count > n {
		return nil, fmt.Errorf("cannot cut %d %s into %d folds; give from 2 to %d", n, units, count, n)
	}
	if all.TimeColumn(options.Series) >= 0 {
		v.Warnings = append(v.Warnings, "folds measure how well the model fills gaps in a series; to measure forecasts, use a backtest")
	}
	if leaveOneOut {
		if err := v.inClosedForm(ctx, spec, all, options); v.Folds != nil || err != nil {
			return v, err
		}
		if count = n; n > mostRefits {
			return nil, fault.TooLarge("this model has no closed form for leave-one-out, and would be fitted %d times; use 10 folds", n)
		}
	}
	folds := all.Folds(groups, count)
	return v, v.run(ctx, spec, count, options, func(fold int) (training, test *checked.Observations) { return all.Split(folds[fold]) })
}

func prepareValidation(spec Spec, data dataset.Data, options Options) (*checked.Observations, *Validation, error) {
	if options.Holdout != 0 {
		return nil, nil, errors.New("validation holds out every row in its turn; leave the holdout out")
	}
	all, _, err := prepare(spec, data, spec.IsAutomatic(), options)
	if err != nil {
		return nil, nil, err
	}
	if len(all.Y) < 2 {
		return nil, nil, fault.Data("validation needs at least two rows; add more")
	}
	return all, &Validation{Classes: all.Classes, Warnings: append([]string{}, all.Warnings()...)}, nil
}

// run fits and predicts each fold.
func (v *Validation) run(ctx context.Context, spec Spec, folds int, options Options, cut func(fold int) (training, test *checked.Observations)) error {
	var unconverged atomic.Int64
	step, lanes := options.stage("validating", folds), folds
	if training, _ := cut(folds - 1); len(training.Y) > smallFold {
		lanes = 1
	}
	v.Folds = make([]*model.Prediction, folds)
	err := par.Try(ctx, lanes, func(lane int) error {
		for fold := lane; fold < folds; fold += lanes {
			training, test := cut(fold)
			r, err := run(ctx, spec, training, options.quiet())
			if err == nil {
				v.Folds[fold], err = r.Test(ctx, test)
			}
			if err != nil {
				return fmt.Errorf("fold %d: %w", fold+1, err)
			}
			if step(); !r.Converged {
				unconverged.Add(1)
			}
		}
		return nil
	})
	if count := unconverged.Load(); count > 0 {
		v.Warnings = append(v.Warnings, fmt.Sprintf("tuning has not converged in %d of %d fits, so the model may deserve better scores; try more restarts or a simpler kernel", count, folds))
	}
	return err
}

// inClosedForm does leave-one-out from one fit, if the model allows.
func (v *Validation) inClosedForm(ctx context.Context, spec Spec, all *checked.Observations, options Options) error {
	if all.Classes != nil || v.Groups > 0 || !spec.adds() {
		return nil
	}
	r, err := run(ctx, spec, all, options)
	if err != nil || !r.HasClosedForm() {
		return err
	}
	if spec.Tune != TuneNone || r.Best().Mean == model.MeanAverage {
		v.Warnings = append(v.Warnings, "in closed form, whatever was tuned or averaged has seen every row; use k folds for a stricter test")
	}
	prediction, err := r.LeaveOneOut(ctx)
	v.Folds = append(v.Folds, prediction)
	return err
}
