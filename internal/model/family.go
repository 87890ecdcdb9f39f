package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Family is the models of several targets of the same inputs. Each has one of its own. Those
// that gain by it keep that model's transform, limits and stand-ins, and take their
// function from one process over the Stack of all the targets' rows.
type Family struct {
	// Alone are the targets' own models, with all their rows.
	Alone []*Posterior
	// Numbers tell for each of those rows which row of the table it is.
	Numbers [][]float64
	// Borrows says which targets learn from the others.
	Borrows []bool
	// Kernels are the stack's, if any target borrows: the one to describe, and then any draws
	// to average over in its place. The first summands, one for each target, are the functions that
	// they share, and as many last ones are the noise.
	Kernels []cov.Tree

	// Targets are what predicts each target, after Condition.
	Targets []*Posterior
}

// Names lists the targets.
func (f *Family) Names() (names []string) {
	for _, p := range f.Alone {
		names = append(names, p.Data.Target)
	}
	return names
}

// Condition makes the Targets.
func (f *Family) Condition(ctx context.Context) error {
	f.Targets = make([]*Posterior, len(f.Alone))
	for t, alone := range f.Alone {
		if f.Targets[t] = new(*alone); f.Borrows[t] {
			f.Targets[t].Data, f.Targets[t].Members = f.spanning(*alone.Data), nil
		}
		f.Targets[t].Family = f
	}
	if f.Kernels == nil {
		return nil
	}
	s, err := f.Stack(StackedRows, f.Borrows)
	for k := 0; k < len(f.Kernels) && err == nil; k++ {
		err = f.addMembers(ctx, s, k)
	}
	return Advise(err)
}

// spanning gives a target's rows the ranges of all the targets' inputs, since a borrower
// knows something wherever one of them was measured.
func (f *Family) spanning(own checked.Observations) *checked.Observations {
	own.Columns = slices.Clone(own.Columns)
	for _, p := range f.Alone {
		for d, c := range p.Data.Columns {
			own.Columns[d].Min, own.Columns[d].Max = min(own.Columns[d].Min, c.Min), max(own.Columns[d].Max, c.Max)
		}
	}
	return &own
}

// addMembers gives each target that borrows a member under one of the Kernels.
func (f *Family) addMembers(ctx context.Context, s *Stack, k int) error {
	joint, err := s.condition(ctx, f.Kernels[k])
	if err != nil {
		return err
	}
	weight := 1 / float64(max(1, len(f.Kernels)-1))
	if k == 0 && len(f.Kernels) > 1 {
		weight = 0
	}
	for t, p := range f.Targets {
		if !f.Borrows[t] {
			continue
		}
		b := &borrower{joint: joint, target: t}
		if k == 0 { // nobody asks for a draw's evidence
			if b.othersEvidence, err = s.Evidence(ctx, joint.hyper, s.Others(t)); err != nil {
				return err
			}
		}
		m := b.member(*f.Alone[t].Best())
		m.Kernel, m.Weight = f.Kernels[k], weight
		p.Members = append(p.Members, m)
	}
	return nil
}

// Update returns the family given further rows too, and each target's warnings about those.
func (f *Family) Update(ctx context.Context, data dataset.Data) (*Family, [][]string, error) {
	next := &Family{Alone: slices.Clone(f.Alone), Numbers: slices.Clone(f.Numbers), Borrows: f.Borrows, Kernels: f.Kernels}
	warnings, first, names := make([][]string, len(f.Alone)), slices.Max(slices.Concat(f.Numbers...))+1, f.Names()
	if _, err := checked.Numbered(data, true); err != nil {
		return nil, nil, err
	}
	for t, alone := range f.Alone {
		next.Alone[t] = &Posterior{Data: alone.Data, Rows: alone.Rows, Members: alone.Members} // as any update forgets the held-out rows
	}
	for _, target := range data.Targets {
		t := slices.Index(names, target.Name)
		if t < 0 {
			return nil, nil, fault.Cell(-1, target.Name, "the model has no target %q; %s", target.Name, spelling.Hint(target.Name, names))
		}
		if len(frame.Known(target.Y)) == 0 {
			continue
		}
		own, numbers, err := checked.Only(data, target.Name)
		if err != nil {
			return nil, nil, err
		}
		if next.Alone[t], _, _, warnings[t], err = f.Alone[t].Refresh(ctx, own, ""); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", target.Name, err)
		}
		next.Numbers[t] = slices.Clip(f.Numbers[t])
		for _, number := range numbers {
			next.Numbers[t] = append(next.Numbers[t], first+number)
		}
	}
	return next, warnings, next.Condition(ctx)
}
