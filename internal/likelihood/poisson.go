package likelihood

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Poisson is a count y whose rate is eᶠ.
type Poisson struct{}

// At implements Likelihood.
func (Poisson) At(y, f float64) Expansion {
	rate := math.Exp(f)
	logFactorial, _ := math.Lgamma(y + 1)
	return Expansion{y*f - rate - logFactorial, y - rate, rate, -rate}
}

// Tilted implements Likelihood, by the trapezoid rule about the tilted mode.
func (p Poisson) Tilted(y, mean, variance float64) Expansion {
	if variance < 1e-14/(1+y+math.Exp(mean)) {
		return p.At(y, mean)
	}
	mode := tiltedMode(y, mean, variance)
	rate, pull := math.Exp(mode), (mode-mean)/variance
	// Besides the moments of f, those of the rate: Slope is its mean shortfall,
	// and Curvature is cov(f, rate)/variance, neither of which cancels.
	var mass, shift, excess, product float64
	step := trapezoid(1/math.Sqrt(rate+1/variance), func(t float64) float64 {
		more := rate * math.Expm1(t)
		w := math.Exp((y-pull-t/(2*variance))*t - more)
		if w > 0 {
			mass, shift, excess, product = mass+w, shift+w*t, excess+w*more, product+w*t*more
		}
		return w
	})
	shift, excess, product = shift/mass, excess/mass, product/mass
	return Expansion{
		Log:       p.At(y, mode).Log + logNormalDensity((mode-mean)/math.Sqrt(variance)) + math.Log(mass*step/math.Sqrt(variance)),
		Slope:     y - rate - excess,
		Curvature: max(0, product-shift*excess) / variance,
	}
}

// tiltedMode solves y − eᶠ = (f − mean)/variance. For s = f + log variance that
// is s + eˢ = target, which is convex: Newton's method descends to its root.
func tiltedMode(y, mean, variance float64) float64 {
	target := mean + variance*y + math.Log(variance)
	s := target
	if target > 1 {
		s = math.Log(target)
	}
	for range 50 {
		step := (s + math.Exp(s) - target) / (1 + math.Exp(s))
		if s -= step; math.Abs(step) < 1e-13 {
			break
		}
	}
	return s - math.Log(variance)
}

// trapezoid visits evenly spaced points on both sides of 0 until the weight that
// visit returns, which is 1 at its peak there, is negligible. It returns the
// spacing. For an integrand of the given width that contains exp(−eᵗ) the rule
// is accurate to about 1e-12.
func trapezoid(width float64, visit func(t float64) (weight float64)) float64 {
	const mostPoints = 1 << 16 // a side; only widths in the thousands need as many
	step := min(width/2, max(0.25, width*16/mostPoints))
	visit(0)
	for _, side := range []float64{-step, step} {
		for k := 1.0; k < mostPoints; k++ {
			if !(visit(k*side) > 1e-17) {
				break
			}
		}
	}
	return step
}

// largestLog keeps a moment, and its square, finite.
const largestLog = 350

// Moments returns the mean and variance of a count whose log rate is normal.
// They saturate near 1e152 and 1e304 instead of overflowing.
func (Poisson) Moments(mean, variance float64) (countMean, countVariance float64) {
	logMean := mean + variance/2
	logSpread := logMean + (variance+math.Log(-math.Expm1(-variance)))/2
	countMean = math.Exp(min(logMean, largestLog))
	return countMean, countMean + math.Exp(2*min(logSpread, largestLog))
}

// Quantile returns the least count k with P(count ≤ k) ≥ p, for 0 < p < 1, where
// the log rate is normal.
func (Poisson) Quantile(p, mean, variance float64) float64 {
	// The rate's own quantile is a close guess, and past 1e12 it is the answer.
	guess := math.Floor(math.Exp(min(largestLog, mean+math.Sqrt(2*variance)*math.Erfinv(2*p-1))))
	if guess > 1e12 {
		return guess
	}
	enough := func(k float64) bool { return k >= 0 && (k > 1e15 || countCDF(k, mean, variance) >= p) }
	low, high := guess-1, guess
	for stride := 1.0; enough(low); stride *= 2 {
		low, high = max(-1, low-stride), low
	}
	for stride := 1.0; !enough(high); stride *= 2 {
		low, high = high, high+stride
	}
	for high-low > 1 {
		if middle := math.Floor((low + high) / 2); enough(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// countCDF is P(count ≤ k): the chance that the time G of arrival k + 1 in a unit
// Poisson process exceeds the rate. It integrates over the narrower of log G and
// the log rate, so that the other's distribution function is smooth.
func countCDF(k, mean, variance float64) float64 {
	var sum, mass float64
	shape, sd := k+1, math.Sqrt(variance)
	if variance*shape < 1 {
		trapezoid(1, func(z float64) float64 {
			w := math.Exp(-z * z / 2)
			sum, mass = sum+w*mathext.GammaIncRegComp(shape, math.Exp(min(largestLog, mean+sd*z))), mass+w
			return w
		})
		return sum / mass
	}
	centre := math.Log(shape) - mean
	trapezoid(1/math.Sqrt(shape), func(t float64) float64 {
		w := math.Exp(shape * (t - math.Expm1(t)))
		sum, mass = sum+w*normalCDF((centre+t)/sd), mass+w
		return w
	})
	return sum / mass
}
