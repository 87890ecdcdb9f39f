package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/route"
)

// planTable chooses the whole model of a measured target. It starts from the likeliest,
// and tries one change at a time on a sample, keeping those under which the rows predict
// each other better. Then it tunes the winner on more rows.
func (j job) planTable(ctx context.Context) (plan, error) {
	copies := j.Data.Copies()
	c := chooser{trials: j.newTrials(len(j.Data.Y) >= leastChoosingRows, copies)}
	c.Restarts = cmp.Or(c.Restarts, choosingRestarts)
	if err := c.choose(ctx); err != nil {
		return plan{}, err
	}
	t, n := c.best, len(j.Data.Y)
	t.Encoding = guessHidden(ctx, t.member, t.Encoding, t.Data.X, func(d int) bool { return !t.hasGaps(d) && !j.Data.Columns[d].IsCategory() })
	tunedRows := len(t.rows)
	c.extend(ctx, t, frame.All(n))
	if j.Summable {
		copies = nil // sums cannot know a copy
	}
	choices := append(j.inputChoices(t.recipe), j.targetChoices(t.recipe, len(copies))...)
	p, err := j.planChosen(ctx, t, tunedRows)
	if err != nil {
		return p, err
	}
	p.choices, p.warnings = append(choices, p.choices...), t.wildWarnings()
	widening := t.widening(p.averaged != nil, copies)
	for _, m := range append(p.averaged, &p.draft.member) {
		m.Widening = widening
	}
	return p, nil
}

// planChosen takes the chosen trial to all the rows: with the values that it has, or
// through an engine that can tune them on more.
func (j job) planChosen(ctx context.Context, t *trial, tunedRows int) (plan, error) {
	r, n := t.recipe, len(j.Data.Y)
	if j.Summable || n > denseTableRows || len(j.Data.X) == 1 && n > route.PilotRows {
		if r.Engine = ""; j.Summable {
			r.Engine = catalog.Sparse
		}
		return j.planEngine(ctx, r)
	}
	d, err := j.draft(r)
	if err != nil {
		return plan{}, err
	}
	p := plan{draft: d, optima: slices.Clone(t.tuned.optima)}
	for k := range p.optima {
		// A climb that ran out of evaluations was moving what no prediction depends on.
		p.optima[k].Theta, p.optima[k].Converged = carry(t.tuned.draft, p.optima[k].Theta, d), true
	}
	if tunedRows < n-len(j.Data.Copies()) {
		p.notes = []string{j.sampleNote(tunedRows)}
	}
	return j.average(ctx, p)
}

// chooser holds the best trial so far, or the first error.
type chooser struct {
	*trials
	best *trial
	err  error
}

// try keeps a change if it gains so many nats, and reports whether it did. One that
// cannot be computed is no gain.
func (c *chooser) try(ctx context.Context, gain float64, sweeps int, change func(*trial)) bool {
	if c.err != nil {
		return false
	}
	t, err := c.vary(ctx, c.best, sweeps, change)
	if err != nil && !errors.Is(err, engine.ErrNumerical) {
		c.err = err
	}
	if err != nil || !(t.score >= c.best.score+gain) {
		return false
	}
	c.best = t
	return true
}

