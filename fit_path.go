package ockham

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine/penalized"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model/linear"
)

// Path is how a penalized estimate changes with λ.
type Path struct {
	// Names are the weights', in the order of the basis.
	Names []string   `json:"names"`
	Steps []PathStep `json:"steps"`
	// Best is the index of the step with the least ValidationRMSE.
	Best int `json:"best"`
}

// PathStep is the estimate at one λ.
type PathStep struct {
	Lambda  float64   `json:"lambda"`
	Weights []float64 `json:"weights"`
	// TrainingRMSE is on the rows fitted. ValidationRMSE is from 10-fold
	// cross-validation, or leave-one-out on fewer than 20 rows.
	TrainingRMSE   float64 `json:"training_rmse"`
	ValidationRMSE float64 `json:"validation_rmse"`
}

// RegularizationPath estimates the weights of a model with a ridge, lasso or lq
// prior at each of the lambdas. If there are none it spans all that matter, from
// the strongest, and the best step is the one that Fit would choose.
//
// The penalty is the prior's: on the basis as written if the prior has a λ of its
// own, whose value is not used, and otherwise on the standardized basis. The cost
// is one fit, and O(p³) for each step and fold.
func RegularizationPath(ctx context.Context, model Model, data Data, lambdas []float64, options Options) (*Path, error) {
	if i := slices.IndexFunc(lambdas, func(v float64) bool { return !finite(v) || v <= 0 }); i >= 0 {
		return nil, fmt.Errorf("lambda %d is %g; give positive numbers", i+1, lambdas[i])
	}
	all, err := prepare(model, data, options)
	switch {
	case err != nil:
		return nil, err
	case model.prior().Power() == 0 || all.classes != nil || model.Likelihood == Poisson:
		return nil, errors.New("a regularization path is for regression with a penalty; give a basis and the prior ridge, lasso or lq")
	case options.Holdout != 0:
		return nil, errors.New("a regularization path holds out every row in its turn; leave the holdout out")
	}
	j := job{model, options, all}
	r, err := j.linearRecipe()
	if err != nil {
		return nil, err
	}
	d, method, err := j.pointDraft(r)
	if err != nil {
		return nil, err
	}
	h := d.Hyper(param.Starts(d.Slots()))
	steps, err := method.Path(ctx, h, d.Rows, lambdas)
	if err != nil {
		return nil, err
	}
	path := &Path{Steps: make([]PathStep, len(steps)), Best: penalized.Best(steps)}
	features, _ := h.Kernel.Features()
	for i, step := range steps {
		path.Steps[i] = PathStep{Lambda: step.Lambda, TrainingRMSE: step.Fitted, ValidationRMSE: step.Validated}
		path.Names, path.Steps[i].Weights = linear.Written(features, step.Weights, d.member.offset)
		if !finite(step.Validated) || !finite(path.Steps[i].Weights...) {
			return nil, fmt.Errorf("the estimate at lambda %g is beyond double precision; rescale the inputs, or give other lambdas", step.Lambda)
		}
	}
	return path, nil
}
