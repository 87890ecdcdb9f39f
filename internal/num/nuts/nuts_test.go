package nuts

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// whitenChain maps a Markov chain with the given scales and correlation between
// neighbours to independent standard normals.
func whitenChain(x, scales []float64, rho float64) []float64 {
	z := floats.DivTo(make([]float64, len(x)), x, scales)
	for i := len(z) - 1; i > 0; i-- {
		z[i] = (z[i] - rho*z[i-1]) / math.Sqrt(1-rho*rho)
	}
	return z
}

func chainDensity(scales []float64, rho float64) LogDensity {
	return func(x, grad []float64) (float64, error) {
		z, s := whitenChain(x, scales, rho), math.Sqrt(1-rho*rho)
		grad[0] = -z[0]
		for i := 1; i < len(z); i++ {
			grad[i] = -z[i] / s
			grad[i-1] += rho * z[i] / s
		}
		floats.Div(grad, scales)
		return -floats.Dot(z, z) / 2, nil
	}
}

// run returns four chains and the mean number of evaluations in an iteration, warm-up included.
func run(t *testing.T, f LogDensity, start []float64, warmup, draws int) (chains []Chain, cost float64) {
	t.Helper()
	counted := func(x, grad []float64) (float64, error) {
		cost++
		return f(x, grad)
	}
	for stream := range uint64(4) {
		chain, err := Sample(counted, start, Settings{Warmup: warmup, Draws: draws, Seed: 1, Stream: stream})
		if err != nil {
			t.Fatal(err)
		}
		chains = append(chains, chain)
	}
	return chains, cost / float64(4*(warmup+draws))
}

// expect checks the mean of a statistic, whose standard deviation is sd, to four standard errors.
func expect(t *testing.T, chains []Chain, want, sd float64, statistic func(x []float64) float64) {
	t.Helper()
	mapped := make([]Chain, len(chains))
	sum, count := 0.0, 0.0
	for k, c := range chains {
		for _, x := range c.Draws {
			v := statistic(x)
			mapped[k].Draws = append(mapped[k].Draws, []float64{v})
			sum, count = sum+v, count+1
		}
	}
	rhat, ess := Diagnose(mapped)
	if !(math.Abs(sum/count-want) <= 4*sd/math.Sqrt(ess[0])) || rhat[0] > 1.03 || ess[0] < count/20 {
		t.Errorf("the mean is %g, want %g; R̂ %.3f, effective size %.0f of %.0f", sum/count, want, rhat[0], ess[0], count)
	}
}

func TestNormalsOfVeryDifferentScales(t *testing.T) {
	for name, c := range map[string]struct {
		n, warmup   int
		rho, budget float64
	}{
		"independent":  {8, 300, 0, 10},
		"correlated":   {8, 300, 0.999, 12},
		"brief warmup": {4, 50, 0.9, 10},
		"diagonal":     {100, 150, 0.3, 25},
	} {
		t.Run(name, func(t *testing.T) {
			scales := floats.LogSpan(make([]float64, c.n), 1e-4, 3)
			start := floats.ScaleTo(make([]float64, c.n), 5, scales)
			chains, cost := run(t, chainDensity(scales, c.rho), start, c.warmup, 600)
			t.Logf("%.1f evaluations an iteration", cost)
			if cost > c.budget || chains[0].Divergences > 0 {
				t.Errorf("%.1f evaluations an iteration, %d divergences", cost, chains[0].Divergences)
			}
			for _, i := range []int{0, 1, c.n / 2, c.n - 1} {
				z := func(x []float64) float64 { return whitenChain(x, scales, c.rho)[i] }
				expect(t, chains, 0, 1, z)
				expect(t, chains, 1, math.Sqrt2, func(x []float64) float64 { return z(x) * z(x) })
			}
		})
	}
}

