// Package penalized makes point estimates of a linear model's weights: least
// squares, and the minimum of ½Σr² + (λ/2)Σ|w|^q, which is ridge regression for
// q = 2 and the lasso for q = 1 (Bishop, equation 3.29). They have no evidence.
//
// Every estimate comes from the QR summary of the rows, so the cost is linear in
// their number. The kernel, a single basis, supplies only the features.
package penalized

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/kern/cov"
)

// Engine is a point estimate with its settings.
type Engine struct {
	// Q is the power in the penalty, or 0 for least squares.
	Q float64
	// Lambda weighs the penalty on the features' weights as they are. If it is 0
	// it is chosen by cross-validation, for features of unit variance and with
	// the constant spared.
	Lambda float64
	// KnownNoise takes the noise from engine.Hyper. Otherwise it is estimated
	// from the residuals.
	KnownNoise bool
	// Seed deals the rows into folds.
	Seed uint64
}

// Objective implements engine.Engine, with an error: there is nothing to tune.
func (Engine) Objective(engine.Rows) engine.Objective {
	return func(context.Context, engine.Hyper, []float64) (float64, error) {
		return 0, errors.New("a point estimate has no evidence to tune; use a normal or ard prior")
	}
}

// Memory implements engine.Engine.
func (e Engine) Memory(k *cov.Function, rows engine.Rows) int64 {
	features, _ := k.FiniteFeatures()
	bytes := design.Memory(len(features.SD), len(rows.Y))
	if e.Q > 0 && e.Lambda == 0 {
		bytes *= 5 // for the folds
	}
	return bytes
}

func (e Engine) newFit(h engine.Hyper) (*fit, error) {
	features, finite := h.Kernel.Features()
	if !finite || len(h.Kernel.Kernel.Summands()) > 1 {
		return nil, errors.New("a point estimate needs one basis and nothing else; use a normal or ard prior to add kernels or a mean to it")
	}
	return &fit{Linear: design.Linear{Features: features}, noise: h.Noise, reference: h.Noise, estimated: !e.KnownNoise}, nil
}

// start summarizes the rows and sets up the penalty.
func (e Engine) start(ctx context.Context, h engine.Hyper, rows engine.Rows) (*fit, error) {
	f, err := e.newFit(h)
	if err != nil {
		return nil, err
	}
	if len(rows.Y) == 0 {
		return nil, errors.New("a point estimate needs rows; give some, or use a normal prior")
	}
	if rows.Noise != nil && f.estimated {
		// Until the noise is known, a share of the rows' own keeps the weights finite.
		f.noise = math.Sqrt(slices.Max(rows.Noise)) / 10
	}
	if err := f.weigh(ctx, rows); err != nil {
		return nil, err
	}
	f.penalty = e.penalty(f.summary, f.Features.Describe())
	return f, nil
}

// Condition implements engine.Engine. The posterior is an engine.Estimate.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	if rows.Noise != nil && !slices.ContainsFunc(rows.Noise, func(v float64) bool { return v > 0 }) {
		rows.Noise = nil
	}
	f, err := e.start(ctx, h, rows)
	if err != nil {
		return nil, err
	}
	if e.Q > 0 && e.Lambda == 0 {
		steps, err := f.path(ctx, rows, nil, e.Seed)
		if err != nil {
			return nil, err
		}
		f.lambda = steps[Best(steps)].Lambda
	}
	if rows.Noise != nil && f.estimated {
		f.estimated = false // later rows cannot change it, since these are not kept
		return f, f.matchNoise(ctx, rows)
	}
	return f, f.estimate(ctx)
}

// Restore implements engine.Engine. The settings come from the state.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, _ engine.Rows, state engine.State) (engine.Posterior, error) {
	f, err := e.newFit(h)
	if err != nil {
		return nil, err
	}
	p := len(f.Features.SD)
	if f.summary, err = design.RestoreSummary(state, p); err != nil {
		return nil, err
	}
	if f.units, err = state.Take("units", p); err != nil {
		return nil, err
	}
	settings, err := state.Take("settings", 5)
	if err != nil {
		return nil, err
	}
	f.q, f.lambda, f.noise, f.reference, f.estimated = settings[0], settings[1], settings[2], settings[3], settings[4] != 0
	if slices.Min(settings) < 0 || f.q > 0 && f.lambda == 0 {
		return nil, errors.New("settings are out of range")
	}
	return f, f.estimate(ctx)
}
