package obs

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/param"
)

// NegativeBinomial is a Poisson count whose rate is further multiplied by a gamma variable
// of mean 1. The dispersion is that one's variance, so a count of mean μ has the variance
// μ + dispersion·μ².
type NegativeBinomial struct {
	poisson    Poisson
	dispersion float64
}

const leastDispersion, mostDispersion = 1e-8, 100

// Traits implements Likelihood.
func (NegativeBinomial) Traits() Traits { return Traits{"negbin", Counts, Log, Exposure} }

// Size implements Sized.
func (n NegativeBinomial) Size() float64 { return n.poisson.Size() }

// WithSize implements Sized.
func (n NegativeBinomial) WithSize(size float64) Likelihood {
	n.poisson.logExposure = math.Log(size)
	return n
}

// Typical implements Likelihood.
func (n NegativeBinomial) Typical(y []float64, _ int) (level, spread float64) {
	return n.poisson.Typical(y, 0)
}

// Slots implements Parametric.
func (NegativeBinomial) Slots(float64) []param.Slot {
	slot := param.Magnitude(param.Shape, 0.2, 2.5, 1)
	slot.Name, slot.Lower, slot.Upper = "dispersion", leastDispersion, mostDispersion
	return []param.Slot{slot}
}

// Values implements Parametric.
func (n NegativeBinomial) Values() []float64 { return []float64{n.dispersion} }

// With implements Parametric.
func (n NegativeBinomial) With(values []float64) Likelihood {
	n.dispersion = min(max(values[0], leastDispersion/2), 2*mostDispersion)
	return n
}

// shape is the gamma variable's.
func (n NegativeBinomial) shape() float64 { return 1 / max(n.dispersion, leastDispersion/2) }

// logOdds are those of the chance that the count goes on by one more.
func (n NegativeBinomial) logOdds(f float64) float64 {
	return f + n.poisson.logExposure - math.Log(n.shape())
}

func (n NegativeBinomial) normalised(y float64, e Expansion) Expansion {
	e.Log -= logBeta(y+1, n.shape()) + math.Log(y+n.shape())
	return e
}

// At implements Site.
func (n NegativeBinomial) At(y, f float64) Expansion {
	return n.normalised(y, beta{y, n.shape()}.at(n.logOdds(f)))
}

// Tilted implements Site.
func (n NegativeBinomial) Tilted(y, mean, variance float64) Expansion {
	return n.normalised(y, beta{y, n.shape()}.tilted(n.logOdds(mean), variance))
}

// Moments implements Numeric.
func (n NegativeBinomial) Moments(f Normal) (mean, variance float64) {
	mean, variance = n.poisson.Moments(f)
	return mean, variance + n.dispersion*(variance-mean+mean*mean)
}

// LogDensity implements Numeric.
func (n NegativeBinomial) LogDensity(y float64, f Normal) float64 {
	return n.Tilted(y, f.Mean, f.Variance).Log
}

// CDF implements Numeric.
func (n NegativeBinomial) CDF(k float64, f Normal) float64 {
	if k < 0 {
		return 0
	}
	return beta{math.Floor(k) + 1, n.shape()}.exceeds(Normal{n.logOdds(f.Mean), f.Variance})
}

// Draw implements Numeric.
func (n NegativeBinomial) Draw(f float64, source rand.Source) float64 {
	return n.poisson.Draw(f+math.Log(distuv.Gamma{Alpha: n.shape(), Beta: n.shape(), Src: source}.Rand()), source)
}
