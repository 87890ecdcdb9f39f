package obs

import (
	"math"
	"math/rand/v2"
	"testing"
)

// With two degrees of freedom the CDF of t is ½ + t/(2√(2 + t²)).
func TestEstimatedNoiseIsStudents(t *testing.T) {
	const draws = 20_000
	m := Mixture{{Model: Model{Likelihood: WithFreedom(Gaussian{4}, 2), Transform: None}, Weight: 1, Function: Normal{10, 9}}}
	random, below, want := rand.New(rand.NewPCG(1, 2)), 0.0, 0.5+1/math.Sqrt(6)
	for range draws {
		if m.Draw(random) < 20 {
			below++
		}
	}
	near(t, "cdf", m.CDF(20), want, 1e-12, 0)
	near(t, "draws", below/draws, want, 0, 0.008)
	near(t, "quantile", m.Quantile(want), 20, 1e-10, 0)
	near(t, "the function's quantile", m.Noiseless().Quantile(want), 16, 1e-10, 0)
}

// Fisher's expansion of the quantile is z + (z³ + z)/4ν + O(1/ν²).
func TestEstimatedNoiseOnManyRowsIsNearlyNormal(t *testing.T) {
	const z = 1.959963984540054
	for _, freedom := range []float64{1e4, 1e6, 1e8} {
		l, want := WithFreedom(Gaussian{1}, freedom).(estimated), z+(z*z*z+z)/4/freedom
		near(t, "quantile", l.Quantile(0.025, Normal{}), -want, 1e-6, 0)
		near(t, "cdf", l.CDF(want, Normal{}), 0.975, 1e-6, 0)
	}
}
