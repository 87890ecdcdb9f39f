// Package par spreads loops over the cores that the process is not yet using.
package par

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// borrowed counts the cores that loops hold beyond their callers' own.
var borrowed atomic.Int64

// For runs body(0), …, body(n−1) and returns when they have finished.
//
// Indices are handed out in increasing order and an index handed out is always
// run, so a body may wait for one with a lower index. The caller works too.
// Other goroutines join only while fewer than GOMAXPROCS are at work in the
// whole process, so nested loops never oversubscribe.
//
// No index is handed out once ctx is done or a body has panicked. The panic is
// raised again in the caller.
func For(ctx context.Context, n int, body func(i int)) {
	if n <= 0 || ctx.Err() != nil {
		return
	}
	if n == 1 {
		body(0)
		return
	}
	l := &loop{ctx: ctx, n: int64(n), body: body, spare: int64(runtime.GOMAXPROCS(0) - 1), done: make(chan struct{})}
	l.workers.Store(1)
	l.work()
	l.wait()
	if failure := l.failure.Load(); failure != nil {
		panic(*failure)
	}
}

// With is For with a body that is handed its variables in state. A function
// literal that captures variables costs its caller an allocation even when n is
// 1; With and a literal that captures none do not.
func With[State any](ctx context.Context, n int, state State, body func(state State, i int)) {
	if n > 1 {
		shared := state // a copy, so that only this branch allocates
		For(ctx, n, func(i int) { body(shared, i) })
	} else if n == 1 && ctx.Err() == nil {
		body(state, 0)
	}
}

// Available returns how many cores a loop would get now, its caller's included.
// It is a guide to how finely to cut work, and must never affect a result.
func Available() int { return max(1, runtime.GOMAXPROCS(0)-int(borrowed.Load())) }

// loop is the state shared by the goroutines of one call to For.
type loop struct {
	ctx     context.Context
	n       int64
	body    func(i int)
	spare   int64 // the limit on borrowed
	next    atomic.Int64
	workers atomic.Int64
	leaving sync.Mutex // so that every core is back when For returns
	failure atomic.Pointer[any]
	asleep  atomic.Bool // the caller is, and needs a core to wake on
	done    chan struct{}
}

func (l *loop) work() {
	defer l.leave()
	for l.ctx.Err() == nil && l.failure.Load() == nil {
		i := l.next.Add(1) - 1
		if i >= l.n {
			return
		}
		// Asking before every index picks up cores that were busy at the start.
		if i+1 < l.n && l.borrow() {
			l.workers.Add(1)
			recruit(l)
		}
		l.body(int(i))
	}
}

func (l *loop) borrow() bool {
	for held := borrowed.Load(); held < l.spare; held = borrowed.Load() {
		if borrowed.CompareAndSwap(held, held+1) {
			return true
		}
	}
	return false
}

// leave gives up a worker's core, the caller's included, so that a long last
// body can use it. The last worker's core passes to the waiting caller.
func (l *loop) leave() {
	if r := recover(); r != nil {
		failure := r // a copy, so that only a panic allocates
		l.failure.CompareAndSwap(nil, &failure)
	}
	l.leaving.Lock()
	defer l.leaving.Unlock()
	if l.workers.Add(-1) == 0 {
		close(l.done)
	} else {
		borrowed.Add(-1)
	}
}

// Try is For with tasks that may fail. It returns the context's error, or else
// that of the lowest task to fail.
func Try(ctx context.Context, count int, task func(i int) error) error {
	failures := make([]error, count)
	For(ctx, count, func(i int) { failures[i] = task(i) })
	return cmp.Or(ctx.Err(), cmp.Or(failures...))
}

// SharedCells are the fewest over which a pass repays another core's waking up.
const SharedCells = 1 << 15

// Columns runs a pass over each of the columns of a table with so many rows: as For does if it
// is large, and otherwise one after another.
func Columns(rows, columns int, pass func(d int)) {
	if rows*columns >= SharedCells {
		For(context.Background(), columns, pass)
		return
	}
	for d := range columns {
		pass(d)
	}
}
