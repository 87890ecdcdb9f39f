package linalg

import (
	"context"
	"sync"

	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// InvertTriangle replaces l with l⁻¹, in n³/3 flops.
func InvertTriangle(ctx context.Context, l Matrix) { solveIdentity(ctx, l, false) }

// InverseFromCholesky replaces l with the lower triangle of (l lᵀ)⁻¹, in 2n³/3 flops.
func InverseFromCholesky(ctx context.Context, l Matrix) { solveIdentity(ctx, l, true) }

// solveIdentity replaces l with the lower triangle of l⁻¹, or of l⁻ᵀl⁻¹. From row
// j down, column j of either depends only on l[j:, j:]. So strips of columns are
// independent, and each may overwrite l once those to its left are solved.
func solveIdentity(ctx context.Context, l Matrix, thenTransposed bool) {
	n := l.Rows
	mustFit(l.Cols == n)
	r := newSchedule(n)
	queue := stripQueue{solved: make([]strip, r.count())}
	r.run(ctx, func(i int) bool {
		left := r.edges[i]
		s := newStrip(l.Slice(left, n, left, n), r.edges[i+1]-left)
		s.loadIdentity()
		s.forward(ctx, 0, s.l.Rows)
		if thenTransposed {
			s.backward(ctx)
		}
		ready := queue.add(i, s)
		par.With(ctx, len(ready), ready, func(ready []strip, j int) {
			ready[j].storeLower()
			ready[j].release()
		})
		return ctx.Err() == nil
	})
}

// A stripQueue holds solved strips until all before them are solved, which frees
// a core that finishes early to start on another.
type stripQueue struct {
	mu     sync.Mutex
	solved []strip
	next   int
}

// add takes strip i, and returns the strips that have now become safe to store.
func (q *stripQueue) add(i int, s strip) []strip {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.solved[i] = s
	first := q.next
	for q.next < len(q.solved) && q.solved[q.next].workspace != nil {
		q.next++
	}
	return q.solved[first:q.next]
}

// loadIdentity fills the strip with the first columns of the identity.
func (s *strip) loadIdentity() {
	s.lowerOnly = true
	clear(s.packed)
	for j := range s.width {
		s.from(j, j)[0] = 1
	}
}

// storeLower overwrites the first columns of l with the strip.
func (s *strip) storeLower() {
	// A few rows at a time, so that their pages are looked up only once.
	for i0, i1 := range blocks(0, s.l.Rows, grain) {
		for j0, j1 := range blocks(0, min(s.width, i1), tileCols) {
			i := max(i0, j0)
			for ; i < j1-1; i++ {
				copy(s.l.from(i, j0)[:i+1-j0], s.from(i, j0))
			}
			simd.Copy(s.l.from(i, j0), s.l.Stride, s.from(i, j0), tileCols, i1-i, j1-j0)
		}
	}
}