// x₀ is the log of an exponential variable and x₁ is normal about it. A long
// run shows small biases, such as a wrong choice along the trajectory.
func TestSkewedDensity(t *testing.T) {
	chains, _ := run(t, func(x, grad []float64) (float64, error) {
		d := x[1] - x[0]
		grad[0], grad[1] = 1-math.Exp(x[0])+d, -d
		return x[0] - math.Exp(x[0]) - d*d/2, nil
	}, []float64{3, -20}, 300, 10000)
	expect(t, chains, -distuv.GumbelRight{Beta: 1}.Mean(), math.Pi/math.Sqrt(6), func(x []float64) float64 { return x[0] })
	expect(t, chains, 1, 1, func(x []float64) float64 { return math.Exp(x[0]) })
	expect(t, chains, 1, math.Sqrt2, func(x []float64) float64 { return (x[1] - x[0]) * (x[1] - x[0]) })
}

func TestWallsAreDivergences(t *testing.T) {
	for _, beyond := range []float64{math.NaN(), math.Inf(-1)} {
		halfNormal := func(x, grad []float64) (float64, error) {
			if x[0] < 0 {
				grad[0] = math.NaN()
				return beyond, nil
			}
			grad[0] = -x[0]
			return -x[0] * x[0] / 2, nil
		}
		chains, _ := run(t, halfNormal, []float64{1}, 200, 2000)
		expect(t, chains, math.Sqrt(2/math.Pi), math.Sqrt(1-2/math.Pi), func(x []float64) float64 { return x[0] })
		if chains[0].Divergences == 0 {
			t.Error("no divergence was counted")
		}
		if _, err := Sample(halfNormal, []float64{-1}, Settings{}); !errors.Is(err, ErrBadStart) {
			t.Errorf("starting beyond the wall: %v", err)
		}
	}
}

func TestStuckChainIsReported(t *testing.T) {
	chains, _ := run(t, func(x, _ []float64) (float64, error) {
		if x[0] != 0 {
			return math.NaN(), nil
		}
		return 0, nil
	}, []float64{0}, 50, 20)
	if rhat, ess := Diagnose(chains); chains[0].Divergences != 20 || rhat[0] != worstRHat || ess[0] != 1 {
		t.Errorf("%d divergences, R̂ %g, effective size %g", chains[0].Divergences, rhat, ess)
	}
}

func TestSeedsAndProgress(t *testing.T) {
	f := chainDensity([]float64{1, 2}, 0.5)
	for warmup := 1; warmup < 60; warmup++ {
		calls := 0
		s := Settings{Warmup: warmup, Draws: 20, Seed: 3, Progress: func() { calls++ }}
		a, err := Sample(f, []float64{0, 0}, s)
		if err != nil || calls != warmup+20 || len(a.Draws) != 20 {
			t.Fatalf("warm-up %d: %d calls, %d draws, %v", warmup, calls, len(a.Draws), err)
		}
		again, _ := Sample(f, []float64{0, 0}, s)
		s.Stream++
		other, _ := Sample(f, []float64{0, 0}, s)
		if !reflect.DeepEqual(a, again) || slices.Equal(a.Draws[19], other.Draws[19]) {
			t.Fatal("the seed and the stream must decide the chain")
		}
	}
}

func TestErrors(t *testing.T) {
	f, abort := chainDensity([]float64{1}, 0), errors.New("abort")
	for limit := range 80 {
		calls := 0
		_, err := Sample(func(x, grad []float64) (float64, error) {
			if calls++; calls > limit {
				return 0, abort
			}
			return f(x, grad)
		}, []float64{0}, Settings{Warmup: 10})
		if !errors.Is(err, abort) || calls != limit+1 {
			t.Fatalf("after %d calls of %d: %v", calls, limit, err)
		}
	}
	if _, err := Sample(f, nil, Settings{}); err == nil {
		t.Error("no error for no coordinates")
	}
	if _, err := Sample(f, []float64{0}, Settings{Draws: -1}); err == nil {
		t.Error("no error for a negative count")
	}
}
