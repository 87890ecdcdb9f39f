package obs

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/ockham-gp/ockham/internal/mixture"
)

// Counts is the distribution of a Poisson count whose log rate is a mixture of
// normals.
type Counts mixture.Mixture

// largestLog keeps a moment, and its square, finite.
const largestLog = 350

// Moments returns the mean and the standard deviation. They saturate near 1e152
// instead of overflowing.
func (c Counts) Moments() (mean, sd float64) {
	rate := func(k mixture.Component) float64 { return math.Exp(min(k.Mean+k.Variance/2, largestLog)) }
	for _, k := range c {
		mean += k.Weight * rate(k)
	}
	variance := mean
	for _, k := range c {
		logSpread := k.Mean + k.Variance + math.Log(-math.Expm1(-k.Variance))/2
		variance += k.Weight * (math.Exp(2*min(logSpread, largestLog)) + (rate(k)-mean)*(rate(k)-mean))
	}
	return mean, math.Sqrt(variance)
}

// LogDensity returns the log probability of the count y.
func (c Counts) LogDensity(y float64) float64 {
	terms := make([]float64, len(c))
	for i, k := range c {
		terms[i] = math.Log(k.Weight) + Poisson{}.Tilted(y, min(k.Mean, largestLog), k.Variance).Log
	}
	return floats.LogSumExp(terms)
}

// Quantile returns the least count k with P(count ≤ k) ≥ p, for 0 < p < 1.
func (c Counts) Quantile(p float64) float64 {
	// The rate's own quantile is a close guess, and past 1e12 it is the answer.
	guess := math.Floor(math.Exp(min(largestLog, mixture.Mixture(c).Quantile(p))))
	if !(guess < 1e12) {
		return guess
	}
	enough := func(count float64) bool { return count >= 0 && (count > 1e15 || c.below(count) >= p) }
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

// below is P(count ≤ k).
func (c Counts) below(k float64) (p float64) {
	for _, component := range c {
		p += component.Weight * countCDF(k, component.Mean, component.Variance)
	}
	return p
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
