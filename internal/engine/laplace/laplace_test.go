package laplace

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/obs"
)

const kernel = "matern52(length=[1, 2], scale=2.5) + linear(scale=0.2)"

var cases = []struct {
	l    obs.Site
	rows engine.Rows
}{
	{obs.Logistic{}, et.Labels(50, 2, 1)},
	{obs.Probit{}, et.Labels(50, 2, 1)},
	{obs.Poisson{}, et.Counts(50, 3, 1)},
	// With these many, conjugate gradients come first. Large counts use up their budget.
	{obs.Logistic{}, et.Labels(leastProducts*rowsPerProduct/2, 2, 1)},
	{obs.Poisson{}, et.Counts(leastProducts*rowsPerProduct/2, 30, 1)},
}

// The mode satisfies f = K∇log p, and the rest is equations 3.20 and 3.32.
func TestEqualsTheTextbookModel(t *testing.T) {
	for _, c := range cases {
		h, n := et.Hyper(t, kernel, c.rows.X, 0), len(c.rows.Y)
		h.Offset = 0.4
		p, k := et.Condition(t, Engine{Likelihood: c.l}, h, c.rows), et.Gram(t, h.Kernel, c.rows.X)
		mean, variance := et.Latent(t, p, c.rows.X)
		slope, w, evidence := mat.NewVecDense(n, nil), mat.NewDiagDense(n, nil), 0.0
		for i, f := range mean {
			e := c.l.At(c.rows.Y[i], f)
			slope.SetVec(i, e.Slope)
			w.SetDiag(i, e.Curvature)
			mean[i] -= h.Offset
			evidence += e.Log - e.Slope*mean[i]/2
		}
		var f mat.VecDense
		var b, covariance mat.Dense
		f.MulVec(k, slope)
		et.Near(t, "mode", mean, f.RawVector().Data, 1e-9)
		b.Mul(k, w)
		for i := range n {
			b.Set(i, i, b.At(i, i)+1)
		}
		et.Must(t, covariance.Solve(&b, k))
		logDet, _ := mat.LogDet(&b)
		et.Near(t, "evidence and variance", []float64{p.Report().LogEvidence, variance[7]}, []float64{evidence - logDet/2, covariance.At(7, 7)}, 1e-8)
	}
}

func TestGradients(t *testing.T) {
	for _, c := range cases {
		h := et.Hyper(t, kernel, c.rows.X, 0)
		h.Offset = 0.4
		et.CheckGradient(t, Engine{Likelihood: c.l}.Objective(c.rows), h, 1e-5)
	}
}

func TestInformed(t *testing.T) {
	rows := et.Labels(260, 2, 1)
	et.CheckInformed(t, Engine{Likelihood: obs.Logistic{}}, et.Hyper(t, "matern52(length=[1, 2], scale=2.5)", rows.X, 0), rows)
}

func TestRepeatable(t *testing.T) {
	rows := et.Labels(300, 2, 1)
	e, h := Engine{Likelihood: obs.Logistic{}}, et.Hyper(t, kernel, rows.X, 0)
	et.CheckRepeatable(t, e, h, rows, et.Rows(250, 2, 2).X)
	et.CheckDamage(t, e, h, rows)
}

func TestSeparableAtAHugeScale(t *testing.T) {
	rows := et.Separable(60)
	for _, l := range []obs.Site{obs.Logistic{}, obs.Probit{}} {
		p := et.Condition(t, Engine{Likelihood: l}, et.Hyper(t, "rbf(length=0.5, scale=1e4)", rows.X, 0), rows)
		for i, y := range rows.Y {
			if got := et.Probabilities(t, p, 2, rows.X).At(i, int(y)); !(got > 0.5) {
				t.Fatalf("%T gives row %d's class %g", l, i, got)
			}
		}
	}
}

func TestHugeCountsFromAColdStart(t *testing.T) {
	rows := et.Counts(40, 1e8, 1)
	p := et.Condition(t, Engine{Likelihood: obs.Poisson{}}, et.Hyper(t, "matern12(length=1, scale=10)", rows.X, 0), rows)
	mean, _ := et.Latent(t, p, rows.X)
	for i, y := range rows.Y {
		et.Near(t, "log rate", mean[i:i+1], []float64{math.Log(y)}, 1e-7)
	}
}
