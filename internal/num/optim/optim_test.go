package optim

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func rosenbrock(x, grad []float64) (float64, error) {
	clear(grad)
	sum := 0.0
	for i := range len(x) - 1 {
		a, b := x[i+1]-x[i]*x[i], 1-x[i]
		sum += 100*a*a + b*b
		grad[i] -= 400*a*x[i] + 2*b
		grad[i+1] += 200 * a
	}
	return sum, nil
}

// bowl is ½(x−c)ᵀB(x−c).
func bowl(b mat.Symmetric, c []float64) Func {
	return func(x, grad []float64) (float64, error) {
		d := floats.SubTo(make([]float64, len(x)), x, c)
		mat.NewVecDense(len(x), grad).MulVec(b, mat.NewVecDense(len(x), d))
		return floats.Dot(d, grad) / 2, nil
	}
}

func normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

// rotated returns a random matrix with eigenvalues from 0.1 to high.
func rotated(rng *rand.Rand, n int, high float64) *mat.SymDense {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(mat.NewDense(n, n, normals(rng, n*n)))
	qr.QTo(&q)
	b := mat.NewSymDense(n, nil)
	for i, value := range floats.LogSpan(make([]float64, n), 0.1, high) {
		b.SymRankOne(b, value, q.ColView(i))
	}
	return b
}

// reach checks that a search converges to within slack of the least value.
func reach(t *testing.T, f Func, start, lower, upper []float64, least, slack float64, budget int) {
	t.Helper()
	r, err := Minimize(f, start, lower, upper, Settings{})
	if err != nil || !r.Converged || !(r.Value-least <= slack) || r.Evaluations > budget {
		t.Errorf("%g above the minimum after %d evaluations (budget %d), converged %v, error %v",
			r.Value-least, r.Evaluations, budget, r.Converged, err)
	}
}

func TestRosenbrock(t *testing.T) {
	reach(t, rosenbrock, []float64{-1.2, 1}, nil, nil, 0, 1e-4, 60)
	reach(t, rosenbrock, make([]float64, 20), nil, nil, 0, 1e-4, 200)
	reach(t, rosenbrock, []float64{-1.2, 1}, nil, []float64{0.5, 9}, 0.25, 1e-4, 50)
}

func TestCurvaturesEightOrdersApart(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		centre := normals(rng, 10)
		separable := mat.NewDiagDense(10, floats.LogSpan(make([]float64, 10), 0.1, 1e7))
		reach(t, bowl(separable, centre), make([]float64, 10), nil, nil, 0, 1e-4, 50)
		reach(t, bowl(rotated(rng, 10, 1e7), centre), make([]float64, 10), nil, nil, 0, 1e-4, 200)
	}
}

// A box is built around a chosen point so that the point meets the optimality conditions.
func TestActiveBounds(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 1))
		n := 2 + rng.IntN(20)
		b := rotated(rng, n, 1e3)
		best, slope := normals(rng, n), normals(rng, n)
		lower, upper := slices.Repeat([]float64{-9}, n), slices.Repeat([]float64{9}, n)
		for i := range n {
			switch {
			case i%7 == 6:
				lower[i], upper[i] = best[i], best[i]
			case i%2 == 0:
				slope[i] = 0
			case slope[i] > 0:
				lower[i] = best[i]
			default:
				upper[i] = best[i]
			}
		}
		f := func(x, grad []float64) (float64, error) {
			for i := range x {
				if x[i] < lower[i] || x[i] > upper[i] {
					t.Fatalf("coordinate %d is outside its bounds", i)
				}
			}
			value, err := bowl(b, best)(x, grad)
			floats.Add(grad, slope)
			return value + floats.Dot(slope, x) - floats.Dot(slope, best), err
		}
		reach(t, f, normals(rng, n), lower, upper, 0, 1e-4, 100)

		// Given the true Hessian, the subproblem alone must find the same point.
		from, grad := slices.Clone(best), make([]float64, n)
		for i := range from {
			from[i] = clamp(rng.NormFloat64(), lower[i], upper[i])
		}
		value, _ := f(from, grad)
		lo, hi := (&problem{lower: lower, upper: upper}).room(from, 99)
		step, gain := minimizeQuadratic(b, grad, lo, hi)
		floats.Add(from, step)
		if !floats.EqualApprox(from, best, 1e-9) || math.Abs(gain-value) > 1e-8 {
			t.Errorf("seed %d: the subproblem gains %g of %g", seed, gain, value)
		}
	}
}

// Σ wᵢ exp(−2xᵢ) is how irrelevant length scales leave the evidence.
func TestFlatRidges(t *testing.T) {
	f := func(x, grad []float64) (float64, error) {
		sum := 0.0
		for i := range x {
			term := float64(i+1) * math.Exp(-2*x[i])
			sum, grad[i] = sum+term, -2*term
		}
		return sum, nil
	}
	reach(t, f, make([]float64, 100), nil, nil, 0, 3e-4, 50)
}

