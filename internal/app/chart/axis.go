package chart

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Axis says what a panel's numbers stand for.
type Axis struct {
	Label string
	// Min and Max fix the range, unless they are equal: it then fits the layers.
	Min, Max float64
	// Log makes the axis even in the logarithm of a value plus the Shift, which lets it reach zero.
	Log   bool
	Shift float64
	// Robust keeps a few far dots from flattening the rest. They are marked at the edge, with their values.
	Robust  bool
	Percent bool // 1 is 100%
	// Calendar makes the values dates.
	Calendar *dataset.Calendar
	// Step is that of a series. Ticks are no finer, unless there would be too few.
	Step float64
	// Levels names the values 0, 1, …, which run from the top or the left.
	Levels []string
}

// span is a range that grows, in the coordinate in which its axis is even.
type span struct {
	Axis
	low, high float64
	// dots are values that the range may yet leave out.
	dots []float64
}

func newSpan(axis Axis) *span { return &span{Axis: axis, low: math.Inf(1), high: math.Inf(-1)} }

func (s *span) add(values ...float64) {
	for _, v := range values {
		if v = s.linear(v); frame.Finite(v) {
			s.low, s.high = min(s.low, v), max(s.high, v)
		}
	}
}

// addDots takes in the dots. A robust axis leaves out those that lie far from the bulk of
// them and from all else that is drawn, and makes room for their marks.
func (s *span) addDots() {
	const outerShare, widthsAway, markRoom = 0.1, 2, 0.12
	slices.Sort(s.dots)
	outer := int(outerShare * float64(len(s.dots)))
	s.add(s.dots[outer : len(s.dots)-outer]...)
	reach := widthsAway * (s.high - s.low)
	low, high := s.low-reach, s.high+reach
	var below, above float64
	for _, v := range s.dots {
		switch far := s.Robust && reach > 0; {
		case far && s.linear(v) < low:
			below = markRoom
		case far && s.linear(v) > high:
			above = markRoom
		default:
			s.add(v)
		}
	}
	if width := s.high - s.low; width > 0 {
		s.low, s.high = s.low-below*width, s.high+above*width
	}
}

// scale is an axis with its range and length.
type scale struct {
	Axis
	low, high      float64 // logarithms, on a log axis
	length, widest vg.Length
	horizontal     bool
	ticks          []tick
}

type tick struct {
	at    float64
	label string
	// context is a second line: the part of a date that the label leaves out.
	context string
}

func newScale(axis Axis, data *span) scale {
	const padding = 0.03
	s := scale{Axis: axis}
	if axis.Log && axis.Label != "" {
		s.Label += ", log scale"
	}
	switch data.addDots(); {
	case axis.Levels != nil:
		s.low, s.high = -0.5, float64(len(axis.Levels))-0.5
	case axis.Min < axis.Max:
		s.low, s.high = s.linear(axis.Min), s.linear(axis.Max)
	case data.low > data.high:
		s.low, s.high = 0, 1
	default:
		room := padding * (data.high - data.low)
		s.low, s.high = data.low-room, data.high+room
	}
	s.low, s.high = Widen(s.low, s.high)
	return s
}

// Widen opens a range that is too narrow for its ends to be told apart.
func Widen(low, high float64) (float64, float64) {
	size := max(math.Abs(low), math.Abs(high))
	switch {
	case high-low > max(1e-13*size, 1e-200):
		return low, high
	case size < 1e-200:
		return -1, 1
	}
	return low - size/10, high + size/10
}

// linear maps a value to the coordinate in which the axis is even.
func (a *Axis) linear(v float64) float64 {
	if a.Log {
		return math.Log10(max(0, v+a.Shift))
	}
	return v
}

// restore is the inverse of linear.
func (a *Axis) restore(v float64) float64 {
	if a.Log {
		return math.Pow(10, v) - a.Shift
	}
	return v
}

// Spread returns values that are evenly spaced on the axis, and pass each end by a share of the range.
func (a *Axis) Spread(count int, low, high, border float64) []float64 {
	low, high = a.linear(low), a.linear(high)
	values := floats.Span(make([]float64, count), low-border*(high-low), high+border*(high-low))
	for i, v := range values {
		values[i] = a.restore(v)
	}
	return values
}

// position is a value's distance along the axis. What is far outside is brought
// near enough for the rasteriser's integers.
func (s *scale) position(v float64) vg.Length {
	const farthest = 1000
	share := (s.linear(v) - s.low) / (s.high - s.low)
	if s.Levels != nil && !s.horizontal {
		share = 1 - share
	}
	return vg.Length(max(-farthest, min(farthest, share))) * s.length
}

// value is the inverse of position, for a share of the length.
func (s *scale) value(share float64) float64 { return s.restore(s.low + share*(s.high-s.low)) }

