package acquire

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Axis is what one input may be. It is held if Low equals High. A category's values are
// whole numbers, and rows may have others than it allows.
type Axis struct {
	Low, High            float64
	Log, Whole, Category bool
}

func (a Axis) even(v float64) float64 {
	if a.Log {
		return math.Log(v)
	}
	return v
}

// At returns the value that lies a share of the way along the axis. Each whole number
// gets the stretch that rounds to it.
func (a Axis) At(share float64) float64 {
	low, high := a.Low, a.High
	if a.Whole {
		low, high = low-0.5, high+0.5
	}
	if a.Log {
		return a.nearest(low * math.Pow(high/low, share))
	}
	return a.nearest(low + share*(high-low))
}

// share is the inverse of At, on an axis that is not held.
func (a Axis) share(v float64) float64 {
	low, high := a.Low, a.High
	if a.Whole {
		low, high = low-0.5, high+0.5
	}
	return (a.even(v) - a.even(low)) / (a.even(high) - a.even(low))
}

func (a Axis) nearest(v float64) float64 {
	if a.Whole {
		v = math.Round(v) + 0 // which is never −0
	}
	return min(max(v, a.Low), a.High)
}

func (a Axis) held() bool { return a.Low == a.High }

// space is the axes, with the coordinates that the model sees: those in which the range and
// the rows together span 0 to 1.
type space struct {
	axes         []Axis
	origin, span []float64
}

func newSpace(axes []Axis, rows [][]float64) space {
	s := space{axes, make([]float64, len(axes)), make([]float64, len(axes))}
	for d, a := range axes {
		low, high := a.Low, a.High
		for _, x := range rows {
			low, high = min(low, x[d]), max(high, x[d])
		}
		if s.origin[d], s.span[d] = a.even(low), a.even(high)-a.even(low); a.Category || s.span[d] == 0 {
			s.span[d] = 1
		}
	}
	return s
}

func (s space) coordinate(d int, v float64) float64 {
	return (s.axes[d].even(v) - s.origin[d]) / s.span[d]
}

// value is the allowed one nearest to a coordinate. An end of the range is exact.
func (s space) value(d int, u float64) float64 {
	const rounding = 1e-9
	a, v := s.axes[d], s.origin[d]+u*s.span[d]
	switch {
	case u < s.coordinate(d, a.Low)+rounding:
		return a.Low
	case u > s.coordinate(d, a.High)-rounding:
		return a.High
	case a.Log:
		v = math.Exp(v)
	}
	return a.nearest(v)
}

func (s space) points(rows ...[]float64) frame.Points {
	p := frame.NewPoints(len(rows), len(s.axes))
	for i, x := range rows {
		for d, v := range x {
			p[d][i] = s.coordinate(d, v)
		}
	}
	return p
}

func (s space) frame(x frame.Points) frame.Frame {
	columns := make([]dataset.Column, len(s.axes))
	for d, a := range s.axes {
		if a.Category {
			columns[d].Levels = []string{} // the kernel only asks whether two codes differ
		}
	}
	if len(x) > len(columns) {
		columns = append(columns, whose)
	}
	return frame.New(x, columns)
}

// nearest returns the allowed point nearest to x.
func (s space) nearest(x []float64) []float64 {
	x = slices.Clone(x)
	for d, a := range s.axes {
		x[d] = a.nearest(x[d])
	}
	return x
}

// size is the number of allowed points, which is infinite if any input is continuous.
func (s space) size() float64 {
	size := 1.0
	for _, a := range s.axes {
		if !a.Whole && !a.held() {
			return math.Inf(1)
		}
		size *= a.High - a.Low + 1
	}
	return size
}

// sample draws count points evenly, or lists them all if the rows might leave no more.
func (s space) sample(count, rows int, random *rand.Rand) [][]float64 {
	all := s.size() <= float64(count+2*rows)
	if all {
		count = int(s.size())
	}
	points := make([][]float64, count)
	for i := range points {
		points[i] = make([]float64, len(s.axes))
		digits := i
		for d, a := range s.axes {
			if values := int(a.High-a.Low) + 1; all {
				points[i][d], digits = a.Low+float64(digits%values), digits/values
			} else {
				points[i][d] = a.At(random.Float64())
			}
		}
	}
	return points
}

// near draws a point about a reach, as a share of each range, from x. Some inputs stay.
func (s space) near(x []float64, reach float64, random *rand.Rand) []float64 {
	const moved = 4 // inputs, on average
	x = s.nearest(x)
	for d, a := range s.axes {
		switch {
		case a.held() || random.IntN(len(x)) >= moved:
		case !a.Category:
			x[d] = a.At(a.share(x[d]) + reach*random.NormFloat64())
		case random.IntN(3) == 0:
			x[d] = a.At(random.Float64())
		}
	}
	return x
}

// within reports whether two points differ only in continuous inputs, and there by no
// more than a share of the range.
func (s space) within(x, other []float64, share float64) bool {
	share *= 1 + 1e-9 // round settings can lie just so far apart, and their units must not decide it
	for d, a := range s.axes {
		if x[d] != other[d] && (a.Whole || a.held() || math.Abs(a.share(x[d])-a.share(other[d])) > share) {
			return false
		}
	}
	return true
}

// crowding is what x adds to the wrap-around discrepancy of the rows (Hickernell 1998). It
// counts crowding in every subset of the inputs and, unlike a distance, favours no edge.
func (s space) crowding(rows [][]float64) func(x []float64) float64 {
	shares := func(x []float64) []float64 {
		x = slices.Clone(x)
		for d, a := range s.axes {
			if !a.Category && !a.held() {
				x[d] = a.share(a.nearest(x[d]))
			}
		}
		return x
	}
	var others [][]float64
	for _, x := range rows {
		others = append(others, shares(x))
	}
	return func(x []float64) (sum float64) {
		x = shares(x)
		for _, other := range others {
			product := 1.0
			for d, a := range s.axes {
				gap := math.Abs(x[d] - other[d])
				if gap > 0 && (a.Category || a.held()) {
					gap = 0.5
				}
				product *= 1 - gap*(1-gap)/1.5
			}
			sum += product
		}
		return sum
	}
}
