package acquire

import (
	"cmp"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// withoutFailures gives each failed run the worst value of a sound one, so that the model
// learns to keep away without learning a cliff. A run has failed if it is infinite, or so
// far beyond the others that its number can only be a marker, such as 1e9.
func (o Outcome) withoutFailures() []float64 {
	const leap, leastSound = 100, 3
	sound := slices.DeleteFunc(slices.Clone(o.Y), func(v float64) bool { return !frame.Finite(v) })
	slices.SortFunc(sound, func(a, b float64) int { return cmp.Compare(o.Miss(a), o.Miss(b)) })
	if sound = slices.Compact(sound); len(sound) == 0 {
		return slices.Repeat([]float64{math.NaN()}, len(o.Y))
	}
	worst := len(sound) - 1
	for worst >= leastSound && o.Miss(sound[worst])-o.Miss(sound[0]) > leap*(o.Miss(sound[worst-1])-o.Miss(sound[0])) &&
		(o.IsGoal() || o.Miss(sound[worst-1]) > 0) { // a limit needs a row that breaks it
		worst--
	}
	y := slices.Clone(o.Y)
	for i, v := range y {
		if o.Miss(v) > o.Miss(sound[worst]) {
			y[i] = sound[worst]
		}
	}
	return y
}

// Markers lists the rows whose finite values are taken for failed runs.
func (o Outcome) Markers() []int {
	y := o.withoutFailures()
	return slices.DeleteFunc(frame.All(len(y)), func(i int) bool { return !frame.Finite(o.Y[i]) || y[i] == o.Y[i] })
}

// taper grows as a logarithm of the given width from the knee to the far end, which may lie
// on either side of it, and is straight outside them. So, unlike a logarithm, it lets the
// model expect values past the best row, and makes no doubt astronomical.
func taper(knee, far, width float64) *obs.Transform {
	inside := func(v, end float64) float64 { return min(max(v, min(0, end)), max(0, end)) }
	top := width * math.Log1p((far-knee)/width)
	return &obs.Transform{
		Forward: func(y float64) float64 {
			v := inside(y-knee, far-knee)
			return width*math.Log1p(v/width) + (y-knee-v)/(1+v/width)
		},
		Inverse: func(z float64) float64 {
			u := inside(z, top)
			return knee + width*math.Expm1(u/width) + (z-u)*math.Exp(u/width)
		},
		Slope: func(y float64) float64 { return 1 / (1 + inside(y-knee, far-knee)/width) },
	}
}

// warps is a ladder, from the one that draws in low values most to the one that does high.
func warps(y []float64) []*obs.Transform {
	const leastValues, ratio, mostRungs = 5, 4, 25
	distinct := slices.Compact(slices.Sorted(slices.Values(y)))
	if len(distinct) < leastValues {
		return []*obs.Transform{obs.None}
	}
	// A width stays above the span of the fifth of the values nearest the knee. A finer one
	// would gain evidence only by stretching the gaps among those few.
	side := func() (rungs []*obs.Transform) {
		knee, far := distinct[0], distinct[len(distinct)-1]
		finest := 1.5 * math.Abs(distinct[len(distinct)/leastValues]-knee)
		for width := (far - knee) / 2; math.Abs(width) > finest && len(rungs) < mostRungs; width /= ratio {
			rungs = append(rungs, taper(knee, far, width))
		}
		return rungs
	}
	high := side()
	slices.Reverse(distinct)
	low := side()
	slices.Reverse(low)
	return slices.Concat(low, []*obs.Transform{obs.None}, high)
}
