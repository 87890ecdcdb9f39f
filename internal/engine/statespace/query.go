package statespace

import (
	"context"
	"slices"
	"sort"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// query is the value of a sum of terms at a point, on its way through the smoother.
type query struct {
	part  int // which of the sums asked about
	place int // which of the points
	index int // the point's place in its batch
	next  int // the first row after it
	// cross is the covariance of the state with the value given the earlier rows,
	// Ph. Response turns any such covariance, with something earlier, into the
	// covariance with the value given all rows: h + BPh.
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

// visit answers each point for each sum of terms, on spare cores.
func (p *posterior) visit(ctx context.Context, parts [][]term, x frame.Points, answer func(*query)) {
	order, terms := frame.Ascending(x[p.column]), slices.Concat(parts...)
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		features := newTable(p.model, to-from)
		defer features.release()
		features.set(terms, x.Pick(order[from:to]))
		queries := p.newQueries(ctx, parts, features)
		if slices.ContainsFunc(terms, func(t term) bool { return t.processes != nil }) {
			p.addStates(ctx, queries, features.x[p.column])
		}
		for i := range queries {
			queries[i].place = order[from+queries[i].index]
			answer(&queries[i])
		}
	})
}

// newQueries starts from the features: the response is h, and nothing is yet
// predicted of the columns.
func (r *run) newQueries(ctx context.Context, parts [][]term, features *table) []query {
	queries, d := make([]query, features.values.Cols*len(parts)), r.states
	store := linalg.New(len(queries), 2*d+r.columns())
	for i := range queries {
		q, row := &queries[i], store.Row(i)
		*q = query{part: i % len(parts), index: i / len(parts), cross: row[:d], response: row[d : 2*d], misses: row[2*d:]}
		for k := range parts[q.part] {
			t := &parts[q.part][k]
			for j := range t.width {
				switch v := features.values.At(t.row+j, q.index); {
				case t.white:
					q.white += v * v
				case t.processes != nil:
					q.response[t.state+j] = v
				default:
					q.misses[t.row+j-len(r.observed)] = v
				}
			}
		}
	}
	linalg.SolveRows(ctx, r.information.Matrix, linalg.Plain, store.Slice(0, store.Rows, 2*d, store.Cols))
	return queries
}

// addStates finishes queries at sorted points x. Those past the last row need
// only the filter's last state.
func (p *posterior) addStates(ctx context.Context, queries []query, x []float64) {
	rows, gaps := p.series.x, linalg.New(2, len(x))
	for i := range queries {
		q := &queries[i]
		q.next = sort.Search(len(rows), func(t int) bool { return rows[t] > x[q.index] })
		if q.next > 0 { // before the first row the state is the prior, wherever it is
			gaps.Set(0, q.index, x[q.index]-rows[q.next-1])
		}
		if q.next < len(rows) {
			gaps.Set(1, q.index, rows[q.next]-x[q.index])
		}
	}
	h := hops{before: newTransitions(p.model, len(x)), vector: make([]float64, p.states), work: make([]float64, p.states+p.columns())}
	h.before.set(gaps.Row(0))
	inside := sort.Search(len(queries), func(i int) bool { return queries[i].next == len(rows) })
	for i := inside; i < len(queries); i++ {
		h.fromEarlier(&queries[i], p.checkpoint(p.blocks()))
	}
	if inside == 0 {
		return
	}
	if s := p.smoothed(ctx); s != nil {
		h.after = newTransitions(p.model, len(x))
		h.after.set(gaps.Row(1))
		s.replay(ctx, &h, queries[:inside])
	}
}

// hops are the transitions to each point of a batch from the row before it, and
// from the point to the row after.
type hops struct {
	before, after *transitions
	vector, work  []float64 // scratch
}

// fromEarlier starts a query from the state after the row before it. The
// predicted covariance APAᵀ + Q is never formed, only its product with h.
func (h *hops) fromEarlier(q *query, state stateMatrix) {
	copy(h.vector, q.response)
	h.before.apply(stateMatrix{h.vector, 1}, q.index, linalg.Transposed)
	state.weigh(h.work, h.vector)
	simd.Axpy(q.misses, -1, h.work[len(h.vector):])
	h.before.apply(stateMatrix{h.work, 1}, q.index, linalg.Plain)
	copy(q.cross, q.response)
	h.before.applyNoise(stateMatrix{q.cross, 1}, q.index)
	simd.Axpy(q.cross, 1, h.work)
}

// fromLater finishes a query with the adjoint before the row after it.
func (h *hops) fromLater(q *query, adjoint stateMatrix) {
	copy(h.vector, q.cross)
	h.after.apply(stateMatrix{h.vector, 1}, q.index, linalg.Plain)
	adjoint.weigh(h.work, h.vector)
	simd.Axpy(q.misses, -1, h.work[len(h.vector):])
	h.after.apply(stateMatrix{h.work, 1}, q.index, linalg.Transposed)
	simd.Axpy(q.response, 1, h.work)
}
