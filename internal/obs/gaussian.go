package obs

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// Gaussian is y = f + ε, for a normal ε whose standard deviation is Noise.
type Gaussian struct{ Noise float64 }

// Traits implements Likelihood.
func (Gaussian) Traits() Traits { return Traits{Name: "gaussian"} }

// Typical implements Likelihood. A constant target gets a spread from its size.
func (Gaussian) Typical(y []float64, _ int) (level, spread float64) {
	level, spread = frame.Moments(y)
	return level, cmp.Or(spread, math.Abs(level), 1)
}

// Slots implements Parametric.
func (Gaussian) Slots(spread float64) []param.Slot { return []param.Slot{param.NoiseSlot(spread)} }

// Values implements Parametric.
func (g Gaussian) Values() []float64 { return []float64{g.Noise} }

// With implements Parametric.
func (Gaussian) With(values []float64) Likelihood { return Gaussian{values[0]} }

// SD implements Additive.
func (g Gaussian) SD() float64 { return g.Noise }

// Moments implements Numeric.
func (g Gaussian) Moments(f Normal) (mean, variance float64) {
	return f.Mean, f.Variance + g.Noise*g.Noise
}

// standard returns the standard score of y. Its deviation is kept from zero, so
// that a certain prediction still has a density.
func (g Gaussian) standard(y float64, f Normal) (z, sd float64) {
	sd = max(math.Sqrt(f.Variance+g.Noise*g.Noise), 0x1p-52*math.Abs(f.Mean), 1e-150)
	return (y - f.Mean) / sd, sd
}

// CDF implements Numeric.
func (g Gaussian) CDF(y float64, f Normal) float64 {
	z, _ := g.standard(y, f)
	return normalCDF(z)
}

// LogDensity implements Numeric.
func (g Gaussian) LogDensity(y float64, f Normal) float64 {
	z, sd := g.standard(y, f)
	return logNormalDensity(z) - math.Log(sd)
}

// Quantile implements Invertible.
func (g Gaussian) Quantile(p float64, f Normal) float64 {
	return f.Mean + distuv.UnitNormal.Quantile(p)*math.Sqrt(f.Variance+g.Noise*g.Noise)
}

// Draw implements Numeric.
func (g Gaussian) Draw(f float64, source rand.Source) float64 {
	return distuv.Normal{Mu: f, Sigma: g.Noise, Src: source}.Rand()
}
