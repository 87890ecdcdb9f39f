package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/num/nuts"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// Sampling describes the chains of full Bayes. The root package documents it.
type Sampling struct {
	Chains      int                `json:"chains"`
	Draws       int                `json:"draws"`
	Kept        int                `json:"kept"`
	Divergences int                `json:"divergences"`
	Parameters  []SampledParameter `json:"parameters"`
}

// SampledParameter is the posterior of one hyperparameter.
type SampledParameter struct {
	Name   string  `json:"name"`
	Median float64 `json:"median"`
	Lower  float64 `json:"lower"`
	Upper  float64 `json:"upper"`
	RHat   float64 `json:"r_hat"`
	ESS    float64 `json:"ess"`
}

// draw returns the mode, with no weight, and then members at draws of θ.
func (j job) draw(ctx context.Context, d *draft, optima []tune.Optimum) ([]*model.Member, *Sampling, error) {
	slots := d.Slots()
	if !slices.ContainsFunc(slots, func(slot param.Slot) bool { return !slot.Fixed }) {
		return nil, nil, errors.New("every hyperparameter is fixed, so there is nothing to sample; free one, or tune with none")
	}
	chains, length := cmp.Or(j.Chains, 4), cmp.Or(j.Draws, 500)
	settings := nuts.Settings{Warmup: min(max(length, 150), 1000), Draws: length, Seed: j.Seed}
	settings.Progress = j.stage("sampling", chains*(settings.Warmup+length))
	draws, err := tune.Sample(ctx, d.Problem, optima, chains, settings)
	if err != nil {
		return nil, nil, err
	}
	each := float64(d.member.Method.Memory(d.Kernel.At(optima[0].Theta), d.Rows))
	affordable := max(fewestDraws, min(mostDraws, drawBytes/each, drawRows/float64(len(d.Rows.Y))))
	members := d.averageOf(optima[0].Theta, draws.Theta, int(affordable))
	s := &Sampling{Chains: chains, Draws: len(draws.Theta), Kept: len(members) - 1, Divergences: draws.Divergences}
	for k, i := range draws.Free {
		values := sortedDraws(draws.Theta, i)
		at := func(share float64) float64 { return stat.Quantile(share, stat.LinInterp, values, nil) }
		s.Parameters = append(s.Parameters, SampledParameter{slots[i].Name, at(0.5), at(0.025), at(0.975), draws.RHat[k], draws.ESS[k]})
	}
	return members, s, nil
}

func (s SampledParameter) unmixed() bool { return s.RHat > 1.05 }

func (s *Sampling) warnings() []string {
	var warnings []string
	for _, p := range s.Parameters {
		if p.unmixed() {
			warnings = append(warnings, fmt.Sprintf("the chains have not converged on %s (R-hat %.2f); take more draws, or give it a prior", p.Name, p.RHat))
		} else if p.ESS < 100 {
			warnings = append(warnings, fmt.Sprintf("the draws of %s are worth only %.0f independent ones; take more", p.Name, p.ESS))
		}
	}
	if s.Divergences > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of %d draws diverged, so part of the posterior may be missed; tighter priors help", s.Divergences, s.Draws))
	}
	return warnings
}

// average gives a plan members at draws of θ, if its rows are too few to settle θ.
func (j job) average(ctx context.Context, p plan) (plan, error) {
	n, described := len(j.Data.Y), slices.Clone(p.optima[0].Theta)
	var thetas [][]float64
	switch {
	case n*n*j.functions() > mostAveragedRows*mostAveragedRows || !j.tunes() || j.Data.ConstantTarget():
	case n > mostSampledRows || j.Data.Classes != nil:
		thetas = tune.Around(ctx, p.draft.Problem, described, averagedPairs, j.Seed)
	default:
		draws, err := tune.Sample(ctx, p.draft.Problem, p.optima, 2, nuts.Settings{Warmup: briefDraws, Draws: briefDraws, Seed: j.Seed})
		if err != nil {
			return p, err
		}
		for _, i := range draws.Free { // so few rows put the mode anywhere
			described[i] = stat.Quantile(0.5, stat.LinInterp, sortedDraws(draws.Theta, i), nil)
		}
		thetas = draws.Theta
	}
	if thetas != nil {
		p.averaged = p.draft.averageOf(described, thetas, sampledDraws)
		p.choices = append(p.choices, "The rows cannot settle the kernel's values, so predictions average over them.")
	}
	return p, ctx.Err()
}

// averageOf returns a member with no weight, and then one at each of count draws.
func (d *draft) averageOf(described []float64, draws [][]float64, count int) []*model.Member {
	members, kept := []*model.Member{d.at(described)}, frame.Pick(draws, frame.Spaced(len(draws), count))
	members[0].Weight = 0
	for k, theta := range kept {
		members = append(members, d.at(theta))
		members[k+1].Weight = 1 / float64(len(kept))
	}
	return members
}

// plausible drops the draws that the rows rule out, and shares their weight among the rest. A normal
// about the optimum knows of no cliff, such as a noise that matters nothing until it is too large.
// A fair draw costs at most half a nat for each slot, on average.
func plausible(members []*model.Member, slots int) []*model.Member {
	const margin = 10 // nats
	evidence := func(m *model.Member) float64 { return m.Posterior.Report().LogEvidence }
	best := evidence(slices.MaxFunc(members[1:], func(a, b *model.Member) int { return cmp.Compare(evidence(a), evidence(b)) }))
	draws := slices.DeleteFunc(members[1:], func(m *model.Member) bool { return evidence(m) < best-float64(slots)-margin })
	for _, m := range draws {
		m.Weight = 1 / float64(len(draws))
	}
	return members[:1+len(draws)]
}

func sortedDraws(draws [][]float64, slot int) []float64 {
	values := make([]float64, len(draws))
	for k, theta := range draws {
		values[k] = theta[slot]
	}
	slices.Sort(values)
	return values
}
