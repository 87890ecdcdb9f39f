package variational

import (
	"math"
	"testing"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/engine/ep"
	"github.com/ockham-gp/ockham/internal/obs"
)

const kernel = "matern52(length=[1, 2], scale=2) + linear(scale=0.2)"

// gaussian is a likelihood under which every approximation is exact.
type gaussian struct{ variance float64 }

func (gaussian) Traits() obs.Traits { return obs.Traits{} }

func (gaussian) Typical([]float64, int) (level, spread float64) { return 0, 1 }

func (g gaussian) At(y, f float64) obs.Expansion { return g.Tilted(y, f, 0) }

func (g gaussian) Tilted(y, mean, variance float64) obs.Expansion {
	v := variance + g.variance
	return obs.Expansion{Log: -(math.Log(2*math.Pi*v) + (y-mean)*(y-mean)/v) / 2, Slope: (y - mean) / v, Curvature: 1 / v}
}

func TestEqualsTheDenseModelWithEveryRowInducing(t *testing.T) {
	rows := et.Rows(40, 2, 1)
	et.CheckDense(t, Engine{gaussian{0.09}, 40, 1e-9}, et.Hyper(t, kernel, rows.X, 0.3), rows, et.Rows(7, 2, 2).X, 1e-5)
}

func TestBoundRisesTowardsTheEvidence(t *testing.T) {
	x := et.Rows(5, 2, 2).X
	for l, rows := range map[obs.Site]engine.Rows{obs.Logistic{}: et.Labels(80, 2, 1), obs.Poisson{}: et.Counts(80, 3, 1)} {
		h := et.Hyper(t, kernel, rows.X, 0)
		h.Offset = 0.4
		dense, last := et.Condition(t, ep.Engine{Likelihood: l}, h, rows), math.Inf(-1)
		var p engine.Posterior
		for _, count := range []int{5, 20, 80} {
			p = et.Condition(t, Engine{Likelihood: l, Inducing: count}, h, rows)
			if bound := p.Report().LogEvidence; !(last < bound && bound < dense.Report().LogEvidence) {
				t.Errorf("%T: %d points give %g, after %g and below %g", l, count, bound, last, dense.Report().LogEvidence)
			}
			last = p.Report().LogEvidence
		}
		et.Near(t, "evidence", []float64{last}, []float64{dense.Report().LogEvidence}, 0.01)
		et.Near(t, "joint and part", et.JointAndPart(t, p, x), et.JointAndPart(t, dense, x), 0.05)
	}
}

func TestGradients(t *testing.T) {
	for l, rows := range map[obs.Site]engine.Rows{obs.Probit{}: et.Labels(90, 2, 1), obs.Poisson{}: et.Counts(90, 3, 1)} {
		h := et.Hyper(t, kernel, rows.X, 0)
		h.Offset = 0.4
		et.CheckGradient(t, Engine{l, 25, 1e-12}.Objective(rows), h, 1e-4)
	}
	et.CheckDispersion(t, Engine{obs.NegativeBinomial{}, 25, 1e-12}, kernel, 1e-4)
}

func TestRepeatable(t *testing.T) {
	rows := et.Labels(blockRows+50, 2, 1)
	e, h := Engine{Likelihood: obs.Logistic{}, Inducing: 30}, et.Hyper(t, kernel, rows.X, 0)
	et.CheckRepeatable(t, e, h, rows, et.Rows(250, 2, 2).X)
	et.CheckDamage(t, e, h, rows)
}

func TestSeparableAtALargeScale(t *testing.T) {
	rows := et.Separable(400)
	for _, l := range []obs.Site{obs.Logistic{}, obs.Probit{}} {
		for _, scale := range []string{"299", "300", "302", "1000"} {
			p := et.Condition(t, Engine{Likelihood: l, Inducing: 20}, et.Hyper(t, "rbf(length=0.5, scale="+scale+")", rows.X, 0), rows)
			et.Near(t, "a row of the first class", et.Probabilities(t, p, 2, rows.X.Slice(150, 151)).Data, []float64{1, 0}, 0.01)
		}
	}
}

func TestTheCoarseStartLeadsToTheSameBound(t *testing.T) {
	rows := et.Labels(200, 2, 1)
	e, h := Engine{obs.Probit{}, coarseness * leastCoarse, 1e-7}, et.Hyper(t, kernel, rows.X, 0)
	v, err := newView(t.Context(), h.Kernel, rows.X, rows.X.Slice(0, e.Inducing))
	if err != nil || v.coarse == nil {
		t.Fatal("no coarse view", err)
	}
	var bounds []float64
	for range 2 {
		f, err := e.fit(t.Context(), h, rows, v, site.New(len(rows.Y)))
		if err != nil {
			t.Fatal(err)
		}
		bounds, v.coarse = append(bounds, f.outcome.LogEvidence), nil
	}
	et.Near(t, "bound", bounds[:1], bounds[1:], 1e-6)
}
