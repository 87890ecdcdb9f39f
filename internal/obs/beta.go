package obs

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// beta is the distribution of the log odds z of a beta variable, whose density is
// proportional to σ(z)ᵃ σ(−z)ᵇ. The binomial and the negative binomial both have that
// form in their latent value, and both have their distribution function from it.
type beta struct{ a, b float64 }

// at expands the log of that form.
func (d beta) at(z float64) Expansion {
	u := math.Exp(-math.Abs(z))
	p, q, shared := 1/(1+u), u/(1+u), math.Log1p(u)
	if z < 0 {
		p, q = q, p
	}
	curvature := (d.a + d.b) * p * q
	return Expansion{d.a*min(z, 0) - d.b*max(z, 0) - (d.a+d.b)*shared, d.a*q - d.b*p, curvature, curvature * (p - q)}
}

// tilted is Site.Tilted for that form.
func (d beta) tilted(mean, variance float64) Expansion {
	peak := math.Log((d.a + 0.5) / (d.b + 0.5))
	e := Tilt(d.about(peak), 0, mean-peak, variance)
	e.Log += d.at(peak).Log
	return e
}

// about returns at for z + t, with the log at z taken off. For large counts that log would
// drown the digits of its own changes.
func (d beta) about(z float64) func(_, t float64) Expansion {
	sign, far := 1.0, d.at(z).Log
	near, p := d, sigmoid(-math.Abs(z))
	if z > 0 { // so that p is the smaller chance
		sign, near = -1, beta{d.b, d.a}
	}
	return func(_, t float64) Expansion {
		if math.Abs(t) > 30 {
			e := d.at(z + t)
			e.Log -= far
			return e
		}
		growth := p * math.Expm1(sign*t)
		n, there, rest := d.a+d.b, (p+growth)/(1+growth), (1-p)/(1+growth)
		return Expansion{Log: near.a*sign*t - n*math.Log1p(growth), Slope: near.a*rest - near.b*there, Curvature: n * there * rest}.signed(sign)
	}
}

// logBeta is log Γ(a)Γ(b)/Γ(a + b). Where one is far the larger, its two terms would
// cancel, and their difference comes from Stirling's series.
func logBeta(a, b float64) float64 {
	small, large := min(a, b), max(a, b)
	if large < 1e4 {
		return mathext.Lbeta(a, b)
	}
	logGamma, _ := math.Lgamma(small)
	return logGamma - (large-0.5)*math.Log1p(small/large) - small*(math.Log(large+small)-1) + small/(12*large*(large+small))
}

// survival is the chance of log odds above z.
func (d beta) survival(z float64) float64 {
	const nearlyNormal, nearlyGamma = 1e5, 1e9 // past which the incomplete beta function loses its digits
	switch {
	case min(d.a, d.b) > nearlyNormal: // Cornish and Fisher's correction for skew
		sd := math.Sqrt(1/d.a + 1/d.b)
		x := min(max((z-math.Log((d.a-0.5)/(d.b-0.5)))/sd, -40), 40)
		return normalCDF((1/d.b-1/d.a)/sd*(x*x-1)/6 - x)
	case d.a > nearlyGamma*max(1, d.b):
		return mathext.GammaIncReg(d.b, d.a*math.Exp(min(-z, largestLog)))
	case d.b > nearlyGamma*max(1, d.a):
		return mathext.GammaIncRegComp(d.a, d.b*math.Exp(min(z, largestLog)))
	case z < 0:
		return 1 - mathext.RegIncBeta(d.a, d.b, sigmoid(z))
	}
	return mathext.RegIncBeta(d.b, d.a, sigmoid(-z))
}

// exceeds is the chance of log odds above a normal z. It integrates over the narrower
// of the two, so that the other's distribution function is smooth.
func (d beta) exceeds(z Normal) float64 {
	var sum, mass float64
	sd, width := math.Sqrt(z.Variance), math.Sqrt(1/d.a+1/d.b)
	if sd < width {
		scale := max(0.5, sd) // keeps the steps in z short, where one side of the density is steep
		trapezoid(1, func(t float64) float64 {
			w := math.Exp(-t * t / (2 * scale * scale))
			sum, mass = sum+w*d.survival(z.Mean+sd*t/scale), mass+w
			return w
		})
		return sum / mass
	}
	mode := math.Log(d.a / d.b)
	about := d.about(mode)
	trapezoid(width, func(t float64) float64 {
		w := math.Exp(about(0, t).Log)
		sum, mass = sum+w*normalCDF((mode+t-z.Mean)/sd), mass+w
		return w
	})
	return sum / mass
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
