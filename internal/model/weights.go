package model

import (
	"cmp"
	"context"
	"errors"

	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/internal/num/inexact"
)

// Weight is the posterior of one weight of a linear model.
type Weight struct {
	Name      string
	Mean, SD  float64
	Relevance *float64
}

// Weights returns the joint posterior of the best member's weights or, if pooled, the
// moments of all the members'.
func (p *Posterior) Weights(ctx context.Context, pooled bool) (*gaussian.Normal, error) {
	functions := p.functionWeights(ctx, pooled)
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
func (p *Posterior) functionWeights(ctx context.Context, pooled bool) []*linear.Weights {
	if p.Best().Encoding != nil {
		return nil // an automatic model's line shares each input's effect with its other terms
	}
	members := p.Members[:1]
	if pooled {
		members = p.weighted()
	}
	var byFunction [][]*linear.Weights
	var shares []float64
	for _, m := range members {
		functions := []engine.Posterior{m.Posterior}
		if several, ok := m.Posterior.(interface{ Functions() []engine.Posterior }); ok {
			functions = several.Functions()
		}
		for c, function := range functions {
			w := linear.WeightsOf(ctx, m.Hyper.Kernel, function, m.Offset)
			if w == nil {
				return nil
			}
			if c == len(byFunction) {
				byFunction = append(byFunction, nil)
			}
			byFunction[c] = append(byFunction[c], w)
		}
		shares = append(shares, m.Weight)
	}
	mixed := make([]*linear.Weights, len(byFunction))
	for c, parts := range byFunction {
		mixed[c] = linear.Mix(parts, shares)
	}
	return mixed
}

func (p *Posterior) listWeights(ctx context.Context, pooled bool) (list []Weight) {
	functions := p.functionWeights(ctx, pooled)
	for c, w := range functions {
		for j, sd := range w.SD() {
			weight := Weight{Name: w.Names[j], Mean: w.Mean[j], SD: sd}
			if len(functions) > 1 {
				weight.Name = p.Data.Classes[c] + ": " + weight.Name
			}
			if w.Relevance != nil {
				weight.Relevance = &w.Relevance[j]
			}
			list = append(list, weight)
		}
	}
	return list
}
