package model

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/explain"
	"github.com/ockham-gp/ockham/internal/search/route"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Component is one additive part of a regression's function.
type Component struct {
	Name, Description string
	Share             float64
	Mean, SD          []float64
}

// Components splits the best member's function into parts whose means add up to its own.
func (p *Posterior) Components(ctx context.Context, points frame.Points) ([]Component, error) {
	if err := p.CheckComponents(ctx); err != nil {
		return nil, err
	}
	d, err := p.decompose(ctx, len(p.Data.Y))
	if err != nil {
		return nil, err
	}
	findings, err := p.findings(ctx)
	if err != nil {
		return nil, err
	}
	points = p.Best().encode(points)
	means, variances := d.At(ctx, points)
	components := make([]Component, len(means))
	for k, name := range d.Names() {
		for i := range variances[k] {
			if k == 0 {
				variances[k][i] += p.Best().covariance(points, i, i)
			}
			variances[k][i] = math.Sqrt(variances[k][i])
		}
		components[k] = Component{name, findings[k].Sentence(), findings[k].Share, means[k], variances[k]}
		if p.Best().Encoding.Warps() { // the sentence would place things on the warped scale
			components[k].Description = fmt.Sprintf("%s of the variance.", words.Percent(findings[k].Share))
		}
		if !frame.Finite(means[k]...) || !frame.Finite(variances[k]...) {
			return nil, fault.Data("a component overflows; the inputs are too far from the training data")
		}
	}
	return components, ctx.Err()
}

// CheckComponents says why the model has no components, if it has none.
func (p *Posterior) CheckComponents(ctx context.Context) error {
	m := p.Best()
	_, additive := m.Posterior.(engine.Additive)
	switch {
	case !obs.Adds(m.Likelihood):
		return fmt.Errorf("components are those of a regression, and this model has the %s likelihood; use predict", m.Likelihood.Traits().Name)
	case p.functionWeights(ctx, false) != nil:
		return errors.New("a linear model's parts are its weights; see those in its summary")
	case !additive && !p.affordsDense():
		return fmt.Errorf("engine %s cannot separate the terms of a kernel; fit with the exact or the statespace engine", m.Engine)
	}
	return nil
}

func (p *Posterior) affordsDense() bool { return p.Complete() && len(p.Data.Y) <= route.DenseTuning }

// decompose splits the best model given count of its rows, or given all where
// the dense posterior is at hand.
func (p *Posterior) decompose(ctx context.Context, count int) (*explain.Decomposition, error) {
	m, n := p.Best(), len(p.Data.Y)
	rows, err := m.Rows(p.Data)
	if err != nil {
		return nil, err
	}
	posterior := m.Posterior
	if m.Engine != catalog.Exact && (count < n || p.affordsDense()) {
		rows = rows.Sample(count, 0)
		if posterior, err = (exact.Engine{}).Condition(ctx, m.Hyper, rows); err != nil {
			return nil, Advise(err)
		}
	}
	return explain.New(ctx, explain.Model{Hyper: m.Hyper, Rows: rows, Posterior: posterior.(engine.Additive), Mean: m.at, Transform: m.Transform}), nil
}

// findings need only a sample of the rows, which spares a pass over all of them
// for each part.
func (p *Posterior) findings(ctx context.Context) ([]explain.Finding, error) {
	d, err := p.decompose(ctx, explain.SampledRows)
	if err != nil {
		return nil, err
	}
	return d.Findings(ctx), nil
}

// explain puts into words a regression that is a sum, or has one input.
func (p *Posterior) explain(ctx context.Context) (sentences []string, err error) {
	name := p.Best().Kernel.Name
	if telling := name == cov.SumName && p.Best().Encoding == nil || name == "constant" || p.Data.HasOneAxis(); !telling || p.Best().Encoding.Warps() || p.CheckComponents(ctx) != nil {
		return nil, nil //nolint:nilerr // such a model has nothing to explain
	}
	findings, err := p.findings(ctx)
	for _, finding := range findings {
		sentences = append(sentences, finding.Sentence())
	}
	return sentences, err
}
