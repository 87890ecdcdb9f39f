package obs

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/param"
)

// Every numeric likelihood, under every transform that it allows, against its own draws.
func TestEveryModelAgreesWithItsDraws(t *testing.T) {
	const draws = 40_000
	for _, l := range likelihoods {
		for _, transform := range transforms {
			if l.Traits().Values == Labels || transform != None && !Adds(l) {
				continue
			}
			t.Run(l.Traits().Name+" "+transform.Name, func(t *testing.T) {
				model := Model{Likelihood: WithSize(With(l, param.Starts(Slots(l, 1))), 8), Transform: transform}
				m := Mixture{{Model: model, Weight: 0.7, Function: Normal{1.5, 0.1}}, {Model: model, Weight: 0.3, Function: Normal{2, 0.05}}}
				random, y := rand.New(rand.NewPCG(1, 2)), make([]float64, draws)
				for i := range y {
					y[i] = m.Draw(random)
				}
				slices.Sort(y)
				mean, sd := m.Moments()
				near(t, "mean", mean, stat.Mean(y, nil), 0, 4*sd/math.Sqrt(draws))
				near(t, "sd", sd, stat.StdDev(y, nil), 0.03, 0)
				for _, p := range []float64{0.02, 0.5, 0.9} {
					q := m.Quantile(p)
					near(t, "cdf", m.CDF(q), stat.CDF(q, stat.Empirical, y, nil), 0, 2/math.Sqrt(draws))
					density := m.CDF(q) - m.CDF(q-1)
					if !m.counts() {
						near(t, "cdf of a quantile", m.CDF(q), p, 1e-9, 0)
						near(t, "standard score", m.StandardScore(q), distuv.UnitNormal.Quantile(p), 0, 1e-8)
						density = (m.CDF(q+1e-5) - m.CDF(q-1e-5)) / 2e-5
					} else if m.CDF(q) < p || m.CDF(q-1) >= p {
						t.Errorf("%g is not the least count that reaches %g", q, p)
					}
					near(t, "density", math.Exp(m.LogDensity(q)), density, 1e-6, 0)
				}
			})
		}
	}
}

func TestAWildValueKeepsItsStandardScore(t *testing.T) {
	m := Mixture{{Model: Model{Likelihood: Gaussian{3}, Transform: None}, Weight: 1, Function: Normal{10, 16}}}
	for _, z := range []float64{-300, -20, 6.5, 40} {
		near(t, "score", m.StandardScore(10+5*z), z, 1e-9, 0)
	}
}

func TestQuadratureAgreesWithClosedForms(t *testing.T) {
	plain := *Log
	plain.mean, plain.covariance = nil, nil
	a, b := Normal{0.3, 0.4}, Normal{-1, 0.2}
	near(t, "mean", plain.Mean(a), Log.Mean(a), 1e-12, 0)
	near(t, "covariance", plain.Covariance(a, b, -0.15), Log.Covariance(a, b, -0.15), 1e-10, 0)
	for _, y := range []float64{0, 3, 400} {
		got, want := Tilt(Poisson{}.At, y, 1, 2), Poisson{}.Tilted(y, 1, 2)
		near(t, "log", got.Log, want.Log, 1e-9, 0)
		near(t, "slope", got.Slope, want.Slope, 1e-8, 0)
		near(t, "curvature", got.Curvature, want.Curvature, 1e-7, 0)
	}
}
