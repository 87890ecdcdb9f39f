package series

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// excursion returns the rows from the sharpest jump until the series is back where it was, if
// the jump stands out and the way back is neither short nor most of the series.
func (f *fit) excursion() (_ surprise, found bool) {
	const sharp, leastRows, leastAfter = 6, 4, 3
	var rows []int
	var values, jumps []float64
	residual := f.residual()
	for t := range f.z {
		if !f.aside[t] {
			rows, values = append(rows, t), append(values, simd.Dot(residual, f.columns.Row(t)))
		}
	}
	from := 0
	for i := range values {
		if jumps = append(jumps, values[i]-values[max(i-1, 0)]); math.Abs(jumps[i]) > math.Abs(jumps[from]) {
			from = i
		}
	}
	usual := typical(jumps)
	if !(math.Abs(jumps[from]) > sharp*usual) {
		return surprise{}, false
	}
	length := slices.IndexFunc(values[from:], func(v float64) bool { return (v-values[from-1])*math.Copysign(1, jumps[from]) < usual })
	if length < leastRows || length > f.kept/3 || from+length+leastAfter > f.kept {
		return surprise{}, false
	}
	return surprise{from: rows[from], to: rows[from+length]}, true
}

// tryRecovery sets an excursion aside if the other rows then gain enough. One that ends by degrees
// passes for a trend that wanders widely, so only tuning without it shows the gain. Its own rows
// are priced as a walk with steps of their own size.
func (c *chooser) tryRecovery(ctx context.Context, e surprise) error {
	before, aside := c.best, slices.Clone(c.aside)
	var squares, rows, measured float64
	for t := e.from; t < e.to; t++ {
		if !aside[t] {
			change := c.y[t] - c.y[t-1]
			squares, rows = squares+change*change, rows+1
			if !c.Limits.Reached(c.y[t]) {
				measured++
			}
		}
	}
	if squares == 0 || !c.canTune() || c.Noise.Given() {
		return nil
	}
	price := measured*(1+math.Log(2*math.Pi*squares/rows))/2 + math.Log(float64(before.kept)) + 2*math.Log(rows) + episodePrice
	for t := e.from; t < e.to; t++ {
		c.aside[t] = true
	}
	m := before.model.clone()
	m.blocks = slices.DeleteFunc(m.blocks, func(b block) bool {
		return b.role == shift && b.features[0][e.to]-b.features[0][e.from-1] > 0.5
	})
	err := c.adopt(ctx, m)
	if err == nil && c.best.score-price < before.score {
		c.best, c.aside = before, aside
	}
	return err
}
