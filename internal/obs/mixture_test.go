package obs

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

var plain, logged = Model{Likelihood: Gaussian{}, Transform: None}, Model{Likelihood: Gaussian{}, Transform: Log}

func TestMixtureAgainstQuadrature(t *testing.T) {
	m := Mixture{{plain, 0.5, Normal{-4, 0.25}, 0}, {plain, 0.2, Normal{3, 3}, 1}, {logged, 0.3, Normal{1, 0.09}, 0}}
	expect := func(f func(float64) float64, to float64) float64 {
		return quad.Fixed(func(y float64) float64 { return f(y) * math.Exp(m.LogDensity(y)) }, -20, to, 2000, nil, 0)
	}
	mean, sd := m.Moments()
	checks := map[string][2]float64{
		"mean":     {mean, expect(func(y float64) float64 { return y }, 40)},
		"variance": {sd * sd, expect(func(y float64) float64 { return (y - mean) * (y - mean) }, 40)},
	}
	for name, p := range map[string]float64{"lower": 0.025, "in the gap": 0.501, "upper": 0.975} {
		checks[name] = [2]float64{p, expect(func(float64) float64 { return 1 }, m.Quantile(p))}
	}
	for name, pair := range checks {
		if !(math.Abs(pair[0]-pair[1]) < 1e-9) {
			t.Errorf("%s is %v, and %v by quadrature", name, pair[0], pair[1])
		}
	}
}

func TestCertainAndImpossibleValuesStayFinite(t *testing.T) {
	certain, positive := Mixture{{plain, 1, Normal{5, 0}, 0}}, Mixture{{logged, 1, Normal{0, 1}, 0}}
	if q := certain.Quantile(0.975); q != 5 {
		t.Errorf("the quantile is %v, want 5", q)
	}
	for _, density := range []float64{certain.LogDensity(5), certain.LogDensity(6), positive.LogDensity(-1)} {
		if math.IsNaN(density) || math.IsInf(density, 0) {
			t.Errorf("a log density is %v", density)
		}
	}
}
