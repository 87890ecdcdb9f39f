package sparse

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// posterior is N(β, B⁻¹) over the weights of the features.
type posterior struct {
	*Basis
	inducing.Posterior
	sums     Sums
	bound    float64
	warnings []string
}

// Condition returns the posterior given the rows that the sums stand for, in
// O(m³). It is a Regressor, Joint, Additive and an Updater.
func (b *Basis) Condition(ctx context.Context, sums Sums) (engine.Posterior, error) {
	return b.solve(ctx, sums)
}

func (b *Basis) solve(ctx context.Context, sums Sums) (*posterior, error) {
	m := b.inducing.Points.Len()
	if len(sums.Projected) != m || len(sums.Outer) != m*(m+1)/2 {
		return nil, fmt.Errorf("the sums are not those of any rows on %d inducing points", m)
	}
	p := &posterior{Basis: b, sums: sums}
	p.Posterior = inducing.Posterior{Basis: b.inducing, Kernel: b.hyper.Kernel, Mean: slices.Clone(sums.Projected), Root: linalg.New(m, m)}
	_, err := engine.Factor(ctx, p.Root, 0, func() {
		p.Root.SetLower(sums.Outer)
		p.Root.AddDiagonal(1)
	})
	if err != nil {
		return nil, err
	}
	linalg.SolveVec(p.Root, linalg.Plain, p.Mean)
	p.bound = (simd.Dot(p.Mean, p.Mean) - sums.Cost - linalg.LogDet(p.Root)) / 2
	linalg.SolveVec(p.Root, linalg.Transposed, p.Mean)
	if !frame.Finite(p.bound) {
		return nil, engine.ErrNumerical
	}
	return p, nil
}

func (p *posterior) Report() engine.Report {
	return engine.Report{LogEvidence: p.bound, Kind: engine.LowerBound, Jitter: p.Jitter(), Warnings: p.warnings}
}

func (p *posterior) State() engine.State {
	return engine.State{
		"inducing": slices.Concat(p.Points...),
		"outer":    p.sums.Outer, "projected": p.sums.Projected, "cost": {p.sums.Cost},
	}
}

// Restore implements engine.Engine. It does not read the rows.
func (Engine) Restore(ctx context.Context, h engine.Hyper, _ engine.Rows, state engine.State) (engine.Posterior, error) {
	m, columns := max(1, len(state["projected"])), len(h.Kernel.Kernel.Columns)
	stored, errPoints := state.Take("inducing", m*columns)
	outer, errOuter := state.Take("outer", m*(m+1)/2)
	cost, errCost := state.Take("cost", 1)
	if err := errors.Join(errPoints, errOuter, errCost); err != nil {
		return nil, err
	}
	b, err := NewBasis(ctx, h, slices.Collect(slices.Chunk(stored, m)))
	if err != nil {
		return nil, err
	}
	return b.solve(ctx, Sums{outer, state["projected"], cost[0]})
}

// Update implements engine.Updater. The inducing points stay where they are.
func (p *posterior) Update(ctx context.Context, more engine.Rows) (engine.Posterior, error) {
	const tolerated = 4 // twice the noise's standard deviation
	sums, missed, err := p.summarise(ctx, more)
	if err != nil {
		return nil, err
	}
	next, err := p.solve(ctx, p.sums.Merge(sums))
	if err != nil {
		return nil, err
	}
	if missed > tolerated {
		next.warnings = []string{"the new rows lie far from the inducing points, so the model learns little from them; fit all the rows again"}
	}
	return next, nil
}
