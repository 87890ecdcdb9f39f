package ockham

import (
	"context"

	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/model"
)

// Weight is the posterior of one weight of a linear model, in the basis as written
// and the data's own units. For least squares, SD is the standard error.
type Weight struct {
	// Name is "1" for the constant, and otherwise as in "x^2" or "site=north".
	// With more than two classes it starts with the class, as in "setosa: x".
	Name string  `json:"name"`
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
	// Relevance is given where each weight has a prior of its own, as under ARD.
	// It is the share of the prior variance that the data has removed: near 0 for
	// a function that the model has no use for, and near 1 for one that it needs.
	Relevance *float64 `json:"relevance,omitempty"`
}

// Weights returns the joint posterior of a linear model's weights, in the order of
// the Summary's. Draw from it for samples, or make it the next fit's prior with
// basis.Multivariate. For a point estimate it is the normal approximation there.
//
// After a comparison it is the best model's, and after full Bayes it has the mean
// and covariance of the mixture.
func (p *Posterior) Weights(ctx context.Context) (*gaussian.Normal, error) {
	return result(model.Of(p).Weights(ctx, p.summary.origin().Pooled()))
}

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
	names, steps, best, err := fit.Path(ctx, model.spec(), data, lambdas, options.inner())
	return result(&Path{names, convert(steps, func(s fit.PathStep) PathStep { return PathStep(s) }), best}, err)
}
