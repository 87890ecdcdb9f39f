package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Targets is Fit for several, with a result for each. A holdout takes whole rows.
func Targets(ctx context.Context, spec Spec, data dataset.Data, options Options) ([]*Result, error) {
	all, err := prepareTargets(spec, data, options)
	if err != nil {
		return nil, err
	}
	training, heldOut, err := all.HoldOut(options.Holdout, options.Series, options.Seed)
	if err != nil {
		return nil, err
	}
	return runTargets(ctx, spec, data.Targets, training, heldOut, options)
}

// prepareTargets returns the rows that checked.Numbered does, having checked each target as a fit of it alone would.
func prepareTargets(spec Spec, data dataset.Data, options Options) (*checked.Observations, error) {
	switch {
	case len(data.Targets) > mostTargets:
		return nil, fault.TooLarge("there are %d targets, and a model takes at most %d; fit them in groups", len(data.Targets), mostTargets)
	case spec.values() == obs.Labels:
		return nil, errors.New("several targets must all be numbers; fit each classifier alone")
	}
	options.Holdout = 0
	all, err := checked.Numbered(data, spec.IsAutomatic())
	for t := 0; t < len(data.Targets) && err == nil; t++ {
		var own dataset.Data
		if own, _, err = checked.Only(data, data.Targets[t].Name); err == nil {
			_, _, err = prepare(spec, own, spec.IsAutomatic(), options)
		}
	}
	return all, err
}

// runTargets fits each target alone, and then all together. The rows are numbered, and heldOut may be nil.
func runTargets(ctx context.Context, spec Spec, targets []dataset.Target, training, heldOut *checked.Observations, options Options) ([]*Result, error) {
	f, results := &model.Family{Borrows: make([]bool, len(targets))}, make([]*Result, len(targets))
	for t, target := range targets {
		rows, numbers := training.Measured(target)
		if rows == nil {
			return nil, fault.Cell(-1, target.Name, "every row that has a value of %s is held out; hold out fewer, or measure it more often", target.Name)
		}
		var err error
		if results[t], err = run(ctx, spec, rows, options); err != nil {
			return nil, fmt.Errorf("%s: %w", target.Name, err)
		}
		if heldOut != nil {
			results[t].HeldOut, _ = heldOut.Measured(target)
		}
		f.Alone, f.Numbers = append(f.Alone, results[t].Posterior), append(f.Numbers, numbers)
	}
	j := job{spec, options, training}
	j.Tune = cmp.Or(j.Tune, TuneAuto)
	obstacle := j.whyApart()
	if obstacle == "" && len(targets) > 1 && slices.ContainsFunc(f.Alone, func(p *model.Posterior) bool { return mayBorrow(p, len(targets)) }) {
		if err := j.join(ctx, f); errors.Is(err, engine.ErrNumerical) {
			obstacle = "the covariance of the targets together is too nearly singular"
			clear(f.Borrows)
		} else if err != nil {
			return nil, err
		}
	}
	if err := f.Condition(ctx); err != nil {
		return nil, err
	}
	for t, r := range results {
		r.Posterior = f.Targets[t]
		r.tellOfOthers(t, obstacle)
	}
	return results, ctx.Err()
}

// whyApart says what rules out joining the targets, if anything.
func (j job) whyApart() string {
	switch {
	case !j.adds():
		return "only measurements can learn from each other, and these are counts"
	case j.isLinear():
		return "a linear model's weights are its own"
	case j.Tune != TuneAuto && j.Tune != TuneEvidence:
		return "correlations are tuned by the evidence, and the tuning is " + j.Tune
	case j.Engine.Name() != "" && !j.Engine.Is(catalog.Exact):
		return "only the exact engine joins targets"
	}
	return ""
}

// tellOfOthers adds to the account what became of a target among the others.
func (r *Result) tellOfOthers(t int, obstacle string) {
	f := r.Family
	others := words.List(slices.Delete(f.Names(), t, t+1))
	switch share := model.StackedRows / len(f.Alone); {
	case others == "":
	case f.Borrows[t]:
		r.Optima, r.Candidates, r.Warnings = nil, nil, r.planWarnings // the rest were of its own model's values
		r.Choices = append(r.Choices, "It learns from "+others+".")
	case obstacle != "":
		r.Warnings = append(r.Warnings, "it is fitted alone, because "+obstacle)
	case r.Rows > share:
		r.Choices = append(r.Choices, fmt.Sprintf("With more than %s it does not learn from %s.", words.GroupedCount(share, "row"), others))
	default:
		r.Choices = append(r.Choices, "The rows show no link with "+others+" that would help, so it is fitted alone.")
	}
}