// fit picks the finest ticks whose labels have room.
func (s *scale) fit(length vg.Length, horizontal bool) {
	s.length, s.horizontal, s.ticks = length, horizontal, nil
	if s.Levels != nil {
		s.ticks = s.levelTicks()
		return
	}
	for _, ticks := range s.choices() {
		ticks = slices.DeleteFunc(ticks, s.overflows)
		if len(s.ticks) > 1 && len(ticks) > 1 && ticks[1].at-ticks[0].at < 0.9*s.Step {
			break
		}
		if s.spaced(ticks, len(s.ticks) < 2) && len(ticks) > len(s.ticks) {
			s.ticks = ticks
		}
	}
}

// extent is the room that a tick's label takes along the axis.
func (s *scale) extent(t tick) vg.Length {
	if s.horizontal {
		return max(small.width(t.label), small.width(t.context))
	}
	return small.lines(1)
}

func (s *scale) overflows(t tick) bool {
	const rounding = 0.01
	at, reach := s.position(t.at), max(0, s.extent(t)/2-overhang)
	return at < reach-rounding || at > s.length-reach+rounding
}

// spaced reports whether the labels are well apart, or if need be merely apart.
func (s *scale) spaced(ticks []tick, needed bool) bool {
	apart := min(16, s.length/12)
	if s.horizontal {
		apart = min(26, s.length/12)
	}
	if needed {
		apart = gap
	}
	for i := 1; i < len(ticks); i++ {
		if s.position(ticks[i].at)-s.position(ticks[i-1].at) < (s.extent(ticks[i])+s.extent(ticks[i-1]))/2+apart {
			return false
		}
	}
	return true
}

func (s *scale) levelTicks() []tick {
	room := s.widest
	if s.horizontal {
		room = s.length/vg.Length(len(s.Levels)) - 3
	}
	ticks := make([]tick, len(s.Levels))
	for i, level := range s.Levels {
		ticks[i] = tick{at: float64(i), label: small.shorten(level, room)}
	}
	return ticks
}

// depth is the room that a horizontal axis needs below its line.
func (s *scale) depth() vg.Length {
	depth := gap + small.lines(1)
	if slices.ContainsFunc(s.ticks, func(t tick) bool { return t.context != "" }) {
		depth += small.lines(1)
	}
	if s.Label != "" {
		depth += body.lines(1) + 1
	}
	return depth
}

// breadth is the room that a vertical axis needs beside its line.
func (s *scale) breadth() vg.Length {
	var widest vg.Length
	for _, t := range s.ticks {
		widest = max(widest, small.width(t.oneLine()))
	}
	if s.Label != "" {
		widest += body.lines(1) + gap
	}
	return widest + gap
}

func (t tick) oneLine() string {
	if t.context == "" {
		return t.label
	}
	return t.context + " " + t.label
}

func (a *area) drawGrid() {
	style := draw.LineStyle{Color: gridColor, Width: 0.5}
	for _, t := range a.x.ticks {
		if x := a.Min.X + a.x.position(t.at); a.x.Levels == nil {
			a.StrokeLine2(style, x, a.Min.Y, x, a.Max.Y)
		}
	}
	for _, t := range a.y.ticks {
		if y := a.Min.Y + a.y.position(t.at); a.y.Levels == nil {
			a.StrokeLine2(style, a.Min.X, y, a.Max.X, y)
		}
	}
}

func (a *area) drawAxes() {
	const mark = 2.5
	style := draw.LineStyle{Color: Grey, Width: 0.6}
	a.StrokeLines(style, []vg.Point{{X: a.Min.X, Y: a.Max.Y}, a.Min, {X: a.Max.X, Y: a.Min.Y}})
	for _, t := range a.x.ticks {
		at := vg.Point{X: a.Min.X + a.x.position(t.at), Y: a.Min.Y - gap - small.lines(1)/2 + 1}
		a.StrokeLine2(style, at.X, a.Min.Y, at.X, a.Min.Y-mark)
		small.write(a, at, centred, t.label)
		small.write(a, at.Sub(vg.Point{Y: small.lines(1)}), centred, t.context)
	}
	for _, t := range a.y.ticks {
		y := a.Min.Y + a.y.position(t.at)
		a.StrokeLine2(style, a.Min.X, y, a.Min.X-mark, y)
		small.write(a, vg.Point{X: a.Min.X - gap, Y: y}, flushRight, t.oneLine())
	}
	middle := a.Center()
	body.write(a, vg.Point{X: middle.X, Y: a.Min.Y - a.x.depth() + body.lines(1)/2}, centred, body.shorten(a.x.Label, a.x.length+overhang))
	body.upright(a, vg.Point{X: a.cellLeft + body.lines(1)/2, Y: middle.Y}, body.shorten(a.y.Label, a.height+gap))
}

// Ranges returns the ends that a panel's axes would have.
func (p *Panel) Ranges() (x, y [2]float64) {
	across, up := p.scales()
	return [2]float64{across.value(0), across.value(1)}, [2]float64{up.value(0), up.value(1)}
}

func (p *Panel) scales() (across, up scale) {
	x, y := newSpan(p.X), newSpan(p.Y)
	for _, layer := range p.Layers {
		layer.cover(x, y)
	}
	return newScale(p.X, x), newScale(p.Y, y)
}