func TestConstantChangesNothing(t *testing.T) {
	plain, _ := Minimize(rosenbrock, []float64{-1.2, 1}, nil, nil, Settings{})
	shifted, _ := Minimize(func(x, grad []float64) (float64, error) {
		value, err := rosenbrock(x, grad)
		return value + 1e6, err
	}, []float64{-1.2, 1}, nil, nil, Settings{})
	if plain.Evaluations != shifted.Evaluations || !floats.EqualApprox(plain.X, shifted.X, 1e-6) {
		t.Errorf("%+v became %+v", plain, shifted)
	}
}

func TestRoundingNoiseCountsAsConverged(t *testing.T) {
	for seed := range uint64(30) {
		for _, noise := range []float64{1e-6, 1e-3} {
			rng := rand.New(rand.NewPCG(seed, 2))
			smooth := bowl(rotated(rng, 6, 1e4), normals(rng, 6))
			f := func(x, grad []float64) (float64, error) {
				value, err := smooth(x, grad)
				floats.AddScaled(grad, noise, normals(rng, 6))
				return value + noise*rng.NormFloat64(), err
			}
			r, err := Minimize(f, make([]float64, 6), nil, nil, Settings{Tolerance: 1e-8})
			left, _ := smooth(r.X, make([]float64, 6))
			if err != nil || !r.Converged || r.Evaluations > 200 || noise == 1e-6 && left > 1e-4 {
				t.Errorf("seed %d, noise %g: %g left: %+v, %v", seed, noise, left, r, err)
			}
		}
	}
}

func TestStepsBackAndAdmitsDefeat(t *testing.T) {
	walled := func(wall, beyond float64) Func {
		return func(x, grad []float64) (float64, error) {
			if x[0] > wall {
				return beyond, nil
			}
			grad[0] = math.Tanh(5 * (x[0] - 3))
			return math.Log(math.Cosh(5*(x[0]-3))) / 5, nil
		}
	}
	for _, beyond := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		reach(t, walled(3.01, beyond), []float64{0}, nil, nil, 0, 1e-4, 30)
		if r, err := Minimize(walled(2, beyond), []float64{0}, nil, nil, Settings{}); err != nil || r.Converged || r.X[0] < 1.99 {
			t.Errorf("against a wall: %+v, %v", r, err)
		}
		if _, err := Minimize(walled(2, beyond), []float64{5}, nil, nil, Settings{}); !errors.Is(err, ErrBadStart) {
			t.Errorf("starting beyond a wall: %v", err)
		}
	}
	wrongGradient := func(x, grad []float64) (float64, error) {
		grad[0] = -2 * x[0]
		return x[0] * x[0], nil
	}
	if r, _ := Minimize(wrongGradient, []float64{1}, nil, nil, Settings{}); r.Converged || r.X[0] != 1 {
		t.Errorf("with a wrong gradient: %+v", r)
	}
}

func TestStepsAreCapped(t *testing.T) {
	last := 0.0
	reach(t, func(x, grad []float64) (float64, error) {
		if x[0]-last > maxStep || last == 0 && x[0] > firstStep {
			t.Errorf("stepped from %g to %g", last, x[0])
		}
		last, grad[0] = x[0], -1e6
		return -1e6 * x[0], nil
	}, []float64{0}, nil, []float64{20}, -2e7, 0, 14)
}

func TestStopsWithTheBestPoint(t *testing.T) {
	abort := errors.New("abort")
	for limit := 1; limit < 20; limit++ {
		calls, least := 0, math.Inf(1)
		f := func(x, grad []float64) (float64, error) {
			if calls++; calls > limit {
				return 0, abort
			}
			value, err := rosenbrock(x, grad)
			least = min(least, value)
			return value, err
		}
		r, err := Minimize(f, []float64{-1.2, 1}, nil, nil, Settings{MaxEvaluations: limit})
		if err != nil || r.Converged || r.Evaluations != limit || r.Value != least {
			t.Errorf("limit %d: %+v, %v", limit, r, err)
		}
		calls = 0
		if r, err = Minimize(f, []float64{-1.2, 1}, nil, nil, Settings{}); !errors.Is(err, abort) || r.Value != least {
			t.Errorf("abort after %d: %+v, %v", limit, r, err)
		}
	}
}

func TestDegenerateAndBadInput(t *testing.T) {
	reach(t, rosenbrock, nil, nil, nil, 0, 0, 1)
	reach(t, rosenbrock, []float64{1, 1}, nil, nil, 0, 0, 1)
	reach(t, rosenbrock, []float64{5, 5}, []float64{0, 0}, []float64{0, 0}, 1, 0, 1)
	for name, c := range map[string]struct {
		start, lower, upper []float64
		Settings
	}{
		"sizes":     {start: []float64{0, 0}, lower: []float64{0}},
		"crossed":   {start: []float64{0}, lower: []float64{1}, upper: []float64{0}},
		"NaN start": {start: []float64{math.NaN()}},
		"tolerance": {start: []float64{0}, Settings: Settings{Tolerance: -1}},
	} {
		if _, err := Minimize(rosenbrock, c.start, c.lower, c.upper, c.Settings); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func BenchmarkMinimize300(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 3))
	f := bowl(rotated(rng, 300, 100), normals(rng, 300))
	var r Result
	for b.Loop() {
		r, _ = Minimize(f, make([]float64, 300), slices.Repeat([]float64{-1}, 300), nil, Settings{})
	}
	b.ReportMetric(float64(r.Evaluations), "evaluations")
}
