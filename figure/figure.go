// Package figure draws fitted models as PNG, SVG or PDF, and writes a report on
// one as a page of HTML.
//
//	f, err := figure.New(ctx, posterior, figure.Options{})
//	err = f.Save("model.png")
//
// The default picture suits the model. Colours are safe for colour-blind readers.
package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/base/atomicfile"
)

// Figure is a picture, ready to be written. It is immutable.
type Figure struct {
	chart chart.Figure
	// unused has the warnings about options.
	unused []string
}

// New draws a fitted model. It predicts at a few thousand points at most; see
// each [Kind] for any other cost. If the kind does not suit the model, the error
// says which do.
func New(ctx context.Context, p *ockham.Posterior, options Options) (*Figure, error) {
	s, err := newScene(ctx, p, options)
	if err != nil {
		return nil, err
	}
	kind := kindNamed(options.Kind)
	if !kind.suits(s) {
		return nil, fmt.Errorf("cannot draw %s: %s; this model has %s", kind.name, kind.needs, strings.Join(s.suitableKinds(), ", "))
	}
	c, err := kind.draw(s)
	if err != nil {
		return nil, err
	}
	if kind.of = "this model's picture"; kind.name != Auto {
		kind.of = "this model's " + string(kind.name) + " picture"
	}
	if kind.name != Weights {
		kind.ends = min(kind.ends, len(s.shown))
	}
	return finish(c, options, kind.use), ctx.Err()
}

// finish applies the options that any picture takes.
func finish(c chart.Figure, o Options, u use) *Figure {
	c.Title = cmp.Or(o.Title, c.Title)
	first := c.Rows[0][0]
	if o.Bottom < o.Top {
		first.Y.Min, first.Y.Max, first.Y.Robust = o.Bottom, o.Top, false
		first.Y.Log = first.Y.Log && o.Bottom+first.Y.Shift > 0
	}
	for i, series := range o.Series {
		first.Add(series.layer(chart.Hue(i+1), true)) // the first hue is the model's
	}
	return &Figure{c, u.unused(o, c)}
}

// Grid sets figures' panels side by side under one title and legend, in rows of
// the given length. A lone panel takes its figure's title. A forecast comes without
// the strip of its longer past.
func Grid(title string, columns int, figures ...*Figure) (*Figure, error) {
	const mostColumns = 4
	if columns < 1 || columns > mostColumns || len(figures) == 0 || slices.Contains(figures, nil) {
		return nil, fmt.Errorf("a grid needs figures, and from 1 to %d columns", mostColumns)
	}
	var all []*chart.Panel
	for _, f := range figures {
		panels := slices.DeleteFunc(f.chart.Panels(), func(p *chart.Panel) bool { return p.Optional })
		if len(panels) == 1 {
			panels[0] = new(*panels[0])
			panels[0].Title = f.chart.Title
		}
		all = append(all, panels...)
	}
	return &Figure{chart: chart.Figure{Title: title, Rows: chart.Grid(columns, all...)}}, nil
}

// Format is a kind of file, named by its extension.
type Format string

// The formats. A figure is 640 points wide, and as high as it needs.
const (
	PNG Format = "png" // two pixels to the point
	SVG Format = "svg"
	PDF Format = "pdf"
)

var writers = map[Format]func(*chart.Figure, io.Writer) error{
	PNG: (*chart.Figure).PNG, SVG: (*chart.Figure).SVG, PDF: (*chart.Figure).PDF,
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if writers[format] == nil {
		return "", fmt.Errorf("%q is no name for a picture; end it in .png, .svg or .pdf", path)
	}
	return format, nil
}

// Write writes the figure in a format.
func (f *Figure) Write(w io.Writer, format Format) error {
	if writers[format] == nil {
		return errors.New("unknown format of picture; use png, svg or pdf")
	}
	return writers[format](&f.chart, w)
}

// Save writes the figure in the format that the path's extension names. If it
// fails, the path holds what it held before.
func (f *Figure) Save(path string) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return f.Write(w, format) })
}
