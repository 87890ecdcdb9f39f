package obs

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Probit is p(1 | f) = Φ(f), the standard normal distribution function.
type Probit struct{}

// Traits implements Likelihood.
func (Probit) Traits() Traits { return Traits{Name: "probit", Values: Labels} }

// Typical implements Likelihood.
func (Probit) Typical(y []float64, classes int) (level, spread float64) {
	return typicalLabel(y, classes, func(positive, all float64) float64 { return distuv.UnitNormal.Quantile(positive / all) })
}

// At implements Site.
func (Probit) At(y, f float64) Expansion { return logNormalCDF(sign(y) * f).signed(sign(y)) }

// Tilted implements Site, by ∫ Φ(f) N(f | m, v) df = Φ(m/√(1 + v)).
func (Probit) Tilted(y, mean, variance float64) Expansion {
	shrink := sign(y) / math.Sqrt(1+variance)
	e := logNormalCDF(shrink * mean)
	return Expansion{Log: e.Log, Slope: shrink * e.Slope, Curvature: e.Curvature / (1 + variance)}
}

const logRootTwoPi = 0.91893853320467274178

func normalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

func logNormalDensity(z float64) float64 { return -z*z/2 - logRootTwoPi }

// logNormalCDF expands log Φ(z).
func logNormalCDF(z float64) Expansion {
	if z < -5 {
		// The slope r tends to −z, so z + r must not come from a subtraction.
		c1, c2, c3 := laplaceFraction(-z)
		r := c1 - z
		return Expansion{logNormalDensity(z) - math.Log(r), r, r * c1, r * c1 * c1 * c2 * (c3 - c2)}
	}
	tail := normalCDF(-math.Abs(z))
	cdf, logCDF := tail, 0.0
	if z > 0 {
		cdf, logCDF = 1-tail, math.Log1p(-tail)
	} else {
		logCDF = math.Log(tail)
	}
	r := math.Exp(logNormalDensity(z)) / cdf
	w := r * (z + r)
	return Expansion{logCDF, r, w, w*(z+r) - r*(1-w)}
}

// laplaceFraction returns the first tails cₖ = k/(x + cₖ₊₁) of Laplace's
// continued fraction Φ(−x)/φ(x) = 1/(x + c₁), for x ≥ 5.
func laplaceFraction(x float64) (c1, c2, c3 float64) {
	for k := 8 + math.Floor(150/x); k > 0; k-- {
		c1, c2, c3 = k/(x+c1), c1, c2
	}
	return c1, c2, c3
}

// mills is Φ(−x)/φ(x), for x ≥ 0.
func mills(x float64) float64 {
	if x < 15 {
		return normalCDF(-x) * math.Exp(-logNormalDensity(x))
	}
	if u := 1 / (x * x); x > 25 { // the asymptotic series reaches rounding, with far fewer divisions
		return (1 - u*(1-3*u*(1-5*u*(1-7*u*(1-9*u*(1-11*u*(1-13*u))))))) / x
	}
	c1, _, _ := laplaceFraction(x)
	return 1 / (x + c1)
}
