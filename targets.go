package ockham

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/model"
)

// Targets returns the model of each of the Data.Targets that were fitted together, in their order, or
// else just this model. Each predicts, scores and draws its own target, with what the others
// have taught it. Saving or updating any of them saves or updates them all.
//
// A target learns from the others only if the evidence gains by it, and otherwise has the
// model that it would have alone. One that does learn has no Components and no Surface.
func (p *Posterior) Targets() []*Posterior {
	if p.targets == nil {
		return []*Posterior{p}
	}
	return slices.Clone(p.targets)
}

// Correlation says how a target goes with another, each after its transform.
type Correlation struct {
	Target string `json:"target"`
	// Function is the correlation that the model expects of the two functions, over the training inputs.
	Function float64 `json:"function"`
	// Noise is that of the two noises in one row.
	Noise float64 `json:"noise"`
}

// eachTarget makes a Posterior for each target of a model, and returns that of the model itself.
func eachTarget(fitted *model.Posterior, describe func(t int, fitted *model.Posterior) (*Posterior, error)) (*Posterior, error) {
	if fitted.Family == nil {
		return describe(0, fitted)
	}
	targets := make([]*Posterior, len(fitted.Family.Targets))
	for t, target := range fitted.Family.Targets {
		p, err := describe(t, target)
		if err != nil {
			return nil, err
		}
		p.targets, targets[t] = targets, p
	}
	return targets[slices.Index(fitted.Family.Targets, fitted)], nil
}

func fitTargets(ctx context.Context, m Model, data Data, options Options) (*Posterior, error) {
	results, err := fit.Targets(ctx, m.spec(), data, options.inner())
	if err != nil {
		return nil, err
	}
	return eachTarget(results[0].Posterior, func(t int, _ *model.Posterior) (*Posterior, error) { return newPosterior(ctx, results[t], nil) })
}

// updateTargets takes a lone Y for this model's own target.
func (p *Posterior) updateTargets(ctx context.Context, data Data, options UpdateOptions) (*Posterior, error) {
	if options.Window != "" && !strings.EqualFold(options.Window, "none") {
		return nil, errors.New("a model of several targets keeps all its rows; leave the window out, or fit again on the latest rows")
	}
	if data.Targets == nil {
		data.Y, data.Targets = nil, []dataset.Target{{Name: p.summary.Target, Y: data.Y}}
	}
	next, warnings, err := model.Of(p).Family.Update(ctx, data)
	if err != nil {
		return nil, err
	}
	return eachTarget(next.Targets[slices.Index(model.Of(p).Family.Targets, model.Of(p))], func(t int, fitted *model.Posterior) (*Posterior, error) {
		s := p.targets[t].Summary()
		return s.updated(Changes{Added: fitted.Rows - s.Rows}, warnings[t]).describe(ctx, fitted, fitted.Best().Transform.LogJacobian(fitted.Data.Y))
	})
}

// CrossValidateTargets is [CrossValidate] for several data.Targets, with a result for each.
// A fold holds out whole rows, so no target is predicted from another's value in the same row.
//
//	each, err := ockham.CrossValidateTargets(ctx, ockham.Model{}, data, ockham.Folds{Count: 5}, ockham.Options{})
//	fmt.Println(data.Targets[0].Name, each[0].RMSE)
func CrossValidateTargets(ctx context.Context, m Model, data Data, folds Folds, options Options) ([]*Validation, error) {
	found, err := fit.CrossValidateTargets(ctx, m.spec(), data, folds.Count, folds.LeaveOneOut, options.inner())
	return result(convert(found, func(one *fit.Validation) *Validation {
		v, _ := newValidation(folds.method(data), one, nil)
		return v
	}), err)
}
