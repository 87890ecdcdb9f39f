package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func uniform(rng *rand.Rand, n int, lo, hi float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = lo + (hi-lo)*rng.Float64()
	}
	return x
}

// awkward mixes special values, the edges of each routine's range and random bits.
func awkward(rng *rand.Rand) []float64 {
	x := uniform(rng, 2000, -760, 760)
	for _, v := range []float64{0, 5e-324, smallestNormal, 0.25, 0.5, 1, 1.5, math.Sqrt2, expUnderflow, expOverflow, 1 << 52, math.MaxFloat64, math.NaN()} {
		x = append(x, v, -v, math.Nextafter(v, math.Inf(1)), math.Nextafter(v, math.Inf(-1)))
	}
	for range 4000 {
		x = append(x, math.Float64frombits(rng.Uint64()))
	}
	return append(x, math.Inf(1), math.Inf(-1))
}

func points(rng *rand.Rand, dimensions, n int) [][]float64 {
	columns := make([][]float64, dimensions)
	for d := range columns {
		columns[d] = uniform(rng, n, 1e9, 1e9+1)
	}
	return columns
}

func requireSame(t *testing.T, name string, got, want []float64) {
	t.Helper()
	for i, w := range want {
		if math.Float64bits(got[i]) != math.Float64bits(w) && (!math.IsNaN(got[i]) || !math.IsNaN(w)) {
			t.Fatalf("%s: element %d of %d is %v, want %v", name, i, len(want), got[i], w)
		}
	}
}

func requireNear(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s: got %v, want %v", name, got, want)
	}
}

var spare, otherSpare = make([]float64, 1<<13), make([]float64, 1<<13)

var vectorRoutines = []struct {
	name string
	run  func(dst, a, b []float64)
	want func(dst, a, b float64) float64
}{
	{"Mul", Mul, func(_, a, b float64) float64 { return a * b }},
	{"Div", Div, func(_, a, b float64) float64 { return a / b }},
	{"MulAdd", MulAdd, func(dst, a, b float64) float64 { return dst + a*b }},
	{"Axpy", func(dst, a, _ []float64) { Axpy(dst, 0.3, a) }, func(dst, a, _ float64) float64 { return dst + 0.3*a }},
	{"Affine", func(dst, a, _ []float64) { Affine(dst, a, 0.3, 7) }, func(_, a, _ float64) float64 { return 0.3 + 7*a }},
	{"Quadratic", func(dst, a, _ []float64) { Quadratic(dst, a, 0.3, 7, 2) }, func(_, a, _ float64) float64 { return 0.3 + 7*a + 2*a*a }},
	{"Sqrt", func(dst, a, _ []float64) { Sqrt(dst, a) }, func(_, a, _ float64) float64 { return math.Sqrt(a) }},
	{"Exp", func(dst, a, _ []float64) { Exp(dst, a) }, func(_, a, _ float64) float64 { return math.Exp(a) }},
	{"MaternRoot", func(dst, a, _ []float64) { Matern(spare[:len(dst)], dst, otherSpare, a, 1, 0) }, func(_, a, _ float64) float64 { return math.Sqrt(a) }},
	{"MaternDecay", func(dst, a, _ []float64) { Matern(spare[:len(dst)], otherSpare, dst, a, 1, 0) }, func(_, a, _ float64) float64 { return math.Exp(-math.Sqrt(a)) }},
	{"MaternValue", func(dst, a, _ []float64) { Matern(dst, spare, otherSpare, a, 2, 7) }, func(_, a, _ float64) float64 {
		return (1 + 2*math.Sqrt(a) + 7*a) * math.Exp(-math.Sqrt(a))
	}},
	{"Log", func(dst, a, _ []float64) { Log(dst, a) }, func(_, a, _ float64) float64 { return math.Log(a) }},
	{"Sin", func(dst, a, _ []float64) { SinCosPi(dst, spare, a) }, func(_, a, _ float64) float64 { return math.Sin(math.Pi * a) }},
	{"Cos", func(dst, a, _ []float64) { SinCosPi(spare[:len(dst)], dst, a) }, func(_, a, _ float64) float64 { return math.Cos(math.Pi * a) }},
}