func (c *chooser) choose(ctx context.Context) error {
	always := math.Inf(-1)
	r, transforms, crowded := c.regression(cov.Tree{}), powers(c.Data.Y), c.crowded()
	r.Transform, r.Encoding = transforms[0], encode.New(c.Data.Frame)
	r.Kernel = surface("matern52", frame.Frame{Columns: r.Encoding.Columns(c.Data.Columns)}, crowded)
	if c.Bounds == "" {
		r.Limits = findLimits(frame.Pick(c.Data.Y, frame.Others(len(c.Data.Y), c.Obvious(c.Data.Y))))
	}
	if c.best, c.err = c.first(ctx, r, c.sample(choosingRows)); c.err != nil || len(c.distinct) < leastChoosingRows || c.Data.ConstantTarget() {
		return c.err
	}
	if suspects := c.best.suspects(); len(suspects) > len(c.best.wild) {
		c.try(ctx, leastGain, 3, func(t *trial) { t.wild = suspects })
	}
	for k, transform := range transforms[1:] {
		gain := 0.0
		if c.best.recipe.Transform == obs.None {
			gain = leastGain
		} else if transform == obs.None {
			gain = -leastGain
		}
		if !c.try(ctx, gain, 4, func(t *trial) { t.retransform(transform) }) && k == 0 && !transforms[0].Floored {
			break // the last lies beyond the one that lost
		}
	}
	for range min(2, 2*len(crowded)) {
		c.try(ctx, always, 2, func(t *trial) { c.fitEffects(ctx, t, crowded) })
	}
	if r.Encoding.Warps() {
		c.try(ctx, -leastGain/2, 1, func(t *trial) { t.Encoding = t.Encoding.Unwarped() })
	}
	if len(c.Data.X)-len(crowded) > 1 {
		c.try(ctx, leastGain, 1, func(t *trial) {
			t.recipe.Kernel = withParts(t.recipe.Kernel, t.tuned.draft.frame, t.member.Hyper.Kernel)
		})
	}
	c.chooseRoughness(ctx)
	if rows := c.sample(refiningRows); len(rows) > len(c.best.rows) {
		c.try(ctx, always, 1, func(t *trial) { c.extend(ctx, t, rows) })
	}
	c.chooseNoise(ctx)
	return c.err
}

func (c *chooser) chooseRoughness(ctx context.Context) {
	for _, family := range []string{"matern32", "matern12"} {
		if !c.try(ctx, leastGain, 1, func(t *trial) { t.recipe.Kernel = withSurface(t.recipe.Kernel, family) }) {
			return
		}
	}
}

func (c *chooser) chooseNoise(ctx context.Context) {
	varied := *c.best
	if varied.varies = true; c.revise(ctx, &varied) && varied.LogNoise != nil {
		c.try(ctx, leastGain, 1, func(t *trial) { *t = varied })
	}
	if c.best.LogNoise == nil && c.best.recipe.Transform == obs.None && c.best.hasHeavyTails() {
		c.try(ctx, 2*leastGain, 4, func(t *trial) {
			t.recipe.Likelihood = obs.Student{}.With([]float64{obs.Noise(t.recipe.Likelihood), 5})
			t.cavities = slices.Clone(t.cavities)
			t.reviseTails(t.cavities)
			c.revise(ctx, t)
		})
	}
}

// retransform forgets what was on the old transform's scale.
func (t *trial) retransform(to *obs.Transform) {
	t.recipe.Transform, t.StandIns, t.LogRatio, t.Encoding = to, nil, 0, slices.Clone(t.Encoding)
	for d := range t.Encoding {
		t.Encoding[d].Hidden = 0
	}
}

// standardErrors are those of the rows that are not wild, in size.
func (t *trial) standardErrors() (rows []int, sizes []float64) {
	rows, sizes, variances := t.misses(t.cavities)
	for k := range sizes {
		sizes[k] = math.Sqrt(sizes[k] / variances[k])
	}
	return rows, sizes
}

// suspects adds to the wild rows those few whose errors dwarf the usual one. Several such
// rows inflate the noise, and so hide each other from a plain test.
func (t *trial) suspects() []int {
	const normalMedian, mostShare = 0.674, 0.05
	rows, sizes := t.standardErrors()
	order := frame.Ascending(sizes)
	usual, suspects := sizes[order[len(order)/2]]/normalMedian, slices.Clone(t.wild)
	for _, k := range order[len(order)-1-int(mostShare*float64(len(order))):] {
		if sizes[k] > suspectError*usual {
			suspects = append(suspects, rows[k])
		}
	}
	slices.Sort(suspects)
	return suspects
}

func (t *trial) hasHeavyTails() bool {
	const leastKurtosis = 4.5
	_, sizes := t.standardErrors()
	floats.Mul(sizes, sizes)
	return len(t.wild) > 2 || floats.Dot(sizes, sizes)*float64(len(sizes)) > leastKurtosis*math.Pow(floats.Sum(sizes), 2)
}
