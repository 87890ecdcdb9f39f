package statespace

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Joint implements engine.Joint. Each point's covariance with the state is
// carried through the filter to every later point (de Jong and Mackinnon,
// 1988), at O(points × states) for each row between the first and the last.
func (p *posterior) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	queries, s := make([]query, x.Len()), p.smoothed(ctx)
	if s == nil {
		return
	}
	s.visit(ctx, p.terms(), x, func(q *query) { queries[q.place] = *q })
	if len(queries) == 0 || ctx.Err() != nil {
		return
	}
	queries = frame.Pick(queries, frame.Ascending(x[p.column]))
	c := jointFilter{
		smoother: s.newSmoother(nil), next: queries[0].next, x: queries[0].x, index: -1,
		crosses: stateMatrix{make([]float64, p.states*len(queries)), len(queries)}, spare: stateMatrix{make([]float64, p.states*len(queries)), len(queries)},
		seen: make([]float64, len(queries)),
	}
	cross := make([]float64, p.states)
	for b, q := range queries {
		for c.next < q.next && ctx.Err() == nil {
			c.passRow()
		}
		c.moveTo(q.x)
		for a, earlier := range queries[:b] {
			for i := range cross {
				cross[i] = c.crosses.row(i)[a]
			}
			covariance.Set(max(q.place, earlier.place), min(q.place, earlier.place), q.covariance(cross, earlier.misses))
		}
		for i, v := range q.cross {
			c.crosses.row(i)[b] = v
		}
		mean[q.place] = q.mean()
		covariance.Set(q.place, q.place, q.variance())
	}
}

// jointFilter walks along the input with the covariances between the state and the
// points already passed, a column for each.
type jointFilter struct {
	*smoother
	x              float64
	next           int // row
	index          int // of the block whose gains the filter holds
	crosses, spare stateMatrix
	seen           []float64
}

func (c *jointFilter) moveTo(x float64) {
	c.across(x-c.x).apply(c.spare, c.crosses, 0, linalg.Plain)
	c.x, c.crosses, c.spare = x, c.spare, c.crosses
}

// passRow conditions the covariances on the next row.
func (c *jointFilter) passRow() {
	f := c.filter
	if index := c.blockOf(c.next); index != c.index {
		c.index = index
		c.rewind(f.block, index, c.state)
		f.forward(c.state, false)
		for i, v := range c.crosses.data {
			if math.Abs(v) < 1e-200 { // on its way to subnormal, which is slow
				c.crosses.data[i] = 0
			}
		}
	}
	c.moveTo(c.series.x[c.next])
	t := c.next - f.from
	c.project(c.seen, c.crosses, f.values, t)
	for i, share := range f.gains[t] {
		simd.Axpy(c.crosses.row(i), -share, c.seen)
	}
	c.next++
}
