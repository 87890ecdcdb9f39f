package fit

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
)

// A wild row has a target that is a slip, and the model does not learn from it.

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

// voidWild gives the wild rows stand-ins that teach nothing, before there is a fit to
// say what they should have been.
func (t *trial) voidWild() error {
	if len(t.wild) == 0 {
		return nil
	}
	y := slices.Clone(t.Data.Y)
	for _, i := range t.wild {
		y[i] = 1 // which every transform takes
	}
	y, err := t.recipe.Transform.Apply(y, t.Data.Target)
	if err != nil {
		return err
	}
	standIns := slices.Clone(t.StandIns)
	for i := len(standIns); i < len(y); i++ {
		standIns = append(standIns, obs.StandIn{Value: y[i]})
	}
	level, spread := obs.Gaussian{}.Typical(frame.Pick(y, frame.Others(len(y), t.wild)), 0)
	for _, i := range t.wild {
		standIns[i] = obs.Void(level, spread)
	}
	t.StandIns = standIns
	return nil
}

// miss is the size of row i's error after the transform.
func (t *trial) miss(i int) float64 {
	return math.Abs(t.recipe.Transform.Forward(t.Data.Y[i]) - t.cavities[i].Function.Mean)
}

// readmit takes back the wild rows that predict each other, as those of a rare level or
// of a narrow peak do and slips do not. It reports whether there were any.
func (c *chooser) readmit(ctx context.Context) bool {
	strays := slices.DeleteFunc(slices.Clone(c.best.wild), func(i int) bool { return !c.isStray(c.best.Data.Y[i]) })
	if c.err != nil || len(c.best.wild)-len(strays) < 2 {
		return false
	}
	voided := c.best
	if !c.try(ctx, always, 1, func(t *trial) { t.wild, t.StandIns, t.LogRatio = strays, nil, 0 }) {
		return false
	}
	wild := slices.DeleteFunc(slices.Clone(voided.wild), func(i int) bool { return !slices.Contains(strays, i) && 2*c.best.miss(i) < voided.miss(i) })
	if len(wild)+2 > len(voided.wild) {
		c.best = voided
		return false
	}
	if revised := *c.best; c.revise(ctx, &revised) {
		c.try(ctx, always, 2, func(t *trial) { *t = revised })
	}
	if len(wild) > len(strays) {
		c.try(ctx, leastGain, 3, func(t *trial) { t.wild = wild })
	}
	return true
}

// extendToAll returns the best trial on all the rows. Those that first look wild there may
// be of a kind that the sample lacked, so they join it and may be readmitted.
func (c *chooser) extendToAll(ctx context.Context) *trial {
	const mostReviewed = 200
	all := *c.best
	c.extend(ctx, &all, frame.All(len(c.Data.Y)))
	if len(all.wild) <= c.reviewed {
		return &all
	}
	best := c.best
	review := func(sample []int) bool {
		rows, joined := slices.Concat(sample, frame.Pick(all.wild, frame.Spaced(len(all.wild), mostReviewed))), *best
		slices.Sort(rows)
		c.extend(ctx, &joined, slices.Compact(rows))
		c.best = &joined
		return c.readmit(ctx)
	}
	// Most are slips, which the smaller sample shows for far less.
	if few := c.sample(choosingRows); (len(few) == len(best.rows) || review(few)) && review(best.rows) {
		best, all = c.best, *c.best
		c.extend(ctx, &all, frame.All(len(c.Data.Y)))
	}
	c.best = best
	return &all
}

func (ts *trials) isStray(y float64) bool { return y <= ts.highestStray }

// findStrays looks for a few targets that are not positive and lie far below all the rest,
// such as a slip of the sign or a code for a gap. They are wild from the start, and so do
// not rule out a floor or a logarithm, unless a plain model predicts them.
func (c *chooser) findStrays(ctx context.Context, plain recipe) error {
	const leastRows, rowsPerStray, leastGap = 20, 15, 2
	sorted := slices.Sorted(slices.Values(c.Data.Y))
	count, _ := slices.BinarySearch(sorted, math.SmallestNonzeroFloat64)
	rest := sorted[count:]
	if count == 0 || len(rest) < max(leastRows, rowsPerStray*count) || count > 1 && sorted[count-1] == 0 ||
		rest[0]-sorted[count-1] <= leastGap*(rest[max(5, len(rest)/10)]-rest[0]) {
		return nil
	}
	order := frame.Ascending(c.Data.Y)
	rows := slices.Concat(c.sample(choosingRows), frame.Pick(order, frame.Spaced(count, choosingRows/10)))
	slices.Sort(rows)
	t, err := (&trials{job: c.job}).first(ctx, plain, slices.Compact(rows))
	if err != nil {
		return err
	}
	var missed, depth float64
	for i, y := range t.Data.Y {
		if y <= 0 {
			missed, depth = missed+t.miss(i), depth+rest[0]-y
		}
	}
	if 2*missed > depth {
		c.highestStray = sorted[count-1]
	}
	return nil
}

// usualTargets leaves out the strays, and a value so high that it would hide a cap.
func (ts *trials) usualTargets() []float64 {
	y := ts.Data.Y
	high := slices.DeleteFunc(ts.Obvious(y), func(i int) bool { return y[i] <= 0 })
	return slices.DeleteFunc(frame.Pick(y, frame.Others(len(y), high)), ts.isStray)
}

func (t *trial) wildWarnings() []string { return model.WildWarnings(t.Data, t.wild, t.cavities) }
