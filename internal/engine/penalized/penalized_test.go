package penalized

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

func asWritten(t *testing.T, basis string, x frame.Points) engine.Hyper {
	return enginetest.Hyper(t, "basis("+basis+", scale=1)", x, 0)
}

func estimate(t *testing.T, e Engine, h engine.Hyper, rows engine.Rows) *fit {
	t.Helper()
	p, err := e.Condition(t.Context(), h, rows)
	enginetest.Must(t, err)
	return p.(*fit)
}

func designMatrix(f *fit, x frame.Points) *mat.Dense {
	phi := frame.NewPoints(x.Len(), len(f.Mean))
	f.Features.Fill(phi, x)
	return phi.Matrix()
}

func residuals(phi *mat.Dense, w, y []float64) *mat.VecDense {
	var r mat.VecDense
	r.MulVec(phi, mat.NewVecDense(len(w), w))
	r.SubVec(mat.NewVecDense(len(y), y), &r)
	return &r
}

func TestLeastSquaresAndRidgeAgreeWithTheNormalEquations(t *testing.T) {
	rows := enginetest.Rows(300, 2, 1)
	for _, e := range []Engine{{}, {Q: 2, Lambda: 3}} {
		f := estimate(t, e, asWritten(t, "polynomial(degree=2)", rows.X), rows)
		phi := designMatrix(f, rows.X)
		var gram, inverse, hat, w, got mat.Dense
		gram.Mul(phi.T(), phi)
		inverse.Add(&gram, mat.NewDiagDense(6, slices.Repeat([]float64{e.Lambda}, 6)))
		enginetest.Must(t, inverse.Inverse(&inverse))
		hat.Mul(&inverse, &gram)
		w.Product(&inverse, phi.T(), mat.NewDense(300, 1, rows.Y))
		r := residuals(phi, w.RawMatrix().Data, rows.Y)
		variance := mat.Dot(r, r) / (300 - mat.Trace(&hat))
		inverse.Scale(variance, &inverse)
		got.Mul(mat.NewDense(6, 6, f.Root.Data), mat.NewDense(6, 6, f.Root.Data).T())
		enginetest.Near(t, "weights", f.Mean, w.RawMatrix().Data, 1e-10)
		enginetest.Near(t, "noise", []float64{f.Noise()}, []float64{math.Sqrt(variance)}, 1e-12)
		enginetest.Near(t, "covariance", got.RawMatrix().Data, inverse.RawMatrix().Data, 1e-11)
	}
}

// At a minimum each column's product with the residual is the penalty's slope,
// or for a lasso's zero weight no more than λ/2.
func TestEstimatesAreStationary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 40 {
		rows, basis := enginetest.Rows(4+random.IntN(30), 12, uint64(trial)), "linear"
		if trial%2 == 0 { // nearly dependent columns
			rows, basis = enginetest.Rows(10, 1, uint64(trial)), "polynomial(degree=9)"
			floats.Scale(0.2, rows.X[0])
		} else if trial%4 == 1 { // and exactly dependent ones
			copy(rows.X[1], rows.X[0])
			floats.AddTo(rows.X[4], rows.X[2], rows.X[3])
		}
		for _, q := range []float64{0.3, 0.8, 1, 1.1, 1.5, 3, 8} {
			lambda := math.Pow(10, 1-6*random.Float64())
			f := estimate(t, Engine{Q: q, Lambda: lambda}, asWritten(t, basis, rows.X), rows)
			phi := designMatrix(f, rows.X)
			r := residuals(phi, f.Mean, rows.Y)
			for j, w := range f.Mean {
				pull := mat.Dot(phi.ColView(j), r)
				miss := math.Abs(pull - lambda/2*q*math.Pow(math.Abs(w), q-1)*sign(w))
				if w == 0 && q <= 1 {
					miss = math.Abs(pull) - lambda/2*math.Pow(0, q-1)
				}
				if !(miss <= 1e-5*lambda+1e-9) || slices.ContainsFunc(f.warnings, func(w string) bool { return strings.Contains(w, "settled") }) {
					t.Fatalf("trial %d, q = %g, λ = %g: weight %d = %g misses by %g %v", trial, q, lambda, j, w, miss, f.warnings)
				}
			}
		}
	}
}

