package statespace

import (
	"context"
	"sort"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// smoothed has the filter's state before each block of rows and the smoother's
// after it. A point is predicted by replaying its block.
type smoothed struct {
	run
	adjoints linalg.Matrix
}

// newSmoothed cuts a run into blocks as short as their checkpoints allow, since
// short ones predict quickly. It leaves garbage once the context is done.
func newSmoothed(ctx context.Context, r *run, slots int) *smoothed {
	const shortestBlock, checkpointNumbers = 16, 1 << 21
	p := &smoothed{run: *r}
	p.cut(min(max(len(r.series.x)*r.checkpoints.Cols/checkpointNumbers, shortestBlock), longestBlock))
	p.adjoints = linalg.New(p.checkpoints.Rows, p.checkpoints.Cols)
	b, f := p.newFilter()
	state := p.newState()
	copy(p.checkpoints.Row(0), r.checkpoints.Row(0))
	for index := 1; index < p.checkpoints.Rows && ctx.Err() == nil; index++ {
		p.rewind(b, index-1, state)
		f.forward(state, false)
		copy(p.checkpoints.Row(index), state.data)
	}
	p.backward(ctx, make([]float64, slots), func(b *block, adjoint stateMatrix) {
		if b.from > 0 {
			copy(p.adjoints.Row(b.from/p.stride-1), adjoint.data)
		}
	})
	return p
}

// query is a point on its way through the smoother.
type query struct {
	place int // among the points asked about
	next  int // the first row after it
	x     float64
	point frame.Points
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
func (p *smoothed) visit(ctx context.Context, terms []term, x frame.Points, answer func(*query)) {
	const batch = 2048
	order := frame.Ascending(x[p.column])
	par.For(ctx, (x.Len()+batch-1)/batch, func(task int) {
		queries := p.newQueries(x, order[task*batch:min(x.Len(), (task+1)*batch)])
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

func (p *smoothed) blockOf(row int) int { return min(row/p.stride, p.checkpoints.Rows-1) }

func (p *smoothed) newQueries(points frame.Points, places []int) []query {
	x := points[p.column]
	queries, d := make([]query, len(places)), p.states
	store := linalg.New(len(places), 2*d+p.columns())
	for i, place := range places {
		next, row := sort.Search(len(p.series.x), func(t int) bool { return p.series.x[t] > x[place] }), store.Row(i)
		queries[i] = query{place: place, next: next, x: x[place], point: points.Slice(place, place+1), cross: row[:d], response: row[d : 2*d], misses: row[2*d:]}
	}
	return queries
}

// smoother replays blocks with queries slipped in between their rows.
type smoother struct {
	*smoothed
	filter                *general
	chosen                []term
	point                 *table
	hop                   *transitions
	state, adjoint, moved stateMatrix
}

func (p *smoothed) newSmoother(terms []term) *smoother {
	return &smoother{
		smoothed: p, filter: newGeneral(newBlock(p.model, p.stride)), chosen: terms,
		point: newTable(p.model, 1), hop: newTransitions(p.model, 1),
		state: p.newState(), adjoint: p.newState(), moved: p.newState(),
	}
}

// across returns the transition over one gap.
func (s *smoother) across(gap float64) *transitions {
	s.hop.set([]float64{gap})
	s.hop.combine()
	return s.hop
}

// replay answers sorted queries that all belong to one block.
func (s *smoother) replay(index int, queries []query) {
	f, done := s.filter, 0
	s.rewind(f.block, index, s.state)
	f.transitions.combine()
	for t := 0; t <= f.n; t++ {
		for ; done < len(queries) && queries[done].next == f.from+t; done++ {
			s.fromEarlier(&queries[done])
		}
		if t < f.n {
			f.advance(s.state, t)
			f.observe(s.state, t)
		}
	}
	copy(s.adjoint.data, s.adjoints.Row(index))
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
	copy(s.filter.spare.data, s.state.data)
	s.across(gap).predict(s.moved, s.filter.spare, 0)
	values := s.point.values.Data
	clear(values)
	s.point.set(s.chosen, q.point)
	s.information.whiten(s.filtered(s.point.values))
	work := s.filter.work
	s.project(work, s.moved, s.point.values.Lines(), 0)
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
	hop.apply(stateMatrix{carried, 1}, stateMatrix{q.cross, 1}, 0, linalg.Plain)
	clear(pulled)
	for i, c := range carried {
		simd.Axpy(pulled, c, s.adjoint.row(i))
	}
	simd.Axpy(q.misses, -1, pulled[d:])
	hop.apply(stateMatrix{carried, 1}, stateMatrix{pulled[:d], 1}, 0, linalg.Transposed)
	simd.Axpy(q.response, 1, carried)
}
