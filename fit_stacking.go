package ockham

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// stack averages the default model over the best few optima of its evidence.
//
// The evidence all but always gives one optimum the whole weight, which is
// right only if the kernel is the true one. A default kernel is not, so the
// weights are those that best predict each row from the others: the stacking of
// Yao, Vehtari and Gelman (2022), "Stacking for non-mixing Bayesian computations".
func (j job) stack(ctx context.Context, d *draft, optima []tune.Optimum, p *Posterior) error {
	const mostOptima, fewestRows, leastWeight = 3, 30, 0.1
	const decisive = 10 // nats: past this the evidence is believed, true kernel or not
	optima = slices.DeleteFunc(slices.Clone(optima), func(o tune.Optimum) bool { return o.Score < optima[0].Score-decisive })
	if len(optima) < 2 || len(j.data.y) < fewestRows || !p.hasClosedForm() {
		return nil
	}
	members := p.members
	for _, optimum := range optima[1:min(len(optima), mostOptima)] {
		m := d.at(optimum.Theta)
		if err := m.condition(ctx, j.data); err != nil {
			return err
		}
		members = append(members, m)
	}
	var densities frame.Points
	for _, m := range members {
		alone := Posterior{data: j.data, members: []*member{m}}
		densities = append(densities, alone.leaveOneOut(ctx).logDensity)
	}
	weights, total := stackingWeights(densities), 0.0
	p.members = nil
	for k, m := range members {
		if m.weight = weights[k]; m.weight < leastWeight {
			m.weight = 0
		}
		if total += m.weight; k == 0 || m.weight > 0 {
			p.members = append(p.members, m)
		}
	}
	for _, m := range p.members {
		if m.weight /= total; len(p.members) > 1 {
			p.summary.Candidates = append(p.summary.Candidates, m.candidate(m.kernel.Format(3), j.data))
		}
	}
	if len(p.members) > 1 {
		p.summary.Notes = append(p.summary.Notes, fmt.Sprintf("the evidence has several optima, and predictions average %d of them; name a kernel to use the best alone", len(p.members)))
	}
	return ctx.Err()
}

// stackingWeights maximises Σᵢ log Σₖ wₖ pₖ(yᵢ) by expectation-maximisation.
// A few imaginary rows vote for the first model, so that a tie goes to it.
func stackingWeights(logDensities frame.Points) []float64 {
	const steps, votes = 200, 2
	models, n := len(logDensities), logDensities.Len()
	weights, share := make([]float64, models), make([]float64, models)
	floats.AddConst(1/float64(models), weights)
	for range steps {
		next := make([]float64, models)
		for i := range n {
			for k := range share {
				share[k] = math.Log(weights[k]) + logDensities[k][i]
			}
			sum := floats.LogSumExp(share)
			for k := range share {
				next[k] += math.Exp(share[k] - sum)
			}
		}
		next[0] += votes
		floats.ScaleTo(weights, 1/float64(n+votes), next)
	}
	return weights
}
