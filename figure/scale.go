package figure

import (
	"slices"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
)

// wideRatio is that of the greatest value to the least, past which an even scale crowds the
// small ones together. Short of it, an even scale is the easier to read.
const wideRatio = 20

// byRatio makes an axis logarithmic if the values, once shifted, are wide apart. Those that
// have no logarithm are passed over.
func byRatio(axis chart.Axis, shift float64, values []float64) chart.Axis {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !(v >= 0 && v+shift > 0) })
	if len(values) > 0 && slices.Max(values)+shift > wideRatio*(slices.Min(values)+shift) {
		axis.Log, axis.Shift = true, shift
	}
	return axis
}

// functionScale is that of some values of the function. It follows the model's own.
func (s *scene) functionScale(values []float64) chart.Axis {
	if scale := s.observation.Scale(); scale.Multiplies {
		return byRatio(chart.Axis{}, scale.Shift, values)
	}
	return chart.Axis{}
}

// rowAxis is for observed values, of which the least above zero may be a count of one in so many units.
// A range that was asked for is even.
func (s *scene) rowAxis(label string, values []float64, units float64) chart.Axis {
	axis, scale := chart.Axis{Label: label, Robust: true}, s.observation.Scale()
	switch {
	case !scale.Multiplies || s.Bottom < s.Top:
		return axis
	case s.observation.Likelihood.Traits().Values == obs.Counts:
		return byRatio(axis, 1/units, values)
	}
	return byRatio(axis, scale.Shift, values)
}

// targetAxis is for the prediction along an input. A series keeps an even one, since it is read for amounts.
func (s *scene) targetAxis() chart.Axis {
	switch {
	case !s.isNumeric():
		return chart.Axis{Label: "probability", Percent: true, Min: -0.04, Max: 1.04}
	case s.Horizon > 0 || model.Of(s.posterior).Series:
		return s.rowAxis(s.drawnTarget(), nil, 1)
	}
	return s.rowAxis(s.drawnTarget(), apply(frame.All(s.training.count()), s.training.drawn), s.typicalSize())
}

// axis is for input d. It is logarithmic where the model has drawn in a long upper tail,
// unless a range was asked for.
func (s *scene) axis(d int) chart.Axis {
	axis := chart.Axis{Label: s.inputs[d].Name, Calendar: s.inputs[d].Calendar}
	if s.Horizon > 0 && d == 0 {
		axis.Step = s.future[0] - s.present()
		for i := 1; i < len(s.future); i++ {
			axis.Step = min(axis.Step, s.future[i]-s.future[i-1])
		}
		return axis
	}
	encoding := model.Of(s.posterior).Best().Encoding
	if encoding == nil || encoding[d].Width == 0 || encoding[d].Origin > encoding[d].Median || len(s.From)+len(s.To) > 0 || s.Bottom < s.Top {
		return axis
	}
	low, high := s.extent(d)
	if shift := obs.ShiftFromZero(s.sorted[d]); low >= 0 && low+shift > 0 {
		return byRatio(axis, shift, []float64{low, high})
	}
	return axis
}
