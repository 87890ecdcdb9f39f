package par

import (
	"sync/atomic"
	"time"
)

// patience is about as long as a sleeping thread takes to wake. Polling for so
// long lets a run of short loops, such as products with a vector, use every core.
const patience = 100 * time.Microsecond

var (
	polling atomic.Int64 // workers that are polling offers, less those promised one
	offers  = make(chan *loop, 1024)
)

// clockRuns is false in a bubble of testing/synctest, whose clock has no monotonic
// reading. Polling would never end there, and workers may not enter or leave it.
func clockRuns() bool {
	now := time.Now()
	return now != now.Round(0) //nolint:staticcheck // Equal ignores the reading
}

// recruit sets another goroutine to work on l.
func recruit(l *loop) {
	if !clockRuns() {
		go l.work()
	} else if claim() {
		offers <- l
	} else {
		go serve(l)
	}
}

func claim() bool {
	for idle := polling.Load(); idle > 0; idle = polling.Load() {
		if polling.CompareAndSwap(idle, idle-1) {
			return true
		}
	}
	return false
}

// serve works on l, and then on any loop that follows closely.
func serve(l *loop) {
	for {
		if l.work(); l.asleep.Load() {
			return
		}
		polling.Add(1)
		var found bool
		if l, found = poll(offers); found {
			continue
		}
		if claim() {
			return
		}
		l = <-offers // promised at the last moment
	}
}

// wait returns when every worker has left.
func (l *loop) wait() {
	if clockRuns() {
		if _, finished := poll(l.done); finished {
			return
		}
	}
	l.asleep.Store(true)
	<-l.done
}

// poll receives from c without sleeping, unless its patience runs out.
func poll[T any](c <-chan T) (value T, ok bool) {
	for start := time.Now(); time.Since(start) < patience; {
		select {
		case value = <-c:
			return value, true
		default:
		}
	}
	return value, false
}
