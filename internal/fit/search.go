package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search"
	"github.com/ockham-gp/ockham/internal/search/route"
)

// planSearch averages the best kernels of a search. It keeps the best alone when
// that is to be tuned in another way, or needs an approximate engine.
func (j job) planSearch(ctx context.Context) (plan, error) {
	if noise := j.noise(); noise.Given() && noise.Initial() == 0 {
		if err := j.Data.CheckRepeats(); err != nil {
			return plan{}, err
		}
	}
	var known []float64
	for _, sd := range j.Data.NoiseSD {
		known = append(known, sd*sd)
	}
	found, err := search.Search(ctx, j.Data.Frame, j.Data.Y, known, j.searchSettings())
	if err != nil {
		return plan{}, err
	}
	if j.Tune != TuneAuto || j.needsRefining(j.regression(found[0].Kernel)) || !j.Data.HasOneAxis() && len(j.Data.Y) > route.DenseTuning {
		return j.retune(ctx, found[0])
	}
	p := plan{found: slices.DeleteFunc(found, func(c search.Candidate) bool { return c.Weight == 0 })}
	if len(p.found) > 1 {
		p.notes = []string{fmt.Sprintf("predictions average the %d best kernels of a search; the one described has %.0f%% of the weight", len(p.found), 100*p.found[0].Weight)}
	}
	return p, nil
}

// searchSettings allows only exact engines, since no approximation would carry a
// season into a forecast. The dense one's gradient costs more than its posterior, and
// has one core while a search keeps the others busy.
func (j job) searchSettings() search.Settings {
	settings := search.Settings{Budget: j.Budget, Seed: j.Seed, Noise: j.noise()}
	if obs.FindTransform(j.Transform) != nil {
		settings.Transform = j.observation(nil).Transform
	}
	if j.Progress != nil {
		settings.Progress = func(done, total int) { j.Progress("searching", done, total) }
	}
	if j.Data.HasOneAxis() {
		settings.Engine = func(k *cov.Function, rows int) engine.Engine {
			if size, err := statespace.Size(k); rows > route.DenseTuning || err == nil && size <= rows/rowsPerState {
				return statespace.Engine{}
			}
			return exact.Engine{}
		}
	}
	return settings
}

// searched makes members of a search's candidates.
func (j job) searched(found []search.Candidate) (members []*model.Member, err error) {
	l, n := j.observation(obs.Gaussian{}), len(j.Data.Y)
	for _, c := range found {
		k, err := cov.Compile(c.Kernel, j.Data.Frame, 1)
		if err != nil {
			return nil, err
		}
		m := &model.Member{Weight: c.Weight, Kernel: c.Kernel, Centring: model.Centring{Mean: model.MeanAverage, Offset: c.Offset}}
		m.Model = obs.Model{Likelihood: obs.WithNoise(obs.With(l.Likelihood, param.Starts(obs.Slots(l.Likelihood, 1))), c.Noise), Transform: c.Transform, Limits: l.Limits}
		name := catalog.Exact
		if j.Engine.Name() == "" && (n > route.DenseTuning || route.StateSpace(k.Start(), n)) {
			name = catalog.StateSpace
		}
		if err := j.equip(m, name, k); err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	return members, nil
}

// retune fits a search's winner as if the user had written it.
func (j job) retune(ctx context.Context, winner search.Candidate) (plan, error) {
	r := j.regression(winner.Kernel)
	if r.Mean, r.Transform = model.MeanAverage, winner.Transform; !r.Noise.Given() {
		r.Noise = param.Value{Kind: param.Start, Number: winner.Noise}
	}
	j.Restarts = cmp.Or(j.Restarts, -1)
	return j.planRegression(ctx, r)
}
