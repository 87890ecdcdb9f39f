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
	queries := make([]query, x.Len())
	p.visit(ctx, [][]term{p.terms()}, x, func(q *query) { queries[q.place] = *q })
	if len(queries) == 0 || ctx.Err() != nil {
		return
	}
	queries = frame.Pick(queries, frame.Ascending(x[p.column]))
	c := jointFilter{
		posterior: p, next: queries[0].next, x: x[p.column][queries[0].place], hop: newTransitions(p.model, 1),
		crosses: stateMatrix{make([]float64, p.states*len(queries)), len(queries)}, seen: make([]float64, len(queries)),
	}
	cross := make([]float64, p.states)
	for b, q := range queries {
		for c.next < q.next && ctx.Err() == nil {
			c.passRow(ctx)
		}
		c.moveTo(x[p.column][q.place])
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
	*posterior
	x       float64
	next    int // row
	crosses stateMatrix
	seen    []float64
	hop     *transitions
	filter  *general // with the gains of the latest row's block; nil until one is passed
	state   stateMatrix
}

func (c *jointFilter) moveTo(x float64) {
	c.hop.set([]float64{x - c.x})
	c.hop.apply(c.crosses, 0, linalg.Plain)
	c.x = x
}

// passRow conditions the covariances on the next row. A point before that row
// has been answered, so the smoother is ready.
func (c *jointFilter) passRow(ctx context.Context) {
	s := c.smoothed(ctx)
	if c.filter == nil {
		c.filter, c.state = newGeneral(newBlock(s.model, s.stride)), s.newState()
	}
	f := c.filter
	if c.next >= f.from+f.n {
		s.rewind(ctx, f.block, c.next/s.stride, c.state)
		f.forward(c.state, false)
		for i, v := range c.crosses.data {
			if math.Abs(v) < 1e-200 { // on its way to subnormal, which is slow
				c.crosses.data[i] = 0
			}
		}
	}
	c.moveTo(c.series.x[c.next])
	t := c.next - f.from
	c.crosses.weigh(c.seen, f.features(t))
	for i, share := range f.gains.Row(t) {
		simd.Axpy(c.crosses.row(i), -share, c.seen)
	}
	c.next++
}
