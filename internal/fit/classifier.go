package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/engine/ep"
	"github.com/ockham-gp/ockham/internal/engine/onevsrest"
	"github.com/ockham-gp/ockham/internal/engine/variational"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// lengthSearch tunes the default classifier's kernel. A label holds about a bit,
// so a free length for each column overfits unless the rows are many and the
// columns really differ. The freedom is therefore given in steps.
type lengthSearch struct {
	settings tune.Settings
	shared   tune.Problem // the kernel's slots are the length, then the scale
	separate tune.Problem // a length for each column, then the scale
}

// planClassifier takes a draft of r, whose kernel has one shared length.
func (j job) planClassifier(ctx context.Context, r recipe, shared *draft) (plan, error) {
	r.Kernel = cov.Leaf(r.Kernel.Name)
	final, err := j.draft(r)
	if err != nil {
		return plan{}, err
	}
	_, sparse := innermost(final.Engine).(variational.Engine)
	if _, dense := innermost(final.Engine).(ep.Engine); dense || sparse {
		l := r.Likelihood.(obs.Site)
		shared.Engine = onevsrest.Engine{Binary: ep.Engine{Likelihood: l}, Likelihood: l}
	}
	rows := j.tuningRows(shared)
	shared.Rows = rows
	s := lengthSearch{tune.Settings{Restarts: j.Restarts, Seed: j.Seed, Search: optim.Settings{Tolerance: labelTolerance}}, shared.Problem, shared.Problem}
	s.shared.Progress = j.stage("tuning", 0)
	s.separate.Kernel, s.separate.Progress = final.Kernel, s.shared.Progress
	best, err := s.run(ctx)
	if err == nil && sparse {
		// The bound favours other values than the evidence, and more rows finer ones.
		larger := final.Problem
		rows = j.tuningRows(final)
		larger.Rows, larger.Progress = rows, s.shared.Progress
		best, err = tune.Climb(ctx, larger, best.Theta, optim.Settings{Tolerance: boundTolerance})
	}
	return j.tunedOn(rows, plan{draft: final, optima: []tune.Optimum{best}}), err
}

// run returns θ for the separate kernel, and leaves in that kernel the priors
// that gave it.
func (s lengthSearch) run(ctx context.Context) (tune.Optimum, error) {
	units, one, err := s.oneLength(ctx)
	if err == nil && s.settings.Restarts == 0 && s.needsRestarts(one) {
		s.settings.Restarts = 2
		units, one, err = s.oneLength(ctx)
	}
	if err != nil {
		return one, err
	}
	near, err := s.climb(ctx, units, one.Theta[0], closeLengths, one.Theta)
	if err != nil || len(units) == 1 || len(s.separate.Rows.Y) < rowsPerFreeLength*len(units) {
		return near, err
	}
	closePriors := slices.Clone(s.separate.Kernel.Slots)
	// Among idle columns a long length sees only a plane, so this starts short.
	start := param.Starts(s.shared.Slots())
	median := 2 * start[0]
	start[0] /= 2
	free, err := s.climb(ctx, units, median, freeLengths, start)
	// Scores leave out the priors' normalising constants: Ockham's factor.
	if err != nil || free.Score-near.Score > float64(len(units))*math.Log(freeLengths/closeLengths)/2 {
		return free, err
	}
	copy(s.separate.Kernel.Slots, closePriors)
	return near, nil
}

// needsRestarts reports whether an optimum is hardly better than ignoring the
// inputs. Classes that alternate within the starting length look like that.
func (s lengthSearch) needsRestarts(optimum tune.Optimum) bool {
	rows := s.shared.Rows
	shares := make([]float64, rows.Classes)
	for _, y := range rows.Y {
		shares[int(y)] += 1 / float64(len(rows.Y))
	}
	entropy := stat.Entropy(shares)
	if _, byClass := s.shared.Engine.(onevsrest.Engine); byClass && rows.Classes > 2 {
		for _, share := range shares {
			entropy += stat.Entropy([]float64{max(0, 1-share)})
		}
	}
	return -optimum.Objective > (1-littleGain)*entropy*float64(len(rows.Y))
}

// oneLength tunes a shared length in two kinds of unit, and returns the better.
// Standard deviations suit columns with long tails. Ranges suit columns such as
// pixels, where a small deviation marks one that is nearly always blank.
func (s lengthSearch) oneLength(ctx context.Context) (units []float64, best tune.Optimum, err error) {
	best.Score = math.Inf(-1)
	for _, byRange := range []bool{true, false} {
		k, own := *s.shared.Kernel, make([]float64, len(s.shared.Kernel.Columns))
		k.Columns = slices.Clone(k.Columns)
		for d, c := range k.Columns {
			own[d] = unitOf(c, byRange)
			k.Columns[d].Spread = own[d]
		}
		problem := s.shared
		problem.Kernel = &k
		optima, err := tune.Maximize(ctx, problem, s.settings)
		if err != nil {
			return nil, best, err
		}
		if optima[0].Score > best.Score {
			units, best = own, optima[0]
		}
	}
	return units, best, nil
}

func unitOf(c frame.Column, byRange bool) float64 {
	switch {
	case c.IsCategory(): // as a column of zeros and ones
		c.Min, c.Max, c.Spread = 0, 1, 0.5
	case c.Min == c.Max:
		return c.Spread
	}
	if byRange {
		return (c.Max - c.Min) / 4
	}
	return c.Spread
}

// climb tunes separate lengths, each expected near median units, from a θ of the
// shared kernel.
func (s lengthSearch) climb(ctx context.Context, units []float64, median, sigma float64, from []float64) (tune.Optimum, error) {
	start := make([]float64, len(units))
	for d, unit := range units {
		start[d] = from[0] * unit
		s.separate.Kernel.Slots[d].Weak = param.Prior{Family: param.LogNormal, A: median * unit, B: sigma}
	}
	return tune.Climb(ctx, s.separate, append(start, from[1:]...), s.settings.Search)
}
