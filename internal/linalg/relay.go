package linalg

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/ockham-gp/ockham/internal/par"
)

// A relay runs the strips of one triangle side by side, and lets each wait for
// those before it. No barrier holds up a core that has work it could do.
type relay struct {
	edges  []int           // strip i covers [edges[i], edges[i+1])
	done   []chan struct{} // nil when the strips run one after another
	failed atomic.Bool
}

// runStrips cuts [0, n) into strips, and reports whether body succeeded on all.
// A body must have waited for the strip before its own if it is to succeed.
func runStrips(ctx context.Context, n int, body func(r *relay, i int) bool) bool {
	cores := coresFor(n, n, n/3)
	r := &relay{edges: stripEdges(n, cores)}
	count := len(r.edges) - 1
	if cores == 1 {
		for i := range count {
			if !body(r, i) {
				return false
			}
		}
		return true
	}
	r.done = make([]chan struct{}, count)
	for i := range r.done {
		r.done[i] = make(chan struct{})
	}
	par.For(ctx, count, func(i int) {
		ok := false
		defer func() { // deferred, so that a panic strands no later strip
			if !ok {
				r.failed.Store(true)
			}
			close(r.done[i])
		}()
		ok = !r.failed.Load() && body(r, i)
	})
	return !r.failed.Load() && ctx.Err() == nil
}

// stripEdges chooses wide strips, which read the triangle fewer times, as far as
// that keeps every core busy and the strips in flight small beside the matrix.
// They narrow towards the end, so that the cores finish together.
func stripEdges(n, cores int) []int {
	widest := min(blockWidth, n/(5*cores))
	edges := make([]int, 1, n/grain+2)
	for at := 0; at < n; {
		at += max(1, min(widest, (n-at)/(2*cores))/grain) * grain
		edges = append(edges, min(at, n))
	}
	return edges
}

// finished reports whether strip i has ended.
func (r *relay) finished(i int) bool {
	if r.done == nil || i < 0 {
		return true
	}
	select {
	case <-r.done[i]:
		return true
	default:
		return false
	}
}

// wait waits for strip i to end, and reports whether all is well so far.
func (r *relay) wait(i int) bool {
	// Most waits are shorter than the time it takes to wake a sleeping thread.
	const patience = 1000
	for tries := 0; !r.finished(i); tries++ {
		if tries < patience {
			runtime.Gosched()
		} else {
			<-r.done[i]
		}
	}
	return !r.failed.Load()
}
