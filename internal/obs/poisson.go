package obs

import "math"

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
