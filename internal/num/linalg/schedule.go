package linalg

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/ockham-gp/ockham/internal/num/par"
)

// A schedule runs the strips of one triangle side by side, and lets each wait for
// those before it. No barrier holds up a core that has work it could do.
type schedule struct {
	cores  int
	window int             // the most strips that may be under way
	edges  []int           // strip i covers [edges[i], edges[i+1])
	done   []chan struct{} // nil when the strips run one after another
	failed atomic.Bool
}

// newSchedule cuts an n × n triangle into strips.
func newSchedule(n int) *schedule {
	return planSchedule(n, coresFor(n, n, n/3))
}

// planSchedule chooses wide strips, which read the triangle fewer times, as far as that
// keeps every core busy and the strips under way small beside the matrix. They
// narrow towards the end, so that the cores finish together.
func planSchedule(n, cores int) *schedule {
	// The strips under way cover at most this many columns. A factor has little work
	// for more, since each of its strips must end after the one before.
	reach := max(n/4, grain)
	cores = min(cores, reach/grain)
	widest := max(1, min(blockWidth, n/(5*cores))/grain) * grain
	edges := make([]int, 1, n/grain+2)
	for at := 0; at < n; {
		at += max(1, min(widest, (n-at)/(2*cores))/grain) * grain
		edges = append(edges, min(at, n))
	}
	return &schedule{cores: cores, window: min(2*cores, reach/widest), edges: edges}
}

func (r *schedule) count() int { return len(r.edges) - 1 }

// run calls body for each strip, and reports whether it succeeded on all.
func (r *schedule) run(ctx context.Context, body func(i int) bool) bool {
	if r.cores == 1 {
		for i := range r.count() {
			if !body(i) {
				return false
			}
		}
		return true
	}
	r.done = make([]chan struct{}, r.count())
	for i := range r.done {
		r.done[i] = make(chan struct{})
	}
	par.For(ctx, r.count(), func(i int) {
		ok := false
		defer func() { // deferred, so that a panic strands no later strip
			if !ok {
				r.failed.Store(true)
			}
			close(r.done[i])
		}()
		// Running far ahead of a stalled strip would fill memory with later ones.
		for earlier := range i + 1 - r.window {
			if !r.wait(earlier) {
				return
			}
		}
		ok = !r.failed.Load() && body(i)
	})
	return !r.failed.Load() && ctx.Err() == nil
}

// finished reports whether strip i has ended.
func (r *schedule) finished(i int) bool {
	if r.done == nil {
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
func (r *schedule) wait(i int) bool {
	// Most waits are shorter than the time it takes to wake a sleeping thread, so
	// poll first, yielding in case the strip has no core to run on.
	const patience, pollsPerYield = 20_000, 32
	for polls := 1; !r.finished(i); polls++ {
		if polls == patience {
			<-r.done[i]
		} else if polls%pollsPerYield == 0 {
			runtime.Gosched()
		}
	}
	return !r.failed.Load()
}
