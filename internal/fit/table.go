package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// planTable chooses the whole model of a measured target. It starts from the likeliest,
// and tries one change at a time on a sample, keeping those under which the rows predict
// each other better. Then it tunes the winner on more rows.
func (j job) planTable(ctx context.Context) (plan, error) {
	copies := j.Data.Copies()
	c := chooser{trials: j.newTrials(len(j.Data.Y) >= leastChoosingRows, copies)}
	c.Restarts = cmp.Or(c.Restarts, j.choosingRestarts())
	if err := c.choose(ctx); err != nil {
		return plan{}, err
	}
	t := c.onAllRows(ctx)
	if c.err != nil {
		return plan{}, c.err
	}
	if j.Summable {
		copies = nil // sums cannot know a copy
	}
	p, err := c.planChosen(ctx, t)
	if err != nil {
		return p, err
	}
	p.choices, p.warnings = slices.Concat(j.inputChoices(t.recipe), j.targetChoices(t, len(copies)), p.choices), t.wildWarnings()
	if j.isLarge() {
		return p, nil // widened by its patches
	}
	widening := t.widening(p.averaged != nil, copies)
	for _, m := range append(p.averaged, &p.draft.member) {
		m.Widening = widening
	}
	return p, nil
}

// onAllRows is the best trial on all the rows, ready for a gap in any input.
func (c *chooser) onAllRows(ctx context.Context) *trial {
	t := c.extendToAll(ctx)
	if c.err == nil {
		t.Encoding = guessHidden(ctx, t.member, t.Encoding, t.Data.X, func(d int) bool { return !c.best.hasGaps(d) && !c.Data.Columns[d].IsCategory() })
	}
	return t
}

// planChosen takes the chosen trial to all the rows: with the values that it has, or
// through an engine that can tune them on more.
func (c *chooser) planChosen(ctx context.Context, t *trial) (plan, error) {
	j := c.job
	if j.isLarge() {
		return c.planLargeTable(ctx, t)
	}
	d, err := j.draft(t.recipe)
	if err != nil {
		return plan{}, err
	}
	p := plan{draft: d, optima: slices.Clone(t.tuned.optima)}
	for k := range p.optima {
		p.optima[k].Theta = carry(t.tuned.draft, p.optima[k].Theta, d)
	}
	if tunedRows := len(t.tuned.draft.Rows.Y); tunedRows < len(c.distinct) {
		p.notes = []string{j.sampleNote(tunedRows)}
	}
	if len(c.distinct) >= max(leastSettlingRows, settlingRowsPerSlot*len(d.Slots())) {
		return p, nil
	}
	return j.average(ctx, p)
}

// chooser holds the best trial so far, or the first error.
type chooser struct {
	*trials
	best *trial
	err  error
	// reviewed is how many rows were wild when readmit last saw them.
	reviewed int
}

// always is a gain that any change makes.
var always = math.Inf(-1)

// try keeps a change if it gains so many nats, and reports whether it did. One that
// cannot be computed is no gain.
func (c *chooser) try(ctx context.Context, gain float64, sweeps int, change func(*trial)) bool {
	if c.err != nil {
		return false
	}
	t, err := c.vary(ctx, c.best, sweeps, c.best.score+gain, change)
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
	r, crowded := c.regression(cov.Tree{}), c.crowded()
	r.Encoding = encode.New(c.Data.Frame)
	r.Kernel = surface("matern52", frame.Frame{Columns: r.Encoding.Columns(c.Data.Columns)}, crowded)
	if c.isWide() {
		if r, c.err = c.narrowSurface(ctx, r); c.err != nil {
			return c.err
		}
	}
	if c.Bounds == "" {
		if err := c.findStrays(ctx, r); err != nil {
			return err
		}
	}
	usual := c.usualTargets()
	if c.Bounds == "" {
		r.Limits = findLimits(usual)
	}
	transforms := powers(usual)
	r.Transform = transforms[0]
	if c.best, c.err = c.first(ctx, r, c.sample(choosingRows)); c.err != nil || len(c.distinct) < leastChoosingRows || c.Data.ConstantTarget() {
		return c.err
	}
	if suspects := c.best.suspects(); len(suspects) > len(c.best.wild) {
		c.try(ctx, leastGain, 3, func(t *trial) { t.wild = suspects })
	}
	c.readmit(ctx)
	c.reviewed = len(c.best.wild)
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
	// Parts go first, lest the surface spend itself on a wave that a curve could take.
	several := len(c.Data.X)-len(crowded) > 1
	parted := several && c.chooseParts(ctx)
	if c.seekDetail(ctx) && several && !parted {
		c.chooseParts(ctx)
	}
	if len(c.Data.X) > len(crowded) {
		c.chooseRoughness(ctx)
	}
	if rows := c.sample(refiningRows); len(rows) > len(c.best.rows) {
		c.try(ctx, always, 1, func(t *trial) { c.extend(ctx, t, rows) })
	}
	if c.chooseNoise(ctx); !c.best.optimum().Converged {
		c.try(ctx, always, 1, func(t *trial) { t.thorough = true })
	}
	return c.err
}

