package ockham

import (
	"context"

	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/model"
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
	// Groups counts those of Data.Groups, if the folds kept them whole.
	Groups int `json:"groups,omitempty"`
	// Horizon belongs to a backtest.
	Horizon int `json:"horizon,omitempty"`
	// Baseline is that of the Scores.
	Baseline *Baseline `json:"baseline,omitempty"`
	Warnings []string  `json:"warnings"`
	// Series belongs to [BacktestMany].
	Series []SeriesSummary `json:"series,omitempty"`
}

func newValidation(method Method, found *fit.Validation, err error) (*Validation, error) {
	if err != nil {
		return nil, failed(err)
	}
	v := &Validation{Scores: scoresOf(model.Pool(found.Folds), found.Classes), Method: method, Groups: found.Groups, Horizon: found.Horizon, Warnings: found.Warnings}
	v.Baseline = v.Scores.Baseline
	if method != MethodLeaveOneOut {
		v.Folds = convert(found.Folds, func(fold *model.Prediction) Scores { return scoresOf(fold, found.Classes) })
	}
	for i := 0; i < len(v.Folds) && method == MethodBacktest; i++ {
		v.Folds[i].Baseline, v.Folds[i].Steps = nil, nil
	}
	return v, nil
}

// Folds cut the rows for a cross-validation. The zero value works.
type Folds struct {
	// Count is how many folds there are; by default 10, or one for each row if
	// that is fewer. With Data.Groups, read group for row.
	Count int
	// LeaveOneOut, in place of a Count, puts each row in a fold of its own.
	LeaveOneOut bool
}

// CrossValidate fits the model once for each fold, without that fold's rows,
// and scores it on them. Nothing about them reaches centring, starts, search
// or tuning. Folds are a seeded draw, stratified by class. The rows of one of
// data.Groups stay in one fold, so the scores are those for a new group.
//
// With LeaveOneOut and no groups, regression takes one fit and a closed form. Its
// hyperparameters and mean have then seen every row, and a warning says so.
func CrossValidate(ctx context.Context, model Model, data Data, folds Folds, options Options) (*Validation, error) {
	found, err := fit.CrossValidate(ctx, model.spec(), data, folds.Count, folds.LeaveOneOut, options.inner())
	return newValidation(folds.method(data), found, err)
}

func (f Folds) method(data Data) Method {
	if f.LeaveOneOut && data.Groups == nil {
		return MethodLeaveOneOut
	}
	return MethodKFold
}

// LeaveOneOut predicts each training row from all the others, in closed form,
// at the fitted hyperparameters and mean. It gives the fields of an
// observation, not those of the latent function.
func (p *Posterior) LeaveOneOut(ctx context.Context) (*Prediction, error) {
	return newPrediction(model.Of(p).LeaveOneOut(ctx))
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
// the rows before it, with the defaults of [FitSeries]. Time is the date input, or else the first.
// The scores have the naive forecast as their Baseline, and a warning says if that did better.
func Backtest(ctx context.Context, model Model, data Data, origins Origins, options Options) (*Validation, error) {
	found, err := fit.Backtest(ctx, model.spec(), data, fit.Origins(origins), options.inner())
	return newValidation(MethodBacktest, found, err)
}