func TestShrinkFindsTheGlobalMinimum(t *testing.T) {
	for _, q := range []float64{0.1, 0.5, 0.9, 1.2, 4} {
		for b := -3.0; b < 3; b += 0.23 {
			objective := func(w float64) float64 { return (w-b)*(w-b)/2 + 0.8*math.Pow(math.Abs(w), q) }
			best := objective(shrink(b, 0.8, q))
			for i := -300; i <= 300; i++ {
				if w := float64(i) / 100; objective(w) < best-1e-12 {
					t.Fatalf("q = %g, b = %g: %g beats %g", q, b, w, shrink(b, 0.8, q))
				}
			}
		}
	}
}

// With few rows each is a fold, so the path's errors can be had by brute force.
func TestPathAgreesWithRefitting(t *testing.T) {
	const n = 12
	rows := enginetest.Rows(n, 4, 1)
	h := asWritten(t, "linear", rows.X)
	for _, q := range []float64{0.5, 1, 1.5, 2} {
		steps, err := Engine{Q: q, Lambda: 1}.Path(t.Context(), h, rows, []float64{9, 1, 0.01})
		enginetest.Must(t, err)
		for _, step := range steps {
			errs := make([]float64, n)
			for i := range errs {
				f := estimate(t, Engine{Q: q, Lambda: step.Lambda * (n - 1) / n}, h, rows.Pick(slices.Delete(frame.All(n), i, i+1)))
				errs[i] = residuals(designMatrix(f, rows.X), f.Mean, rows.Y).AtVec(i)
			}
			enginetest.Near(t, fmt.Sprint("error at q = ", q), []float64{step.Validated}, []float64{floats.Norm(errs, 2) / math.Sqrt(n)}, 1e-7)
			enginetest.Near(t, "weights", step.Weights, estimate(t, Engine{Q: q, Lambda: step.Lambda}, h, rows).Mean, 1e-7)
		}
	}
}

func TestChosenLambdaIgnoresUnitsAndFindsTheSupport(t *testing.T) {
	rows, random := enginetest.Rows(60, 10, 1), rand.New(rand.NewPCG(3, 4))
	moved := rows.Pick(frame.All(60))
	for i := range rows.Y {
		rows.Y[i] = 3*rows.X[0][i] - 2*rows.X[4][i] + random.NormFloat64()
		moved.Y[i] = 1e4*rows.Y[i] + 1e7
		moved.X[0][i], moved.X[1][i] = 1e-6*rows.X[0][i], rows.X[1][i]+1e5
	}
	for _, q := range []float64{0.5, 1, 2} {
		f, g := estimate(t, Engine{Q: q}, asWritten(t, "linear", rows.X), rows), estimate(t, Engine{Q: q}, asWritten(t, "linear", moved.X), moved)
		want, _ := enginetest.Latent(t, f, rows.X)
		got, _ := enginetest.Latent(t, g, moved.X)
		floats.AddConst(-1e7, got)
		floats.Scale(1e-4, got)
		enginetest.Near(t, "predictions", got, want, 1e-8)
		enginetest.Near(t, "true weights", []float64{f.Mean[1], f.Mean[5]}, []float64{3, -2}, 0.1)
		if zeros := floats.Count(func(w float64) bool { return w == 0 }, f.Mean); q <= 1 && zeros < 3 || q > 1 && zeros > 0 {
			t.Errorf("q = %g gives %d zeros: %v", q, zeros, f.Mean)
		}
	}
	if f := estimate(t, Engine{Q: 1}, asWritten(t, "constant", rows.X), rows); math.Abs(f.Mean[0]-stat.Mean(rows.Y, nil)) > 1e-12 {
		t.Errorf("the constant alone is %g", f.Mean[0])
	}
}

func TestMoreColumnsThanRowsKeepErrorBars(t *testing.T) {
	rows, x := enginetest.Rows(12, 40, 1), enginetest.Rows(5, 40, 2).X
	floats.AddTo(rows.Y, rows.X[0], rows.X[1])
	for _, q := range []float64{0.5, 1, 2} {
		f := estimate(t, Engine{Q: q}, asWritten(t, "linear", rows.X), rows)
		if _, variance := enginetest.Latent(t, f, x); f.Noise() == 0 || q == 2 && slices.Min(variance) < 0.1 {
			t.Errorf("q = %g: noise %g and variances %v", q, f.Noise(), variance)
		}
	}
}

