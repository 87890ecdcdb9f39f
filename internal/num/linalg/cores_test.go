package linalg

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
)

func TestOneRowHasItsBatchedDigitsAtEverySize(t *testing.T) {
	for n := 1; n <= 4*dotRows; n++ {
		l, _ := dominant(seeded(), n)
		b, intact := fenced(seeded(), fewRows+1, n, false)
		batch := b.Clone()
		SolveRows(t.Context(), l, Plain, batch)
		packed := Pack(l)
		x := append(slices.Clone(b.Row(0)), make([]float64, packed.Size-n)...)
		packed.Solve(x)
		requireSameDigits(t, "Packed.Solve", x[:n], batch.Row(0))
		SolveRows(t.Context(), l, Plain, b.Slice(1, 2, 0, n))
		requireSameDigits(t, "SolveRows", b.Row(1), batch.Row(1))
		intact(t)
	}
}

func TestSmallJobsAllocateNothing(t *testing.T) {
	const n = 500
	l, b, ctx := fullDominant(n), New(fewRows, n), t.Context()
	for name, run := range map[string]func(){
		"SolveRows":       func() { SolveRows(ctx, l, Plain, b) },
		"SolveVec":        func() { SolveVec(l, Plain, b.Row(0)); SolveVec(l, Transposed, b.Row(0)) },
		"MulVec":          func() { MulVec(b.Row(0), l, Transposed, b.Row(1)) },
		"SymmetricMulVec": func() { SymmetricMulVec(b.Row(0), l, b.Row(1)) },
		"Zero":            b.Zero,
	} {
		if allocations := testing.AllocsPerRun(3, run); allocations != 0 {
			t.Errorf("%s makes %v allocations", name, allocations)
		}
	}
}

// The sizes here are past those at which each pass is shared among cores.
func TestQuadraticPassesOnManyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const n, tallRows, tallCols = serialRows + 301, 9000, 70
	l, intact := dominant(seeded(), n)
	tall, _ := fenced(seeded(), tallRows, tallCols, false)
	random, _ := fenced(seeded(), 1, tallRows, false)
	x := random.Row(0)
	lower := triangle(l)
	times := func(a mat.Matrix, x []float64) mat.Matrix {
		var product mat.VecDense
		product.MulVec(a, mat.NewVecDense(len(x), x))
		return &product
	}
	for _, pass := range []struct {
		name   string
		size   int
		run    func(dst []float64)
		verify func(dst []float64) (got []float64, want mat.Matrix)
	}{
		{
			"SolveVec", n, func(dst []float64) { SolveVec(l, Plain, dst) },
			func(dst []float64) ([]float64, mat.Matrix) { return x[:n], times(lower, dst) },
		},
		{
			"transposed SolveVec", n, func(dst []float64) { SolveVec(l, Transposed, dst) },
			func(dst []float64) ([]float64, mat.Matrix) { return x[:n], times(lower.T(), dst) },
		},
		{
			"SymmetricMulVec", n, func(dst []float64) { SymmetricMulVec(dst, l, x[:n]) },
			func(dst []float64) ([]float64, mat.Matrix) { return dst, times(symmetric(l), x[:n]) },
		},
		{
			"tall MulVec", tallCols, func(dst []float64) { MulVec(dst, tall, Transposed, x) },
			func(dst []float64) ([]float64, mat.Matrix) { return dst, times(dense(tall, Transposed), x) },
		},
	} {
		var first []float64
		for _, threads := range []int{1, 2, 16} {
			runtime.GOMAXPROCS(threads)
			dst := slices.Clone(x[:pass.size])
			pass.run(dst)
			if first == nil {
				first = dst
			}
			requireSameDigits(t, fmt.Sprintf("%s on %d threads", pass.name, threads), dst, first)
		}
		got, want := pass.verify(first)
		requireClose(t, pass.name, column(got), want, false)
	}
	intact(t)
}

func TestStripsUnderWayAreAQuarterOfTheMatrixAtMost(t *testing.T) {
	for _, n := range []int{100, 500, 1000, 4000, 20000} {
		for cores := 1; cores <= 256; cores++ {
			r := planSchedule(n, cores)
			if r.window < r.cores || r.cores < min(cores, n/100) {
				t.Fatalf("n = %d: of %d cores, %d share %d strips", n, cores, r.cores, r.window)
			}
			for i := range r.count() {
				if columns := r.edges[min(i+r.window, r.count())] - r.edges[i]; columns > n/4 {
					t.Fatalf("n = %d on %d cores: %d columns are under way", n, cores, columns)
				}
			}
		}
	}
}

func TestScheduleKeepsWithinItsWindow(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	r := planSchedule(1000, 2)
	var firstEnded atomic.Bool
	r.run(t.Context(), func(i int) bool {
		if i == 0 {
			time.Sleep(30 * time.Millisecond) // a stall, for the others to run ahead of
			firstEnded.Store(true)
		} else if i >= r.window && !firstEnded.Load() {
			t.Errorf("strip %d began before the first ended, in a window of %d", i, r.window)
		}
		return true
	})
}
