package ockham

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/mixture"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Method is a way of holding rows out.
type Method string

// The methods of validation.
const (
	MethodKFold       Method = "k-fold"
	MethodLeaveOneOut Method = "leave-one-out"
	MethodBacktest    Method = "backtest"
)

// Validation is how a model did on rows that it had not seen.
type Validation struct {
	// Scores pools the rows of all folds.
	Scores
	Method Method `json:"method"`
	// Folds scores each fold on its own, except for leave-one-out.
	Folds []Scores `json:"folds,omitempty"`
	// Horizon and Baseline belong to a backtest.
	Horizon  int       `json:"horizon,omitempty"`
	Baseline *Baseline `json:"baseline,omitempty"`
	Warnings []string  `json:"warnings"`
}

// MarshalJSON writes the scores that apply beside the other fields.
func (v Validation) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		applyingScores
		Method   Method    `json:"method"`
		Folds    []Scores  `json:"folds,omitempty"`
		Horizon  int       `json:"horizon,omitempty"`
		Baseline *Baseline `json:"baseline,omitempty"`
		Warnings []string  `json:"warnings"`
	}{v.applying(), v.Method, v.Folds, v.Horizon, v.Baseline, v.Warnings})
}

// Folds cut the rows for a cross-validation. The zero value works.
type Folds struct {
	// Count is how many folds there are; by default 10, or one for each row if
	// that is fewer.
	Count int
	// LeaveOneOut, in place of a Count, puts each row in a fold of its own.
	LeaveOneOut bool
}

// CrossValidate fits the model once for each fold, without that fold's rows,
// and scores it on them. Nothing about them reaches centring, starts, search
// or tuning. Folds are a seeded draw, stratified by class.
//
// With LeaveOneOut, regression takes one fit and a closed form. Its
// hyperparameters and mean have then seen every row, and a warning says so.
func CrossValidate(ctx context.Context, model Model, data Data, folds Folds, options Options) (*Validation, error) {
	all, err := prepareValidation(model, data, options)
	if err != nil {
		return nil, err
	}
	n := len(all.y)
	count := cmp.Or(folds.Count, min(10, n))
	switch {
	case folds.LeaveOneOut && folds.Count != 0:
		return nil, errors.New("leave-one-out has a fold for each row; leave the count out")
	case count < 2 || count > n:
		return nil, fmt.Errorf("cannot cut %d rows into %d folds; give from 2 to %d", n, count, n)
	}
	v := &Validation{Method: MethodKFold, Warnings: append([]string{}, all.warnings()...)}
	if all.timeColumn(options.Series) >= 0 {
		v.Warnings = append(v.Warnings, "folds measure how well the model fills gaps in a series; to measure forecasts, use a backtest")
	}
	if folds.LeaveOneOut {
		v.Method, count = MethodLeaveOneOut, n
		if done, err := v.inClosedForm(ctx, model, all, options); done || err != nil {
			return v, err
		}
	}
	order := all.shuffled(options.Seed)
	err = v.run(ctx, model, count, options, func(fold int) (training, test *observations) {
		var rows []int
		for i := fold; i < n; i += count {
			rows = append(rows, order[i])
		}
		return all.split(rows)
	})
	if folds.LeaveOneOut {
		v.Folds = nil
	}
	return v, err
}

func prepareValidation(model Model, data Data, options Options) (*observations, error) {
	if options.Holdout != 0 {
		return nil, errors.New("validation holds out every row in its turn; leave the holdout out")
	}
	all, err := prepare(model, data, options)
	if err == nil && len(all.y) < 2 {
		err = errors.New("validation needs at least two rows; add more")
	}
	return all, err
}

