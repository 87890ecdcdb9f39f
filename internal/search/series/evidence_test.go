package series

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
		t.Errorf("%s: got %.10g, want %.10g", what, got, want)
	}
}

// solved has every kind of part, on uneven rows with a tie, a known noise and one row set aside.
func solved(t *testing.T, period float64) *fit {
	t.Helper()
	const n = 50
	random, x, y, known := rand.New(rand.NewPCG(1, 2)), frame.NewPoints(n, 2), make([]float64, n), make([]float64, n)
	for i := range y {
		x[0][i], x[1][i], known[i] = float64(i+i/7-i/30), float64(random.IntN(2)), 0.1*random.Float64()
		y[i] = x[0][i]/10 + math.Sin(2*math.Pi*x[0][i]/period) + x[1][i] + 0.3*random.NormFloat64()
	}
	c := newChooser(frame.New(x, nil), y, known, Settings{})
	c.aside[17] = true
	m := c.withShift(c.withSeason(c.plain(), periodogram.Cycle{Period: period}), 30)
	f := newFit(m, c.newTarget(m, obs.None))
	check(t, f.solve(t.Context()))
	return f
}

// dense is the covariance of the target, from the closed form of each process.
func dense(f *fit) *mat.SymDense {
	n, d := len(f.z), f.dynamics(f.step)
	// integrated is the variance of a fading slope's integral over a time.
	integrated := func(time float64) float64 {
		u := math.Abs(time) / f.damping.get()
		return 2 * math.Pow(f.size(f.slope)*f.damping.get(), 2) * (u - 1 + math.Exp(-u))
	}
	k := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			a, b := (f.X[0][i]-f.X[0][0])/f.step, (f.X[0][j]-f.X[0][0])/f.step
			sum := d.walk*b + (integrated(a)+integrated(b)-integrated(a-b))/2
			for state := briefVariation; state < f.loadings.Cols; state++ {
				sum += f.loadings.At(i, state) * f.loadings.At(j, state) * d.variances[state] * math.Exp((b-a)/d.lengths[state])
			}
			for w, sd := range f.weights() {
				sum += sd * sd * f.columns.At(i, w) * f.columns.At(j, w)
			}
			k.SetSym(i, j, sum)
		}
		k.SetSym(i, i, k.At(i, i)+d.noise+f.extra[i])
	}
	return k
}

func TestEvidenceIsTheDenseModels(t *testing.T) {
	f := solved(t, 7.3)
	normal, _ := distmv.NewNormal(make([]float64, len(f.z)), dense(f), nil)
	near(t, "evidence", f.evidence, normal.LogProb(f.z), 1e-7)
}

func TestSmootherIsTheDenseInverse(t *testing.T) {
	f := solved(t, 7.3)
	var inverse mat.Dense
	check(t, inverse.Inverse(dense(f)))
	s, n := f.smooth(t.Context()), len(f.z)
	z := mat.NewVecDense(n, f.z)
	for i := range n {
		spike, shift := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
		spike.SetVec(i, 1)
		for j := i; j < n; j++ {
			shift.SetVec(j, 1)
		}
		for u, got := range map[*mat.VecDense]test{spike: s.spikes[i], shift: s.shifts[i]} {
			near(t, "pull", got.pull, mat.Inner(u, &inverse, z), 1e-5)
			near(t, "precision", got.precision, mat.Inner(u, &inverse, u), 1e-5)
		}
	}
	block := s.inverse(t.Context(), 12, 35)
	for i := range block.Rows {
		for j := range i + 1 {
			near(t, "block", block.At(i, j), inverse.At(12+i, 12+j), 1e-5)
		}
	}
}

// With few weights the sketch is exact, and with many it errs by a fraction of the gradient's
// own standard deviation.
func TestSlopesAreCentralDifferences(t *testing.T) {
	for period, tolerance := range map[float64]float64{7.3: 2e-3, 17.5: 0.5} {
		f := solved(t, period)
		free, _ := f.free()
		gradient := make([]float64, len(free))
		information := f.slopes(t.Context(), gradient)
		for i, v := range free {
			at := func(step float64) float64 {
				v.log += step
				check(t, f.solve(t.Context()))
				v.log -= step
				return f.evidence
			}
			step := 1e-4 * v.width
			if want := (at(step) - at(-step)) / (2 * step); math.Abs(gradient[i]-want) > tolerance*math.Sqrt(1+information.At(i, i)) {
				t.Errorf("period %g, value %d: got the slope %g, want %g", period, i, gradient[i], want)
			}
		}
	}
}

// The written walk is very long, and not endless, so the two agree to a few digits only.
func TestWrittenKernelIsTheTunedModel(t *testing.T) {
	f := solved(t, 7.3)
	check(t, f.climb(t.Context()))
	tree, _ := f.kernel(1)
	parsed, err := cov.Parse(tree.String(), cov.Known{})
	check(t, err)
	k, err := cov.Compile(parsed, f.Frame, 1)
	check(t, err)
	posterior, err := exact.Engine{}.Condition(t.Context(), engine.Hyper{Kernel: k.Start(), Noise: f.size(f.noise)}, engine.Rows{X: f.X, Y: f.z, Noise: f.extra})
	check(t, err)
	s, mean, variance := f.smooth(t.Context()), slices.Clone(f.z), slices.Clone(f.z)
	posterior.(engine.LeaveOneOut).LeaveOneOut(t.Context(), mean, variance)
	for i := range mean {
		near(t, "mean", s.cavity(i).Mean, mean[i], 1e-3)
		near(t, "variance", s.cavity(i).Variance/(variance[i]-f.extra[i]), 1, 1e-3)
	}
}
