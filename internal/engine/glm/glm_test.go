package glm

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/engine/laplace"
	functions "github.com/ockham-gp/ockham/internal/engine/softmax"
	"github.com/ockham-gp/ockham/internal/obs"
)

const kernel = "basis(polynomial(degree=2), scale=0.3) + linear(scale=0.4, offset=2)"

var cases = []struct {
	l    obs.Site
	rows engine.Rows
}{
	{obs.Logistic{}, et.Labels(70, 2, 1)},
	{obs.Probit{}, et.Labels(70, 2, 1)},
	{obs.Poisson{}, et.Counts(70, 3, 1)},
	{nil, et.Labels(70, 2, 1)},
	{nil, et.Labels(70, 4, 1)},
}

func TestEqualsFunctionSpace(t *testing.T) {
	x := et.Rows(6, 2, 2).X
	for _, c := range cases {
		var dense engine.Engine = laplace.Engine{Likelihood: c.l}
		if c.l == nil {
			dense = functions.Engine{}
		}
		h := et.Hyper(t, kernel, c.rows.X, 0)
		h.Offset = 0.4
		got, want := et.Condition(t, Engine{c.l}, h, c.rows), et.Condition(t, dense, h, c.rows)
		et.CheckAlike(t, got, want, x, 1e-8)
		if classes := c.rows.Classes; classes > 0 {
			et.Near(t, "probabilities", et.Probabilities(t, got, classes, x).Data, et.Probabilities(t, want, classes, x).Data, 1e-7)
		}
		if c.l != nil {
			et.Near(t, "joint and part", et.JointAndPart(t, got, x), et.JointAndPart(t, want, x), 1e-8)
			n := len(c.rows.Y)
			own, others := make([]float64, 2*n), make([]float64, 2*n)
			got.(*posterior).Cavities(t.Context(), c.rows, own[:n], own[n:])
			want.(*site.Posterior).Cavities(t.Context(), c.rows, others[:n], others[n:])
			et.Near(t, "cavities", own, others, 1e-7)
		}
	}
}

func TestGradients(t *testing.T) {
	for _, c := range cases {
		h := et.Hyper(t, "basis(polynomial(degree=2), scale=0.3) + constant(scale=2)", c.rows.X, 0)
		h.Offset = 0.4
		et.CheckGradient(t, Engine{c.l}.Objective(c.rows), h, 1e-5)
	}
}

func TestRepeatable(t *testing.T) {
	for classes, e := range map[int]Engine{2: {obs.Probit{}}, 3: {}} {
		rows := et.Labels(2*blockRows+9, classes, 1)
		h := et.Hyper(t, kernel, rows.X, 0)
		et.CheckRepeatable(t, e, h, rows, et.Rows(250, 2, 2).X)
		et.CheckDamage(t, e, h, rows)
	}
}

// With a broad prior, the rate of a constant is the mean count.
func TestWeightsAcrossBlocks(t *testing.T) {
	rows := et.Counts(3*blockRows, 5, 1)
	total := floats.Sum(rows.Y)
	p := et.Condition(t, Engine{obs.Poisson{}}, et.Hyper(t, "constant(scale=1e4)", rows.X, 0), rows)
	mean, root := p.(*posterior).Weights()
	et.Near(t, "weight", []float64{math.Exp(mean[0]), root.At(0, 0)}, []float64{total / float64(len(rows.Y)), 1 / math.Sqrt(total)}, 1e-9)
}

func TestRefusesAKernelWithoutFeatures(t *testing.T) {
	rows := et.Labels(5, 2, 1)
	if _, err := (Engine{}).Condition(t.Context(), et.Hyper(t, "rbf", rows.X, 0), rows); !errors.Is(err, errNoFeatures) {
		t.Errorf("got %v", err)
	}
}

func TestEachOfTwoFunctionsIsHalfTheLogOdds(t *testing.T) {
	rows, x := et.Labels(40, 2, 1), et.Rows(1, 2, 2).X
	p := et.Condition(t, Engine{}, et.Hyper(t, kernel, rows.X, 0), rows)
	mean, variance := et.Latent(t, p.(twoClasses).Functions()[1], x)
	odds, oddsVariance := et.Latent(t, p, x)
	et.Near(t, "moments", append(mean, variance...), []float64{odds[0] / 2, oddsVariance[0] / 4}, 1e-9)
}
