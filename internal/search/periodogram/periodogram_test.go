package periodogram

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
)

func sampled(x []float64, noise float64, seed uint64, f func(float64) float64) []float64 {
	random, y := rand.New(rand.NewPCG(seed, 1)), make([]float64, len(x))
	for i := range y {
		y[i] = f(x[i]) + noise*random.NormFloat64()
	}
	return y
}

func grid(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i)
	}
	return x
}

func scattered(n int, span float64) []float64 {
	random, x := rand.New(rand.NewPCG(2, 2)), make([]float64, n)
	for i := range x {
		x[i] = span * random.Float64()
	}
	slices.Sort(x)
	return x
}

func thinned(n int) []float64 {
	random := rand.New(rand.NewPCG(3, 3))
	return slices.DeleteFunc(grid(n), func(float64) bool { return random.Float64() < 0.8 })
}

func TestSampling(t *testing.T) {
	var months []float64
	for i := range 121 {
		months = append(months, float64(time.Date(2000, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC).Unix())/86400)
	}
	random := scattered(201, 50)
	for name, c := range map[string]struct {
		x    []float64
		step float64
		grid bool
	}{
		"one place":      {[]float64{3, 3}, 0, false},
		"repeats":        {[]float64{0, 0, 2, 2, 4, 6}, 2, true},
		"mostly missing": {thinned(2000), 1, true},
		"months in days": {months, 3653.0 / 120, true},
		"random":         {random, (random[200] - random[0]) / 400, false},
	} {
		if got := SamplingOf(c.x); math.Abs(got.Step-c.step) > 1e-9 || got.Grid != c.grid {
			t.Errorf("%s: got %+v, want step %g and grid %v", name, got, c.step, c.grid)
		}
	}
}

func TestPowerIsTheLeastSquaresFit(t *testing.T) {
	const size = 64
	x := []float64{0, 1, 4, 5, 5, 9, 12, 13, 17}
	y := sampled(x, 1, 1, math.Sin)
	signal, window := make([]complex128, size/2+1), make([]complex128, size/2+1)
	for k := range signal {
		for i := range x {
			turn := cmplx.Rect(1, -2*math.Pi*float64(k)*x[i]/size)
			signal[k], window[k] = signal[k]+complex(y[i], 0)*turn, window[k]+turn
		}
	}
	power := leastSquaresPower(signal, window, size/2)
	for k := 1; k <= size/2; k++ {
		columns := 2
		if k == size/2 { // the sine is zero at every point
			columns = 1
		}
		design := mat.NewDense(len(x), columns, nil)
		for i := range x {
			sin, cos := math.Sincos(2 * math.Pi * float64(k) * x[i] / size)
			design.SetRow(i, []float64{cos, sin}[:columns])
		}
		var weights, fit mat.VecDense
		if err := weights.SolveVec(design, mat.NewVecDense(len(y), y)); err != nil {
			t.Fatal(err)
		}
		fit.MulVec(design, &weights)
		if want := mat.Dot(&fit, &fit); math.Abs(power[k]-want) > 1e-9 {
			t.Errorf("frequency %d: got %g, want %g", k, power[k], want)
		}
	}
}

func TestStrongestPeakIsThePeriod(t *testing.T) {
	wave := func(period float64) func(float64) float64 {
		return func(x float64) float64 { return math.Sin(2*math.Pi*x/period + 1) }
	}
	for name, c := range map[string]struct {
		x      []float64
		period float64
		f      func(float64) float64
	}{
		"uneven":                     {scattered(150, 40), 2 * math.Pi, math.Sin},
		"on a steep trend":           {grid(200), 9.3, func(x float64) float64 { return wave(9.3)(x) + x }},
		"on a curve":                 {grid(300), 5.5, func(x float64) float64 { return wave(5.5)(x) + x*x/2000 }},
		"shorter than two mean gaps": {thinned(3000), 7, wave(7)},
		"alternating":                {grid(50), 2, wave(2)},
		"faster than the grid":       {grid(240), 12, wave(12.0 / 47)},
		"with a stronger harmonic":   {grid(240), 12, func(x float64) float64 { return 0.6*wave(12)(x) + wave(6)(x) }},
	} {
		peaks := New(c.x, sampled(c.x, 0.3, 4, c.f)).Peaks(5)
		span := c.x[len(c.x)-1] - c.x[0]
		if len(peaks) == 0 || math.Abs(span/peaks[0].Period-span/c.period) > 0.2 {
			t.Errorf("%s: got %v, want the period %g first", name, peaks, c.period)
		}
		if step := SamplingOf(c.x).Step; slices.ContainsFunc(peaks, func(p Peak) bool { return p.Period < 2*step*(1-1e-12) }) {
			t.Errorf("%s: %v holds an alias", name, peaks)
		}
	}
}

func TestWanderingIsNoCycle(t *testing.T) {
	x := grid(400)
	cycle := New(x, sampled(x, 1, 0, func(x float64) float64 { return math.Sin(x / 2) })).Peaks(1)[0]
	for seed := range uint64(20) {
		y := sampled(x, 1, seed, func(float64) float64 { return 0 })
		for i := 1; i < len(y); i++ {
			y[i] += y[i-1]
		}
		if peaks := New(x, y).Peaks(1); len(peaks) > 0 && peaks[0].Strength > 0.8*cycle.Strength {
			t.Errorf("walk %d has %v, beside %v for a true cycle", seed, peaks[0], cycle)
		}
	}
}

func TestNothingToFind(t *testing.T) {
	for name, c := range map[string][2][]float64{
		"no points": {},
		"few":       {{1, 2, 3}, {1, 0, 1}},
		"one place": {make([]float64, 9), grid(9)},
		"constant":  {grid(30), make([]float64, 30)},
		"a line":    {grid(30), grid(30)},
	} {
		if s := New(c[0], c[1]); len(s.Peaks(3)) > 0 || s.Strength(4) != 0 {
			t.Errorf("%s has the peaks %v", name, s.Peaks(3))
		}
	}
}
