package ockham

import (
	"cmp"
	"context"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/tune"
	"github.com/ockham-gp/ockham/kernel"
)

// Posterior is a fitted model. It is immutable, and safe for concurrent use.
//
// After a kernel search, a comparison or full Bayes it is a weighted mixture of
// models. Predictions then come from the mixture, and methods that say so
// describe the best model alone.
type Posterior struct {
	data    *observations
	heldOut *observations // or nil
	members []*member     // the best first
	summary Summary
}

func (p *Posterior) best() *member { return p.members[0] }

// weighted returns the members that predictions are made from.
func (p *Posterior) weighted() []*member {
	return slices.DeleteFunc(slices.Clone(p.members), func(m *member) bool { return m.weight == 0 })
}

// Kernel returns the best model's kernel, at its fitted values.
func (p *Posterior) Kernel() kernel.Kernel { return kernelOf(p.best().kernel) }

// Inputs describes the columns that the model predicts from, in order.
func (p *Posterior) Inputs() []dataset.Column { return cloneColumns(p.data.inputs()) }

// Classes returns a classifier's labels in order, and nil for any other model.
func (p *Posterior) Classes() []string { return slices.Clone(p.data.classes) }

// Training returns a copy of the training rows. An engine that does not need
// them to predict keeps a sample of at most 5,000.
func (p *Posterior) Training() Data { return p.data.data() }

// HeldOut returns a copy of the rows that Options.Holdout kept back, or of a
// sample of 5,000 of them, and whether there are any.
func (p *Posterior) HeldOut() (Data, bool) {
	if p.heldOut == nil {
		return Data{}, false
	}
	return p.heldOut.data(), true
}

// finish describes a new Posterior, and drops the rows that it does not need.
func (p *Posterior) finish(ctx context.Context, heldOut *observations) error {
	p.summary.Rows = len(p.data.y)
	p.summary.Warnings = slices.Concat(p.data.warnings(), p.summary.Warnings)
	if err := p.describe(ctx, p.best().logJacobian(p.data)); err != nil {
		return err
	}
	p.dropRows()
	if heldOut == nil {
		return ctx.Err()
	}
	var err error
	p.summary.Holdout, err = p.score(ctx, heldOut)
	p.heldOut = heldOut.sample()
	return err
}

func (p *Posterior) dropRows() {
	if !slices.ContainsFunc(p.members, func(m *member) bool { return !m.summarises() }) {
		p.data = p.data.sample()
	}
}

// complete reports whether every training row is still held.
func (p *Posterior) complete() bool { return len(p.data.y) >= p.summary.Rows }

const (
	sampledRows = 5000
	recentRows  = 500 // what a forecast needs to find its step
)

// sample keeps enough rows for pictures and forecasts, under the summaries of
// them all.
func (o *observations) sample() *observations {
	n := len(o.y)
	if n <= sampledRows {
		return o
	}
	rows := tune.Subset(n, sampledRows-recentRows, 0)
	if len(o.X) == 1 {
		rows = append(rows, o.orderBy(0)[n-recentRows:]...)
		slices.Sort(rows)
	}
	sample := o.pick(slices.Compact(rows))
	sample.Columns = o.Columns
	return sample
}

// orderBy returns the row numbers sorted by one input.
func (o *observations) orderBy(column int) []int {
	order, values := frame.Spaced(len(o.y), len(o.y)), o.X[column]
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), a-b) })
	return order
}
