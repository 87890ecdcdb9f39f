package obs

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func one(l Likelihood, mean, variance float64) Mixture {
	return Mixture{{Model: Model{Likelihood: l, Transform: None}, Weight: 1, Function: Normal{mean, variance}}}
}

func TestNegativeBinomialHasItsClosedForms(t *testing.T) {
	// With a shape of 2 and a mean of 3, P(k) = (k + 1) 0.4² 0.6ᵏ.
	near(t, "mass", NegativeBinomial{dispersion: 0.5}.At(4, math.Log(3)).Log, math.Log(5*0.16*0.1296), 1e-14, 0)
	// With a shape of 1 it is geometric, at any size.
	for _, mean := range []float64{0.01, 7, 1e6, 1e10, 1e14} {
		m, logOn := one(NegativeBinomial{dispersion: 1}, math.Log(mean), 0), -math.Log1p(1/mean)
		for _, p := range []float64{0.025, 0.5, 0.975} {
			k := math.Ceil(math.Log1p(-p)/logOn) - 1
			near(t, "geometric quantile", m.Quantile(p), k, 1e-6, 0)
			near(t, "geometric mass", m.LogDensity(k), k*logOn-math.Log1p(mean), 1e-12, 0)
		}
	}
	for _, y := range []float64{0, 3, 40} {
		near(t, "Poisson's limit", NegativeBinomial{dispersion: leastDispersion}.Tilted(y, 2, 0.3).Log, Poisson{}.Tilted(y, 2, 0.3).Log, 0, 1e-6)
	}
	// A large count is its rate times the gamma variable.
	near(t, "gamma's limit", one(NegativeBinomial{dispersion: 0.2}, 20, 0).Quantile(0.9), math.Exp(20)*distuv.Gamma{Alpha: 5, Beta: 5}.Quantile(0.9), 1e-6, 0)
	if mean, sd := one(NegativeBinomial{dispersion: 1}, 0, 1e6).Moments(); math.IsInf(mean+sd+one(NegativeBinomial{dispersion: 1}, 0, 1e6).Quantile(0.975), 0) {
		t.Error("a vague rate overflows")
	}
}

func TestBinomialMatchesGonum(t *testing.T) {
	for _, want := range []distuv.Binomial{{N: 1, P: 0.3}, {N: 25, P: 0.9}, {N: 40_000, P: 0.002}} {
		m, k := one(Binomial{want.N}, math.Log(want.P/(1-want.P)), 0), math.Floor(want.Mean())
		mean, sd := m.Moments()
		near(t, "mean", mean, want.Mean(), 1e-12, 0)
		near(t, "sd", sd, want.StdDev(), 1e-9, 0)
		near(t, "mass", m.LogDensity(k), want.LogProb(k), 1e-9, 0)
		near(t, "distribution", m.CDF(k), want.CDF(k), 1e-9, 0)
		near(t, "the function's median", m.Noiseless().Quantile(0.5), want.Mean(), 1e-12, 0)
	}
}

// So many trials measure the log odds with normal noise.
func TestManyTrialsKeepTheirDigits(t *testing.T) {
	const n, p = 1e13, 0.8
	noise := 1 / (n * p * (1 - p))
	got := Binomial{n}.Tilted(n*p, math.Log(p/(1-p))+math.Sqrt(noise), 3*noise)
	near(t, "slope", got.Slope, -math.Sqrt(noise)/(4*noise), 1e-5, 0)
	near(t, "curvature", got.Curvature, 1/(4*noise), 1e-5, 0)
}

// The distribution function, the quantiles and the moments each have a formula of their
// own, and are here the sums that define them.
func TestCountsAreTheSumsOfTheirMasses(t *testing.T) {
	for _, c := range []struct {
		m    Mixture
		most float64
	}{
		{one(NegativeBinomial{dispersion: 0.5}, 1, 0), 200},
		{one(NegativeBinomial{dispersion: 0.5}, 1, 0.2), 3000},
		{one(NegativeBinomial{dispersion: 20}, -2, 0.3), 4000},
		{one(NegativeBinomial{dispersion: 0.01}, 3, 0.2), 2000},
		{one(NegativeBinomial{dispersion: leastDispersion}, 2, 0.001), 100},
		{one(NegativeBinomial{Poisson{2}, 0.3}, -1, 0.1), 1000},
		{one(Poisson{-3}, 5, 0.01), 200},
		{one(Poisson{3}, -1, 0.3), 2000},
		{one(Binomial{}, 0.5, 2), 1},
		{one(Binomial{20}, -1, 0), 20},
		{one(Binomial{20}, 3, 9), 20},
		{one(Binomial{500}, -6, 0.01), 500},
	} {
		var total, first, second float64
		levels, what := []float64{0.025, 0.5, 0.975}, fmt.Sprintf("%+v at %v: ", c.m[0].Likelihood, c.m[0].Function)
		for k := 0.0; k <= c.most; k++ {
			p := math.Exp(c.m.LogDensity(k))
			total, first, second = total+p, first+p*k, second+p*k*k
			for ; len(levels) > 0 && total >= levels[0]; levels = levels[1:] {
				near(t, fmt.Sprint(what, "quantile ", levels[0]), c.m.Quantile(levels[0]), k, 0, 0)
				near(t, what+"distribution", c.m.CDF(k), total, 0, 1e-7)
			}
		}
		mean, sd := c.m.Moments()
		near(t, what+"total", total, 1, 1e-9, 0)
		near(t, what+"mean", mean, first, 1e-8, 0)
		near(t, what+"variance", sd*sd, second-first*first, 1e-6, 0)
	}
}

// Each formula for the tail of the log odds, and both ways of averaging it, against
// the midpoint rule on the density.
func TestLogOddsMatchQuadrature(t *testing.T) {
	for _, d := range []beta{{1, 1}, {3, 0.1}, {900, 0.3}, {40, 7}, {9e4, 9e4}, {9e4, 5e9}, {2e5, 3e6}, {1e9, 1e8}, {1e13, 2}, {2, 1e13}} {
		mode, width := math.Log(d.a/d.b), math.Sqrt(1/d.a+1/d.b)
		for _, sd := range []float64{0.05 * width, 0.9 * width, 3 * width} {
			z := distuv.Normal{Mu: mode + 0.7*width, Sigma: sd}
			var sum, mass float64
			step := min(width, 1) / 50
			for x := mode - 100*width; x < mode+100*width; x += step {
				w := math.Exp(d.a*(math.Log1p(math.Exp(-mode))-math.Log1p(math.Exp(-x))) + d.b*(math.Log1p(math.Exp(mode))-math.Log1p(math.Exp(x))))
				sum, mass = sum+w*z.CDF(x), mass+w
			}
			near(t, fmt.Sprint(d, " above ", z), d.exceeds(Normal{z.Mu, sd * sd}), sum/mass, 0, 1e-6)
		}
	}
}
