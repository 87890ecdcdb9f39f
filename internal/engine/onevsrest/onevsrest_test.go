package onevsrest

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/engine/ep"
	"github.com/ockham-gp/ockham/internal/engine/laplace"
	"github.com/ockham-gp/ockham/internal/engine/variational"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

const kernel = "rbf(length=[1, 2], scale=5)"

var (
	probit = obs.Probit{}
	overEP = Engine{Binary: ep.Engine{Likelihood: probit, Tolerance: 1e-8}, Likelihood: probit}
)

func TestNormalisesItsMembers(t *testing.T) {
	rows, x := et.Labels(50, 3, 1), et.Rows(1, 2, 2).X
	h := et.Hyper(t, kernel, rows.X, 0)
	var want []float64
	var total, evidence float64
	for c := range 3 {
		own := engine.Rows{X: rows.X, Y: make([]float64, 50), Classes: 2}
		for i, y := range rows.Y {
			if int(y) == c {
				own.Y[i] = 1
			}
		}
		p := et.Condition(t, overEP.Binary, h, own)
		want = append(want, et.Probabilities(t, p, 2, x).At(0, 1))
		total, evidence = total+want[c], evidence+p.Report().LogEvidence
	}
	p := et.Condition(t, overEP, h, rows)
	et.Near(t, "answers", append(et.Probabilities(t, p, 3, x).Data, p.Report().LogEvidence),
		[]float64{want[0] / total, want[1] / total, want[2] / total, evidence}, 1e-12)
}

func TestInformationIsTheSumOfItsMembers(t *testing.T) {
	rows := et.Labels(40, 3, 1)
	h := et.Hyper(t, kernel, rows.X, 0)
	information := func(e engine.Informed, rows engine.Rows) []float64 {
		objective, information := e.InformedObjective(rows, 0)
		_, err := objective(t.Context(), h, make([]float64, 4))
		et.Must(t, err)
		return information(t.Context()).Data
	}
	want := make([]float64, 16)
	for _, own := range rows.Functions() {
		floats.Add(want, information(overEP.Binary.(engine.Informed), own))
	}
	et.Near(t, "information", information(overEP, rows), want, 1e-12)
}

func TestTwoClassesAreOneMember(t *testing.T) {
	rows, x := et.Labels(50, 2, 1), et.Rows(5, 2, 2).X
	h := et.Hyper(t, kernel, rows.X, 0)
	got, want := et.Condition(t, overEP, h, rows), et.Condition(t, overEP.Binary, h, rows)
	et.CheckAlike(t, got, want, x, 0)
	et.Near(t, "probabilities", et.Probabilities(t, got, 2, x).Data, et.Probabilities(t, want, 2, x).Data, 1e-12)
}

func TestGradientWithAClassAbsent(t *testing.T) {
	rows := et.Labels(40, 3, 1)
	rows.Classes++
	et.CheckGradient(t, overEP.Objective(rows), et.Hyper(t, kernel, rows.X, 0), 1e-6)
}

func TestCalibrationRecoversThePowers(t *testing.T) {
	const n, classes = 20_000, 3
	random, truth := rand.New(rand.NewPCG(1, 2)), powers{1.6, 0.5}
	mean := linalg.New(classes, n)
	for i := range mean.Data {
		mean.Data[i] = random.NormFloat64()
	}
	c, y, p := claimsOf(probit, mean, linalg.New(classes, n)), make([]float64, n), make([]float64, classes)
	for i := range y {
		c.combine(p, truth, i)
		for u := random.Float64() - p[0]; u > 0; u -= p[int(y[i])] {
			y[i]++
		}
	}
	got, err := calibrate(c, y)
	et.Must(t, err)
	et.Near(t, "powers", got[:], truth[:], 0.04)
}

func TestCalibrationLowersHeldOutLoss(t *testing.T) {
	rows, test := et.Labels(200, 4, 1), et.Labels(1000, 4, 2)
	h := et.Hyper(t, "rbf(length=[1, 2], scale=1)", rows.X, 0) // too small a scale, so too unsure
	for _, binary := range []engine.Engine{overEP.Binary, laplace.Engine{Likelihood: probit}, variational.Engine{Likelihood: probit, Inducing: 40}} {
		var losses [2]float64
		for k := range losses {
			p := et.Probabilities(t, et.Condition(t, Engine{binary, probit, k == 1}, h, rows), 4, test.X)
			for i, y := range test.Y {
				losses[k] -= math.Log(p.At(i, int(y)))
			}
		}
		if !(losses[1] < losses[0]-20) {
			t.Errorf("%T: the loss went from %g to %g", binary, losses[0], losses[1])
		}
	}
}

func TestRepeatable(t *testing.T) {
	rows := et.Labels(150, 3, 1)
	e, h := Engine{overEP.Binary, probit, true}, et.Hyper(t, kernel, rows.X, 0)
	et.CheckRepeatable(t, e, h, rows, et.Rows(250, 2, 2).X)
	et.CheckDamage(t, e, h, rows)
}
