// Package enginetest holds what every engine's tests share: seeded data, the
// textbook dense model on gonum, and checks of the engine contract.
package enginetest

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Rows draws n points in [0, 5]^columns, with a smooth target and some noise.
func Rows(n, columns int, seed uint64) engine.Rows {
	random := rand.New(rand.NewPCG(seed, 1))
	rows := engine.Rows{X: frame.NewPoints(n, columns), Y: make([]float64, n)}
	for i := range n {
		for d := range columns {
			rows.X[d][i] = 5 * random.Float64()
			rows.Y[i] += math.Sin(rows.X[d][i] * 2 / float64(d+1))
		}
		rows.Y[i] += 0.2 * random.NormFloat64()
	}
	return rows
}

// Hyper compiles a kernel on x, at the values written in it.
func Hyper(t testing.TB, kernel string, x frame.Points, noise float64) engine.Hyper {
	t.Helper()
	tree, err := cov.Parse(kernel, cov.Known{})
	Must(t, err)
	k, err := cov.Compile(tree, frame.New(x, nil), 1)
	Must(t, err)
	return engine.Hyper{Kernel: k.Start(), Noise: noise}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Near fails unless |got − want| ≤ tolerance·(1 + |want|) everywhere.
func Near(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*(1+math.Abs(want[i]))) {
			t.Errorf("%s[%d] = %.15g, want %.15g", what, i, got[i], want[i])
			return
		}
	}
}

// Gram returns the kernel's matrix on x, for use with gonum.
func Gram(t testing.TB, k *cov.Function, x frame.Points) *mat.SymDense {
	gram := linalg.New(x.Len(), x.Len())
	k.Gram(t.Context(), gram, x)
	gram.Mirror()
	return mat.NewSymDense(x.Len(), gram.Data)
}

// Dense is Gaussian process regression as the textbook writes it: the log
// evidence, and the latent mean and covariance at x.
func Dense(t testing.TB, h engine.Hyper, rows engine.Rows, x frame.Points) (evidence float64, mean []float64, covariance *mat.Dense) {
	t.Helper()
	n, m := len(rows.Y), x.Len()
	all := mat.DenseCopyOf(Gram(t, h.Kernel, rows.X.Join(x)))
	for i := range n {
		all.Set(i, i, all.At(i, i)+h.Variance(rows, i))
	}
	train, cross, y := all.Slice(0, n, 0, n), all.Slice(n, n+m, 0, n), mat.NewVecDense(n, rows.Y)
	var alpha, means mat.VecDense
	var solved, explained mat.Dense
	Must(t, alpha.SolveVec(train, y))
	Must(t, solved.Solve(train, cross.T()))
	means.MulVec(cross, &alpha)
	explained.Mul(cross, &solved)
	explained.Sub(all.Slice(n, n+m, n, n+m), &explained)
	logDet, _ := mat.LogDet(train)
	return -(mat.Dot(y, &alpha) + logDet + float64(n)*math.Log(2*math.Pi)) / 2, means.RawVector().Data, &explained
}

// Latent predicts through the Regressor interface.
func Latent(t testing.TB, p engine.Posterior, x frame.Points) (mean, variance []float64) {
	mean, variance = make([]float64, x.Len()), make([]float64, x.Len())
	p.(engine.Regressor).Latent(t.Context(), x, mean, variance)
	return mean, variance
}

// CheckDense compares an engine's evidence, predictions and any joint
// covariance with the dense model's.
func CheckDense(t *testing.T, e engine.Engine, h engine.Hyper, rows engine.Rows, x frame.Points, tolerance float64) {
	t.Helper()
	wantEvidence, wantMean, wantCovariance := Dense(t, h, rows, x)
	p, err := e.Condition(t.Context(), h, rows)
	Must(t, err)
	objective, err := e.Objective(rows)(t.Context(), h, nil)
	Must(t, err)
	Near(t, "evidence", []float64{p.Report().LogEvidence, objective}, []float64{wantEvidence, wantEvidence}, tolerance)
	mean, variance := Latent(t, p, x)
	Near(t, "mean", mean, wantMean, tolerance)
	for i := range variance {
		Near(t, "variance", variance[i:i+1], []float64{wantCovariance.At(i, i)}, tolerance)
	}
	if joint, ok := p.(engine.Joint); ok {
		covariance := linalg.New(x.Len(), x.Len())
		joint.Joint(t.Context(), x, mean, covariance)
		covariance.Mirror()
		Near(t, "joint mean", mean, wantMean, tolerance)
		Near(t, "joint covariance", covariance.Data, wantCovariance.RawMatrix().Data, tolerance)
	}
}

// CheckGradient compares an objective's gradient with central differences.
func CheckGradient(t *testing.T, objective engine.Objective, h engine.Hyper, tolerance float64) {
	t.Helper()
	k := h.Kernel.Kernel
	got, want := make([]float64, len(k.Slots)+1), make([]float64, len(k.Slots)+1)
	_, err := objective(t.Context(), h, got)
	Must(t, err)
	const step = 1e-5
	for i := range want {
		for _, sign := range []float64{1, -1} {
			theta := append(slices.Clone(h.Kernel.Theta), h.Noise)
			if i < len(k.Slots) && k.Slots[i].Role == param.Location {
				theta[i] += sign * step
			} else {
				theta[i] *= math.Exp(sign * step)
			}
			moved := engine.Hyper{Kernel: k.At(theta), Own: slices.Clone(h.Own), Noise: theta[len(k.Slots)], Offset: h.Offset}
			if i == h.NoiseIndex() && len(h.Own) > 0 {
				moved.Own[0] *= math.Exp(sign * step)
			}
			value, err := objective(t.Context(), moved, nil)
			Must(t, err)
			want[i] += sign * value / (2 * step)
		}
	}
	Near(t, "gradient", got, want, tolerance)
}

// CheckRepeatable checks that no digit depends on the number of cores, on
// saving and restoring, or on which other points are asked about.
func CheckRepeatable(t *testing.T, e engine.Engine, h engine.Hyper, rows engine.Rows, x frame.Points) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first []float64
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		grad := make([]float64, len(h.Kernel.Theta)+1)
		value, err := e.Objective(rows)(t.Context(), h, grad)
		Must(t, err)
		p, err := e.Condition(t.Context(), h, rows)
		Must(t, err)
		restored, err := e.Restore(t.Context(), h, rows, p.State())
		Must(t, err)
		together := answers(t, p, rows.Classes, x)
		Near(t, "restored", slices.Concat(answers(t, restored, rows.Classes, x)...), slices.Concat(together...), 0)
		last := x.Len() - 1
		Near(t, "a row alone", answers(t, p, rows.Classes, x.Slice(last, last+1))[0], together[last], 0)
		all := append(slices.Concat(together...), append(grad, value)...)
		if first == nil {
			first = all
		}
		Near(t, "with more cores", all, first, 0)
	}
}

func answers(t *testing.T, p engine.Posterior, classes int, x frame.Points) [][]float64 {
	byPoint := make([][]float64, x.Len())
	if _, ok := p.(engine.Regressor); ok {
		mean, variance := Latent(t, p, x)
		for i := range byPoint {
			byPoint[i] = []float64{mean[i], variance[i]}
		}
	}
	if classifier, ok := p.(engine.Classifier); ok && classes > 0 {
		probabilities := linalg.New(x.Len(), classes)
		classifier.Probabilities(t.Context(), x, probabilities)
		for i := range byPoint {
			byPoint[i] = append(byPoint[i], probabilities.Row(i)...)
		}
	}
	return byPoint
}
