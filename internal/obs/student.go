package obs

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/param"
)

// Student is y = f + Noise·t, for a t of some degrees of freedom. It is held as a
// mixture of normals of many variances, each of which adds to a normal f in closed form.
type Student struct {
	noise, freedom float64
	mixture        *[]scaled
}

type scaled struct {
	weight float64
	Gaussian
}

// Traits implements Likelihood.
func (Student) Traits() Traits { return Traits{Name: "student"} }

// Typical implements Likelihood.
func (Student) Typical(y []float64, classes int) (level, spread float64) {
	return Gaussian{}.Typical(y, classes)
}

// Slots implements Parametric. With more than two degrees of freedom it has a variance.
func (Student) Slots(spread float64) []param.Slot {
	freedom := param.Magnitude(param.Shape, 5, 1, 20)
	freedom.Name, freedom.Lower = "freedom", 2.5
	return []param.Slot{param.NoiseSlot(spread), freedom}
}

// Values implements Parametric.
func (s Student) Values() []float64 { return []float64{s.noise, s.freedom} }

// With implements Parametric. The precision of each normal is gamma, and the trapezoid
// rule in its logarithm gives probabilities to about 1e-7.
func (Student) With(values []float64) Likelihood {
	const negligible = 1e-10
	s := Student{values[0], min(max(values[1], 2.01), 1e6), new([]scaled)}
	step, total := min(0.5, math.Sqrt(1.5/s.freedom)), 0.0
	for _, side := range []float64{-step, step} {
		for t := side / 2; ; t += side {
			weight := math.Exp(s.freedom / 2 * (t - math.Expm1(t)))
			if !(weight > negligible) {
				break
			}
			*s.mixture, total = append(*s.mixture, scaled{weight, Gaussian{s.noise * math.Exp(-t/2)}}), total+weight
		}
	}
	for k := range *s.mixture {
		(*s.mixture)[k].weight /= total
	}
	return s
}

// SD implements Additive. It is the scale, which no row's own noise is taken to be under.
func (s Student) SD() float64 { return s.noise }

// RowVariance implements HeavyTailed, by expectation-maximisation from the guess that
// all the miss is noise.
func (s Student) RowVariance(miss, doubt float64) float64 {
	variance := s.noise*s.noise + miss*miss
	for range 20 {
		kept := variance / (variance + doubt)
		variance = (s.freedom*s.noise*s.noise + kept*(kept*miss*miss+doubt)) / (s.freedom + 1)
	}
	return variance
}

// Moments implements Numeric.
func (s Student) Moments(f Normal) (mean, variance float64) {
	return f.Mean, f.Variance + s.noise*s.noise*s.freedom/(s.freedom-2)
}

// CDF implements Numeric.
func (s Student) CDF(y float64, f Normal) (p float64) {
	for _, part := range *s.mixture {
		p += part.weight * part.CDF(y, f)
	}
	return p
}

// LogDensity implements Numeric. Past the widest normal, the doubt about f is nothing
// beside the miss.
func (s Student) LogDensity(y float64, f Normal) float64 {
	var density float64
	for _, part := range *s.mixture {
		z, sd := part.standard(y, f)
		density += part.weight * math.Exp(-z*z/2-logRootTwoPi) / sd
	}
	if z, sd := (Gaussian{s.noise}).standard(y, f); math.Abs(z) > 8 {
		return max(math.Log(density), distuv.StudentsT{Mu: f.Mean, Sigma: max(s.noise, sd/1e6), Nu: s.freedom}.LogProb(y))
	}
	return math.Log(density)
}

// Draw implements Numeric.
func (s Student) Draw(f float64, source rand.Source) float64 {
	return distuv.StudentsT{Mu: f, Sigma: s.noise, Nu: s.freedom, Src: source}.Rand()
}
