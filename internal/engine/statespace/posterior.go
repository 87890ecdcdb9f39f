package statespace

import (
	"context"
	"slices"
	"sort"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/frame"
	"github.com/ockham-gp/ockham/internal/linalg"
	"github.com/ockham-gp/ockham/internal/par"
	"github.com/ockham-gp/ockham/internal/simd"
)

// posterior keeps the filter's state before each block of rows and the
// smoother's after it. A point is predicted by replaying its block.
type posterior struct {
	*run
	adjoints linalg.Matrix
	slots    int
}

// Condition implements engine.Engine.
func (Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	m, err := lower(h.Kernel)
	if err != nil {
		return nil, err
	}
	// Short blocks predict quickly, as far as their checkpoints are affordable.
	const shortestBlock, checkpointNumbers = 16, 1 << 21
	stride := len(rows.Y) * len(m.newState().Data) / checkpointNumbers
	r, err := solve(ctx, m, newSeries(rows, m.column), h, min(max(stride, shortestBlock), longestBlock))
	if err != nil {
		return nil, err
	}
	p := &posterior{r, linalg.New(r.checkpoints.Rows, r.checkpoints.Cols), len(h.Kernel.Theta)}
	r.backward(ctx, make([]float64, p.slots), func(b *block, adjoint linalg.Matrix) {
		if b.from > 0 {
			copy(p.adjoints.Row(b.from/r.stride-1), adjoint.Data)
		}
	})
	return p, ctx.Err()
}

// Restore implements engine.Engine. Filtering again is quicker than reading.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, _ engine.State) (engine.Posterior, error) {
	return e.Condition(ctx, h, rows)
}

func (p *posterior) State() engine.State { return engine.State{} }

func (p *posterior) Report() engine.Report {
	return engine.Report{LogEvidence: p.evidence, Kind: engine.Exact, Jitter: p.jitter}
}

// LeaveOneOut implements engine.LeaveOneOut. The derivative of the evidence in
// a row's variance is ½(αᵢ² − K⁻¹ᵢᵢ), and the row's error is αᵢ/K⁻¹ᵢᵢ.
func (p *posterior) LeaveOneOut(ctx context.Context, mean, variance []float64) {
	p.backward(ctx, make([]float64, p.slots), func(b *block, _ linalg.Matrix) {
		for t, minusAlpha := range p.filtered(b.adjoint).Row(p.weights) {
			i := b.from + t
			if p.series.order != nil {
				i = p.series.order[i]
			}
			variance[i] = 1 / (minusAlpha*minusAlpha - 2*b.byVariance[t])
			mean[i] = p.series.y[b.from+t] + minusAlpha*variance[i]
		}
	})
}

// Latent implements engine.Regressor.
func (p *posterior) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	p.marginals(ctx, p.terms(), x, mean, variance)
}

// Part implements engine.Additive.
func (p *posterior) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	chosen := slices.DeleteFunc(p.terms(), func(t term) bool { return !slices.Contains(summands, t.summand) })
	p.marginals(ctx, chosen, x, mean, variance)
}

func (p *posterior) marginals(ctx context.Context, terms []term, x frame.Points, mean, variance []float64) {
	p.visit(ctx, terms, x[p.column], func(q *query) { mean[q.place], variance[q.place] = q.mean(), q.variance() })
}

// query is a point on its way through the smoother.
type query struct {
	place int // among the points asked about
	next  int // the first row after it
	x     float64
	// cross is the covariance of the state with the point's value given the
	// earlier rows, Ph. Response turns any such covariance, with something
	// earlier, into the covariance with the value given all rows: h + BPh.
	cross, response []float64
	misses          []float64 // each whitened column less what the moving terms predict of it
	white           float64
}

func (q *query) mean() float64 { return -q.misses[len(q.misses)-1] }

// covariance is that of the value with an earlier one, whose cross has been
// carried up to this point. It leaves out white terms.
func (q *query) covariance(cross, misses []float64) float64 {
	return simd.Dot(cross, q.response) + simd.Dot(misses[:len(misses)-1], q.misses)
}

func (q *query) variance() float64 { return max(0, q.covariance(q.cross, q.misses)) + q.white }

