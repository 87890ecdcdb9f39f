package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/checked"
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

// Untold describes a part that is too small to matter, or that the rows do not bear out.
const Untold = "Nothing that stands out by itself."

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
	account, err := p.account(ctx)
	if err != nil {
		return nil, err
	}
	for _, effect := range p.Best().Effects {
		names = append(names, "effect_"+p.Data.Columns[effect.Column].Name)
	}
	components, pooled := make([]Component, len(names)), make(obs.Mixture, len(members))
	for j, name := range names {
		c := Component{Name: name, Mean: make([]float64, points.Len()), SD: make([]float64, points.Len())}
		own := slices.DeleteFunc(slices.Clone(account.Findings), func(f explain.Finding) bool { return f.Part != j })
		for _, f := range own {
			c.Share += f.Share
		}
		c.Description = cmp.Or(strings.Join(sentences(own), " "), Untold)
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
	case p.isLinear(ctx):
		return errors.New("a linear model's parts are its weights; see those in its summary")
	case !additive && !p.affordsDense():
		return fmt.Errorf("engine %s cannot separate the terms of a kernel; fit with the exact or the statespace engine", m.Engine)
	}
	return nil
}

func (p *Posterior) affordsDense() bool { return p.Complete() && len(p.Data.Y) <= route.DenseTuning }

// isLinear reports whether the model is told by its weights. A basis beside a process in a
// series is just one more part.
func (p *Posterior) isLinear(ctx context.Context) bool {
	_, finite := p.Best().Hyper.Kernel.Features()
	return (finite || !p.IsSeries()) && p.functionWeights(ctx, false) != nil
}

// IsSeries reports whether the function is one of time, which is the first input, and of any drivers.
func (p *Posterior) IsSeries() bool {
	m := p.Best()
	alongAnother := func(t *cov.Term) bool { return t.IsRadial() && t.Columns[0] != 0 }
	return p.Data.HasOneAxis() && len(m.Hyper.Kernel.Kernel.Columns) == 1 ||
		m.Engine == catalog.StateSpace && !p.Data.Columns[0].IsCategory() && m.Encoding == nil && !slices.ContainsFunc(m.Hyper.Kernel.Root.Leaves(), alongAnother)
}

// explained is a member as package explain takes it, but for its rows.
func (p *Posterior) explained(m *Member) explain.Model {
	posterior, _ := m.Posterior.(engine.Additive)
	if m.WeightMeans != nil && m.Engine == catalog.StateSpace {
		posterior = withBorrowed{m}
	}
	return explain.Model{
		Model: m.Model, Hyper: m.Hyper, Series: p.IsSeries(), Posterior: posterior, Weight: m.Weight,
		Mean: m.withoutEffects().at, Nouns: m.Encoding.Nouns(p.Data.Columns), Automatic: p.isAutomatic(),
	}
}

// decompose splits a member as the best one is split. Where that takes a dense posterior
// and the member has none, it conditions one on count of the rows.
func (p *Posterior) decompose(ctx context.Context, m *Member, count int) (*explain.Decomposition, error) {
	rows, err := m.Rows(p.Data)
	if err != nil {
		return nil, err
	}
	e := p.explained(m)
	e.Like, e.Rows = p.Best().Hyper.Kernel, m.described(p.Data, rows)
	if m.Engine != catalog.Exact && (m.Engine != catalog.StateSpace || e.NeedsDense()) && (count < len(rows.Y) || p.affordsDense()) {
		dense, err := (exact.Engine{}).Condition(ctx, m.Hyper, rows.Sample(count, 0))
		if err != nil {
			return nil, Advise(err)
		}
		e.Posterior = dense.(engine.Additive)
	}
	return explain.New(ctx, e), nil
}

// described leaves out the rows that were set aside. What a gap hides, and what makes a
// stand-in teach less, are no noise to speak of.
func (m *Member) described(o *checked.Observations, rows engine.Rows) engine.Rows {
	const void = 100 // times the targets' variance
	rows.Y, rows.Noise = slices.Clone(rows.Y), slices.Clone(rows.Noise)
	m.addBorrowed(rows.Y, 1, rows.X, nil)
	for i := range rows.Noise {
		rows.Noise[i] = m.ownNoise(o, rows.X, i)
	}
	if m.StandIns == nil {
		return rows
	}
	most := void * stat.PopVariance(rows.Y, nil)
	if kept := slices.DeleteFunc(frame.All(len(rows.Y)), func(i int) bool { return m.StandIns[i].Variance > most }); len(kept) > 0 {
		return rows.Pick(kept)
	}
	return rows
}

// account needs only a sample of the rows, which spares a pass over all of them
// for each part.
func (p *Posterior) account(ctx context.Context) (a explain.Account, err error) {
	m := p.Best()
	d, err := p.decompose(ctx, m, explain.DenseRows)
	if err != nil {
		return a, err
	}
	var others []explain.Model
	for _, other := range p.Members[1:] {
		// Draws of the hyperparameters agree with their mode, and rival models need not.
		if e := p.explained(other); other.Weight > 0 && m.Weight > 0 && e.Posterior != nil && e.Series && !p.isAutomatic() {
			others = append(others, e)
		}
	}
	a = d.Describe(ctx, others...)
	findings, parts := a.Findings, len(d.Names())
	for k, f := range findings {
		if f.Part > 1 && f.Part < parts && f.Text != "" && m.Encoding != nil { // after the trend and the surface
			findings[k].Text += ", beyond what the joint effect holds"
		}
	}
	findings[len(findings)-1].Part += len(m.Effects)
	if m.Effects == nil {
		return a, nil
	}
	rows, _ := m.Rows(p.Data) // decomposing has checked them
	total := stat.PopVariance(rows.Y, nil)
	for k := range findings {
		findings[k].Share *= total
	}
	for k, effect := range m.Effects { // before the last, which is the noise
		f := explain.Finding{Part: parts + k, Text: "An effect of each level of " + p.Data.Columns[effect.Column].Name, Share: stat.PopVariance(m.Effects[k:k+1].All(rows.X), nil)}
		findings, total = slices.Insert(findings, len(findings)-1, f), total+f.Share
	}
	for k := range findings {
		findings[k].Share /= cmp.Or(total, 1)
	}
	return explain.Account{Findings: findings}, nil
}

// explain puts into words a regression that is a sum, or has one input.
func (p *Posterior) explain(ctx context.Context) (explain.Account, error) {
	name := p.Best().Kernel.Name
	if telling := name == cov.SumName && p.Best().Encoding == nil || name == "constant" || p.Data.HasOneAxis() || p.IsSeries(); !telling || p.Best().Encoding.Warps() || p.CheckComponents(ctx) != nil {
		return explain.Account{}, nil //nolint:nilerr // such a model has nothing to explain
	}
	return p.account(ctx)
}

func sentences(findings []explain.Finding) (told []string) {
	for _, f := range findings {
		if f.Text != "" {
			told = append(told, f.Sentence())
		}
	}
	return told
}