// run fits and scores each fold.
func (v *Validation) run(ctx context.Context, model Model, folds int, options Options, cut func(fold int) (training, test *observations)) error {
	predictions, tests, failures := make([]*Prediction, folds), make([]*observations, folds), make([]error, folds)
	var unconverged atomic.Int64
	step := options.stage("validating", folds)
	// Large folds keep the cores busy by themselves, and would multiply the memory.
	const smallFold = 1500
	lanes := folds
	if training, _ := cut(folds - 1); len(training.y) > smallFold {
		lanes = 1
	}
	par.For(ctx, lanes, func(lane int) {
		for fold := lane; fold < folds && ctx.Err() == nil; fold += lanes {
			training, test := cut(fold)
			p, err := fitRows(ctx, model, training, options.quiet())
			if tests[fold] = test; err == nil {
				predictions[fold], err = p.test(ctx, test)
			}
			if err != nil {
				failures[fold] = fmt.Errorf("fold %d: %w", fold+1, err)
				return
			}
			if !p.summary.Converged {
				unconverged.Add(1)
			}
			step()
		}
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
		return err
	}
	if count := unconverged.Load(); count > 0 {
		v.Warnings = append(v.Warnings, fmt.Sprintf("tuning has not converged in %d of %d fits, so the model may deserve better scores; try more restarts or a simpler kernel", count, folds))
	}
	var truth []float64
	for fold, test := range tests {
		truth, v.Folds = append(truth, test.y...), append(v.Folds, *predictions[fold].scores(test.y, test.classes))
	}
	v.Scores = *pool(predictions).scores(truth, tests[0].classes)
	return nil
}

// inClosedForm does leave-one-out from one fit, if the model allows.
func (v *Validation) inClosedForm(ctx context.Context, model Model, all *observations, options Options) (done bool, err error) {
	const mostRefits = 1000
	if all.classes == nil && model.Likelihood != Poisson {
		p, err := fitRows(ctx, model, all, options)
		if err != nil {
			return false, err
		}
		if p.hasClosedForm() {
			if model.Tune != TuneNone || p.best().mean == MeanAverage {
				v.Warnings = append(v.Warnings, "in closed form, whatever was tuned or averaged has seen every row; use k folds for a stricter test")
			}
			v.Scores = *p.leaveOneOut(ctx).scores(all.y, nil)
			return true, ctx.Err()
		}
	}
	if len(all.y) > mostRefits {
		return false, fmt.Errorf("this model has no closed form for leave-one-out, and would be fitted %d times; use 10 folds", len(all.y))
	}
	return false, nil
}

// LeaveOneOut predicts each training row from all the others, in closed form,
// at the fitted hyperparameters and mean. It gives the fields of an
// observation, not those of the latent function.
func (p *Posterior) LeaveOneOut(ctx context.Context) (*Prediction, error) {
	if !p.hasClosedForm() {
		return nil, errors.New("this model has no closed form for leave-one-out; cross-validate it with folds")
	}
	prediction := p.leaveOneOut(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return prediction, nil
}

// hasClosedForm is false for a moving average, which holds much of each row.
func (p *Posterior) hasClosedForm() bool {
	return p.complete() && !slices.ContainsFunc(p.weighted(), func(m *member) bool {
		_, ok := m.posterior.(engine.LeaveOneOut)
		return !ok || m.moving != nil || m.likelihood != Gaussian
	})
}

func (p *Posterior) leaveOneOut(ctx context.Context) *Prediction {
	n, members := len(p.data.y), p.weighted()
	means, variances := frame.NewPoints(n, len(members)), frame.NewPoints(n, len(members))
	for k, m := range members {
		m.posterior.(engine.LeaveOneOut).LeaveOneOut(ctx, means[k], variances[k])
	}
	out, row := newPrediction(n, true), make(mixture.Mixture, len(members))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		for k, m := range members {
			row[k] = mixture.Component{Weight: m.weight, Mean: m.offset + means[k][i], Variance: variances[k][i], Log: m.log}
		}
		out.set(i, row, row, defaultLevel, p.data.y)
	}
	out.LatentMean, out.LatentSD = nil, nil
	return out
}
