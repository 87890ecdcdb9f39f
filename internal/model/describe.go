package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Origin is what a description needs to know of how the model was fitted.
type Origin struct {
	// Compared says that the members are rival models, and Sampled that the best
	// model's members are draws of its hyperparameters.
	Tuned, Compared, Sampled bool
}

// Pooled reports whether the members share one basis.
func (o Origin) Pooled() bool { return o.Sampled && !o.Compared }

// Description is what the members say of themselves as they now are. The Report's
// evidence is that of the transformed target.
type Description struct {
	engine.Report
	Kernel      string
	Noise       float64
	Parameters  []Parameter
	Weights     []Weight
	Relevance   []Relevance
	Explanation []string
}

// Parameter is a hyperparameter.
type Parameter struct {
	Name  string
	Value float64
}

// Describe describes the best member.
func (p *Posterior) Describe(ctx context.Context, origin Origin) (d Description, err error) {
	m := p.Best()
	account, err := p.explain(ctx)
	d = Description{Report: m.Report(), Weights: p.listWeights(ctx, origin.Pooled()), Relevance: p.relevance(ctx, account.Effects)}
	d.Noise, d.Explanation = m.Noise(), sentences(account.Findings)
	if m.LogNoise != nil {
		x := m.encode(p.Data.X)
		for i := range p.Data.Y {
			d.Noise = math.Hypot(d.Noise, math.Sqrt(m.varying(x, i)/float64(x.Len())))
		}
	}
	if !d.Kernelless {
		d.Kernel, d.Parameters = m.Kernel.String(), m.parameters()
	}
	estimate, isPoint := m.Posterior.(engine.Estimate)
	if isPoint {
		if d.Parameters = []Parameter{{"noise", estimate.Noise()}}; estimate.Lambda() > 0 {
			d.Parameters = append(d.Parameters, Parameter{"lambda", estimate.Lambda()})
		}
	}
	d.Warnings = slices.Concat(d.Warnings, p.relevanceWarnings(ctx, d.Relevance, d.Noise, origin.Tuned || isPoint, origin.Compared))
	if d.Jitter > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("added jitter of %g times each variance, because with so little noise the covariance matrix is nearly singular", d.Jitter))
	}
	return d, cmp.Or(ctx.Err(), err)
}

// parameterSlots lists the slots of the kernel proper that have a say: not the
// mean's, nor those held at a default.
func (m *Member) parameterSlots() []int {
	k := m.Hyper.Kernel.Kernel
	var slots []int
	for _, summand := range k.Summands()[:len(m.Kernel.Operands(cov.SumName))] {
		for _, leaf := range summand.Leaves() {
			for _, indices := range leaf.Slots {
				slots = append(slots, indices...)
			}
		}
	}
	slices.Sort(slots)
	return slices.DeleteFunc(slices.Compact(slots), func(i int) bool {
		slot := k.Slots[i]
		return !slot.Given || slot.Fixed && slot.Role == param.Location && slot.Start == 0
	})
}

func (m *Member) parameters() (parameters []Parameter) {
	if b, ok := m.Posterior.(*borrower); ok {
		m = &Member{Kernel: m.Kernel, Model: m.Model, Hyper: b.hyper}
	}
	for _, i := range m.parameterSlots() {
		parameters = append(parameters, Parameter{m.Hyper.Kernel.Kernel.Slots[i].Name, m.Hyper.Kernel.Theta[i]})
	}
	names, values := obs.Parameters(m.Likelihood)
	for i, name := range names {
		parameters = append(parameters, Parameter{name, values[i]})
	}
	return parameters
}
