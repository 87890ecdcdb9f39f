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
	density := math.Exp(logNormalDensity(z))
	tail := density * mills(math.Abs(z))
	cdf, logCDF := tail, 0.0
	if z > 0 {
		cdf, logCDF = 1-tail, math.Log1p(-tail)
	} else {
		logCDF = math.Log(tail)
	}
	r := density / cdf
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
	if !(x < millsReach) { // the asymptotic series reaches rounding
		u := 1 / (x * x)
		return (1 - u*(1-3*u*(1-5*u*(1-7*u*(1-9*u*(1-11*u*(1-13*u))))))) / x
	}
	piece := int(x * millsPieces)
	a, h := &millsSeries[piece], x-(float64(piece)+0.5)/millsPieces
	q := h * h
	return a[0] + q*(a[2]+q*(a[4]+q*(a[6]+q*a[8]))) + h*(a[1]+q*(a[3]+q*(a[5]+q*(a[7]+q*a[9]))))
}

// Below millsReach, each unit of x has so many pieces that their series reach rounding.
const millsReach, millsPieces = 25, 8

// millsSeries are Taylor's about the middle of each piece, from the equation M′ = xM − 1.
// They cost far less than the error function, on which a classifier's passes would spend a quarter of their time.
var millsSeries = func() (series [millsReach * millsPieces][10]float64) {
	for piece := range series {
		a, x := &series[piece], (float64(piece)+0.5)/millsPieces
		if a[0] = normalCDF(-x) * math.Exp(x*x/2) * (math.Sqrt2 * math.SqrtPi); x > 5 {
			c1, _, _ := laplaceFraction(x)
			a[0] = 1 / (x + c1)
		}
		a[1] = x*a[0] - 1
		for k := 2; k < len(a); k++ {
			a[k] = (x*a[k-1] + a[k-2]) / float64(k)
		}
	}
	return series
}()
