package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Pen is a style of line. A layer with a Label appears in the legend.
type Pen struct {
	Label  string
	Color  color.NRGBA
	Width  vg.Length // 1.4 if zero
	Dashed bool
}

func (p Pen) style() draw.LineStyle {
	style := draw.LineStyle{Color: p.Color, Width: cmp.Or(p.Width, 1.4)}
	if p.Dashed {
		style.Dashes = []vg.Length{4, 2.5}
	}
	return style
}

func (p Pen) key() key {
	return key{p.Label, func(c draw.Canvas) { c.StrokeLine2(p.style(), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y) }}
}

func (p Pen) stroke(a *area, lines ...[]vg.Point) {
	var path vg.Path
	for _, line := range a.ClipLinesXY(lines...) {
		for i, point := range line {
			if i == 0 {
				path.Move(point)
			} else {
				path.Line(point)
			}
		}
	}
	if len(path) > 0 {
		a.SetLineStyle(p.style())
		a.Stroke(path)
	}
}

// points places the pairs that have a place.
func (a *area) points(x, y []float64) []vg.Point {
	points := make([]vg.Point, 0, len(x))
	for i := range x {
		if p := a.at(x[i], y[i]); frame.Finite(float64(p.X + p.Y)) {
			points = append(points, p)
		}
	}
	return points
}

func fillBox(c draw.Canvas, fill color.Color, box vg.Rectangle) {
	c.SetColor(fill)
	c.Fill(box.Path())
}

// Line joins points in order.
type Line struct {
	Pen
	X, Y []float64
}

func (l Line) cover(x, y *span) { x.add(l.X...); y.add(l.Y...) }
func (l Line) draw(a *area)     { l.stroke(a, a.points(l.X, l.Y)) }

// Rule is a line across a whole panel.
type Rule struct {
	Pen
	At       float64
	Vertical bool
}

func (r Rule) cover(x, y *span) {
	if r.Vertical {
		y = x
	}
	y.add(r.At)
}

func (r Rule) draw(a *area) {
	at := a.at(r.At, r.At)
	if r.Vertical {
		r.stroke(a, []vg.Point{{X: at.X, Y: a.Min.Y}, {X: at.X, Y: a.Max.Y}})
	} else {
		r.stroke(a, []vg.Point{{X: a.Min.X, Y: at.Y}, {X: a.Max.X, Y: at.Y}})
	}
}

// Whiskers are intervals, each at its own place on the other axis.
type Whiskers struct {
	Pen
	At, Lower, Upper []float64
	Vertical         bool
}

func (w Whiskers) cover(x, y *span) {
	if w.Vertical {
		x, y = y, x
	}
	x.add(w.Lower...)
	x.add(w.Upper...)
	y.dots = append(y.dots, w.At...)
}

func (w Whiskers) draw(a *area) {
	lines := make([][]vg.Point, len(w.At))
	for i, at := range w.At {
		x, y := []float64{w.Lower[i], w.Upper[i]}, []float64{at, at}
		if w.Vertical {
			x, y = y, x
		}
		lines[i] = a.points(x, y)
	}
	w.stroke(a, lines...)
}

// Rug marks values along the bottom of a panel.
type Rug struct {
	Pen
	X []float64
}

func (r Rug) cover(x, _ *span) { x.add(r.X...) }

func (r Rug) draw(a *area) {
	var marks [][]vg.Point
	seen := map[int]bool{}
	for _, v := range r.X {
		if x := a.Min.X + a.x.position(v); !seen[int(2*x)] {
			marks, seen[int(2*x)] = append(marks, []vg.Point{{X: x, Y: a.Min.Y}, {X: x, Y: a.Min.Y + 4}}), true
		}
	}
	r.stroke(a, marks...)
}

func (r Rug) key() key {
	return key{r.Label, func(c draw.Canvas) {
		for _, x := range []vg.Length{2, 6, 8, 13} {
			c.StrokeLine2(r.style(), c.Min.X+x, c.Min.Y+2, c.Min.X+x, c.Max.Y-2)
		}
	}}
}

// Band fills between two curves.
type Band struct {
	Label           string
	Color           color.NRGBA
	X, Lower, Upper []float64
}

func (b Band) cover(x, y *span) { x.add(b.X...); y.add(b.Lower...); y.add(b.Upper...) }

func (b Band) draw(a *area) {
	upper := a.points(b.X, b.Upper)
	slices.Reverse(upper)
	a.FillPolygon(b.Color, a.ClipPolygonXY(append(a.points(b.X, b.Lower), upper...)))
}

func (b Band) key() key {
	return key{b.Label, func(c draw.Canvas) { fillBox(c, b.Color, c.Rectangle) }}
}

// Dots mark points. They shrink and fade as they grow in number.
type Dots struct {
	Label string
	Color color.NRGBA
	X, Y  []float64
	// Marker picks a shape; 0 is a disc. Shapes tell sets apart without colour.
	Marker int
	// Crowd, if not zero, is the count that sets the size, in place of len(X).
	Crowd int
	// Edged dots have a white rim, to show on a map.
	Edged bool
	// Rings encircle other dots.
	Rings bool
	// Names, if there are any, are written beside the dots where there is room.
	Names []string
}

// The markers that point up, down, right and left.
const (
	pointsUp, pointsDown    = 1, 4
	pointsRight, pointsLeft = 5, 6
)

func (d Dots) cover(x, y *span) { x.dots, y.dots = append(x.dots, d.X...), append(y.dots, d.Y...) }

