package par

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// withCores sets GOMAXPROCS for a test, and checks that every core comes back.
func withCores(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() {
		runtime.GOMAXPROCS(before)
		if borrowed.Load() != 0 {
			t.Errorf("%d cores are still borrowed", borrowed.Load())
		}
	})
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(30 * time.Second); !holds(); runtime.Gosched() {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func TestNestedLoopsRunEachIndexOnceWithinTheCores(t *testing.T) {
	const cores, n = 3, 20
	withCores(t, cores)
	var runs [n][n]int
	var running atomic.Int64
	For(t.Context(), n, func(i int) {
		For(t.Context(), i, func(j int) {
			if now := running.Add(1); now > cores {
				t.Errorf("%d bodies at once", now)
			}
			runtime.Gosched()
			runs[i][j]++
			running.Add(-1)
		})
	})
	for i := range n {
		for j, count := range runs[i] {
			if want := min(1, max(0, i-j)); count != want {
				t.Fatalf("(%d, %d) ran %d times", i, j, count)
			}
		}
	}
}

func TestWaitingCallerLendsItsCore(t *testing.T) {
	withCores(t, 2)
	var started atomic.Bool
	For(t.Context(), 2, func(i int) {
		if i == 0 {
			eventually(started.Load)
			return
		}
		started.Store(true)
		eventually(func() bool { return borrowed.Load() == 0 })
		var arrived atomic.Int64
		For(t.Context(), 2, func(int) {
			arrived.Add(1)
			if !eventually(func() bool { return arrived.Load() == 2 }) {
				t.Error("the inner loop ran on one core")
			}
		})
	})
}

func TestCancellationStopsTheLoop(t *testing.T) {
	withCores(t, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	last := -1
	For(ctx, 100, func(i int) {
		if last = i; i == 3 {
			cancel()
		}
	})
	For(ctx, 1, func(i int) { last = i })
	if last != 3 {
		t.Errorf("the last index was %d", last)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	withCores(t, 2)
	defer func() {
		if r := recover(); r != "from the other goroutine" {
			t.Errorf("recovered %v", r)
		}
	}()
	var started atomic.Bool
	For(t.Context(), 2, func(i int) {
		if i == 1 {
			started.Store(true)
			panic("from the other goroutine")
		}
		eventually(started.Load)
	})
}

func TestWithHandsOverItsStateAndAllocatesNothingForOne(t *testing.T) {
	type tally struct {
		counts []int
		steps  [32]int // too large for a closure to capture by value
	}
	counts := make([]int, 3)
	count := func(n int) {
		With(t.Context(), n, tally{counts, [32]int{1, 10, 100}}, func(s tally, i int) { s.counts[i] += s.steps[i] })
	}
	for n := range 4 {
		count(n)
	}
	if [3]int(counts) != [3]int{3, 20, 100} {
		t.Errorf("the counts are %v", counts)
	}
	if allocations := testing.AllocsPerRun(10, func() { count(1) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestAvailableLeavesOutBusyCores(t *testing.T) {
	withCores(t, 3)
	var asked atomic.Bool
	For(t.Context(), 2, func(i int) {
		if i == 1 {
			eventually(asked.Load)
			return
		}
		if got := Available(); got != 2 {
			t.Errorf("%d cores beside one busy worker", got)
		}
		asked.Store(true)
	})
	if got := Available(); got != 3 {
		t.Errorf("%d cores after the loop", got)
	}
}

func TestWorkersServeLoopsBackToBackAndThenLeave(t *testing.T) {
	withCores(t, 4)
	before := runtime.NumGoroutine()
	for round := range 3000 {
		var sum atomic.Int64
		For(t.Context(), 5, func(i int) { sum.Add(int64(i)) })
		if sum.Load() != 10 {
			t.Fatalf("round %d summed to %d", round, sum.Load())
		}
		for start := time.Now(); time.Since(start) < time.Duration(round%8)*patience/6; {
			runtime.Gosched() // so that some loops come just as a worker gives up
		}
	}
	if !eventually(func() bool { return runtime.NumGoroutine() <= before && polling.Load() == 0 && len(offers) == 0 }) {
		t.Errorf("%d goroutines are left of %d, and %d poll", runtime.NumGoroutine(), before, polling.Load())
	}
}

func TestLoopsEndUnderAFakeClock(t *testing.T) {
	withCores(t, 4)
	for range 100 {
		For(t.Context(), 8, func(int) {}) // leaves workers polling outside the bubble
		synctest.Test(t, func(t *testing.T) {
			var sum atomic.Int64
			For(t.Context(), 5, func(i int) {
				time.Sleep(time.Second)
				sum.Add(int64(i))
			})
			if sum.Load() != 10 {
				t.Errorf("the sum is %d", sum.Load())
			}
		})
	}
}
