package statespace

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

func BenchmarkObjective(b *testing.B) {
	const n = 100_000
	rows := et.Rows(n, 1, 1)
	slices.Sort(rows.X[0])
	for _, kernel := range []string{kernels[1], kernels[2], kernels[4], kernels[6], kernels[8]} {
		h, objective := et.Hyper(b, kernel, rows.X, 0.3), Engine{}.Objective(rows)
		for _, grad := range [][]float64{nil, make([]float64, len(h.Kernel.Theta)+1)} {
			b.Run(fmt.Sprintf("%s/gradient=%t", kernel, grad != nil), func(b *testing.B) {
				for b.Loop() {
					_, err := objective(b.Context(), h, grad)
					et.Must(b, err)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/row")
			})
		}
	}
}

// structural is a series in steps of one, and a model of it such as a forecast
// has: a trend, short-lived variation, steady seasons, and drift in the first.
func structural(n, ahead, drifting int, harmonics map[float64]int, period float64) (kernel string, rows engine.Rows, future frame.Points) {
	const season = " + basis(fourier(count=%d, period=%g, decay=1, constant=no), scale=%g)"
	kernel = fmt.Sprintf("linear(offset=fixed(0), center=fixed(%d), scale=%g) + matern12(length=fixed(%d), scale=30) + "+
		"damped(length=fixed(%[3]d), damping=20, scale=30) + matern12(length=3, scale=0.2)", n/2, 1/float64(n), 1000*n)
	kernel += fmt.Sprintf(season, drifting, period, 0.3) + fmt.Sprintf(" * matern12(length=%g, scale=fixed(1))", 30*period)
	for _, period := range slices.Sorted(maps.Keys(harmonics)) {
		kernel += fmt.Sprintf(season, harmonics[period], period, 1.0)
	}
	x, random := frame.NewPoints(n+ahead, 1), rand.New(rand.NewPCG(1, 1))
	for i := range n + ahead {
		x[0][i] = float64(i)
		rows.Y = append(rows.Y, math.Sin(2*math.Pi*float64(i)/period)+0.3*random.NormFloat64())
	}
	return kernel, engine.Rows{X: x.Slice(0, n), Y: rows.Y[:n]}, x.Slice(n, n+ahead)
}

func BenchmarkStructural(b *testing.B) {
	for _, c := range []struct {
		name               string
		n, ahead, drifting int
		period             float64
		harmonics          map[float64]int
	}{
		{"months", 115, 18, 6, 12, map[float64]int{12: 6}},
		{"days", 1500, 60, 3, 7, map[float64]int{7: 3, 365.25: 56}},
		{"hours", 960, 48, 12, 24, map[float64]int{24: 11, 168: 84}},
		{"decade", 100_000, 48, 12, 24, map[float64]int{24: 11, 168: 84}},
	} {
		kernel, rows, future := structural(c.n, c.ahead, c.drifting, c.harmonics, c.period)
		tree, err := cov.Parse(kernel, cov.Known{})
		et.Must(b, err)
		f, past := frame.New(rows.X, nil), rows.X.Pick(frame.Spaced(c.n, 1000))
		out, covariance := linalg.New(2, c.n), linalg.New(c.ahead, c.ahead)
		measure := func(name string, ask func(p *posterior)) {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					k, err := cov.Compile(tree, f, 1)
					et.Must(b, err)
					if h := (engine.Hyper{Kernel: k.Start(), Noise: 0.3}); ask != nil {
						ask(et.Condition(b, Engine{}, h, rows).(*posterior))
					}
				}
			})
		}
		measure("compile", nil)
		measure("forecast", func(p *posterior) { p.Latent(b.Context(), future, out.Row(0), out.Row(1)) })
		measure("joint", func(p *posterior) { p.Joint(b.Context(), future, out.Row(0), covariance) })
		measure("left-out", func(p *posterior) { p.LeaveOneOut(b.Context(), out.Row(0), out.Row(1)) })
		measure("part-means", func(p *posterior) { p.PartMeans(b.Context(), past, linalg.New(len(tree.Terms), past.Len())) })
		measure("parts", func(p *posterior) {
			for summand := range tree.Terms {
				p.Part(b.Context(), []int{summand}, past, out.Row(0), out.Row(1))
			}
		})
	}
}
