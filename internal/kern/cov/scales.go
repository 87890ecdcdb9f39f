package cov

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// scaler chooses starts for scales. They cannot be chosen leaf by leaf: terms
// of a sum share the target's variance, and factors of a product have one
// scale between them.
type scaler struct {
	*Kernel
	sample frame.Points
}

func (c *compiler) startScales(amplitude float64) {
	const sampled = 64
	s := scaler{c.Kernel, c.frame.X.Pick(frame.Spaced(c.frame.X.Len(), sampled))}
	s.start(c.Root, amplitude)
}

// size is the root of a term's mean variance at the current starts.
func (s scaler) size(t *Term, theta []float64) float64 {
	variances := make([]float64, s.sample.Len())
	s.function(t, theta).Diagonal(variances, s.sample)
	mean, _ := frame.Moments(variances)
	if !(mean > 0) || math.IsInf(mean, 0) {
		return 1
	}
	return math.Sqrt(mean)
}

// start makes the term about as large as the amplitude.
func (s scaler) start(t *Term, amplitude float64) {
	switch t.Name {
	case SumName:
		for _, term := range t.Terms {
			s.start(term, amplitude/math.Sqrt(float64(len(t.Terms))))
		}
	case ProductName:
		carrier := scaleCarrier(t)
		for _, factor := range t.Terms {
			if factor != carrier {
				s.hold(factor)
				amplitude /= s.size(factor, param.Starts(s.Slots))
			}
		}
		s.start(carrier, amplitude)
	case BasisName:
		s.startBasis(t, amplitude)
	default:
		slot := &s.Slots[t.Slots[scale.name][0]]
		theta := param.Starts(s.Slots)
		theta[t.Slots[scale.name][0]] = 1
		fresh := param.Magnitude(param.Amplitude, amplitude/s.size(t, theta), 1.5, 1e6)
		if gain := s.leverage(t, theta); gain > 1 {
			lower := fresh.Lower
			fresh = param.Magnitude(param.Amplitude, fresh.Start*gain, 1.5+math.Log(gain)/2, 1e6)
			fresh.Lower = lower
		}
		fresh.Name = slot.Name
		*slot = fresh.With(t.writtenScale())
	}
}

// leverage is how many times larger than the target a linear or polynomial
// summand must be for its slope to match the target's. On inputs far from its
// center, such as years, nearly all of it is a constant; started at the target's
// size it would sit on a plateau of the evidence, and the trend pass for noise.
func (s scaler) leverage(t *Term, theta []float64) float64 {
	// A covariance matrix squares the gain, and must keep digits for the noise.
	const far, mostInAMatrix = 5, 1e4
	if t.Slots["offset"] == nil || t.source.Custom != nil || !slices.Contains(s.Summands(), t) {
		return 1
	}
	var distance, spread float64
	for i, d := range t.Columns {
		if c := s.Columns[d]; !c.IsCategory() && c.Min < c.Max {
			if centers := t.Slots[center.name]; centers != nil {
				c.Mean -= theta[centers[i]]
			}
			distance, spread = math.Hypot(distance, c.Mean), math.Hypot(spread, c.Spread)
		}
	}
	if distance <= far*spread {
		return 1
	}
	ratio, gain := distance/spread, 1.0
	if !slices.ContainsFunc(s.Summands(), func(t *Term) bool { return t.features == nil }) {
		return ratio // weight space forms no such matrix
	}
	for k := 0; k < t.Degree && gain*ratio <= mostInAMatrix; k++ {
		gain *= ratio
	}
	return gain
}

// hold keeps a factor's overall size as written, or at 1.
func (s scaler) hold(t *Term) {
	switch t.Name {
	case ProductName:
		for _, factor := range t.Terms {
			s.hold(factor)
		}
	case SumName:
		// The first term sets the size, and the others are free relative to it.
		s.hold(t.Terms[0])
		size := s.size(t.Terms[0], param.Starts(s.Slots))
		for _, term := range t.Terms[1:] {
			s.start(term, size)
			for _, leaf := range term.Leaves() {
				for _, i := range leaf.scaleSlots() {
					if slot := &s.Slots[i]; !slot.Given {
						slot.Start, slot.Lower, slot.Upper = 1, min(slot.Lower, 1), max(slot.Upper, 1)
					}
				}
			}
		}
	default:
		written := t.writtenScale()
		s.Slots[t.Slots[scale.name][0]].Fixed = written.Kind != param.Believe
		// Of a scale for each weight, the first sets the size and the rest are free.
		t.implied[scale.name] = !written.Given() && len(t.scaleSlots()) == 1
		for _, i := range t.scaleSlots()[1:] {
			slot := &s.Slots[i]
			slot.Lower, slot.Upper, slot.Weak.B = min(slot.Lower, slot.Start*1e-6), max(slot.Upper, slot.Start*1e6), 10
		}
	}
}

// scaleSlots lists a leaf's scales, of which only a basis may have several.
func (t *Term) scaleSlots() []int { return slices.Compact(slices.Clone(t.Slots[scale.name])) }

func (t *Term) writtenScale() param.Value {
	if values := t.source.Values[scale.name]; len(values) > 0 {
		return values[0]
	}
	return param.Value{}
}

// scaleCarrier picks the factor whose scale is free: the first that has one to
// tune written, else one with any written, else a sum, else the first.
func scaleCarrier(product *Term) *Term {
	wrote := func(kinds ...param.Kind) func(*Term) bool {
		return func(factor *Term) bool {
			return slices.ContainsFunc(factor.Leaves(), func(leaf *Term) bool {
				return slices.Contains(kinds, leaf.writtenScale().Kind)
			})
		}
	}
	isSum := func(factor *Term) bool { return factor.Name == SumName }
	for _, preferred := range []func(*Term) bool{wrote(param.Start, param.Believe), wrote(param.Fixed), isSum} {
		if i := slices.IndexFunc(product.Terms, preferred); i >= 0 {
			return product.Terms[i]
		}
	}
	return product.Terms[0]
}