func TestVectorRoutines(t *testing.T) {
	const n = 103
	rng := seeded()
	for _, routine := range vectorRoutines {
		a, b := uniform(rng, n, 0, 2), uniform(rng, n, 1, 2)
		got, inPlace, singly := slices.Clone(a), slices.Clone(a), slices.Clone(a)
		routine.run(got, a, b)
		routine.run(inPlace, inPlace, b)
		for i := range a {
			requireNear(t, routine.name, got[i], routine.want(a[i], a[i], b[i]), 1e-15*(1+math.Abs(got[i])))
			routine.run(singly[i:i+1], a[i:], b[i:])
		}
		requireSame(t, routine.name+" in place", inPlace, got)
		requireSame(t, routine.name+" one at a time", singly, got)
		if testing.AllocsPerRun(1, func() { routine.run(got, a, b) }) != 0 {
			t.Errorf("%s allocates", routine.name)
		}
	}
}

func TestUnlikeLevelsMatchTheirDefinitions(t *testing.T) {
	rng := seeded()
	for _, shape := range [][3]int{{1, 1, 1}, {31, 31, 3}, {1, 50, 20}, {16, 256, 8}} {
		rows, cols, categories := shape[0], shape[1], shape[2]
		a, b := make([][]float64, categories), make([][]float64, categories)
		for d := range a {
			levels := uniform(rng, rows+cols, 0, 3)
			for i := range levels {
				levels[i] = math.Floor(levels[i])
			}
			a[d], b[d] = levels[:rows], levels[rows:]
		}
		weights, g := uniform(rng, categories, 0, 2), uniform(rng, rows*cols, 0, 1)
		got, want, sums, wantSums := slices.Clone(g), slices.Clone(g), slices.Clone(weights), slices.Clone(weights)
		AddUnlike(got, a, b, weights)
		SumUnlike(sums, g, a, b)
		for at := range want {
			for d, weight := range weights {
				if a[d][at/cols] != b[d][at%cols] {
					want[at], wantSums[d] = want[at]+weight, wantSums[d]+g[at]
				}
			}
		}
		requireSame(t, "AddUnlike", got, want)
		for d, want := range wantSums {
			requireNear(t, "SumUnlike", sums[d], want, 1e-13*want)
		}
	}
}

func TestShortSourcePanics(t *testing.T) {
	for _, routine := range vectorRoutines {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s read past its source", routine.name)
				}
			}()
			routine.run(make([]float64, 5), make([]float64, 4, 8), make([]float64, 5))
		}()
	}
}

func TestReductionsMatchClosedForms(t *testing.T) {
	var x []float64
	for n := 0.0; n < 70; n++ {
		requireNear(t, "Sum", Sum(x), n*(n+1)/2, 0)
		requireNear(t, "Dot", Dot(x, x), n*(n+1)*(2*n+1)/6, 0)
		x = append(x, n+1)
	}
}

func TestDistancesMatchTheirDefinitions(t *testing.T) {
	rng := seeded()
	for _, shape := range [][3]int{{1, 1, 1}, {31, 31, 3}, {1, 50, 200}, {16, 256, 8}} {
		rows, cols, dimensions := shape[0], shape[1], shape[2]
		a, b := points(rng, dimensions, rows), points(rng, dimensions, cols)
		weights, g := uniform(rng, dimensions, 0, 2), uniform(rng, rows*cols, 0, 1)
		got, sums := slices.Clone(g), slices.Clone(weights)
		SquaredDistances(got, a, b, weights)
		WeightedSquares(sums, g, a, b)
		wantSums := slices.Clone(weights)
		for at := range got {
			want := 0.0
			for d, weight := range weights {
				gap := a[d][at/cols] - b[d][at%cols]
				want += weight * gap * gap
				wantSums[d] += g[at] * gap * gap
			}
			requireNear(t, "SquaredDistances", got[at], want, 1e-14*want)
		}
		for d, want := range wantSums {
			requireNear(t, "WeightedSquares", sums[d], want, 1e-14*want)
		}
	}
}

func BenchmarkVectorRoutines(b *testing.B) {
	const n = 1024
	dst, x := make([]float64, n), uniform(seeded(), n, 1, 2)
	for _, routine := range vectorRoutines {
		b.Run(routine.name, func(b *testing.B) {
			for b.Loop() {
				routine.run(dst, x, x)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/element")
		})
	}
}

func BenchmarkDistances(b *testing.B) {
	const rows, cols, dimensions = 16, 256, 8
	rng := seeded()
	left, right := points(rng, dimensions, rows), points(rng, dimensions, cols)
	tile, weights := uniform(rng, rows*cols, 0, 1), uniform(rng, dimensions, 0, 1)
	measure := func(name string, run func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(4*rows*cols*dimensions*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
	measure("SquaredDistances", func() { SquaredDistances(tile, left, right, weights) })
	measure("WeightedSquares", func() { WeightedSquares(weights, tile, left, right) })
}