// chooseParts keeps them if either leave-one-out or the evidence is clear. Where rows have
// near twins the first says little of the function between them.
func (c *chooser) chooseParts(ctx context.Context) (kept bool) {
	plain := c.best
	parted := withParts(plain.Kernel, plain.tuned.draft.frame, plain.member.Hyper.Kernel)
	gain := max(leastGain, gainPerPart*float64(len(parted.Terms)-1))
	if c.isLarge() {
		// They cost much there, and the more rows there are the less the surface needs them.
		gain = decisiveEvidence * min(max(1, float64(len(c.Data.Y))/denseTableRows), mostPartsHandicap)
	}
	if !c.try(ctx, -gain, 1, func(t *trial) { t.Kernel = parted }) {
		return false
	}
	switch evidence := c.best.optimum().Score - plain.optimum().Score; {
	case max(evidence, c.best.score-plain.score) < gain:
		c.best = plain
	case evidence >= decisiveEvidence:
		// The surface is handing over to them, along a valley that is nearly flat.
		c.try(ctx, always, 1, func(t *trial) { t.thorough = true })
	}
	return c.best != plain
}

func (c *chooser) chooseRoughness(ctx context.Context) {
	for _, family := range []string{"matern32", "matern12"} {
		if !c.try(ctx, leastGain, 1, func(t *trial) { t.Kernel = withSurface(t.Kernel, family) }) {
			return
		}
	}
}

// chooseNoise refuses a kind of noise under which the errors grow.
func (c *chooser) chooseNoise(ctx context.Context) {
	plain, varied := c.best, *c.best
	keep := func(gained bool) bool {
		if gained && c.best.errorSize(plain.wild) > mostErrorGrowth*plain.errorSize(plain.wild) {
			c.best = plain
		}
		return c.best != plain
	}
	if varied.varies = true; c.revise(ctx, &varied) && varied.LogNoise != nil && keep(c.try(ctx, leastGain, 1, func(t *trial) { *t = varied })) {
		return
	}
	if plain.recipe.Transform == obs.None && plain.hasHeavyTails() {
		keep(c.try(ctx, 2*leastGain, 4, func(t *trial) {
			t.recipe.Likelihood = obs.Student{}.With([]float64{obs.Noise(t.recipe.Likelihood), 5})
			t.cavities = slices.Clone(t.cavities)
			t.reviseTails(t.cavities)
			c.revise(ctx, t)
		}))
	}
}

// errorSize is the root of the sum of the squared errors, but for some rows and those on a limit.
func (t *trial) errorSize(leftOut []int) (size float64) {
	for _, i := range frame.Others(len(t.rows), leftOut) {
		if !t.Limits.Reached(t.Data.Y[i]) {
			size = math.Hypot(size, t.miss(i))
		}
	}
	return size
}

// retransform forgets what was on the old transform's scale.
func (t *trial) retransform(to *obs.Transform) {
	t.recipe.Transform, t.StandIns, t.LogRatio, t.Encoding = to, nil, 0, slices.Clone(t.Encoding)
	for d := range t.Encoding {
		t.Encoding[d].Hidden = 0
	}
}