func TestCollinearColumnsAreNamed(t *testing.T) {
	rows := enginetest.Rows(20, 5, 1)
	floats.AddScaledTo(rows.X[3], rows.X[0], -2, rows.X[2])
	rows.X[4] = slices.Repeat([]float64{7}, 20)
	for _, kernel := range []string{"basis(linear)", "basis(linear, scale=1)"} {
		_, err := Engine{}.Condition(t.Context(), enginetest.Hyper(t, kernel, rows.X, 0), rows)
		if err == nil || !strings.Contains(err.Error(), ": x4 follows from x1, x3; x5 is the same on every row;") {
			t.Errorf("%s: %v", kernel, err)
		}
	}
	_, err := Engine{}.Condition(t.Context(), asWritten(t, "polynomial(degree=2)", rows.X), rows)
	if err == nil || !strings.Contains(err.Error(), "has 20 for 21") {
		t.Errorf("too few rows: %v", err)
	}
}

func TestLevelsGetTheirMeansAndUnseenOnesMoreDoubt(t *testing.T) {
	rows := engine.Rows{X: frame.Points{{1, 1, 2, 2, 3, 3}}, Y: []float64{0, 2, 4, 6, 8, 10}}
	tree, err := cov.Parse("basis(linear)", cov.Known{})
	enginetest.Must(t, err)
	k, err := cov.Compile(tree, frame.New(rows.X, []dataset.Column{{Name: "c", Levels: []string{"absent", "p", "q", "r"}}}), 1)
	enginetest.Must(t, err)
	f := estimate(t, Engine{}, engine.Hyper{Kernel: k.Start()}, rows)
	mean, variance := enginetest.Latent(t, f, frame.Points{{1, 2, 3, 0, 4}})
	const unseen = 2.0/6 + 16*(1+1.0/3)
	enginetest.Near(t, "weights", f.Mean, []float64{1, 4, 0, 4, 8, 4}, 1e-12)
	enginetest.Near(t, "mean", mean, []float64{1, 5, 9, 5, 5}, 1e-12)
	enginetest.Near(t, "variance", variance, []float64{1, 1, 1, unseen, unseen}, 1e-12)
}

func TestKnownNoiseWeighsTheRows(t *testing.T) {
	rows := enginetest.Rows(40, 1, 1)
	rows.Noise = make([]float64, 40)
	for _, size := range []float64{0.05, 50} {
		for i := range rows.Noise {
			rows.Noise[i] = size * float64(1+i%4)
		}
		f := estimate(t, Engine{}, asWritten(t, "constant", rows.X), rows)
		precisions := make([]float64, 40)
		for i, v := range rows.Noise {
			precisions[i] = 1 / (v + f.Noise()*f.Noise())
		}
		mean, spread := stat.PopMeanVariance(rows.Y, precisions)
		enginetest.Near(t, "mean and sd", []float64{f.Mean[0], f.Root.At(0, 0)}, []float64{mean, 1 / math.Sqrt(floats.Sum(precisions))}, 1e-12)
		if chi2 := spread * floats.Sum(precisions); size < 1 && math.Abs(chi2-39) > 1e-7 || size > 1 && f.Noise() != 0 {
			t.Errorf("size %g: χ² = %g with noise %g", size, chi2, f.Noise())
		}
	}
}

func TestUpdateAndRestoreEqualTheBatch(t *testing.T) {
	rows, all := enginetest.Rows(40, 2, 1), frame.All(40)
	h := asWritten(t, "polynomial(degree=2)", rows.X)
	answers := func(p engine.Posterior, err error) []float64 {
		enginetest.Must(t, err)
		mean, variance := enginetest.Latent(t, p, rows.X)
		return append(append(mean, variance...), p.(engine.Estimate).Noise(), p.(engine.Estimate).Lambda())
	}
	for _, e := range []Engine{{}, {Q: 1, Lambda: 2}, {Q: 1.5}} {
		batch := estimate(t, e, h, rows)
		enginetest.Near(t, "restored", answers(Engine{}.Restore(t.Context(), h, engine.Rows{}, batch.State())), answers(batch, nil), 0)
		if e.Q == 0 || e.Lambda > 0 {
			first := estimate(t, e, h, rows.Pick(all[:6]))
			enginetest.Near(t, "updated", answers(first.Update(t.Context(), rows.Pick(all[6:]))), answers(batch, nil), 1e-11)
		}
	}
}
