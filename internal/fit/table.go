package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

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
	if c.Restarts == 0 {
		c.Restarts = int(ex("R", 2))
	}
	if err := c.choose(ctx); err != nil {
		return plan{}, err
	}
	t, n := c.best, len(j.Data.Y)
	t.Encoding = t.guessHidden(ctx, func(d int) bool { return !t.hasGaps(d) && !j.Data.Columns[d].IsCategory() })
	tuned, tunedRows := t.tuned, len(t.rows)
	c.extend(ctx, t, frame.All(n))
	p, err := plan{}, error(nil)
	if r := t.recipe; j.Summable || n > denseTableRows || len(j.Data.X) == 1 && n > route.PilotRows {
		if r.Engine = ""; j.Summable {
			r.Engine, copies = catalog.Sparse, nil // sums cannot know a copy
		}
		p, err = j.planEngine(ctx, r)
	} else if p.draft, err = j.draft(r); err == nil {
		p.optima = slices.Clone(tuned.optima)
		for k := range p.optima {
			p.optima[k].Theta = carry(tuned.draft, p.optima[k].Theta, p.draft)
		}
		if p.averaged = n <= int(ex("A", mostAveragedRows)) && j.tunes() && !j.Data.ConstantTarget(); tunedRows < n-len(copies) {
			p.notes = []string{fmt.Sprintf("the kernel was tuned on %d of the %d rows, and the model uses them all", tunedRows, n)}
		}
	}
	p.choices, p.warnings = append(j.inputChoices(t.recipe), j.targetChoices(t.recipe, len(copies), p.averaged)...), t.wildWarnings()
	return p, err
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
	start := time.Now()
	t, err := c.vary(ctx, c.best, sweeps, change)
	if ex("V", 0) > 0 && err == nil {
		fmt.Fprintf(os.Stderr, "try n=%d %s warps=%v %s terms=%d vary=%v %s wild=%d: loo %+.1f ev %+.1f rmse %.4g %v\n", len(t.rows), t.recipe.Transform.Name, t.Encoding.Warps(), t.recipe.Kernel.Operands("+")[0].Name, len(t.recipe.Kernel.Operands("+")), t.LogNoise != nil, t.recipe.Likelihood.Traits().Name, len(t.wild), t.score-c.best.score, t.evidence()-c.best.evidence(), t.rmse(), time.Since(start).Round(time.Millisecond))
	}
	if err != nil && !errors.Is(err, engine.ErrNumerical) {
		c.err = err
	}
	if err != nil || !(t.score >= c.best.score+gain) {
		return false
	}
	c.best = t
	return true
}

func (t *trial) evidence() float64 {
	return t.tuned.optima[0].Score + t.LogRatio + t.recipe.Transform.LogJacobian(t.Data.Y)
}

func (t *trial) rmse() (sum float64) {
	for _, i := range frame.Others(len(t.rows), t.wild) {
		mean, _ := obs.Mixture(t.cavities[i : i+1]).Moments()
		sum += (mean - t.Data.Y[i]) * (mean - t.Data.Y[i])
	}
	return math.Sqrt(sum / float64(len(t.rows)-len(t.wild)))
}

func (c *chooser) choose(ctx context.Context) error {
	always := math.Inf(-1)
	r, transforms, crowded := c.regression(cov.Tree{}), powers(c.Data.Y), c.crowded()
	r.Transform, r.Encoding = transforms[0], encode.New(c.Data.Frame)
	r.Kernel = surface("matern52", frame.Frame{Columns: r.Encoding.Columns(c.Data.Columns)}, crowded)
	if c.Bounds == "" {
		r.Limits = findLimits(c.Data.Y)
	}
	start := time.Now()
	if c.best, c.err = c.first(ctx, r, c.sample(int(ex("N1", choosingRows)))); c.err != nil || len(c.distinct) < leastChoosingRows || c.Data.ConstantTarget() {
		return c.err
	}
	if ex("V", 0) > 0 {
		fmt.Fprintln(os.Stderr, "first", r.Transform.Name, r.Encoding.Warps(), r.Limits, c.best.rmse(), time.Since(start))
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
		c.try(ctx, ex("SG", -leastGain), 1, func(t *trial) {
			t.recipe.Kernel = withParts(t.recipe.Kernel, t.tuned.draft.frame, t.member.Hyper.Kernel)
		})
	}
	c.chooseRoughness(ctx)
	if rows := c.sample(int(ex("N2", refiningRows))); len(rows) > len(c.best.rows) {
		c.try(ctx, always, 1, func(t *trial) { c.extend(ctx, t, rows) })
	}
	if ex("VN", 1) > 0 {
		c.chooseNoise(ctx)
	}
	return c.err
}

func (c *chooser) chooseRoughness(ctx context.Context) {
	for _, family := range []string{"matern32", "matern12"} {
		if !c.try(ctx, ex("RG", leastGain), 1, func(t *trial) { t.recipe.Kernel = withSurface(t.recipe.Kernel, family) }) {
			return
		}
	}
}

func (c *chooser) chooseNoise(ctx context.Context) {
	varied := *c.best
	if varied.varies = true; c.revise(ctx, &varied) && varied.LogNoise != nil {
		c.try(ctx, leastGain, int(ex("VS", 3)), func(t *trial) { *t = varied })
	}
	if c.best.LogNoise == nil && c.best.recipe.Transform == obs.None && c.best.hasHeavyTails() && ex("T", 1) > 0 {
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
