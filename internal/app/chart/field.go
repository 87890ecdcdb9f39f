package chart

import (
	"image"
	"image/color"
	"math"
	"slices"
	"sort"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Mesh is a grid of points, on which a function is a slice with its value at
// (X[i], Y[j]) in place i·len(Y) + j. Both X and Y rise, and have two or more.
type Mesh struct{ X, Y []float64 }

func (m Mesh) cover(x, y *span) { x.add(m.X...); y.add(m.Y...) }

// between is a place in a cell of a mesh, along one axis.
type between struct {
	index int
	share float64
}

// locate finds each of count pixels along a scale among the knots.
func locate(s *scale, knots []float64, count int) []between {
	places := make([]between, count)
	for p := range places {
		v := s.value((float64(p) + 0.5) / float64(count))
		i := max(0, min(len(knots)-2, sort.SearchFloat64s(knots, v)-1))
		low, high := s.linear(knots[i]), s.linear(knots[i+1])
		places[p] = between{i, max(0, min(1, (s.linear(v)-low)/(high-low)))}
	}
	return places
}

// paint fills the panel with the colour that shade gives to the functions'
// values, interpolated at each pixel.
func (m Mesh) paint(a *area, functions [][]float64, shade func(values []float64) color.NRGBA) {
	picture := image.NewNRGBA(image.Rect(0, 0, int(a.x.length*pixelsPerPoint), int(a.y.length*pixelsPerPoint)))
	columns, rows := locate(&a.x, m.X, picture.Rect.Dx()), locate(&a.y, m.Y, picture.Rect.Dy())
	values := make([]float64, len(functions))
	for row, y := range rows {
		for column, x := range columns {
			left := x.index*len(m.Y) + y.index
			right := left + len(m.Y)
			for k, z := range functions {
				values[k] = (1-x.share)*(z[left]+y.share*(z[left+1]-z[left])) + x.share*(z[right]+y.share*(z[right+1]-z[right]))
			}
			picture.SetNRGBA(column, len(rows)-1-row, shade(values))
		}
	}
	a.DrawImage(a.Rectangle, picture)
}

// Field shades a function in steps, and has a colour bar.
type Field struct {
	Mesh
	Z []float64
	// Steps are the rising edges between the colours, both ends included.
	Steps []float64
	Ramp  Ramp
	// Label names the colour bar.
	Label   string
	Percent bool
}

// Steps returns round edges that cut a range into about ten, of like lengths on the axis.
func (a *Axis) Steps(low, high float64) []float64 {
	const mostSteps, mostDecades = 12, 24 // the second bounds a range that starts at zero
	low, high = Widen(low, high)
	var edges []float64
	if s := (scale{Axis: *a, low: max(a.linear(low), a.linear(high)-mostDecades), high: a.linear(high)}); a.Log {
		for _, ticks := range s.logTicks() {
			first := max(0, sort.Search(len(ticks), func(i int) bool { return ticks[i].at > low })-1)
			last := sort.Search(len(ticks)-1, func(i int) bool { return ticks[i].at >= high })
			if last-first <= mostSteps {
				edges = nil
				for _, t := range ticks[first : last+1] {
					edges = append(edges, t.at)
				}
			}
		}
		return edges
	}
	step := roundStep((high - low) / 5)
	for i := math.Floor(low / step); len(edges) < 2 || edges[len(edges)-1] < high; i++ {
		edges = append(edges, i*step)
	}
	return edges
}

func (f Field) shades() []color.NRGBA {
	shades := make([]color.NRGBA, len(f.Steps)-1)
	for i := range shades {
		shades[i] = f.Ramp.at(float64(i) / float64(max(1, len(shades)-1)))
	}
	return shades
}

func (f Field) draw(a *area) {
	shades, inner := f.shades(), f.Steps[1:len(f.Steps)-1]
	f.paint(a, [][]float64{f.Z}, func(z []float64) color.NRGBA { return shades[sort.SearchFloat64s(inner, z[0])] })
	for _, level := range inner {
		Contour{Pen{Color: Translucent(Ink, 0.22), Width: 0.5}, f.Mesh, f.Z, level}.draw(a)
	}
}

// colorBar gives each step of a field the same room.
type colorBar struct {
	field Field
	scale scale
}

func newColorBar(f Field, height vg.Length) *colorBar {
	steps := len(f.Steps) - 1
	s := scale{Axis: Axis{Label: f.Label, Percent: f.Percent}, high: float64(steps), length: height}
	finest, size := math.Inf(1), max(math.Abs(f.Steps[0]), math.Abs(f.Steps[steps]))
	for i := range steps {
		finest = min(finest, f.Steps[i+1]-f.Steps[i])
	}
	// A step such as 0.1 is a difference of rounded numbers.
	finest, _ = strconv.ParseFloat(strconv.FormatFloat(finest, 'e', 1, 64), 64)
	for i := steps; i >= 0; i -= int(math.Ceil(float64(vg.Length(steps) * small.lines(1) / height))) {
		label := s.number(f.Steps[i], finest, size)
		if own := max(finest, math.Abs(f.Steps[i])); f.Steps[steps]-f.Steps[0] > 1.5*finest*float64(steps) {
			label = s.number(f.Steps[i], own, own) // uneven steps share no last digit
		}
		s.ticks = append(s.ticks, tick{at: float64(i), label: label})
	}
	return &colorBar{f, s}
}

const barWidth vg.Length = 9

func (b *colorBar) breadth() vg.Length { return 2*gap + barWidth + b.scale.breadth() }

func (b *colorBar) draw(a *area) {
	left := a.Max.X + 1.5*gap
	height := func(step float64) vg.Length { return a.Min.Y + b.scale.position(step) }
	for i, shade := range b.field.shades() {
		fillBox(a.Canvas, shade, vg.Rectangle{Min: vg.Point{X: left, Y: height(float64(i))}, Max: vg.Point{X: left + barWidth, Y: a.Max.Y}})
	}
	a.SetLineStyle(draw.LineStyle{Color: Grey, Width: 0.5})
	a.Stroke(vg.Rectangle{Min: vg.Point{X: left, Y: a.Min.Y}, Max: vg.Point{X: left + barWidth, Y: a.Max.Y}}.Path())
	for _, t := range b.scale.ticks {
		small.write(a, vg.Point{X: left + barWidth + 3, Y: height(t.at)}, flushLeft, t.label)
	}
	body.upright(a, vg.Point{X: a.Max.X + b.breadth() - body.lines(1)/2 - 2, Y: a.Center().Y}, body.shorten(b.field.Label, a.height))
}

// Regions shade each place in the hue of the likeliest class, one step deeper
// for each of the Steps that its probability passes.
type Regions struct {
	Mesh
	Probabilities [][]float64 // by class
	Steps         []float64
}

func (r Regions) draw(a *area) {
	depth := 0.36 / float64(len(r.Steps))
	shades := make([][]color.NRGBA, len(r.Probabilities))
	for class := range shades {
		for step := range len(r.Steps) + 1 {
			shades[class] = append(shades[class], Tint(Hue(class), 0.07+depth*float64(step)))
		}
	}
	r.paint(a, r.Probabilities, func(p []float64) color.NRGBA {
		best := slices.Max(p)
		return shades[max(0, slices.Index(p, best))][sort.SearchFloat64s(r.Steps, best)]
	})
}

// Contour is the line along which a function has one value.
type Contour struct {
	Pen
	Mesh
	Z     []float64
	Level float64
}

// draw marches over the cells, and joins the places where their sides cross the level.
func (c Contour) draw(a *area) {
	var pieces [][]vg.Point
	for i := range len(c.X) - 1 {
		for j := range len(c.Y) - 1 {
			corners := [...][2]int{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}, {i, j}}
			var crossings []vg.Point
			for k, from := range corners[:4] {
				to := corners[k+1]
				if u, v := c.Z[from[0]*len(c.Y)+from[1]]-c.Level, c.Z[to[0]*len(c.Y)+to[1]]-c.Level; u > 0 != (v > 0) {
					p, q := a.at(c.X[from[0]], c.Y[from[1]]), a.at(c.X[to[0]], c.Y[to[1]])
					crossings = append(crossings, p.Add(q.Sub(p).Scale(vg.Length(u/(u-v)))))
				}
			}
			pieces = slices.AppendSeq(pieces, slices.Chunk(crossings, 2))
		}
	}
	c.stroke(a, pieces...)
}
