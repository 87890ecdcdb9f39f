package fit

import (
	"cmp"
	"context"
	"fmt"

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
	find := j.searchTable
	if j.forecasts() {
		find = j.searchSeries
	}
	p, err := find(ctx)
	if err != nil {
		return p, err
	}
	best := p.searched[0]
	_, heavy := j.chosen().(obs.HeavyTailed)
	if j.Tune != TuneAuto || heavy || j.VaryingNoise || !j.forecasts() && (j.needsRefining(j.regression(best.Kernel)) || len(j.Data.Y) > route.DenseTuning) {
		return j.retune(ctx, best)
	}
	for _, m := range p.searched {
		if m.Engine, m.Method = catalog.Exact, (exact.Engine{}); j.forecasts() && j.Engine.Name() == "" {
			m.Engine, m.Method = catalog.StateSpace, statespace.Engine{}
		}
	}
	if len(p.searched) > 1 {
		note := "predictions average the %d best kernels of a search; the one described has %.0f%% of the weight"
		if j.forecasts() {
			note = "the forecast blends %d models that fit the past but differ on what comes next; the summary describes the likeliest, which counts for %.0f%%"
		}
		p.notes = []string{fmt.Sprintf(note, len(p.searched), 100*best.Weight)}
	}
	return p, nil
}

func (j job) searchTable(ctx context.Context) (p plan, err error) {
	settings := search.Settings{Budget: j.Budget, Seed: j.Seed, Noise: j.noise(), Progress: j.searching()}
	if obs.FindTransform(j.Transform) != nil {
		settings.Transform = j.observation(nil).Transform
	}
	found, err := search.Search(ctx, j.Data.Frame, j.Data.Y, j.knownVariances(), settings)
	if err != nil {
		return p, err
	}
	for _, c := range found {
		if c.Weight > 0 {
			p.searched, p.outlines = append(p.searched, j.searched(c.Weight, c.Kernel, c.Noise, c.Transform, c.Offset)), append(p.outlines, c.Outline)
		}
	}
	p.converged = found[0].Converged
	return p, nil
}

func (j job) knownVariances() (known []float64) {
	for _, sd := range j.Data.NoiseSD {
		known = append(known, sd*sd)
	}
	return known
}

func (j job) searching() func(done, total int) {
	return func(done, total int) {
		if j.Progress != nil {
			j.Progress("searching", done, total)
		}
	}
}

// searched makes a member of what a search found.
func (j job) searched(weight float64, k cov.Tree, noise float64, transform *obs.Transform, offset float64) *model.Member {
	return &model.Member{
		Weight: weight, Kernel: k, Centring: model.Centring{Mean: model.MeanAverage, Offset: offset},
		Model: obs.Model{Likelihood: obs.Gaussian{Noise: noise}, Transform: transform, Limits: j.observation(nil).Limits},
	}
}

// retune fits a search's winner as if the user had written it.
func (j job) retune(ctx context.Context, winner *model.Member) (plan, error) {
	r := j.regression(winner.Kernel)
	if r.Mean, r.Transform = model.MeanAverage, winner.Transform; !r.Noise.Given() {
		r.Noise = param.Value{Kind: param.Start, Number: winner.Noise()}
	}
	if r.Transform.Floored {
		r.Limits = winner.Limits
	}
	j.Restarts = cmp.Or(j.Restarts, -1)
	return j.planRegression(ctx, r)
}
