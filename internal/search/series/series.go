// Package series chooses and tunes the model of a time series, in time linear in its rows.
//
// There is one structure: a trend, variation about it, seasons, days of the calendar, drivers
// and noise, under one prior. The trend, the variation and the drift of a season are
// a few Markov states. All else is features with normal weights, which one pass of a Kalman
// filter whitens beside the target.
//
// The same pass, run backwards, tests every row and every day of the calendar against the
// rest. What stands out becomes a recurring date, a shift of the level, or an episode that is
// set aside.
//
// Evidence rewards predicting the next row, and says little about the far future. So the answer
// is an average over kinds of trend and transforms, each written as an ordinary kernel.
package series

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Settings steer the choice.
type Settings struct {
	// Budget is the most models to tune, and at least 1.
	Budget int
	// Transform is the one to model the target under. If it is nil, none, root and log compete.
	Transform *obs.Transform
	Limits    *obs.Limits
	// Noise is the user's standard deviation of the noise; zero has it fitted.
	Noise param.Value
	// Holidays and Events are rules for package days. They need dates.
	Holidays, Events []string
	// Screening is for a model that is to judge its own rows, so that no odd day may explain itself.
	Screening bool
	// Siblings, if set, are other series like this one.
	Siblings *Siblings
	// Progress, if set, is told of the budget spent.
	Progress func(done, total int)
}

// Result is the models to average, the best first, and the rows that none of them learns from.
type Result struct {
	Candidates []Candidate
	Episodes   []Episode
	// Unseen names the holidays and events to come whose effects no row shows.
	Unseen []string
}

// Fit takes time as the first input, and any others as drivers. The result depends neither on
// the order of the rows nor, beyond rounding, on their units.
func Fit(ctx context.Context, f frame.Frame, y, knownVariance []float64, settings Settings) (Result, error) {
	c := newChooser(f, y, knownVariance, settings)
	if err := c.structure(ctx); err != nil {
		return Result{}, err
	}
	rivals, err := c.rivals(ctx)
	if err != nil {
		return Result{}, err
	}
	if c.Progress != nil {
		c.Progress(c.Budget, c.Budget)
	}
	return c.result(ctx, rivals, y), ctx.Err()
}

// chooser is the state of one Fit.
type chooser struct {
	Settings
	*rows
	best  *fit
	aside []bool
	// horizon is the age, in rows, over which a row comes to count less. It is infinite until the
	// structure is settled.
	horizon float64
	// uncurved gives drivers straight effects alone.
	uncurved bool
	believed []Episode
	spent    int
}

func newChooser(f frame.Frame, y, knownVariance []float64, settings Settings) *chooser {
	c := &chooser{Settings: settings, horizon: math.Inf(1), rows: newRows(f, y, knownVariance, settings.Siblings)}
	if s := c.Siblings; s != nil && math.Abs(c.axis.Step/s.sampling.Step-1) > 0.1 {
		c.Siblings = nil
	}
	c.setAsideObvious()
	return c
}

// structure settles which parts the model has, and which rows it learns from.
func (c *chooser) structure(ctx context.Context) error {
	for _, stage := range []func(context.Context) error{c.begin, c.addSeasons, c.explainSurprises, c.dropSeasons} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// transforms lists those that differ enough over the rows now kept to be worth trying.
func (c *chooser) transforms(m model) []*obs.Transform {
	const leastRows, leastRatio = 5, 1.25
	y := kept(c.y, c.aside)
	switch {
	case c.Transform != nil:
		return []*obs.Transform{c.Transform}
	case m.siblings != nil && m.siblings.transform != nil && len(y) < youngRows && slices.Min(y) > 0:
		return []*obs.Transform{m.siblings.transform}
	case len(y) < leastRows || slices.Min(y) < 0 || slices.Max(y) <= leastRatio*slices.Min(y):
		return []*obs.Transform{obs.None}
	}
	return obs.Powers(y)
}

func (c *chooser) canTune() bool { return c.spent < c.Budget }

func (c *chooser) tune(ctx context.Context, f *fit) (*fit, error) {
	if c.spent++; c.Progress != nil {
		c.Progress(min(c.spent, c.Budget), c.Budget)
	}
	return f, f.settle(ctx)
}

// retarget solves a model under each transform that suits the rows now kept.
func (c *chooser) retarget(ctx context.Context, m model) (fits []*fit, err error) {
	for _, transform := range c.transforms(m) {
		f := newFit(m, c.newTarget(m, transform))
		if err := f.rescale(ctx); err != nil {
			return nil, err
		}
		fits = append(fits, f)
	}
	return fits, nil
}

// adopt tunes a model, under the transform that best suits its ordinary rows.
func (c *chooser) adopt(ctx context.Context, m model) error {
	if err := m.checkSize(); err != nil {
		return err
	}
	fits, err := c.retarget(ctx, m)
	if err == nil {
		c.best, err = c.tune(ctx, slices.MaxFunc(fits, func(a, b *fit) int { return cmp.Compare(a.robustEvidence(), b.robustEvidence()) }))
	}
	return err
}

// robustEvidence gives the errors heavy tails, so that a few surprises cannot choose the transform.
func (f *fit) robustEvidence() float64 {
	const freedom = 4
	scale := f.scale()
	sum := f.evidence + f.logRatio + f.misfit/2
	for _, e := range kept(f.errors, f.aside) {
		sum -= math.Log(scale) + (freedom+1)/2.0*math.Log1p(e*e/(scale*scale*freedom))
	}
	return sum
}

// plain has the calendar's seasons. Plain numbers have none until the data shows them.
func (c *chooser) plain() model {
	m := c.withOccasions(c.withOccasions(c.newModel(), c.Holidays), c.Events)
	if c.axis.Dated {
		for _, cycle := range c.axis.Customary(leastCycles) {
			m = c.withSeason(m, cycle)
		}
		for i := range m.blocks { // lest its drift take up a strong season
			if b := &m.blocks[i]; b.role == season {
				b.size.log = math.Log(0.5) - m.unit.log
			}
		}
	} else if c.Budget == 1 { // then the likeliest season is the best guess
		for _, cycle := range c.suggest(c.y) {
			return c.withSeason(m, cycle)
		}
	}
	return m
}

// begin borrows from any siblings, unless the series shows that it is not like them.
func (c *chooser) begin(ctx context.Context) error {
	if c.Siblings == nil {
		return c.adopt(ctx, c.plain())
	}
	if err := c.adopt(ctx, c.borrowing()); err != nil || !c.canTune() || c.best.kept < leastJudged {
		return err
	}
	borrowed := c.best
	err := c.adopt(ctx, c.plain())
	if err == nil && c.best.score < borrowed.score+alike {
		c.best = borrowed
	}
	return err
}
