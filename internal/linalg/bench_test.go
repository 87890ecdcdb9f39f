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
		for _, n := range []int{30, 64, 150, 500, 1000, 2000, 4000} {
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
