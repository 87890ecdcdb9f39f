package ockham

import (
	"cmp"
	"context"
	"errors"

	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/penalized"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/internal/num/inexact"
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
	functions := p.functionWeights(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(functions) == 0:
		return nil, errors.New("this model has no weights to show; fit it with a basis, and leave the engine out")
	case len(functions) > 1:
		return nil, errors.New("this model has weights for each class, and no joint distribution of them; its summary has their means and standard deviations")
	}
	covariance, rounding := functions[0].Covariance(ctx)
	normal, err := gaussian.New(functions[0].Mean, inexact.Covariance{Symmetric: covariance, Error: rounding})
	return normal, cmp.Or(ctx.Err(), err)
}

// functionWeights returns the weights of each latent function, of which there is
// one unless there are several classes.
func (p *Posterior) functionWeights(ctx context.Context) []*linear.Weights {
	members := p.members[:1]
	if p.summary.Sampling != nil && p.summary.Candidates == nil {
		members = p.weighted()
	}
	var byFunction [][]*linear.Weights
	var shares []float64
	for _, m := range members {
		functions := []engine.Posterior{m.posterior}
		if several, ok := m.posterior.(interface{ Functions() []engine.Posterior }); ok {
			functions = several.Functions()
		}
		for c, function := range functions {
			w := linear.WeightsOf(ctx, m.hyper.Kernel, function, m.offset)
			if w == nil {
				return nil
			}
			if c == len(byFunction) {
				byFunction = append(byFunction, nil)
			}
			byFunction[c] = append(byFunction[c], w)
		}
		shares = append(shares, m.weight)
	}
	mixed := make([]*linear.Weights, len(byFunction))
	for c, parts := range byFunction {
		mixed[c] = linear.Mix(parts, shares)
	}
	return mixed
}

// describeWeights fills in what the summary says of a linear model.
func (p *Posterior) describeWeights(ctx context.Context) error {
	s, functions := &p.summary, p.functionWeights(ctx)
	for c, w := range functions {
		for j, sd := range w.SD() {
			weight := Weight{Name: w.Names[j], Mean: w.Mean[j], SD: sd}
			if len(functions) > 1 {
				weight.Name = p.data.classes[c] + ": " + weight.Name
			}
			if w.Relevance != nil {
				weight.Relevance = &w.Relevance[j]
			}
			s.Weights = append(s.Weights, weight)
		}
	}
	if estimate, ok := p.best().posterior.(penalized.Estimate); ok {
		// Its kernel only carries the features, and is no part of the model.
		s.Kernel, s.Parameters, s.LogEvidence = "", []Parameter{{"noise", estimate.Noise()}}, 0
		if estimate.Lambda() > 0 {
			s.Parameters = append(s.Parameters, Parameter{"lambda", estimate.Lambda()})
		}
	}
	return ctx.Err()
}
