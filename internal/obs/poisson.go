package obs

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// Poisson is a count y whose rate is eᶠ for each unit of exposure.
type Poisson struct{ logExposure float64 }

// Traits implements Likelihood.
func (Poisson) Traits() Traits { return Traits{"poisson", Counts, Log, Exposure} }

// Size implements Sized.
func (p Poisson) Size() float64 { return math.Exp(p.logExposure) }

// WithSize implements Sized.
func (Poisson) WithSize(size float64) Likelihood { return Poisson{math.Log(size)} }

// Typical implements Likelihood. Half a count keeps the level finite.
func (p Poisson) Typical(y []float64, _ int) (level, spread float64) {
	return math.Log((floats.Sum(y)+0.5)/float64(len(y))) - p.logExposure, 1
}

// At implements Site.
func (p Poisson) At(y, f float64) Expansion {
	f += p.logExposure
	rate := math.Exp(f)
	logFactorial, _ := math.Lgamma(y + 1)
	return Expansion{y*f - rate - logFactorial, y - rate, rate, -rate}
}

// Tilted implements Site, by the trapezoid rule about the tilted mode.
func (p Poisson) Tilted(y, mean, variance float64) Expansion {
	if mean += p.logExposure; variance < 1e-14/(1+y+math.Exp(mean)) {
		return Poisson{}.At(y, mean)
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
		Log:       Poisson{}.At(y, mode).Log + logNormalDensity((mode-mean)/math.Sqrt(variance)) + math.Log(mass*step/math.Sqrt(variance)),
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

// largestLog keeps a moment, and its square, finite.
const largestLog = 350

// Moments implements Numeric. They saturate near 1e152 instead of overflowing.
func (p Poisson) Moments(f Normal) (mean, variance float64) {
	f.Mean += p.logExposure
	mean = math.Exp(min(f.Mean+f.Variance/2, largestLog))
	logSpread := f.Mean + f.Variance + math.Log(-math.Expm1(-f.Variance))/2
	return mean, mean + math.Exp(2*min(logSpread, largestLog))
}

// LogDensity implements Numeric.
func (p Poisson) LogDensity(y float64, f Normal) float64 {
	return p.Tilted(y, min(f.Mean, largestLog-p.logExposure), f.Variance).Log
}

// Draw implements Numeric.
func (p Poisson) Draw(f float64, source rand.Source) float64 {
	return distuv.Poisson{Lambda: math.Exp(min(f+p.logExposure, largestLog)), Src: source}.Rand()
}

// CDF implements Numeric. It is the chance that the time G of arrival k + 1 in a unit
// Poisson process exceeds the rate. It integrates over the narrower of log G and
// the log rate, so that the other's distribution function is smooth.
func (p Poisson) CDF(k float64, f Normal) float64 {
	if k < 0 {
		return 0
	}
	var sum, mass float64
	shape, mean, sd := math.Floor(k)+1, f.Mean+p.logExposure, math.Sqrt(f.Variance)
	if f.Variance*shape < 1 {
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
