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
	// Horizon and Baseline belong to a backtest.
	Horizon  int       `json:"horizon,omitempty"`
	Baseline *Baseline `json:"baseline,omitempty"`
	Warnings []string  `json:"warnings"`
}

func newValidation(method Method, found *fit.Validation, err error) (*Validation, error) {
	if err != nil {
		return nil, failed(err)
	}
	v := &Validation{Scores: scoresOf(model.Pool(found.Folds), found.Classes), Method: method, Horizon: found.Horizon, Baseline: (*Baseline)(found.Baseline), Warnings: found.Warnings}
	if method != MethodLeaveOneOut {
		v.Folds = convert(found.Folds, func(fold *model.Prediction) Scores { return scoresOf(fold, found.Classes) })
	}
	return v, nil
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
	found, err := fit.CrossValidate(ctx, model.spec(), data, folds.Count, folds.LeaveOneOut, options.inner())
	if folds.LeaveOneOut {
		return newValidation(MethodLeaveOneOut, found, err)
	}
	return newValidation(MethodKFold, found, err)
}

// LeaveOneOut predicts each training row from all the others, in closed form,
// at the fitted hyperparameters and mean. It gives the fields of an
// observation, not those of the latent function.
func (p *Posterior) LeaveOneOut(ctx context.Context) (*Prediction, error) {
	return newPrediction(model.Of(p).LeaveOneOut(ctx))
}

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
// the rows before it, with the defaults of [FitSeries]. Time is the date input, or else the first.
func Backtest(ctx context.Context, model Model, data Data, origins Origins, options Options) (*Validation, error) {
	found, err := fit.Backtest(ctx, model.spec(), data, fit.Origins(origins), options.inner())
	return newValidation(MethodBacktest, found, err)
}
