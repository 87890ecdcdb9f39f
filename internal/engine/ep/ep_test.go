package ep

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

const kernel = "matern52(length=[1, 2], scale=4) + linear(scale=0.2)"

var cases = []struct {
	l    obs.Site
	rows engine.Rows
}{
	{obs.Logistic{}, et.Labels(30, 2, 1)},
	{obs.Probit{}, et.Labels(30, 2, 1)},
	{obs.Poisson{}, et.Counts(30, 3, 1)},
}

// sequential is algorithm 3.5, one site at a time, with equation 3.65 as printed.
func sequential(t *testing.T, l obs.Site, h engine.Hyper, rows engine.Rows) (evidence float64, mean, variance []float64) {
	n := len(rows.Y)
	sigma, mu := mat.DenseCopyOf(et.Gram(t, h.Kernel, rows.X)), mat.NewVecDense(n, nil)
	tau, nu := make([]float64, n), make([]float64, n)
	pseudo := engine.Rows{X: rows.X, Y: make([]float64, n), Noise: make([]float64, n)}
	for range 30 {
		evidence = 0
		for i, y := range rows.Y {
			v := 1 / (1/sigma.At(i, i) - tau[i])
			m := v * (mu.AtVec(i)/sigma.At(i, i) - nu[i])
			e := l.Tilted(y, h.Offset+m, v)
			tilted := v - v*v*e.Curvature
			change := 1/tilted - 1/v - tau[i]
			tau[i], nu[i] = tau[i]+change, (m+v*e.Slope)/tilted-m/v
			column := mat.VecDenseCopyOf(sigma.ColView(i))
			sigma.RankOne(sigma, -change/(1+change*column.AtVec(i)), column, column)
			mu.MulVec(sigma, mat.NewVecDense(n, nu))
			pseudo.Y[i], pseudo.Noise[i] = nu[i]/tau[i], 1/tau[i]
			evidence += e.Log + (math.Log(2*math.Pi*(v+1/tau[i]))+(m-pseudo.Y[i])*(m-pseudo.Y[i])/(v+1/tau[i]))/2
		}
	}
	gaussian, _, _ := et.Dense(t, h, pseudo, rows.X.Slice(0, 1))
	for i := range n {
		mean, variance = append(mean, h.Offset+mu.AtVec(i)), append(variance, sigma.At(i, i))
	}
	return evidence + gaussian, mean, variance
}

func TestEqualsSequentialUpdates(t *testing.T) {
	for _, c := range cases {
		h := et.Hyper(t, kernel, c.rows.X, 0)
		h.Offset = 0.4
		p := et.Condition(t, Engine{c.l, 1e-9}, h, c.rows)
		mean, variance := et.Latent(t, p, c.rows.X)
		evidence, wantMean, wantVariance := sequential(t, c.l, h, c.rows)
		et.Near(t, "evidence", []float64{p.Report().LogEvidence}, []float64{evidence}, 1e-9)
		et.Near(t, "moments", append(mean, variance...), append(wantMean, wantVariance...), 1e-7)
	}
}

// Two probit labels have an orthant probability for their evidence.
func TestNearlyExactForTwoRows(t *testing.T) {
	rows := engine.Rows{X: frame.Points{{0, 1}}, Y: []float64{1, 1}, Classes: 2}
	p := et.Condition(t, Engine{Likelihood: obs.Probit{}}, et.Hyper(t, "rbf(length=1, scale=2)", rows.X, 0), rows)
	exact := 0.25 + math.Asin(0.8*math.Exp(-0.5))/(2*math.Pi)
	et.Near(t, "evidence", []float64{p.Report().LogEvidence}, []float64{math.Log(exact)}, 1e-3)
}

func TestGradients(t *testing.T) {
	for _, c := range cases {
		et.CheckGradient(t, Engine{c.l, 1e-9}.Objective(c.rows), et.Hyper(t, kernel, c.rows.X, 0), 1e-6)
	}
	et.CheckDispersion(t, Engine{obs.NegativeBinomial{}, 1e-9}, kernel, 1e-6)
	rows := et.Labels(205, 2, 1) // for an inverse of several bands
	et.CheckGradient(t, Engine{obs.Probit{}, 1e-9}.Objective(rows), et.Hyper(t, kernel, rows.X, 0), 1e-6)
}

func TestInformed(t *testing.T) {
	rows := et.Labels(260, 2, 1)
	et.CheckInformed(t, Engine{Likelihood: obs.Logistic{}}, et.Hyper(t, "matern52(length=[1, 2], scale=2.5)", rows.X, 0), rows)
}

