package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/nuts"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// Sampling describes the chains of TuneNUTS. The Summary's own kernel and
// evidence are then those at the posterior's mode.
type Sampling struct {
	Chains int `json:"chains"`
	// Draws counts all chains' draws after warm-up. Predictions average over
	// Kept of them, evenly spaced: as many as memory and time allow.
	Draws int `json:"draws"`
	Kept  int `json:"kept"`
	// Divergences counts trajectories that the integrator could not follow.
	Divergences int                `json:"divergences"`
	Parameters  []SampledParameter `json:"parameters"`
}

// SampledParameter is the posterior of one hyperparameter.
type SampledParameter struct {
	Name   string  `json:"name"`
	Median float64 `json:"median"`
	// Lower and Upper bound the central 95%.
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
	// RHat is the rank-normalised split R̂, which is near 1 when chains agree.
	RHat float64 `json:"r_hat"`
	// ESS is how many independent draws the chains are worth.
	ESS float64 `json:"ess"`
}

// sample makes p, which holds the mode, a mixture over draws of θ.
func (j job) sample(ctx context.Context, d *draft, optima []tune.Optimum, p *Posterior) error {
	slots := d.Slots()
	if !slices.ContainsFunc(slots, func(slot param.Slot) bool { return !slot.Fixed }) {
		return errors.New("every hyperparameter is fixed, so there is nothing to sample; free one, or tune with none")
	}
	chains, length := cmp.Or(j.Chains, 4), cmp.Or(j.Draws, 500)
	settings := nuts.Settings{Warmup: min(max(length, 150), 1000), Draws: length, Seed: j.Seed}
	settings.Progress = j.stage("sampling", chains*(settings.Warmup+length))
	draws, err := tune.Sample(ctx, d.Problem, optima, chains, settings)
	if err != nil {
		return err
	}
	kept := frame.Pick(draws.Theta, frame.Spaced(len(draws.Theta), affordableMembers(p.best(), d)))
	members, failures := make([]*member, len(kept)), make([]error, len(kept))
	step := j.stage("conditioning", len(kept))
	par.For(ctx, len(kept), func(k int) {
		members[k] = d.at(kept[k])
		members[k].weight, failures[k] = 1/float64(len(kept)), members[k].condition(ctx, j.data)
		step()
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
		return err
	}
	p.best().weight, p.members = 0, append(p.members, members...)

	s := &Sampling{Chains: chains, Draws: len(draws.Theta), Kept: len(kept), Divergences: draws.Divergences}
	for k, i := range draws.Free {
		values := make([]float64, len(draws.Theta))
		for draw, theta := range draws.Theta {
			values[draw] = theta[i]
		}
		slices.Sort(values)
		at := func(share float64) float64 { return stat.Quantile(share, stat.LinInterp, values, nil) }
		s.Parameters = append(s.Parameters, SampledParameter{slots[i].Name, at(0.5), at(0.025), at(0.975), draws.RHat[k], draws.ESS[k]})
	}
	p.summary.Sampling, p.summary.Warnings = s, s.warnings()
	p.summary.Converged = !slices.ContainsFunc(s.Parameters, SampledParameter.unmixed)
	return nil
}

// affordableMembers bounds the mixture's memory, and the rows that loading it
// must pass over.
func affordableMembers(mode *member, d *draft) int {
	const fewest, most, bytes, rows = 20, 1000, 200e6, 2e6
	each := float64(mode.method.Memory(mode.hyper.Kernel, d.Rows))
	return int(max(fewest, min(most, bytes/each, rows/float64(len(d.Rows.Y)))))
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
