package ockham

import (
	"context"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/fit"
)

// Fit tunes the model's hyperparameters and conditions it on the data, which
// it copies. Rescaling or shifting a column changes nothing but the units, except
// that an automatic model heeds the target's zero and whole numbers. It returns the
// context's error soon after the context is done.
//
// Given several data.Targets it returns the first one's model, and [Posterior.Targets]
// has them all.
func Fit(ctx context.Context, model Model, data Data, options Options) (*Posterior, error) {
	if data.Targets != nil {
		return result(fitTargets(ctx, model, data, options))
	}
	r, err := fit.Fit(ctx, model.spec(), data, options.inner())
	return result(newPosterior(ctx, r, err))
}

// FitSeries is [Fit] for a series that is to be forecast, as the forecast command
// does it. Time is the date input, which it puts first, or else the first input. Any others
// are drivers. A model with no kernel or basis searches for a trend and seasons, and a
// holdout is the end of the series.
//
// Last rows whose Y is NaN are the plan: the times to forecast, with their drivers. The
// model keeps them for [Posterior.Forecast].
func FitSeries(ctx context.Context, model Model, data Data, options Options) (*Posterior, error) {
	r, err := fit.Series(ctx, model.spec(), data, options.inner())
	if err == nil && model.spec().Forecaster() && r.GoesByTime() && r.Data.Classes == nil {
		r.Recipe, err = writeRecipe(model, options)
	}
	return result(newPosterior(ctx, r, err))
}

// Compare fits each model to the data, and returns their average weighted by
// posterior probability, all being equally likely beforehand. The result's
// Summary lists them as Candidates, in the order given.
//
// Each evidence is taken at that model's tuned hyperparameters. Where one is an
// approximation or a bound, a warning says so.
func Compare(ctx context.Context, models []Model, data Data, options Options) (*Posterior, error) {
	r, err := fit.Compare(ctx, convert(models, Model.spec), data, options.inner())
	return result(newPosterior(ctx, r, err))
}

// Options say how a fit is run. The zero value works.
type Options struct {
	// Seed drives every random choice.
	Seed uint64
	// Restarts is how many further starts the tuner climbs from. Zero chooses by
	// the size of the data, and a negative number means none, which the command
	// writes as --restarts 0. A kernel search has its Budget in place of restarts.
	Restarts int
	// Budget is the most models that a forecast or a kernel search may tune; 160 if zero.
	Budget int
	// Chains and Draws size TuneNUTS: by default 4 chains of 500 draws, each
	// after a warm-up of as many.
	Chains, Draws int
	// Holdout is the share of the rows, from 0 up to 1, to keep out of all
	// fitting and to score on: the last of a series, else a seeded draw that is
	// stratified by class.
	Holdout float64
	// Series declares the rows to be a series along the first input. A date
	// input, or a lone input in even steps, is one without being declared.
	Series bool
	// Summable holds an automatic regression to the sparse engine, so that it has [Sums].
	Summable bool
	// Holidays gives the public holidays of a country or a region, such as "DE" or "DE-BY",
	// their own effects on a series. Events does so for occasions of your own, past and
	// future. Both need dates, and a model whose kernel is left to the search.
	Holidays string
	Events   []dataset.Event
	// Progress, if set, is called now and then, by one goroutine at a time.
	Progress func(Progress)
}

// Progress tells how far a long call has come.
type Progress struct {
	// Stage says in a word or two what is being done.
	Stage string
	// Done counts the stage's steps so far. Total is 0 if it is not known.
	Done, Total int
}

// Validate reports options that are out of range.
func (o Options) Validate() error { return failed(o.inner().Validate()) }

func (o Options) inner() fit.Options {
	inner := fit.Options{Seed: o.Seed, Restarts: o.Restarts, Budget: o.Budget, Chains: o.Chains, Draws: o.Draws, Holdout: o.Holdout, Series: o.Series, Summable: o.Summable}
	inner.Holidays, inner.Events = o.Holidays, o.Events
	if o.Progress != nil {
		inner.Progress = func(stage string, done, total int) { o.Progress(Progress{stage, done, total}) }
	}
	return inner
}
