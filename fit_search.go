package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/search"
	"github.com/ockham-gp/ockham/internal/search/route"
)

func (m Model) searches() bool { return m.tree().Name == "auto" }

// validateSearch refuses the settings that a search would have to ignore.
func (m Model) validateSearch() error {
	switch engine := Engine(m.Engine.name()); {
	case !m.searches() && m.tree().Any(func(leaf cov.Tree) bool { return leaf.Name == "auto" }):
		return errors.New("kernel auto cannot be combined with other kernels; use it alone")
	case !m.searches():
		return nil
	case m.Likelihood != "" && m.Likelihood != Gaussian:
		return fmt.Errorf("the kernel search is for regression, not the %s likelihood; write a kernel, or leave it out for the default", m.Likelihood)
	case m.Tune == TuneNone:
		return errors.New("kernel auto has no values until it is tuned; write a kernel, or leave out tuning none")
	case m.Mean != "" && m.Mean != MeanConstant:
		return fmt.Errorf("kernel auto finds the level and the trend itself; leave out the mean %s, or write a kernel", m.Mean)
	case engine != "" && engine != EngineExact:
		return fmt.Errorf("kernel auto chooses an engine to suit the kernel that it finds; leave out the engine %s, or write a kernel", m.Engine)
	}
	return nil
}

// fitSearch averages the best kernels of a search. It keeps the best alone when
// that is to be tuned in another way, or needs an approximate engine.
func (j job) fitSearch(ctx context.Context) (*Posterior, error) {
	if noise := j.noise(); noise.Given() && noise.Initial() == 0 {
		if err := j.data.checkRepeats(); err != nil {
			return nil, err
		}
	}
	var known []float64
	for _, sd := range j.data.noiseSD {
		known = append(known, sd*sd)
	}
	candidates, err := search.Search(ctx, j.data.Frame, j.data.y, known, j.searchSettings())
	if err != nil {
		return nil, explainNumerical(err)
	}
	if j.Tune != TuneAuto || !j.data.hasOneAxis() && len(j.data.y) > route.DenseTuning {
		return j.retune(ctx, candidates[0])
	}
	candidates = slices.DeleteFunc(candidates, func(c search.Candidate) bool { return c.Weight == 0 })
	p, step := &Posterior{data: j.data}, j.stage("conditioning", len(candidates))
	for _, c := range candidates {
		k, err := cov.Compile(c.Kernel, j.data.Frame, 1)
		if err != nil {
			return nil, err
		}
		m := &member{
			weight: c.Weight, kernel: c.Kernel, noise: c.Noise, likelihood: Gaussian, log: c.Log,
			engine: EngineExact, centring: centring{mean: MeanAverage, offset: c.Offset},
		}
		if j.Engine.name() == "" && inStateSpace(k, len(j.data.y)) {
			m.engine = EngineStateSpace
		}
		if err := m.condition(ctx, j.data); err != nil {
			return nil, err
		}
		p.members, p.summary.Candidates = append(p.members, m), append(p.summary.Candidates, m.candidate(c.Outline, j.data))
		step()
	}
	p.summary.Tuning, p.summary.Converged = j.Tune, candidates[0].Converged
	if len(candidates) > 1 {
		p.summary.Notes = []string{fmt.Sprintf("predictions average the %d best kernels of a search; the one described has %.0f%% of the weight", len(candidates), 100*candidates[0].Weight)}
	}
	return p, nil
}

func (j job) searchSettings() search.Settings {
	modes := map[Transform]search.LogMode{TransformNone: search.Never, TransformLog: search.Always}
	settings := search.Settings{Budget: j.Budget, Seed: j.Seed, Log: modes[j.Transform], Noise: j.noise()}
	if j.Progress != nil {
		settings.Progress = func(done, total int) { j.Progress(Progress{"searching", done, total}) }
	}
	if j.data.hasOneAxis() {
		settings.Engine = func(k *cov.Function, rows int) engine.Engine {
			if tunesInStateSpace(k, rows) {
				return statespace.Engine{}
			}
			return exact.Engine{}
		}
	}
	return settings
}

// hasOneAxis reports whether the only input is a number or a date.
func (o *observations) hasOneAxis() bool { return len(o.Columns) == 1 && !o.Columns[0].IsCategory() }

// inStateSpace chooses between the exact engines for a kernel that a search
// made. No approximation would carry its seasons into a forecast.
func inStateSpace(k *cov.Kernel, rows int) bool {
	return rows > route.DenseTuning || route.StateSpace(k.At(param.Starts(k.Slots)), rows)
}

// tunesInStateSpace is inStateSpace for a gradient, which costs the dense engine
// more, on one core, since a search keeps the others busy.
func tunesInStateSpace(k *cov.Function, rows int) bool {
	const rowsPerState = 16
	size, err := statespace.Size(k)
	return rows > route.DenseTuning || err == nil && size <= rows/rowsPerState
}

// retune fits a search's winner as if the user had written it.
func (j job) retune(ctx context.Context, winner search.Candidate) (*Posterior, error) {
	r := j.regression(winner.Kernel)
	if r.mean, r.log = MeanAverage, winner.Log; !r.noise.Given() {
		r.noise = param.Value{Kind: param.Start, Number: winner.Noise}
	}
	j.Restarts = cmp.Or(j.Restarts, -1)
	return j.fitRegression(ctx, r)
}

// periodStarts guesses the periods that the user left out.
func (j job) periodStarts(d *draft) [][]float64 {
	starts := search.PeriodStarts(d.Kernel, j.data.Frame, d.Rows.Y)
	for i := range starts {
		starts[i] = append(starts[i], d.Noise.Start)
	}
	return starts
}
