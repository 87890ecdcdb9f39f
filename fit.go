package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
)

// Fit tunes the model's hyperparameters and conditions it on the data, which
// it copies. Rescaling or shifting a column changes nothing but the units. It
// returns the context's error soon after the context is done.
func Fit(ctx context.Context, model Model, data Data, options Options) (*Posterior, error) {
	all, err := prepare(model, data, options)
	if err != nil {
		return nil, err
	}
	training, heldOut, err := holdOut(all, options)
	if err != nil {
		return nil, err
	}
	p, err := fitRows(ctx, model, training, options)
	if err != nil {
		return nil, err
	}
	if err := p.finish(ctx, heldOut); err != nil {
		return nil, err
	}
	return p, nil
}

func prepare(model Model, data Data, options Options) (*observations, error) {
	if err := errors.Join(model.Validate(), options.Validate()); err != nil {
		return nil, err
	}
	return observe(data, model.classifies())
}

// job is one fit of a valid model.
type job struct {
	Model
	Options
	data *observations
}

// fitRows is Fit without the describing, which a fold of a validation skips.
func fitRows(ctx context.Context, model Model, data *observations, options Options) (*Posterior, error) {
	j := job{model, options, data}
	j.Tune = cmp.Or(j.Tune, TuneAuto)
	switch {
	case data.classes != nil || j.Likelihood == Poisson:
		return j.fitNonGaussian(ctx)
	case j.isLinear():
		return j.fitLinear(ctx)
	case j.searches():
		return j.fitSearch(ctx)
	}
	return j.fitRegression(ctx, j.regression(j.tree()))
}

// regression is the recipe for a kernel under Gaussian noise, with the model's
// choices or their defaults. Its engine may still be auto.
func (j job) regression(tree cov.Tree) recipe {
	if tree.Name == "" {
		tree = cov.Leaf("matern52")
	}
	return recipe{
		kernel: tree, mean: cmp.Or(j.Mean, MeanAverage), noise: j.noise(),
		likelihood: Gaussian, log: j.Transform == TransformLog, engine: j.Engine,
	}
}

func hasWhite(tree cov.Tree) bool {
	return tree.Any(func(leaf cov.Tree) bool { return leaf.Name == "white" })
}

// checkRepeats refuses to call contradictory rows exact, which jitter would
// otherwise paper over with absurd numbers.
func (o *observations) checkRepeats() error {
	var rows []int
	for i := range o.y {
		if o.noiseSD == nil || o.noiseSD[i] == 0 {
			rows = append(rows, i)
		}
	}
	byInputs := func(a, b int) int {
		for _, column := range o.X {
			if order := cmp.Compare(column[a], column[b]); order != 0 {
				return order
			}
		}
		return 0
	}
	slices.SortStableFunc(rows, byInputs)
	for k := 1; k < len(rows); k++ {
		if a, b := rows[k-1], rows[k]; byInputs(a, b) == 0 && o.y[a] != o.y[b] {
			return fmt.Errorf("rows %d and %d have the same inputs but %s is %g and %g, so the noise cannot be zero; let the noise be fitted, or fix it above 0",
				a+1, b+1, o.target, o.y[a], o.y[b])
		}
	}
	return nil
}
