// Package fit is the one pipeline from a specification and rows to a model:
//
//	prepare → route → tune → condition → conclude
//
// A route chooses a recipe, drafts it on the rows and tunes it in its own way. It
// returns a plan, and from there on every fit is treated alike.
package fit

import (
	"cmp"
	"context"
	"errors"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// Result is a model with an account of how it was fitted.
type Result struct {
	*model.Posterior `json:"-"` // so that the rest can be saved as its summary
	Tuning           string     `json:"tuning"`
	Converged        bool       `json:"converged"`
	// Basis and Prior are a linear model's.
	Basis      string      `json:"basis,omitempty"`
	Prior      string      `json:"prior,omitempty"`
	Optima     []Optimum   `json:"optima,omitempty"`
	Candidates []Candidate `json:"candidates,omitempty"`
	Sampling   *Sampling   `json:"sampling,omitempty"`
	Choices    []string    `json:"choices,omitempty"`
	Notes      []string    `json:"notes,omitempty"`
	Warnings   []string    `json:"warnings,omitempty"`

	planWarnings []string // those of the Warnings that are not about the tuned values
}

// Optimum is a local maximum of the evidence.
type Optimum struct {
	Kernel      string  `json:"kernel"`
	Noise       float64 `json:"noise"`
	LogEvidence float64 `json:"log_evidence"`
}

// Fit fits one model. The result still has all its rows.
func Fit(ctx context.Context, spec Spec, data dataset.Data, options Options) (*Result, error) {
	training, heldOut, err := prepare(spec, data, spec.IsAutomatic(), options)
	if err != nil {
		return nil, err
	}
	r, err := run(ctx, spec, training, options)
	if err == nil {
		r.HeldOut = heldOut
	}
	return r, err
}

// Series is Fit for a forecast.
func Series(ctx context.Context, spec Spec, data dataset.Data, options Options) (*Result, error) {
	past, plan, err := checked.SplitPlan(data)
	if err != nil {
		return nil, err
	}
	options.Series = true
	r, err := Fit(ctx, spec.forSeries(past), past, options)
	if err != nil {
		return nil, err
	}
	if r.Series = true; plan.X != nil {
		r.Plan, err = r.Data.Points(plan.X)
	}
	return r, err
}

// prepare allows gaps in the inputs only if asked.
func prepare(spec Spec, data dataset.Data, gaps bool, options Options) (training, heldOut *checked.Observations, err error) {
	if err := errors.Join(spec.Validate(), options.Validate()); err != nil {
		return nil, nil, err
	}
	all, err := checked.New(data, spec.values() == obs.Labels, gaps && data.NoiseSD == nil)
	if err == nil { // before any rows are set aside, so that a fault is named by its own place
		err = all.Suit(cmp.Or[obs.Likelihood](spec.chosen(), obs.Gaussian{}))
	}
	if err != nil {
		return nil, nil, err
	}
	return all.HoldOut(options.Holdout, options.Series, options.Seed)
}

// job is one fit of a valid Spec.
type job struct {
	Spec
	Options
	Data *checked.Observations
}

// plan is a model whose hyperparameters are settled. Either a draft was tuned to some
// optima, the best first, or a search found some members.
type plan struct {
	draft  *draft
	optima []tune.Optimum
	// searched has an outline for each member, and converged speaks of the first.
	searched  []*model.Member
	outlines  []string
	converged bool
	// averaged are members at draws of the hyperparameters, for which the caller did not ask.
	averaged                 []*model.Member
	choices, notes, warnings []string
}

// run takes prepared rows through the rest of the pipeline.
func run(ctx context.Context, spec Spec, data *checked.Observations, options Options) (*Result, error) {
	j := job{spec, options, data}
	j.Tune = cmp.Or(j.Tune, TuneAuto)
	if err := j.checkOccasions(); err != nil {
		return nil, err
	}
	p, err := j.route(ctx)
	if err != nil {
		return nil, model.Advise(err)
	}
	return j.conclude(ctx, p)
}

func (j job) route(ctx context.Context) (plan, error) {
	switch {
	case j.Data.Classes != nil || !j.adds():
		return j.planSites(ctx)
	case j.checkBounds() != nil:
		return plan{}, j.checkBounds()
	case j.isAutomatic():
		return j.planTable(ctx)
	case j.isLinear():
		return j.planLinear(ctx)
	case j.searches():
		return j.planSearch(ctx)
	}
	return j.planRegression(ctx, j.regression(j.Kernel))
}

// tunes is false for a model with no evidence to climb, and also for one row, which
// can only mislead: it always equals its own average.
func (j job) tunes() bool {
	return j.tuning() != TuneNone && (j.Tune != TuneAuto || len(j.Data.Y) > 1)
}

func (j job) tuning() string {
	if j.Prior.IsPoint() || j.Engine.Is(catalog.Generative) {
		return TuneNone
	}
	return j.Tune
}

func (j job) isAutomatic() bool { return j.IsAutomatic() && j.Data.NoiseSD == nil }