// visit answers each point for the sum of the terms, on spare cores.
func (p *posterior) visit(ctx context.Context, terms []term, x []float64, answer func(*query)) {
	const batch = 2048
	order := sortedOrder(x)
	par.For(ctx, (len(x)+batch-1)/batch, func(task int) {
		queries := p.newQueries(x, order[task*batch:min(len(x), (task+1)*batch)])
		s := p.newSmoother(terms)
		for len(queries) > 0 && ctx.Err() == nil {
			index := p.blockOf(queries[0].next)
			count := sort.Search(len(queries), func(i int) bool { return p.blockOf(queries[i].next) > index })
			s.replay(index, queries[:count])
			for i := range count {
				answer(&queries[i])
			}
			queries = queries[count:]
		}
	})
}

func (p *posterior) blockOf(row int) int { return min(row/p.stride, p.checkpoints.Rows-1) }

func (p *posterior) newQueries(x []float64, places []int) []query {
	queries, d := make([]query, len(places)), p.states
	store := linalg.New(len(places), 2*d+p.columns())
	for i, place := range places {
		next, row := sort.Search(len(p.series.x), func(t int) bool { return p.series.x[t] > x[place] }), store.Row(i)
		queries[i] = query{place: place, next: next, x: x[place], cross: row[:d], response: row[d : 2*d], misses: row[2*d:]}
	}
	return queries
}

// smoother replays blocks with queries slipped in between their rows.
type smoother struct {
	*posterior
	filter                *general
	chosen                []term
	point                 *table
	hop                   *motion
	state, adjoint, moved linalg.Matrix
}

func (p *posterior) newSmoother(terms []term) *smoother {
	return &smoother{
		posterior: p, filter: newGeneral(newBlock(p.model, p.stride)), chosen: terms,
		point: newTable(p.model, 1), hop: newMotion(p.model, 1),
		state: p.newState(), adjoint: p.newState(), moved: p.newState(),
	}
}

// across returns the transition over one gap.
func (s *smoother) across(gap float64) *motion {
	s.hop.set([]float64{gap})
	s.hop.combine()
	return s.hop
}

// replay answers sorted queries that all belong to one block.
func (s *smoother) replay(index int, queries []query) {
	f, done := s.filter, 0
	s.rewind(f.block, index, s.state)
	f.motion.combine()
	for t := 0; t <= f.n; t++ {
		for ; done < len(queries) && queries[done].next == f.from+t; done++ {
			s.fromEarlier(&queries[done])
		}
		if t < f.n {
			f.advance(s.state, t)
			f.observe(s.state, t)
		}
	}
	copy(s.adjoint.Data, s.adjoints.Row(index))
	for done > 0 && queries[done-1].next == len(s.series.x) {
		done-- // no later row
	}
	for t := f.n - 1; done > 0; t-- {
		f.absorb(s.adjoint, t)
		for ; done > 0 && queries[done-1].next == f.from+t; done-- {
			s.fromLater(&queries[done-1])
		}
		f.retreat(s.adjoint, t)
	}
}

// fromEarlier starts a query from the state after the row before it.
func (s *smoother) fromEarlier(q *query) {
	gap := 0.0 // before the first row the state is the prior, wherever it is
	if q.next > 0 {
		gap = q.x - s.series.x[q.next-1]
	}
	copy(s.filter.spare.Data, s.state.Data)
	s.across(gap).predict(s.moved, s.filter.spare, 0)
	values := s.point.values.Data
	clear(values)
	s.point.set(s.chosen, []float64{q.x})
	s.information.whiten(s.filtered(s.point.values))
	work := s.filter.work
	s.project(work, s.moved, s.point.values, 0)
	copy(q.cross, work)
	for row, state := range s.observed {
		q.response[state] = values[row]
	}
	copy(q.misses, values[len(s.observed):])
	simd.Axpy(q.misses, -1, work[s.states:])
	q.white = simd.Dot(values[s.firstWhite():], values[s.firstWhite():])
}

// fromLater finishes a query with the adjoint before the row after it.
func (s *smoother) fromLater(q *query) {
	hop, d := s.across(s.series.x[q.next]-q.x), s.states
	carried, pulled := s.filter.pull[:d], s.filter.work
	hop.apply(columnOf(carried), columnOf(q.cross), 0, linalg.Plain)
	clear(pulled)
	for i, c := range carried {
		simd.Axpy(pulled, c, s.adjoint.Row(i))
	}
	simd.Axpy(q.misses, -1, pulled[d:])
	hop.apply(columnOf(carried), columnOf(pulled[:d]), 0, linalg.Transposed)
	simd.Axpy(q.response, 1, carried)
}
