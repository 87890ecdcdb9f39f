package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/engine"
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

// A classifier is a recipe drafted on all the rows, and tuned on as many as the evidence
// can afford. Its kernel's slots begin with the surface's lengths and then its scale.
type classifier struct {
	recipe
	draft  *draft
	sample tune.Problem
	tune.Optimum
	units []float64 // of each column that the surface reads, under a shared length
}

// planClassifier takes a recipe whose kernel has one shared length. A label holds about
// a bit, so a free length for each column overfits unless the rows are many and the
// columns really differ. The freedom is therefore given in steps.
func (j job) planClassifier(ctx context.Context, r recipe) (plan, error) {
	if r.Encoding != nil && !j.affordsDenseSites() {
		for _, d := range j.crowded() { // a few inducing points cannot hold their levels
			r.Encoding[d].Apart = true
		}
	}
	if j.isWide() {
		var err error
		if r, err = j.narrowClassifier(ctx, r); err != nil {
			return plan{}, err
		}
	}
	c, err := j.oneLength(ctx, r)
	if err == nil && j.Restarts == 0 && c.needsRestarts() {
		j.Restarts = 2
		c, err = j.oneLength(ctx, r)
	}
	if err == nil {
		c, err = j.ownLengths(ctx, c)
	}
	if err == nil && j.isAutomatic() && len(j.Data.Columns) > 1 {
		c, err = j.enrich(ctx, c)
	}
	if err != nil {
		return plan{}, err
	}
	rows := c.sample.Rows
	if _, sparse := innermost(c.draft.Engine).(variational.Engine); sparse {
		rows = j.tuningRows(c.draft)
		err = c.climbBound(ctx, rows)
	}
	p := j.tunedOn(rows, plan{draft: c.draft, optima: []tune.Optimum{c.Optimum}, choices: j.inputChoices(c.recipe)})
	if err != nil || !j.isAutomatic() {
		return p, err
	}
	return j.average(ctx, p)
}

// newClassifier is yet to be tuned.
func (j job) newClassifier(r recipe) (classifier, error) {
	d, err := j.draft(r)
	if err != nil {
		return classifier{}, err
	}
	sample := *d
	switch innermost(d.Engine).(type) {
	case ep.Engine, variational.Engine:
		l := r.Likelihood.(obs.Site)
		sample.Engine = onevsrest.Engine{Binary: ep.Engine{Likelihood: l}, Likelihood: l}
	}
	sample.Rows, sample.Progress = j.tuningRows(&sample), j.stage("tuning", 0)
	sample.Coupled = len(sample.Slots()) <= mostCoupledSlots
	return classifier{recipe: r, draft: d, sample: sample.Problem}, nil
}

// labelSearch stops a climb when what is left to gain would not show in a row's log loss.
func labelSearch(rows engine.Rows) optim.Settings {
	return optim.Settings{Tolerance: max(leastLabelTolerance, labelTolerance*float64(len(rows.Y)))}
}

func (c *classifier) climb(ctx context.Context, start []float64) (err error) {
	c.Optimum, err = tune.Climb(ctx, c.sample, start, labelSearch(c.sample.Rows))
	return err
}

// climbBound goes on under the sparse engine, from the sample's values and curvature. Its bound
// favours other values than the evidence, and more rows finer ones.
func (c *classifier) climbBound(ctx context.Context, rows engine.Rows) (err error) {
	larger, search := c.draft.Problem, labelSearch(rows)
	larger.Rows, larger.Progress = rows, c.sample.Progress
	search.Tolerance *= math.Sqrt(float64(len(rows.Functions()))) // each has a bound, with an error of its own
	search.Guess, search.TrustGuess = c.Steeper(float64(len(rows.Y))/float64(len(c.sample.Rows.Y))), true
	c.Optimum, err = tune.Climb(ctx, larger, c.Theta, search)
	return err
}

// maximize tunes a shared length on some rows, from the slots' own starts. Later climbs keep near
// that length, and separable classes leave it on a long ridge, so it is found more finely.
func (c *classifier) maximize(ctx context.Context, j job, rows engine.Rows) error {
	const finer = 3
	p, search := c.sample, labelSearch(rows)
	p.Rows, search.Tolerance = rows, max(leastLabelTolerance, search.Tolerance/finer)
	optima, err := tune.Maximize(ctx, p, tune.Settings{Restarts: j.Restarts, Seed: j.Seed, Search: search})
	if err == nil {
		c.Optimum = optima[0]
	}
	return err
}

