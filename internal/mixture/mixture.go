// Package mixture is the predictive distribution of one observation: a
// weighted mixture of normals and log-normals. One model gives one component;
// averaging over models or over hyperparameters gives many.
package mixture

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Component is N(Mean, Variance) for y, or for log y.
type Component struct {
	Weight, Mean, Variance float64
	Log                    bool
}

// Mixture has weights that sum to one.
type Mixture []Component

// Moments returns the component's mean and variance on the scale of y.
func (c Component) Moments() (mean, variance float64) {
	if !c.Log {
		return c.Mean, c.Variance
	}
	mean = math.Exp(c.Mean + c.Variance/2)
	return mean, mean * mean * math.Expm1(c.Variance)
}

// Moments returns the mean and the standard deviation.
func (m Mixture) Moments() (mean, sd float64) {
	first, _ := m[0].Moments()
	var shift, variance float64
	for _, c := range m {
		own, _ := c.Moments()
		shift += c.Weight * (own - first)
	}
	mean = first + shift
	for _, c := range m {
		own, spread := c.Moments()
		variance += c.Weight * (spread + (own-mean)*(own-mean))
	}
	return mean, math.Sqrt(variance)
}

// sd is kept from zero, so that a certain prediction still has a density.
func (c Component) sd() float64 {
	return max(math.Sqrt(c.Variance), 0x1p-52*math.Abs(c.Mean), 1e-150)
}

// at returns the standard score of y, and log |dz/dy|.
func (c Component) at(y float64) (z, logSlope float64) {
	sd := c.sd()
	switch {
	case !c.Log:
		return (y - c.Mean) / sd, -math.Log(sd)
	case y <= 0:
		return math.Inf(-1), 0
	}
	return (math.Log(y) - c.Mean) / sd, -math.Log(sd * y)
}

// leastLogDensity stands in for log 0, which JSON and averages cannot carry.
const leastLogDensity = -1e12

// LogDensity returns log p(y).
func (m Mixture) LogDensity(y float64) float64 {
	top, sum := leastLogDensity, 0.0
	for _, c := range m {
		z, logSlope := c.at(y)
		term := max(leastLogDensity, logSlope-(z*z+math.Log(2*math.Pi))/2)
		if term > top {
			top, sum = term, sum*math.Exp(top-term)
		}
		sum += c.Weight * math.Exp(term-top)
	}
	return top + math.Log(sum)
}

// Quantile returns the value with probability p below it, for 0 < p < 1.
func (m Mixture) Quantile(p float64) float64 {
	// It lies between the components' own quantiles.
	z := distuv.UnitNormal.Quantile(p)
	low, high, y := math.Inf(1), math.Inf(-1), 0.0
	for _, c := range m {
		q := c.Mean + z*math.Sqrt(c.Variance)
		if c.Log {
			q = math.Exp(q)
		}
		low, high, y = min(low, q), max(high, q), y+c.Weight*q
	}
	// Newton's method, falling back on bisection when it leaves the bracket.
	for step := 0; step < 200 && low < high; step++ {
		var below, density float64
		for _, c := range m {
			z, logSlope := c.at(y)
			below += c.Weight * math.Erfc(-z/math.Sqrt2) / 2
			density += c.Weight * math.Exp(logSlope-z*z/2) / math.Sqrt(2*math.Pi)
		}
		if math.Abs(below-p) < 1e-12*min(p, 1-p)+1e-15 {
			break
		}
		if below < p {
			low = y
		} else {
			high = y
		}
		if y -= (below - p) / density; !(y > low && y < high) {
			y = low + (high-low)/2
		}
	}
	return y
}
