package fit

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/search/screen"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// seekDetail climbs again, from short lengths. A climb from long ones may take a wave for noise,
// and then has no slope that leads to it. The errors show in which inputs to look.
func (c *chooser) seekDetail(ctx context.Context) {
	t, slots := c.best, c.best.tuned.draft.Slots()
	short := t.tooLong(ctx)
	if short == nil {
		return
	}
	theta := param.Starts(slots)
	for i, slot := range slots {
		if slices.Contains(short, i) {
			theta[i] = shortLength * t.tuned.draft.frame.Columns[slot.Column].Spread
		} else if slot.Role == param.Length {
			theta[i] = max(theta[i], t.optimum().Theta[i])
		}
	}
	c.try(ctx, leastGain, 1, func(t *trial) { t.tuned.optima = []tune.Optimum{{Theta: theta}} })
}

// tooLong returns the slots of the lengths that may hide some detail.
func (t *trial) tooLong(ctx context.Context) (lengths []int) {
	d, rows := t.tuned.draft, frame.Others(len(t.rows), t.wild)
	_, spread := frame.Moments(frame.Pick(d.Rows.Y, rows))
	unexplained := t.errorSize(t.wild) / (spread * math.Sqrt(float64(len(rows))))
	if !(unexplained > leastDetail) {
		return nil
	}
	var numbers frame.Frame
	for i, slot := range d.Slots() {
		if k := slot.Column; slot.Role == param.Length && k >= 0 && !d.frame.Columns[k].IsCategory() {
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
