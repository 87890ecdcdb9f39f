package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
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

	// targets are set if there are several. Each fold then has an entry for each, or nil.
	targets []dataset.Target
}

// CrossValidate predicts each of count folds, or each row or group, from the others.
func CrossValidate(ctx context.Context, spec Spec, data dataset.Data, count int, leaveOneOut bool, options Options) (*Validation, error) {
	all, v, err := prepareValidation(spec, data, options)
	if err != nil {
		return nil, err
	}
	return v.cross(ctx, spec, data, all, count, leaveOneOut, options)
}

// CrossValidateTargets is CrossValidate for several, with a result for each.
func CrossValidateTargets(ctx context.Context, spec Spec, data dataset.Data, count int, leaveOneOut bool, options Options) (each []*Validation, err error) {
	if options.Holdout != 0 {
		return nil, errHoldout
	}
	all, err := prepareTargets(spec, data, options)
	if err != nil {
		return nil, err
	}
	v := &Validation{Warnings: []string{}, targets: data.Targets}
	if _, err := v.cross(ctx, spec, data, all, count, leaveOneOut, options); err != nil {
		return nil, err
	}
	for t := range data.Targets {
		own := &Validation{Groups: v.Groups, Warnings: slices.Clone(v.Warnings)}
		for fold := range slices.Chunk(v.Folds, len(data.Targets)) {
			if fold[t] != nil {
				own.Folds = append(own.Folds, fold[t])
			}
		}
		each = append(each, own)
	}
	return each, nil
}

func (v *Validation) cross(ctx context.Context, spec Spec, data dataset.Data, all *checked.Observations, count int, leaveOneOut bool, options Options) (*Validation, error) {
	if leaveOneOut && count != 0 {
		return nil, errors.New("leave-one-out has a fold for each row; leave the count out")
	}
	labels := data.Groups
	if labels == nil && all.Classes == nil && spec.adds() && (job{Spec: spec, Data: all}).isAutomatic() {
		for _, row := range v.originals(all) { // a copy would give its original away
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

// originals is all.Originals. Of several targets, the first that a row has tells whether it is a copy.
func (v *Validation) originals(all *checked.Observations) []int {
	if v.targets == nil {
		return all.Originals()
	}
	originals := frame.All(len(all.Y))
	for _, target := range slices.Backward(v.targets) {
		rows, numbers := all.Measured(target)
		found := rows.Originals()
		for i, number := range numbers {
			if originals[int(number)] = int(number); found != nil {
				originals[int(number)] = int(numbers[found[i]])
			}
		}
	}
	return originals
}

var errHoldout = errors.New("validation holds out every row in its turn; leave the holdout out")

// fit has a result for each target, with those of the test rows, if any, that have it.
func (v *Validation) fit(ctx context.Context, spec Spec, training, test *checked.Observations, options Options) ([]*Result, error) {
	if v.targets != nil {
		return runTargets(ctx, spec, v.targets, training, test, options)
	}
	r, err := run(ctx, spec, training, options)
	if err == nil {
		r.HeldOut = test
	}
	return []*Result{r}, err
}

func prepareValidation(spec Spec, data dataset.Data, options Options) (*checked.Observations, *Validation, error) {
	if options.Holdout != 0 {
		return nil, nil, errHoldout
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
	targets := max(1, len(v.targets))
	v.Folds = make([]*model.Prediction, folds*targets)
	err := par.Try(ctx, lanes, func(lane int) error {
		for fold := lane; fold < folds; fold += lanes {
			training, test := cut(fold)
			results, err := v.fit(ctx, spec, training, test, options.quiet())
			for t := 0; t < targets && err == nil; t++ {
				if r := results[t]; r.HeldOut != nil {
					v.Folds[fold*targets+t], err = r.Test(ctx, r.HeldOut)
				}
			}
			if err != nil {
				return fmt.Errorf("fold %d: %w", fold+1, err)
			}
			if step(); slices.ContainsFunc(results, func(r *Result) bool { return !r.Converged }) {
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
	results, err := v.fit(ctx, spec, all, nil, options)
	if err != nil || slices.ContainsFunc(results, func(r *Result) bool { return !r.HasClosedForm() }) {
		return err
	}
	if spec.Tune != TuneNone || results[0].Best().Mean == model.MeanAverage {
		v.Warnings = append(v.Warnings, "in closed form, whatever was tuned or averaged has seen every row; use k folds for a stricter test")
	}
	v.Folds = make([]*model.Prediction, len(results))
	for t := 0; t < len(results) && err == nil; t++ {
		v.Folds[t], err = results[t].LeaveOneOut(ctx)
	}
	return err
}