// oneLength tunes a shared length in two kinds of unit, and returns the better.
// Standard deviations, after any warp, suit columns with long tails. Ranges suit columns
// such as pixels, where a small deviation marks one that is nearly always blank.
func (j job) oneLength(ctx context.Context, warped recipe) (best classifier, _ error) {
	plain := warped
	plain.Encoding = warped.Encoding.Unwarped()
	var few engine.Rows
	for k, r := range []recipe{plain, warped} {
		c, err := j.newClassifier(r)
		if err != nil {
			return c, err
		}
		columns := slices.Clone(c.sample.Kernel.Columns)
		for _, d := range c.sample.Kernel.Summands()[0].Columns {
			columns[d].Spread = unitOf(columns[d], k == 0)
			c.units = append(c.units, columns[d].Spread)
		}
		c.sample.Kernel.Columns = columns
		if few = c.sample.Rows; len(few.Y) > mostUnitRows {
			few = few.Sample(leastTuningRows, j.Seed)
		}
		if err := c.maximize(ctx, j, few); err != nil {
			return c, err
		}
		if k == 0 || c.Score > best.Score {
			best = c
		}
	}
	if len(few.Y) == len(best.sample.Rows.Y) {
		return best, nil
	}
	err := best.maximize(ctx, j, best.sample.Rows)
	return best, err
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

// needsRestarts reports whether an optimum is hardly better than ignoring the
// inputs. Classes that alternate within the starting length look like that.
func (c classifier) needsRestarts() bool {
	return -c.Objective > (1-littleGain)*labelEntropy(c.sample.Rows, c.sample.Engine)
}

// labelEntropy is what an engine's evidence loses on labels that it cannot predict.
func labelEntropy(rows engine.Rows, e engine.Engine) float64 {
	shares := frame.Shares(rows.Y, rows.Classes)
	entropy := stat.Entropy(shares)
	if _, byClass := e.(onevsrest.Engine); byClass && rows.Classes > 2 {
		for _, share := range shares {
			entropy += stat.Entropy([]float64{max(0, 1-share)})
		}
	}
	return entropy * float64(len(rows.Y))
}

// ownLengths gives each column a length: close to the shared one, or free if that is
// worth its cost.
func (j job) ownLengths(ctx context.Context, one classifier) (classifier, error) {
	// Each length is expected near median units, and starts from a θ of the shared kernel.
	separate := func(median, sigma float64, from []float64) (classifier, error) {
		r := one.recipe
		r.Kernel = cov.Tree{Name: r.Kernel.Name, On: r.Kernel.On}
		c, err := j.newClassifier(r)
		if err != nil {
			return c, err
		}
		start := make([]float64, len(one.units))
		for d, unit := range one.units {
			start[d] = from[0] * unit
			c.sample.Kernel.Slots[d].Weak = param.Prior{Family: param.LogNormal, A: median * unit, B: sigma}
		}
		err = c.climb(ctx, append(start, from[1:]...))
		return c, err
	}
	columns := len(one.units)
	near, err := separate(one.Theta[0], closeLengths, one.Theta)
	if err != nil || columns == 1 || len(one.sample.Rows.Y) < rowsPerFreeLength*columns {
		return near, err
	}
	// Among idle columns a long length sees only a plane, so this starts short.
	start := param.Starts(one.sample.Slots())
	median := 2 * start[0]
	start[0] /= 2
	free, err := separate(median, freeLengths, start)
	// Scores leave out the priors' normalising constants: Ockham's factor.
	if err != nil || free.Score-near.Score > float64(columns)*math.Log(freeLengths/closeLengths)/2 {
		return free, err
	}
	return near, nil
}

// enrich adds the parts to the surface, and then makes that rougher, for as long as the
// evidence gains.
func (j job) enrich(ctx context.Context, best classifier) (classifier, error) {
	parts := withParts(best.Kernel, best.draft.frame, best.draft.Kernel.At(best.Theta))
	surfaceSlots := len(best.draft.Kernel.Summands()[0].Columns) + 1
	for _, kernel := range []cov.Tree{parts, withSurface(parts, "matern32")} {
		r := best.recipe
		r.Kernel = kernel
		c, err := j.newClassifier(r)
		if err != nil {
			return c, err
		}
		copy(c.sample.Kernel.Slots, best.sample.Kernel.Slots[:surfaceSlots]) // with their priors
		start := carry(best.draft, best.Theta, c.draft)
		if copy(start, best.Theta[:surfaceSlots]); len(start) > len(best.Theta) {
			shareScale(start, c.sample.Kernel.Slots, surfaceSlots-1)
		}
		if err := c.climb(ctx, start); err != nil || c.Score < best.Score+leastGain {
			return best, err
		}
		best = c
	}
	return best, nil
}

// shareScale starts new parts in proportion to the surface, whose scale is in the given slot.
// Labels give the latent function no size, and a part far smaller than the surface has no gradient.
func shareScale(start []float64, slots []param.Slot, surface int) {
	const most = 4 // parts that are not needed take long to shrink from more
	grown := min(max(1, start[surface]/slots[surface].Start), most)
	start[surface] *= surfaceShare
	for i := surface + 1; i < len(slots); i++ {
		if slots[i].Role == param.Amplitude && !slots[i].Fixed {
			start[i] *= grown
		}
	}
}
