package fit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// stack averages the default model over the best few optima of its evidence.
//
// The evidence all but always gives one optimum the whole weight, which is
// right only if the kernel is the true one. A default kernel is not, so the
// weights are those that best predict each row from the others: the stacking of
// Yao, Vehtari and Gelman (2022), "Stacking for non-mixing Bayesian computations".
func (j job) stack(ctx context.Context, p plan, r *Result) error {
	optima := slices.DeleteFunc(slices.Clone(p.optima), func(o tune.Optimum) bool { return o.Score < p.optima[0].Score-decisiveEvidence })
	if len(optima) < 2 || len(j.Data.Y) < leastStackedRows || !r.HasClosedForm() {
		return nil
	}
	members := r.Members
	for _, optimum := range optima[1:min(len(optima), stackedOptima)] {
		members = append(members, p.draft.at(optimum.Theta))
	}
	if err := j.condition(ctx, members[1:]); err != nil {
		return err
	}
	var densities frame.Points
	for _, m := range members {
		alone, err := (&model.Posterior{Data: j.Data, Members: []*model.Member{m}}).LeaveOneOut(ctx)
		if err != nil {
			return err
		}
		densities = append(densities, alone.LogDensity)
	}
	weights, total := stackingWeights(densities), 0.0
	r.Members = nil
	for k, m := range members {
		if m.Weight = weights[k]; m.Weight < leastStackedWeight {
			m.Weight = 0
		}
		if total += m.Weight; k == 0 || m.Weight > 0 {
			r.Members = append(r.Members, m)
		}
	}
	for _, m := range r.Members {
		if m.Weight /= total; len(r.Members) > 1 {
			r.Candidates = append(r.Candidates, j.candidate(m, m.Kernel.Format(3)))
		}
	}
	if len(r.Members) > 1 {
		r.Notes = append(r.Notes, fmt.Sprintf("the evidence has several optima, and predictions average %d of them; name a kernel to use the best alone", len(r.Members)))
	}
	return nil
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
