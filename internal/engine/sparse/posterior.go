package sparse

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// posterior is N(β, B⁻¹) over the weights of the features.
type posterior struct {
	*Basis
	sums  Sums
	root  linalg.Matrix // of B
	beta  []float64
	bound float64

	warnings []string
}

// Condition returns the posterior given the rows that the sums stand for, in
// O(m³). It is a Regressor, Joint, Additive and an Updater.
func (b *Basis) Condition(ctx context.Context, sums Sums) (engine.Posterior, error) {
	p, err := b.solve(ctx, sums)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (b *Basis) solve(ctx context.Context, sums Sums) (*posterior, error) {
	m := b.points.Len()
	if len(sums.Projected) != m || len(sums.Outer) != m*(m+1)/2 {
		return nil, fmt.Errorf("the sums are not those of any rows on %d inducing points", m)
	}
	p := &posterior{Basis: b, sums: sums, root: linalg.New(m, m), beta: slices.Clone(sums.Projected)}
	_, err := engine.Factor(ctx, p.root, 0, func() {
		for i := range m {
			copy(p.root.Row(i), sums.outerRow(i))
			p.root.Row(i)[i]++
		}
	})
	if err != nil {
		return nil, err
	}
	linalg.SolveVec(p.root, linalg.Plain, p.beta)
	p.bound = (simd.Dot(p.beta, p.beta) - sums.Cost - linalg.LogDet(p.root)) / 2
	linalg.SolveVec(p.root, linalg.Transposed, p.beta)
	if !frame.Finite(p.bound) {
		return nil, engine.ErrNumerical
	}
	return p, nil
}

func (p *posterior) Report() engine.Report {
	report := engine.Report{LogEvidence: p.bound, Kind: engine.LowerBound, Warnings: p.warnings}
	if p.jitter > leastJitter {
		report.Jitter = p.jitter
	}
	return report
}

func (p *posterior) State() engine.State {
	return engine.State{
		"inducing": slices.Concat(p.points...),
		"outer":    p.sums.Outer, "projected": p.sums.Projected, "cost": {p.sums.Cost},
	}
}

// Summarises implements engine.Summariser.
func (p *posterior) Summarises() {}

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
	return b.Condition(ctx, Sums{outer, state["projected"], cost[0]})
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

// Latent implements engine.Regressor: the mean is φ·β, and the variance
// k(x, x) − φ·φ + φᵀB⁻¹φ.
func (p *posterior) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	p.marginals(ctx, p.hyper.Kernel, x, mean, variance)
}

// Part implements engine.Additive.
func (p *posterior) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	p.marginals(ctx, p.hyper.Kernel.Part(summands), x, mean, variance)
}

func (p *posterior) marginals(ctx context.Context, k *cov.Function, x frame.Points, mean, variance []float64) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		phi, release := engine.Scratch(to-from, p.points.Len())
		defer release()
		part, variance := x.Slice(from, to), variance[from:to]
		p.features(ctx, phi, k, part)
		linalg.MulVec(mean[from:to], phi, linalg.Plain, p.beta)
		k.Diagonal(variance, part)
		for i := range variance {
			variance[i] = max(0, variance[i]-simd.Dot(phi.Row(i), phi.Row(i)))
		}
		linalg.SolveRows(ctx, p.root, linalg.Plain, phi)
		for i := range variance {
			variance[i] += simd.Dot(phi.Row(i), phi.Row(i))
		}
	})
}

// Joint implements engine.Joint.
func (p *posterior) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	phi, release := engine.Scratch(x.Len(), p.points.Len())
	defer release()
	p.features(ctx, phi, p.hyper.Kernel, x)
	linalg.MulVec(mean, phi, linalg.Plain, p.beta)
	p.hyper.Kernel.Gram(ctx, covariance, x)
	linalg.SymmetricProduct(ctx, covariance, -1, phi, linalg.Plain, 1)
	linalg.SolveRows(ctx, p.root, linalg.Plain, phi)
	linalg.SymmetricProduct(ctx, covariance, 1, phi, linalg.Plain, 1)
}
