package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// OutsideWarnings names, for a few inputs, the first point that lies beyond the training
// rows by over half their range, as given or as the model warps it. Lines may be nil.
func (p *Posterior) OutsideWarnings(x frame.Points, lines []int) (warnings []string) {
	const margin, mostNamed = 0.5, 3
	for d, c := range p.Data.Columns {
		beyond := func(v, low, high float64) bool { return math.Max(low-v, v-high) > margin*(high-low) }
		warp := func(v float64) float64 { return p.Best().Encoding.Warp(d, v) }
		i := slices.IndexFunc(x[d], func(v float64) bool {
			return !c.IsCategory() && (v < c.Min || v > c.Max) && (beyond(v, c.Min, c.Max) || beyond(warp(v), warp(c.Min), warp(c.Max)))
		})
		if i >= 0 && len(warnings) < mostNamed {
			warnings = append(warnings, fmt.Sprintf("%s is the first with %s far outside the training data (%s, against %s to %s); such a prediction rests on the model's form, not on any row",
				checked.Place(i, x.Len(), lines), c.Name, c.Format(x[d][i]), c.Format(c.Min), c.Format(c.Max)))
		}
	}
	return warnings
}
