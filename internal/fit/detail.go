package fit

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/screen"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// seekDetail climbs again, from a surface with some short lengths, and reports whether that gained.
// A climb from long ones may take a wave for noise, and then has no slope that leads to it.
func (c *chooser) seekDetail(ctx context.Context) bool {
	short := c.best.tooLong(ctx)
	if short == nil {
		return false
	}
	d, theta := c.best.tuned.draft, slices.Clone(c.best.optimum().Theta)
	slots, surface := d.Slots(), d.Kernel.Summands()[0]
	for _, i := range surface.Slots["length"] {
		if theta[i] = max(theta[i], slots[i].Start); slices.Contains(short, i) {
			theta[i] = shortLength * d.frame.Columns[slots[i].Column].Spread
		}
	}
	for _, i := range []int{surface.Slots["scale"][0], len(d.Kernel.Slots)} { // the second is the noise
		theta[i] = slots[i].Start
	}
	return c.try(ctx, leastGain, 1, func(t *trial) { t.tuned.optima = []tune.Optimum{{Theta: theta}} })
}

// tooLong returns the slots of the surface's lengths that may hide some detail, as the errors show.
func (t *trial) tooLong(ctx context.Context) (lengths []int) {
	d, rows := t.tuned.draft, frame.Others(len(t.rows), t.wild)
	_, spread := frame.Moments(frame.Pick(d.Rows.Y, rows))
	unexplained := t.errorSize(t.wild) / (spread * math.Sqrt(float64(len(rows))))
	if !(unexplained > leastDetail) {
		return nil
	}
	var numbers frame.Frame
	for _, i := range d.Kernel.Summands()[0].Slots["length"] {
		if k := d.Kernel.Slots[i].Column; k >= 0 && !d.frame.Columns[k].IsCategory() {
			lengths = append(lengths, i)
			numbers.Columns, numbers.X = append(numbers.Columns, d.frame.Columns[k]), append(numbers.X, frame.Pick(d.frame.X[k], rows))
		}
	}
	if lengths == nil {
		return nil
	}
	misses := make([]float64, len(rows))
	for k, i := range rows {
		misses[k] = t.recipe.Transform.Forward(t.Data.Y[i]) - t.cavities[i].Function.Mean
	}
	switch telling := screen.Telling(ctx, numbers, misses); {
	case telling != nil:
		return frame.Pick(lengths, telling[:min(len(telling), mostDetailed)])
	case unexplained > mostlyNoise && len(lengths) <= mostResolved:
		return lengths
	}
	return nil
}
