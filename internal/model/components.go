package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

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
// An automatic model's members have the same parts, which are averaged.
func (p *Posterior) Components(ctx context.Context, points frame.Points) ([]Component, error) {
	if err := p.CheckComponents(ctx); err != nil {
		return nil, err
	}
	members := []*Member{p.Best()}
	if p.isAutomatic() {
		members = p.weighted()
	}
	var names []string
	means, variances := make([][][]float64, len(members)), make([][][]float64, len(members))
	for k, m := range members {
		d, err := p.decompose(ctx, m, len(p.Data.Y))
		if err != nil {
			return nil, err
		}
		names = d.Names()
		means[k], variances[k] = m.parts(ctx, d, points)
	}
	findings, err := p.findings(ctx)
	if err != nil {
		return nil, err
	}
	for _, effect := range p.Best().Effects {
		names = append(names, "effect_"+p.Data.Columns[effect.Column].Name)
	}
	components, pooled := make([]Component, len(names)), make(obs.Mixture, len(members))
	for j, name := range names {
		c := Component{name, findings[j].Sentence(), findings[j].Share, make([]float64, points.Len()), make([]float64, points.Len())}
		for i := range c.Mean {
			for k, m := range members {
				pooled[k] = obs.Component{Model: obs.Model{Transform: obs.None}, Weight: m.Weight, Function: obs.Normal{Mean: means[k][j][i], Variance: variances[k][j][i]}}
			}
			c.Mean[i], c.SD[i] = pooled.Latent()
		}
		if p.Best().Encoding.Warps() && len(p.Data.Columns) == 1 { // the sentence would place things on the warped scale
			c.Description = fmt.Sprintf("%s of the variance.", words.Percent(c.Share))
		}
		if components[j] = c; !frame.Finite(c.Mean...) || !frame.Finite(c.SD...) {
			return nil, fault.Data("a component overflows; the inputs are too far from the training data")
		}
	}
	return components, ctx.Err()
}

// parts returns the moments of the decomposition's parts, and then of the member's Effects.
// The first takes the doubt that belongs to no other.
func (m *Member) parts(ctx context.Context, d *explain.Decomposition, x frame.Points) (means, variances [][]float64) {
	encoded := m.encode(x)
	means, variances = d.At(ctx, encoded)
	for i := range variances[0] {
		variances[0][i] += m.withoutEffects().covariance(encoded, i, i) + m.Encoding.Hidden(x, i)
	}
	for k := range m.Effects {
		means, variances = append(means, m.Effects[k:k+1].All(encoded)), append(variances, m.EffectVariances[k:k+1].All(encoded))
	}
	return means, variances
}

func (c Centring) withoutEffects() Centring {
	c.Effects, c.EffectVariances = nil, nil
	return c
}

// CheckComponents says why the model has no components, if it has none.
func (p *Posterior) CheckComponents(ctx context.Context) error {
	m := p.Best()
	_, additive := m.Posterior.(engine.Additive)
	switch {
	case !obs.Adds(m.Likelihood):
		return fmt.Errorf("components are those of a regression, and this model has the %s likelihood; use predict", m.Likelihood.Traits().Name)
	case m.borrows():
		return errBorrows("components")
	case p.functionWeights(ctx, false) != nil:
		return errors.New("a linear model's parts are its weights; see those in its summary")
	case !additive && !p.affordsDense():
		return fmt.Errorf("engine %s cannot separate the terms of a kernel; fit with the exact or the statespace engine", m.Engine)
	}
	return nil
}

func (p *Posterior) affordsDense() bool { return p.Complete() && len(p.Data.Y) <= route.DenseTuning }

// decompose splits a member as the best one is split, given count of its rows, or given
// all where the dense posterior is at hand.
func (p *Posterior) decompose(ctx context.Context, m *Member, count int) (*explain.Decomposition, error) {
	n := len(p.Data.Y)
	rows, err := m.Rows(p.Data)
	if err != nil {
		return nil, err
	}
	// What a gap hides, and what makes a stand-in teach less, are no noise to speak of.
	posterior, described := m.Posterior, rows
	described.Noise = slices.Clone(rows.Noise)
	for i := range described.Noise {
		described.Noise[i] = m.ownNoise(p.Data, rows.X, i)
	}
	if m.Engine != catalog.Exact && (count < n || p.affordsDense()) {
		rows, described = rows.Sample(count, 0), described.Sample(count, 0)
		if posterior, err = (exact.Engine{}).Condition(ctx, m.Hyper, rows); err != nil {
			return nil, Advise(err)
		}
	}
	return explain.New(ctx, explain.Model{
		Hyper: m.Hyper, Like: p.Best().Hyper.Kernel, Rows: described, Posterior: posterior.(engine.Additive),
		Mean: m.withoutEffects().at, Transform: m.Transform, Nouns: m.Encoding.Nouns(p.Data.Columns),
	}), nil
}

// findings need only a sample of the rows, which spares a pass over all of them
// for each part.
func (p *Posterior) findings(ctx context.Context) ([]explain.Finding, error) {
	m := p.Best()
	d, err := p.decompose(ctx, m, explain.SampledRows)
	if err != nil {
		return nil, err
	}
	findings := d.Findings(ctx)
	for k := 2; k < len(findings)-1 && m.Encoding != nil; k++ { // after the trend and the surface
		findings[k].Text += ", beyond what the joint effect holds"
	}
	if m.Effects == nil {
		return findings, nil
	}
	rows, _ := m.Rows(p.Data) // decomposing has checked them
	total := stat.PopVariance(rows.Y, nil)
	for k := range findings {
		findings[k].Share *= total
	}
	for k, effect := range m.Effects { // before the last, which is the noise
		f := explain.Finding{Text: "An effect of each level of " + p.Data.Columns[effect.Column].Name, Share: stat.PopVariance(m.Effects[k:k+1].All(rows.X), nil)}
		findings, total = slices.Insert(findings, len(findings)-1, f), total+f.Share
	}
	for k := range findings {
		findings[k].Share /= cmp.Or(total, 1)
	}
	return findings, nil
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