func (d Dots) draw(a *area) {
	size := a.Size()
	room := float64(size.X*size.Y) / float64(max(1, cmp.Or(d.Crowd, len(d.X))))
	radius, fill := vg.Length(max(0.9, min(2.8, 0.42*math.Pow(room, 0.22)))), d.Color
	if d.Edged || d.Rings {
		radius *= 1.35
	} else if room < 150 {
		fill = Translucent(fill, max(0.3, math.Sqrt(room/150)))
	}
	for i := range d.X {
		at, name := a.at(d.X[i], d.Y[i]), ""
		if d.Names != nil {
			name = d.Names[i]
		}
		switch {
		case a.Contains(at):
			if d.Edged && radius > 1.7 {
				d.mark(a.Canvas, at, radius+0.7, paper)
			}
			d.mark(a.Canvas, at, radius, fill)
			a.tag(at, name)
		case d.Rings:
		case a.y.Robust && at.X >= a.Min.X && at.X <= a.Max.X:
			d.markBeyond(a, at, name, d.Y[i])
		case a.x.Robust && at.Y >= a.Min.Y && at.Y <= a.Max.Y:
			d.markBeyond(a, at, name, d.X[i])
		}
	}
}

// markBeyond points from the edge of the panel to a dot outside it, and gives its value if it has one.
func (d Dots) markBeyond(a *area, at vg.Point, name string, value float64) {
	const radius, inset = 2.8, 5
	switch {
	case at.Y > a.Max.Y:
		d.Marker, at.Y = pointsUp, a.Max.Y-inset
	case at.Y < a.Min.Y:
		d.Marker, at.Y = pointsDown, a.Min.Y+inset
	case at.X > a.Max.X:
		d.Marker, at.X = pointsRight, a.Max.X-inset
	case at.X < a.Min.X:
		d.Marker, at.X = pointsLeft, a.Min.X+inset
	default:
		return // it is not a number
	}
	d.mark(a.Canvas, at, radius, d.Color)
	if !math.IsInf(value, 0) {
		name += " " + strings.Replace(words.Number(value), "-", "−", 1)
	}
	a.tag(at, name)
}

// tag writes beside a point, on the side of the panel's middle, unless it would cover an earlier tag.
func (a *area) tag(at vg.Point, text string) {
	if text == "" {
		return
	}
	text = small.shorten(text, a.x.length/2-2*gap)
	size := vg.Point{X: small.width(text), Y: small.lines(1)}
	corner := vg.Point{X: at.X + gap, Y: at.Y - size.Y/2}
	if at.X > a.Center().X {
		corner.X = at.X - gap - size.X
	}
	box := vg.Rectangle{Min: corner, Max: corner.Add(size)}
	if !slices.ContainsFunc(a.tags, func(old vg.Rectangle) bool {
		return old.Min.X < box.Max.X+gap && box.Min.X < old.Max.X+gap && old.Min.Y < box.Max.Y && box.Min.Y < old.Max.Y
	}) {
		a.tags = append(a.tags, box)
		small.write(a, vg.Point{X: corner.X, Y: at.Y}, flushLeft, text)
	}
}

func (d Dots) mark(c draw.Canvas, at vg.Point, radius vg.Length, fill color.Color) {
	// Regular polygons, each with the reach that gives it a disc's weight.
	shapes := [...]struct{ corners, turn, reach float64 }{{}, {3, 0, 1.4}, {4, 0.5, 1.25}, {4, 0, 1.3}, {3, 0.5, 1.4}, {3, 0.75, 1.4}, {3, 0.25, 1.4}}
	shape := shapes[d.Marker%len(shapes)]
	if shape.corners == 0 {
		style := draw.GlyphStyle{Color: fill, Radius: radius, Shape: draw.CircleGlyph{}}
		if d.Rings {
			style.Radius, style.Shape = 1.7*radius, draw.RingGlyph{}
		}
		c.DrawGlyphNoClip(style, at)
		return
	}
	corners := make([]vg.Point, int(shape.corners))
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + shape.turn) / shape.corners)
		corners[i] = at.Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(radius * vg.Length(shape.reach)))
	}
	c.FillPolygon(fill, corners)
}

func (d Dots) key() key {
	return key{d.Label, func(c draw.Canvas) { d.mark(c, c.Center(), 2.8, d.Color) }}
}

// Bars run right from zero, one for each level of the vertical axis, and end in
// their value as a percentage.
type Bars struct {
	Color  color.NRGBA
	Shares []float64
}

func (b Bars) cover(x, _ *span) { x.add(0, 1.25*slices.Max(b.Shares)) }

func (b Bars) draw(a *area) {
	half := vg.Point{Y: min(8, 0.35*a.height/vg.Length(len(b.Shares)))}
	for i, share := range b.Shares {
		end := a.at(share, float64(i))
		fillBox(a.Canvas, b.Color, vg.Rectangle{Min: a.at(0, float64(i)).Sub(half), Max: end.Add(half)})
		small.write(a, end.Add(vg.Point{X: 3}), flushLeft, formatNumber(100*share, 0.1, 100)+"%")
	}
}

// Tiles are a table of counts between two axes of levels, shaded by each
// count's share of its row.
type Tiles struct{ Counts [][]int }

func (Tiles) cover(_, _ *span) {}

func (t Tiles) draw(a *area) {
	for i, row := range t.Counts {
		total := 0
		for _, count := range row {
			total += count
		}
		for j, count := range row {
			x, y, share := float64(j), float64(i), float64(count)/float64(max(1, total))
			box := vg.Rectangle{Min: a.at(x-0.48, y+0.48), Max: a.at(x+0.48, y-0.48)}
			fillBox(a.Canvas, Tint(Blue, 0.04+0.5*share), box)
			if text := formatNumber(float64(count), 1, 1); count > 0 && body.width(text) < box.Size().X {
				body.write(a, a.at(x, y), centred, text)
			}
		}
	}
}
