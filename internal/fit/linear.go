package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine/penalized"
	"github.com/ockham-gp/ockham/internal/engine/weights"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/linear"
)

// linearRecipe is regression on the model's basis, with the mean that suits it.
func (j job) linearRecipe() (recipe, error) {
	prior, spec := j.Prior, j.Basis
	r := j.regression(prior.Leaf(spec))
	r.Mean = cmp.Or(j.Mean, model.MeanZero)
	if prior.IsPoint() {
		r.Engine = catalog.LeastSquares
	} else if prior.IsGeneral() {
		r.Engine = catalog.Weights
	}
	if j.Mean != "" || !prior.IsStandard() || prior.IsPoint() || !spec.HasConstant() {
		return r, nil
	}
	// Once the average is taken off, the evidence would shrink the constant's prior
	// to nothing, and the doubt about the level with it. A term that is not tuned
	// keeps that doubt.
	y, err := r.Transform.Apply(j.Data.Y, j.Data.Target)
	if err != nil {
		return r, err
	}
	_, spread := r.Likelihood.Typical(y, 0)
	level := cov.Leaf("constant").Set("scale", param.FixedAt(spread))
	r.Kernel, r.Mean = cov.Sum(r.Kernel, level), model.MeanAverage
	return r, nil
}

func (j job) planLinear(ctx context.Context) (plan, error) {
	r, err := j.linearRecipe()
	if err != nil {
		return plan{}, err
	}
	p, err := j.planRegression(ctx, r)
	if err != nil {
		return p, err
	}
	if j.Prior.Power() > 0 && j.Prior.Lambda == 0 {
		p.notes = append(p.notes, "cross-validation chose lambda, for functions scaled to unit variance and with no penalty on the constant")
	}
	leaf := p.draft.at(p.optima[0].Theta).Kernel.Operands(cov.SumName)[0]
	if scales := len(leaf.Values["scale"]); j.Prior.Kind == linear.ARD && j.tunes() && 2*scales > len(j.Data.Y) {
		p.warnings = append(p.warnings, fmt.Sprintf("ard tunes %d scales on %d rows, so it may fit the noise and be too sure; check it by cross-validation, or use the lasso", scales, len(j.Data.Y)))
	}
	return p, nil
}

// suitsWeights reports whether a recipe is to be fitted in weight space. Left to
// choose, it is if it can be and there are more rows than weights, or few weights.
func (j job) suitsWeights(r recipe) bool {
	if chosen := r.Engine.Name(); chosen != "" {
		return chosen == catalog.Weights
	}
	noiseless := r.Noise.Given() && r.Noise.Initial() == 0
	if j.Tune == TuneLOO || noiseless && (j.Data.NoiseSD == nil || slices.Contains(j.Data.NoiseSD, 0)) {
		return false
	}
	k, err := cov.Compile(r.Kernel, r.Encoding.Frame(j.Data.Frame), 1)
	if err != nil {
		return false
	}
	features, finite := k.Start().Features()
	return finite && len(features.SD) <= max(len(j.Data.Y), fewWeights)
}

// planWeights reads the rows once, where it can, for tuning and conditioning both.
func (j job) planWeights(ctx context.Context, r recipe) (plan, error) {
	r.Engine = catalog.Weights
	d, err := j.draft(r)
	if err != nil {
		return plan{}, err
	}
	if noise := d.Noise(); noise.Prior.Family == param.Flat {
		noise.Lower *= finerNoise
	}
	j.stage("summarizing", 0)
	method, prepared, err := d.Engine.(weights.Engine).Prepare(ctx, d.Kernel.Start(), d.Rows)
	if err != nil {
		return plan{}, err
	}
	if d.Engine, d.member.Method = method, method; prepared {
		return j.maximize(ctx, d, d.Rows.Pick(nil)) // or the driver would explore on subsets, to no gain
	}
	return j.maximize(ctx, d, d.Rows)
}

// PathStep is a penalized estimate at one λ.
type PathStep struct {
	Lambda                       float64
	Weights                      []float64
	TrainingRMSE, ValidationRMSE float64
}

// Path estimates the named weights at each λ, and says which step validates best.
func Path(ctx context.Context, spec Spec, data dataset.Data, lambdas []float64, options Options) (names []string, path []PathStep, best int, err error) {
	if i := slices.IndexFunc(lambdas, func(v float64) bool { return !frame.Finite(v) || v <= 0 }); i >= 0 {
		return nil, nil, 0, fmt.Errorf("lambda %d is %g; give positive numbers", i+1, lambdas[i])
	}
	d, err := pathDraft(spec, data, options)
	if err != nil {
		return nil, nil, 0, err
	}
	h := d.Hyper(param.Starts(d.Slots()))
	steps, err := d.Engine.(penalized.Engine).Path(ctx, h, d.Rows, lambdas)
	if err != nil {
		return nil, nil, 0, err
	}
	features, _ := h.Kernel.Features()
	for _, step := range steps {
		var written []float64
		if names, written = linear.Written(features, step.Weights, d.member.Offset); !frame.Finite(step.Validated) || !frame.Finite(written...) {
			return nil, nil, 0, fmt.Errorf("the estimate at lambda %g is beyond double precision; rescale the inputs, or give other lambdas", step.Lambda)
		}
		path = append(path, PathStep{step.Lambda, written, step.Fitted, step.Validated})
	}
	return names, path, penalized.Best(steps), nil
}

func pathDraft(spec Spec, data dataset.Data, options Options) (*draft, error) {
	all, _, err := prepare(spec, data, false, options)
	switch {
	case err != nil:
		return nil, err
	case spec.Prior.Power() == 0 || all.Classes != nil || !spec.adds():
		return nil, errors.New("a regularization path is for regression with a penalty; give a basis and the prior ridge, lasso or lq")
	case options.Holdout != 0:
		return nil, errors.New("a regularization path holds out every row in its turn; leave the holdout out")
	}
	j := job{spec, options, all}
	r, err := j.linearRecipe()
	if err != nil {
		return nil, err
	}
	return j.draft(r)
}
