package chart

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// key is an entry of the legend.
type key struct {
	label string
	// sample draws a piece of the layer in a small canvas; it may be nil.
	sample func(draw.Canvas)
}

// keyed is a layer that can appear in the legend.
type keyed interface{ key() key }

const (
	keyHeight   vg.Length = 16
	sampleWidth vg.Length = 16
)

func (k key) width() vg.Length { return sampleWidth + body.width(k.label) + 4*gap }

// keys lists the layers in the order in which they are drawn.
func (f *Figure) keys() []key {
	var keys []key
	for _, panel := range f.Panels() {
		for _, layer := range panel.Layers {
			layer, ok := layer.(keyed)
			if !ok {
				continue
			}
			if k := layer.key(); k.label != "" && !slices.ContainsFunc(keys, func(old key) bool { return old.label == k.label }) {
				keys = append(keys, k)
			}
		}
	}
	return keys
}

// wrapKeys sets keys in lines, and counts those that would need too many.
func wrapKeys(keys []key, room vg.Length) [][]key {
	const mostLines, countRoom = 4, 90
	var lines [][]key
	var left vg.Length
	for i, k := range keys {
		k.label = body.shorten(k.label, room/2.5)
		if len(lines) == mostLines && k.width() > left-countRoom {
			lines[mostLines-1] = append(lines[mostLines-1], key{label: fmt.Sprintf("and %d more", len(keys)-i)})
			break
		}
		if k.width() > left {
			lines, left = append(lines, nil), room+3*gap
		}
		lines[len(lines)-1], left = append(lines[len(lines)-1], k), left-k.width()
	}
	return lines
}

func drawLegend(c draw.Canvas, corner vg.Point, lines [][]key) {
	for i, line := range lines {
		at := corner.Sub(vg.Point{Y: (vg.Length(i)+0.5)*keyHeight + 3})
		for _, k := range line {
			if k.sample != nil {
				c.Rectangle = vg.Rectangle{Min: at.Sub(vg.Point{Y: 4.5}), Max: at.Add(vg.Point{X: sampleWidth, Y: 4.5})}
				k.sample(c)
			}
			body.write(c, at.Add(vg.Point{X: sampleWidth + gap}), flushLeft, k.label)
			at.X += k.width()
		}
	}
}
