package ockham

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/search/explain"
	"github.com/ockham-gp/ockham/internal/search/route"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// Component is one additive part of a regression's function.
type Component struct {
	// Name is short and distinct, such as "trend", "cycle_2" or "effect_age".
	Name string `json:"name"`
	// Description says in a sentence what the part is.
	Description string `json:"description"`
	// Share is the variance of the part's mean over the training rows, as a share
	// of the sum of those of all the parts and the residuals.
	Share float64 `json:"share"`
	// Mean and SD are its posterior at each row asked about.
	Mean []float64 `json:"mean"`
	SD   []float64 `json:"sd"`
}

// Components splits the best model's function into parts whose means add up to
// its own, at each row of x. Under a log transform they add up to that of log y.
//
// The first part is the trend: the mean, and every term of the kernel that is
// slow beside the data. Each other term is a part of its own, less its average,
// which no data can tell from the trend. Beyond 2,500 rows, an engine other than
// the exact one leaves the averages in, and so gives wider bands. It fails for a
// model of classes or counts, for a linear model, and for an engine that cannot
// separate terms.
func (p *Posterior) Components(ctx context.Context, x mat.Matrix) ([]Component, error) {
	points, err := p.data.points(x)
	if err != nil {
		return nil, err
	}
	if err := p.checkComponents(); err != nil {
		return nil, err
	}
	d, err := p.decompose(ctx, len(p.data.y))
	if err != nil {
		return nil, err
	}
	findings, err := p.findings(ctx)
	if err != nil {
		return nil, err
	}
	means, variances := d.At(ctx, points)
	components := make([]Component, len(means))
	for k, name := range d.Names() {
		for i := range variances[k] {
			if k == 0 {
				variances[k][i] += p.best().covariance(points, i, i)
			}
			variances[k][i] = math.Sqrt(variances[k][i])
		}
		components[k] = Component{name, findings[k].Sentence(), findings[k].Share, means[k], variances[k]}
		if !finite(means[k]...) || !finite(variances[k]...) {
			return nil, errors.New("a component overflows; the inputs are too far from the training data")
		}
	}
	return components, ctx.Err()
}

func (p *Posterior) checkComponents() error {
	m := p.best()
	_, additive := m.posterior.(engine.Additive)
	switch {
	case m.likelihood != Gaussian:
		return fmt.Errorf("components are those of a regression, and this model has the %s likelihood; use predict", m.likelihood)
	case len(p.summary.Weights) > 0:
		return errors.New("a linear model's parts are its weights; see those in its summary")
	case !additive && !p.affordsDense():
		return fmt.Errorf("engine %s cannot separate the terms of a kernel; fit with the exact or the statespace engine", m.engine)
	}
	return nil
}

func (p *Posterior) affordsDense() bool { return p.complete() && len(p.data.y) <= route.DenseTuning }

// decompose splits the best model given count of its rows, or given all where
// the dense posterior is at hand.
func (p *Posterior) decompose(ctx context.Context, count int) (*explain.Decomposition, error) {
	m, n := p.best(), len(p.data.y)
	rows, err := m.rows(p.data)
	if err != nil {
		return nil, err
	}
	posterior := m.posterior
	if m.engine != EngineExact && (count < n || p.affordsDense()) {
		rows = rows.Pick(tune.Subset(n, min(count, n), 0))
		if posterior, err = (exact.Engine{}).Condition(ctx, m.hyper, rows); err != nil {
			return nil, explainNumerical(err)
		}
	}
	return explain.New(ctx, explain.Model{Hyper: m.hyper, Rows: rows, Posterior: posterior.(engine.Additive), Mean: m.at, Log: m.log}), nil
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
func (p *Posterior) explain(ctx context.Context) error {
	p.summary.Explanation = nil
	name := p.best().kernel.Name
	if telling := name == cov.SumName || name == "constant" || p.data.hasOneAxis(); !telling || p.checkComponents() != nil {
		return nil //nolint:nilerr // such a model has nothing to explain
	}
	findings, err := p.findings(ctx)
	for _, finding := range findings {
		p.summary.Explanation = append(p.summary.Explanation, finding.Sentence())
	}
	return err
}
