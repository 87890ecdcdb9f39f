package obs

import "math"

// Logistic is p(1 | f) = σ(f) = 1/(1 + e⁻ᶠ).
type Logistic struct{}

// Traits implements Likelihood.
func (Logistic) Traits() Traits { return Traits{Name: "logistic", Values: Labels} }

// Typical implements Likelihood.
func (Logistic) Typical(y []float64, classes int) (level, spread float64) {
	return typicalLabel(y, classes, func(positive, all float64) float64 { return math.Log(positive / (all - positive)) })
}

// At implements Site.
func (Logistic) At(y, f float64) Expansion {
	z := sign(y) * f
	u := math.Exp(-math.Abs(z))
	right, wrong := 1/(1+u), u/(1+u)
	if z < 0 {
		right, wrong = wrong, right
	}
	w := right * wrong
	return Expansion{min(z, 0) - math.Log1p(u), wrong, w, w * (right - wrong)}.signed(sign(y))
}

// reciprocal holds the coefficients of a polynomial that equals 1/(1 + u) on
// [0, 1] to a relative error of 2·5.83⁻²²: Cohen and others (2000),
// Convergence acceleration of alternating series, algorithm 1.
var reciprocal = func() (coefficients [22]float64) {
	const n = float64(len(coefficients))
	d := math.Cosh(n * math.Acosh(3))
	b, c := -1.0, -d
	for i := range coefficients {
		k := float64(i)
		c = b - c
		coefficients[i] = c / d
		b *= (k + n) * (k - n) / ((k + 0.5) * (k + 1))
	}
	return coefficients
}()

// Tilted implements Site. With u = exp(−|f|), σ(f) is 1/(1 + u) above zero
// and u/(1 + u) below it. So it is a polynomial in u on each side, and a power
// of u has a closed-form normal average. The relative error is about 1e-13
// whatever the mean and variance, which no fixed quadrature rule achieves.
func (l Logistic) Tilted(y, mean, variance float64) Expansion {
	if variance < 1e-30 {
		return l.At(y, mean)
	}
	m := sign(y) * mean
	if m >= -variance/2 {
		return logisticAverage(m, variance).signed(sign(y))
	}
	// σ(f) = eᶠ σ(−f) reflects the far tail onto the near side.
	e := logisticAverage(-m-variance, variance)
	return Expansion{Log: e.Log + m + variance/2, Slope: 1 - e.Slope, Curvature: e.Curvature}.signed(sign(y))
}

// logisticAverage expands log ∫ σ(f) N(f | m, v) df for m ≥ −v/2.
func logisticAverage(m, v float64) Expansion {
	sd := math.Sqrt(v)
	// Every term is a multiple of φ(m/sd), which for m < 0 is taken out in case
	// it underflows.
	logUnit, density := logNormalDensity(m/sd), 1.0
	if m >= 0 {
		logUnit, density = 0, math.Exp(logUnit)
	}
	// power is the average of uᵏ over the positive side, for a mean of centre.
	power := func(k, centre float64) float64 {
		x := (k*v - centre) / sd
		if x >= 0 {
			return density * mills(x)
		}
		return math.Exp(k*(k*v/2-centre)) * normalCDF(-x)
	}
	var z, first, second float64
	for i, c := range reciprocal {
		k := float64(i)
		above, below := c*power(k, m), c*power(k+1, -m)
		z += above + below
		first += (k+1)*below - k*above
		second += (k+1)*(k+1)*below + k*k*above
	}
	slope := first / z
	return Expansion{Log: min(0, logUnit+math.Log(z)), Slope: slope, Curvature: max(0, slope*slope-second/z)}
}
