package obs

import (
	"cmp"
	"math"
)

// within integrates over the part of a normal z that lies within the limits. It visits
// each node with its standard score, the slope of the Function there, and its weight.
func (m Model) within(z Normal, visit func(score, slope, weight float64)) {
	const reach, part = 8, 1e-5 // standard deviations, and of z's size
	sd, low, high := math.Sqrt(z.Variance), math.Inf(-1), math.Inf(1)
	if m.Limits != nil {
		low, high = m.Transform.bounded(m.Limits.Low), m.Transform.bounded(m.Limits.High)
	}
	from, to := max((low-z.Mean)/sd, -reach), min((high-z.Mean)/sd, reach+2*sd*m.Transform.growth())
	step := cmp.Or(part*(sd+math.Abs(z.Mean)), part)
	for k := 0; k < len(legendreNodes) && from < to; k++ {
		u := from + legendreNodes[k]*(to-from)
		slope := (m.Transform.Inverse(z.Mean+sd*u+step) - m.Transform.Inverse(z.Mean+sd*u-step)) / (2 * step)
		visit(u, slope, legendreWeights[k]*(to-from)*math.Exp(logNormalDensity(u)))
	}
}

// Slope returns the moments of the Function's derivative, from those of the latent value
// z, of its derivative, and their covariance. Beyond a limit the Function is level.
func (m Model) Slope(z, derivative Normal, covariance float64) (slope Normal) {
	if m.Transform == None && m.Limits == nil {
		return derivative
	}
	var tilt, inside float64 // the first is the derivative's change with z's standard score
	if z.Variance > 0 {
		tilt = covariance / math.Sqrt(z.Variance)
	}
	m.within(z, func(u, factor, weight float64) {
		slope.Mean, inside = slope.Mean+weight*factor*(derivative.Mean+tilt*u), inside+weight
	})
	if m.Limits != nil && inside < 1-1e-9 {
		slope.Variance = (1 - inside) * slope.Mean * slope.Mean
	}
	m.within(z, func(u, factor, weight float64) {
		miss := factor*(derivative.Mean+tilt*u) - slope.Mean
		slope.Variance += weight * (miss*miss + factor*factor*max(0, derivative.Variance-tilt*tilt))
	})
	return slope
}

// Hermite returns the mean of the Function of z, and its coefficients in the orthonormal
// Hermite polynomials from the first on. The last stands for all that follow. By Mehler's
// formula, two values whose z have correlation ρ have the covariance Σ aₖ bₖ ρᵏ.
func (m Model) Hermite(z Normal) (mean float64, coefficients []float64) {
	const degree = 12
	mean, variance := m.moments(z)
	coefficients = make([]float64, degree, degree+1)
	m.within(z, func(u, slope, weight float64) { // by parts, which leaves nothing beyond a limit
		older, h := 0.0, 1.0
		for k := range coefficients {
			root := math.Sqrt(float64(k + 1))
			coefficients[k] += weight * math.Sqrt(z.Variance) * slope * h / root
			older, h = h, (u*h-math.Sqrt(float64(k))*older)/root
		}
	})
	for _, a := range coefficients {
		variance -= a * a
	}
	return mean, append(coefficients, math.Sqrt(max(0, variance)))
}
