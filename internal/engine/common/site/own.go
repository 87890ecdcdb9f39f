package site

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// OwnSlope serves an engine.OwnDifferentiator. At a fixed point the sites' own change has no
// effect, so the evidence depends on the likelihood only through a term for each row,
// whose central differences need no factorisation. The information is the sum of their squares.
func OwnSlope(ctx context.Context, l obs.Site, h engine.Hyper, rows engine.Rows, term func(l obs.Site, i int) float64) (slope, information float64) {
	const step = 1e-3
	if len(h.Own) == 0 {
		return 0, 0
	}
	slopes := make([]float64, len(rows.Y))
	for _, side := range []float64{step, -step} {
		own := slices.Clone(h.Own)
		own[0] *= math.Exp(side)
		moved := obs.With(l, own).(obs.Site)
		engine.Blocks(ctx, len(slopes), func(from, to int) {
			for i := from; i < to; i++ {
				slopes[i] += term(rows.Site(moved, i), i) / (2 * side)
			}
		})
	}
	return simd.Sum(slopes), simd.Dot(slopes, slopes)
}
