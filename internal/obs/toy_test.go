package obs

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/param"
)

// A likelihood and a transform that the product lacks, added as a real one would be.
func init() {
	likelihoods = append(likelihoods, gamma{})
	transforms = append(transforms, &Transform{
		Name: "asinh", Noun: "inverse sinh", Forward: math.Asinh, Inverse: math.Sinh,
		Slope: func(y float64) float64 { return 1 / math.Hypot(1, y) },
	})
}

// gamma is a positive amount whose mean is eᶠ.
type gamma struct{ shape float64 }

func (gamma) Traits() Traits { return Traits{Name: "gamma", Link: Log} }

func (gamma) Typical(y []float64, _ int) (level, spread float64) {
	return math.Log(stat.Mean(y, nil)), 1
}

func (gamma) Slots(float64) []param.Slot {
	return []param.Slot{{Name: "shape", Role: param.Shape, Start: 2, Lower: 0.1, Upper: 1000}}
}

func (g gamma) Values() []float64 { return []float64{g.shape} }

func (gamma) With(values []float64) Likelihood { return gamma{values[0]} }

func (g gamma) given(f float64) distuv.Gamma {
	return distuv.Gamma{Alpha: cmp.Or(g.shape, 1), Beta: cmp.Or(g.shape, 1) * math.Exp(-f)}
}

func (g gamma) At(y, f float64) Expansion {
	pull := g.given(f).Beta * y
	return Expansion{g.given(f).LogProb(y), pull - g.shape, pull, pull}
}

func (g gamma) Tilted(y, mean, variance float64) Expansion { return Tilt(g.At, y, mean, variance) }

func (g gamma) Moments(f Normal) (mean, variance float64) {
	mean, variance = Log.Moments(f)
	return mean, variance + (variance+mean*mean)/g.shape
}

func (g gamma) CDF(y float64, f Normal) float64 {
	return f.Average(func(f float64) float64 { return g.given(f).CDF(y) })
}

func (g gamma) LogDensity(y float64, f Normal) float64 { return g.Tilted(y, f.Mean, f.Variance).Log }

func (g gamma) Draw(f float64, source rand.Source) float64 {
	d := g.given(f)
	d.Src = source
	return d.Rand()
}
