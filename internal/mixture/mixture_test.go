package mixture

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

func TestAgainstQuadrature(t *testing.T) {
	m := Mixture{{Weight: 0.5, Mean: -4, Variance: 0.25}, {Weight: 0.2, Mean: 3, Variance: 4}, {Weight: 0.3, Mean: 1, Variance: 0.09, Log: true}}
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
	certain, positive := Mixture{{Weight: 1, Mean: 5}}, Mixture{{Weight: 1, Variance: 1, Log: true}}
	if q := certain.Quantile(0.975); q != 5 {
		t.Errorf("the quantile is %v, want 5", q)
	}
	for _, density := range []float64{certain.LogDensity(5), certain.LogDensity(6), positive.LogDensity(-1)} {
		if math.IsNaN(density) || math.IsInf(density, 0) {
			t.Errorf("a log density is %v", density)
		}
	}
}
