package linalg

import (
	"fmt"
	"math"
	"testing"
	"time"
)

// BenchmarkRoutines reports the mean and the best rate, leaving out the time
// taken to restore the input.
func BenchmarkRoutines(b *testing.B) {
	for _, routine := range routines {
		for _, n := range []int{30, 50, 150, 500, 1000, 2000, 4000} {
			b.Run(fmt.Sprintf("%s/%d", routine.name, n), func(b *testing.B) {
				input, a := fullDominant(n), New(n, n)
				total, best := time.Duration(0), time.Duration(math.MaxInt64)
				for b.Loop() {
					a.CopyFrom(input)
					start := time.Now()
					routine.run(b.Context(), a, input)
					took := time.Since(start)
					total, best = total+took, min(best, took)
				}
				flops, mean := routine.flops*math.Pow(float64(n), 3), float64(total)/float64(b.N)
				b.ReportMetric(mean, "ns/op")
				b.ReportMetric(flops/mean, "GFLOP/s")
				b.ReportMetric(flops/float64(best), "best-GFLOP/s")
			})
		}
	}
}

// BenchmarkSolveRows takes batches of the sizes that prediction uses.
func BenchmarkSolveRows(b *testing.B) {
	for _, shape := range [][2]int{{30, 1}, {300, 1}, {500, 1}, {512, 1}, {500, 3}, {500, 4}, {500, 8}, {2000, 1}, {2000, 3}, {2000, 4}, {2000, 96}, {2000, 192}, {2000, 240}} {
		n, rows := shape[0], shape[1]
		b.Run(fmt.Sprintf("%dx%d", n, rows), func(b *testing.B) {
			l, x := fullDominant(n), New(rows, n)
			best := time.Duration(math.MaxInt64)
			for b.Loop() {
				x.CopyFrom(l.Slice(0, rows, 0, n))
				start := time.Now()
				SolveRows(b.Context(), l, Plain, x)
				best = min(best, time.Since(start))
			}
			b.ReportMetric(float64(best), "best-ns")
			b.ReportMetric(float64(n*n*rows)/float64(best), "best-GFLOP/s")
		})
	}
}