func TestAWarmStartAtAnotherScaleSettlesWhereAColdOneDoes(t *testing.T) {
	rows, e := et.Separable(40), Engine{obs.Probit{}, 1e-7}
	warm := e.Objective(rows)
	for _, scale := range []string{"1", "300", "3000", "0.1"} {
		h := et.Hyper(t, "rbf(length=0.5, scale="+scale+")", rows.X, 0)
		got, err := warm(t.Context(), h, nil)
		et.Must(t, err)
		et.Near(t, "evidence", []float64{got}, []float64{et.Condition(t, e, h, rows).Report().LogEvidence}, 1e-8)
	}
}

// Many rows share a few inputs, so each site matters little alone and they all err together.
func TestALooseToleranceBoundsTheErrorOfRowsThatAreAlike(t *testing.T) {
	const n, tolerance = 300, 0.04
	rows := et.Labels(n, 2, 1)
	for _, column := range rows.X {
		for i, v := range column {
			column[i] = math.Round(v)
		}
	}
	h := et.Hyper(t, "rbf(length=3, scale=1.5) + constant(scale=20)", rows.X, 0)
	rough, fine := et.Condition(t, Engine{obs.Probit{}, tolerance}, h, rows), et.Condition(t, Engine{obs.Probit{}, 1e-8}, h, rows)
	if miss := rough.Report().LogEvidence - fine.Report().LogEvidence; !(math.Abs(miss) < n*tolerance*tolerance) {
		t.Errorf("the evidence is off by %g", miss)
	}
	et.Near(t, "probabilities", et.Probabilities(t, rough, 2, rows.X).Data, et.Probabilities(t, fine, 2, rows.X).Data, 0.005)
}

func TestRepeatable(t *testing.T) {
	rows := et.Labels(300, 2, 1)
	e, h := Engine{Likelihood: obs.Probit{}}, et.Hyper(t, kernel, rows.X, 0)
	et.CheckRepeatable(t, e, h, rows, et.Rows(250, 2, 2).X)
	et.CheckDamage(t, e, h, rows)
}

func TestCavitiesAreNearlyLeaveOneOut(t *testing.T) {
	const n = 30
	rows := et.Labels(n, 2, 1)
	e, h := Engine{Likelihood: obs.Probit{}}, et.Hyper(t, kernel, rows.X, 0)
	h.Offset = -0.5
	mean, variance := make([]float64, n), make([]float64, n)
	p := et.Condition(t, e, h, rows)
	p.(*site.Posterior).Cavities(t.Context(), rows, mean, variance)
	fitted := et.Probabilities(t, p, 2, rows.X)
	var cavityError, fittedError float64
	for i := range n {
		others := et.Condition(t, e, h, rows.Pick(slices.Delete(frame.All(n), i, i+1)))
		_, got := obs.Probabilities(e.Likelihood, mean[i], variance[i])
		want := et.Probabilities(t, others, 2, rows.X.Slice(i, i+1)).At(0, 1)
		cavityError, fittedError = cavityError+math.Abs(got-want), fittedError+math.Abs(fitted.At(i, 1)-want)
	}
	if !(cavityError < fittedError/10) {
		t.Errorf("cavities are off by %g in all, and fitted probabilities by %g", cavityError, fittedError)
	}
}

// Past a scale of hundreds the likelihood is a step, and the scale drops out.
func TestSeparableAtHugeScales(t *testing.T) {
	rows := et.Separable(60)
	for _, l := range []obs.Site{obs.Logistic{}, obs.Probit{}} {
		var answers [][]float64
		for _, scale := range []string{"1e4", "1e6"} {
			p := et.Condition(t, Engine{Likelihood: l}, et.Hyper(t, "rbf(length=0.5, scale="+scale+")", rows.X, 0), rows)
			answers = append(answers, append(et.Probabilities(t, p, 2, rows.X).Data, p.Report().LogEvidence))
		}
		et.Near(t, "answers", answers[1], answers[0], 1e-3)
		et.Near(t, "the middle of a class", answers[1][30:32], []float64{1, 0}, 0.01)
	}
}

// One class of a one-vs-rest model may have no rows in a fold.
func TestSettlesWhenEveryLabelIsTheSame(t *testing.T) {
	for _, n := range []int{50, 150} {
		rows := et.Separable(n)
		clear(rows.Y)
		p := et.Condition(t, Engine{Likelihood: obs.Probit{}}, et.Hyper(t, "rbf(length=2, scale=0.5) + constant(scale=20)", rows.X, 0), rows)
		et.Near(t, "a row", et.Probabilities(t, p, 2, rows.X.Slice(20, 21)).Data, []float64{1, 0}, 0.01)
	}
}
