// Package chart lays out panels of curves, dots and maps on gonum/plot's
// canvases. It knows nothing of models.
//
// The layout is its own because it must hold for any data with nobody there to
// adjust it: ticks are chosen by the room that their labels need, long names
// are shortened, and the legend lies outside the panels.
package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Figure is a titled grid of panels with one legend, which lists each label of
// their layers once.
type Figure struct {
	Title, Note string
	// Rows share the width equally among their panels. A nil panel is a gap.
	Rows [][]*Panel
}

// Panel is a pair of axes and what is drawn on them, from back to front.
type Panel struct {
	Title  string
	X, Y   Axis
	Layers []Layer
	Shape  Shape
	// Optional marks a panel that can be left out where figures share a page.
	Optional bool
}

// Shape is a panel's height for its width.
type Shape int

// The shapes.
const (
	Wide Shape = iota
	Square
	Strip
)

// Layer is something drawn in a panel, in the units of its axes.
type Layer interface {
	// cover widens the ranges to take in the layer.
	cover(x, y *span)
	draw(a *area)
}

// Add puts layers in front of those already there.
func (p *Panel) Add(layers ...Layer) { p.Layers = append(p.Layers, layers...) }

// Panels lists the figure's, without the gaps.
func (f *Figure) Panels() []*Panel {
	return slices.DeleteFunc(slices.Concat(f.Rows...), func(p *Panel) bool { return p == nil })
}

// Grid deals panels into rows of the given length.
func Grid(columns int, panels ...*Panel) [][]*Panel {
	var rows [][]*Panel
	for row := range slices.Chunk(panels, columns) {
		rows = append(rows, append(row, make([]*Panel, min(columns, len(panels))-len(row))...))
	}
	return rows
}

// Lengths, in points.
const (
	width     vg.Length = 640
	margin    vg.Length = 12
	gap       vg.Length = 5
	overhang  vg.Length = 14 // of a tick's label past its axis
	levelRoom vg.Length = 15
)

// area is a panel placed on the page.
type area struct {
	draw.Canvas
	panel *Panel
	x, y  scale
	bar   *colorBar // or nil

	cellLeft, cellWidth vg.Length
	left, right, height vg.Length
	title               []string
	tags                []vg.Rectangle // where dots have been named so far
}

func (a *area) at(x, y float64) vg.Point {
	return vg.Point{X: a.Min.X + a.x.position(x), Y: a.Min.Y + a.y.position(y)}
}

// page is a figure laid out. Places count down from the top until it is drawn.
type page struct {
	title, note []string
	legend      [][]key
	areas       []*area
	tops        []vg.Length
	height      vg.Length
}

func (f *Figure) layOut() *page {
	const inside = width - 2*margin
	p := &page{title: heading.wrap(f.Title, inside, 2), note: faint.wrap(f.Note, inside, 3), legend: wrapKeys(f.keys(), inside)}
	p.height = margin + heading.lines(len(p.title)) + faint.lines(len(p.note)) + vg.Length(len(p.legend))*keyHeight
	rows := make([][]*area, len(f.Rows))
	// Panels above one another get the same margins, so that their axes align.
	type place struct{ left, width vg.Length }
	lefts, rights := map[place]vg.Length{}, map[place]vg.Length{}
	for i, panels := range f.Rows {
		rows[i] = measureRow(panels)
		for _, a := range rows[i] {
			at := place{a.cellLeft, a.cellWidth}
			if a.panel.Y.Levels == nil {
				lefts[at] = max(lefts[at], a.left)
			}
			rights[at] = max(rights[at], a.right)
		}
	}
	for _, row := range rows {
		var above, below vg.Length
		for _, a := range row {
			at := place{a.cellLeft, a.cellWidth}
			a.left, a.right = max(a.left, lefts[at]), rights[at]
			a.x.fit(a.cellWidth-a.left-a.right, true)
			a.title = subheading.wrap(a.panel.Title, a.cellWidth-a.titleIndent()-gap, 2)
			above, below = max(above, subheading.lines(len(a.title))), max(below, a.height+a.x.depth())
		}
		p.height += 2*gap + above
		for _, a := range row {
			p.areas, p.tops = append(p.areas, a), append(p.tops, p.height)
		}
		p.height += below
	}
	p.height += margin - gap
	return p
}

// measureRow settles all that does not depend on the width of the axes.
func measureRow(panels []*Panel) []*area {
	cell := (width - 2*margin + gap) / vg.Length(len(panels))
	var row []*area
	var height vg.Length
	for i, panel := range panels {
		if panel != nil {
			row = append(row, &area{panel: panel, cellLeft: margin + vg.Length(i)*cell, cellWidth: cell - gap})
			height = max(height, panel.height(cell))
		}
	}
	for _, a := range row {
		for _, layer := range a.panel.Layers {
			if field, ok := layer.(Field); ok {
				a.bar = newColorBar(field, height)
			}
		}
		a.x, a.y = a.panel.scales()
		a.height, a.y.widest = height, 0.33*cell
		a.y.fit(height, false)
		a.left, a.right = max(a.y.breadth(), overhang), overhang
		if a.bar != nil {
			a.right = max(overhang, a.bar.breadth())
		}
	}
	return row
}

func (p *Panel) height(cell vg.Length) vg.Length {
	levels := levelRoom * vg.Length(len(p.Y.Levels))
	switch {
	case p.Shape == Square:
		return max(levels, min(0.72*cell, 340))
	case p.Shape == Strip:
		return max(levels, 95)
	case p.Y.Levels != nil:
		return max(levels, min(2*levels+levelRoom, 0.3*cell+50))
	}
	return 0.36*cell + 45
}

// titleIndent aligns a title with its axes, unless they start far to the right.
func (a *area) titleIndent() vg.Length {
	if a.panel.Y.Levels != nil && subheading.width(a.panel.Title) > a.cellWidth-a.left-gap {
		return 0
	}
	return a.left
}

func (p *page) draw(canvas vg.Canvas) {
	c := draw.Canvas{Canvas: canvas, Rectangle: vg.Rectangle{Max: vg.Point{X: width, Y: p.height}}}
	fillBox(c, paper, c.Rectangle)
	top := p.height - margin
	top = heading.block(c, vg.Point{X: margin, Y: top}, p.title)
	top = faint.block(c, vg.Point{X: margin, Y: top}, p.note)
	drawLegend(c, vg.Point{X: margin, Y: top}, p.legend)
	for i, a := range p.areas {
		corner := vg.Point{X: a.cellLeft + a.left, Y: p.height - p.tops[i] - a.height}
		a.Canvas = draw.Canvas{Canvas: canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: a.x.length, Y: a.height})}}
		subheading.block(c, vg.Point{X: a.cellLeft + a.titleIndent(), Y: a.Max.Y + 3 + subheading.lines(len(a.title))}, a.title)
		a.drawGrid()
		for _, layer := range a.panel.Layers {
			layer.draw(a)
		}
		a.drawAxes()
		if a.bar != nil {
			a.bar.draw(a)
		}
	}
}
