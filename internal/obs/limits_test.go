package obs

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// expectation is that of f over a normal, by a midpoint rule fine enough for a kink.
func expectation(z Normal, f func(float64) float64) (sum float64) {
	const steps, reach = 100_000, 10.0
	for k := range steps {
		u := reach * (2*(float64(k)+0.5)/steps - 1)
		sum += f(z.Mean+u*math.Sqrt(z.Variance)) * distuv.UnitNormal.Prob(u) * 2 * reach / steps
	}
	return sum
}

func TestLimitedValuesAgainstQuadrature(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		*Transform
		low, high float64
	}{
		"a floor": {None, 0.8, inf}, "both": {None, -0.5, 1.2}, "far ones": {None, -20, 20}, "all beyond": {None, -inf, -9},
		"a root": {Root, 0, inf}, "a shifted root": {Root.Shifted(0.3), 0, 2}, "a logarithm": {Log, 0, 4}, "a shifted logarithm": {Log.Shifted(1), 0, inf},
	} {
		t.Run(name, func(t *testing.T) {
			m := Mixture{{Model{Likelihood: Gaussian{0.3}, Transform: c.Transform, Limits: &Limits{Low: c.low, High: c.high}}, 1, Normal{1, 0.3}, 0.1}}
			z, recorded := distuv.Normal{Mu: 1, Sigma: 0.7}, func(z float64) float64 { return min(max(c.Inverse(z), c.low), c.high) }
			want := expectation(Normal{1, 0.49}, recorded)
			mean, sd := m.Moments()
			near(t, "mean", mean, want, 1e-7, 0)
			near(t, "variance", sd*sd, expectation(Normal{1, 0.49}, func(z float64) float64 { return math.Pow(recorded(z)-want, 2) }), 1e-6, 1e-12)
			for _, p := range []float64{0.025, 0.5, 0.975} {
				near(t, "quantile", m.Quantile(p), recorded(z.Quantile(p)), 1e-8, 1e-10)
			}
			if c.low > -inf {
				near(t, "the floor's share", math.Exp(m.LogDensity(c.low)), z.CDF(c.Forward(c.low)), 1e-9, 1e-15)
			}
			if c.high < inf {
				near(t, "the cap's share", math.Exp(m.LogDensity(c.high)), z.Survival(c.Forward(c.high)), 1e-9, 1e-15)
			}
		})
	}
}

func TestWholeValuesShareAllTheProbability(t *testing.T) {
	m := Mixture{{Model{Likelihood: Gaussian{0.5}, Transform: Root.Shifted(0.5), Limits: &Limits{Low: 0, High: 9, Whole: true}}, 1, Normal{2, 0.4}, 0}}
	var sum float64
	for y := range 10 {
		sum += math.Exp(m.LogDensity(float64(y)))
		near(t, "cdf", m.CDF(float64(y)), sum, 1e-12, 0)
		near(t, "quantile", m.Quantile(sum-1e-6), float64(y), 0, 0)
	}
	near(t, "total", sum, 1, 1e-12, 0)
}

func TestAStandInTeachesWhatARowOnALimitDoes(t *testing.T) {
	for _, mean := range []float64{-2, 0, 0.7, 1.5, 2.5} {
		for y, side := range map[float64]float64{0: -1, 1: 1} {
			c := Component{Model{Likelihood: Gaussian{0.4}, Transform: None, Limits: &Limits{Low: 0, High: 1}}, 1, Normal{mean, 0.8}, 0.09}
			moment := func(power float64) float64 {
				return expectation(c.Function, func(f float64) float64 { return math.Pow(f, power) * distuv.UnitNormal.CDF(side*(f-y)/0.5) })
			}
			s, want := c.StandIn(y), moment(1)/moment(0)
			gain := 0.8 / (0.8 + 0.25 + s.Variance)
			near(t, "mean", mean+gain*(s.Value-mean), want, 1e-8, 1e-10)
			near(t, "variance", 0.8*(1-gain), moment(2)/moment(0)-want*want, 1e-8, 0)
		}
	}
}

func TestStudentAgainstQuadrature(t *testing.T) {
	for _, freedom := range []float64{2.5, 5, 100} {
		s, noise := Student{}.With([]float64{0.5, freedom}).(Student), distuv.StudentsT{Sigma: 0.5, Nu: freedom}
		for _, f := range []Normal{{1, 0}, {1, 0.6}} {
			for _, y := range []float64{-4, 0.9, 2, 60} {
				over := func(g func(float64) float64) float64 {
					return quad.Fixed(func(u float64) float64 { return g(y-f.Mean-u*math.Sqrt(f.Variance)) * distuv.UnitNormal.Prob(u) }, -9, 9, 300, nil, 0)
				}
				near(t, "cdf", s.CDF(y, f), over(noise.CDF), 0, 1e-6)
				if density := over(noise.Prob); y < 60 || freedom < 100 {
					near(t, "log density", s.LogDensity(y, f), math.Log(density), 0, 0.01)
				}
			}
			_, variance := s.Moments(f)
			near(t, "variance", variance, f.Variance+noise.Variance(), 1e-12, 0)
		}
		// With no doubt about the function, a row's precision is gamma.
		near(t, "a row's variance", s.RowVariance(3, 0), (freedom*0.25+9)/(freedom+1), 1e-12, 0)
	}
}

func TestTheSquareOfANormalFarFromZero(t *testing.T) {
	mean, variance := Root.Moments(Normal{9, 0.5})
	near(t, "mean", mean, 81+0.5, 1e-12, 0)
	near(t, "variance", variance, 4*81*0.5+2*0.5*0.5, 1e-10, 0)
}
