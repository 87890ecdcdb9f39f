package obs

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// Transform is a rising function of the target, which is modelled in its place.
type Transform struct {
	Name string
	// Noun is for sentences, as in "has no logarithm".
	Noun string
	// Forward is not finite outside its domain, and Slope is its derivative. Inverse
	// takes any number.
	Forward, Slope, Inverse func(float64) float64
	// Multiplies says that equal steps after it are equal ratios before it.
	Multiplies bool
	// Floored says that the target cannot be negative, though the Inverse can.
	Floored bool
	// Shift was added to the target first.
	Shift float64
	// Suits, if set, says for which targets a search should try it.
	Suits func(y []float64) bool

	// Closed forms of Mean and Covariance, which are otherwise found by quadrature.
	mean       func(z Normal) float64
	covariance func(a, b Normal, covariance float64) float64
}

func same(v float64) float64 { return v }

// None leaves the target as it is.
var None = &Transform{
	Name: "none", Forward: same, Inverse: same,
	Slope:      func(float64) float64 { return 1 },
	Suits:      func([]float64) bool { return true },
	mean:       func(z Normal) float64 { return z.Mean },
	covariance: func(_, _ Normal, covariance float64) float64 { return covariance },
}

// Suiting lists the transforms that a search should try on a target.
func Suiting(y []float64) []*Transform {
	return slices.DeleteFunc(slices.Clone(transforms), func(t *Transform) bool { return t.Suits == nil || !t.Suits(y) })
}

// Shifted returns the transform of y + shift, which lets a target reach zero.
func (t *Transform) Shifted(shift float64) *Transform {
	if shift == 0 || t == None {
		return t
	}
	s := *t
	s.Shift, s.mean = shift, func(z Normal) float64 { return t.Mean(z) - shift }
	s.Forward = func(y float64) float64 { return t.Forward(y + shift) }
	s.Slope = func(y float64) float64 { return t.Slope(y + shift) }
	s.Inverse = func(z float64) float64 { return t.Inverse(z) - shift }
	return &s
}

// ShiftFromZero is what to add to targets that reach zero before taking a root or a
// logarithm: a value as small as any that is commonly seen.
func ShiftFromZero(y []float64) float64 {
	if slices.Min(y) != 0 || slices.Max(y) == 0 {
		return 0
	}
	positive := slices.DeleteFunc(slices.Sorted(slices.Values(y)), func(v float64) bool { return v == 0 })
	return positive[len(positive)/10]
}

// Powers lists none, root and log, shifted to take targets of which none is negative.
func Powers(y []float64) []*Transform {
	shift := ShiftFromZero(y)
	return []*Transform{None, Root.Shifted(shift / 2), Log.Shifted(shift)}
}

// per returns the transform of y/size.
func (t *Transform) per(size float64) *Transform {
	if size == 1 {
		return t
	}
	s := *t
	s.Forward = func(y float64) float64 { return t.Forward(y / size) }
	s.Slope = func(y float64) float64 { return t.Slope(y/size) / size }
	s.Inverse = func(z float64) float64 { return size * t.Inverse(z) }
	s.mean = func(z Normal) float64 { return size * t.Mean(z) }
	s.covariance = func(a, b Normal, covariance float64) float64 { return size * size * t.Covariance(a, b, covariance) }
	return &s
}

// bounded is Forward, with the values outside its domain taken to the ends of the line.
func (t *Transform) bounded(y float64) float64 {
	if z := t.Forward(y); !math.IsNaN(z) {
		return z
	}
	return math.Copysign(math.Inf(1), y-t.Inverse(0))
}

// growth is the rate at which the Inverse grows, if it does so exponentially.
func (t *Transform) growth() float64 {
	if t.Multiplies {
		return 1
	}
	return 0
}

// Of names a transformed target, as in "log sales".
func (t *Transform) Of(target string) string {
	if t == None {
		return target
	}
	return t.Name + " " + target
}

// Apply returns the values of the named target transformed. They may be y itself.
func (t *Transform) Apply(y []float64, target string) ([]float64, error) {
	if t == None {
		return y, nil
	}
	z := make([]float64, len(y))
	for i, v := range y {
		if z[i] = t.Forward(v); math.IsNaN(z[i]) || math.IsInf(z[i], 0) {
			return nil, fault.Cell(i, target, "row %d of %s is %g, which has no %s; fit without the %s transform", i+1, target, v, t.Noun, t.Name)
		}
	}
	return z, nil
}

// Takes reports whether a row with the target y has a density after the transform.
func (t *Transform) Takes(y float64) bool { return math.Abs(t.Forward(y))+t.Slope(y) < math.Inf(1) }

// LogJacobian turns the log density of transformed values into that of y. It passes over
// a value that the transform does not take, for which something else must stand in.
func (t *Transform) LogJacobian(y []float64) (sum float64) {
	for i := 0; i < len(y) && t != None; i++ {
		if t.Takes(y[i]) {
			sum += math.Log(t.Slope(y[i]))
		}
	}
	return sum
}

// Variance carries a standard deviation at y over the transform, to first order.
func (t *Transform) Variance(sd, y float64) float64 {
	sd *= t.Slope(y)
	return sd * sd
}

// Mean is that of the Inverse of z.
func (t *Transform) Mean(z Normal) float64 {
	if t.mean != nil {
		return t.mean(z)
	}
	return z.Average(t.Inverse)
}

// Covariance is that of the Inverse of a and of b, which are jointly normal.
func (t *Transform) Covariance(a, b Normal, covariance float64) float64 {
	switch {
	case t.covariance != nil:
		return t.covariance(a, b, covariance)
	case a.Variance <= 0:
		return 0
	}
	slope, meanA, meanB := covariance/a.Variance, t.Mean(a), t.Mean(b)
	return a.Average(func(z float64) float64 {
		given := Normal{b.Mean + slope*(z-a.Mean), max(0, b.Variance-slope*covariance)}
		return (t.Inverse(z) - meanA) * (t.Mean(given) - meanB)
	})
}

// Moments returns the mean and the variance of the Inverse of z.
func (t *Transform) Moments(z Normal) (mean, variance float64) {
	if mean = t.Mean(z); t.covariance != nil || z.Variance <= 0 {
		return mean, t.Covariance(z, z, z.Variance)
	}
	return mean, z.Average(func(v float64) float64 {
		miss := t.Inverse(v) - mean
		return miss * miss
	})
}
