package figure

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Options adjust a picture. The zero value works, and a picture ignores the
// options that it has no use for; [Figure.Warnings] names them.
type Options struct {
	Kind Kind
	// Title replaces the picture's own.
	Title string
	// Inputs names the inputs to draw along; by default, those that matter most.
	// The picture is an average over the training rows' values of the rest.
	Inputs []string
	// From and To are where the picture starts and ends, with a value for each
	// input that it is drawn along. By default it spans the data.
	From, To []float64
	// Bottom and Top fix the first panel's vertical axis, unless they are equal. The
	// target's axis is then even, where it might have been logarithmic.
	Bottom, Top float64
	// Horizon continues a series by this many steps; by default, to the end of any plan.
	Horizon int
	// Level is the probability inside the bands; 0.95 if zero.
	Level float64
	// Test is rows with known targets that the model has not seen. They take the
	// place of its held-out rows, and are matched to it by name.
	Test *ockham.Data
	// Parameters names the two hyperparameters of Evidence, with or without
	// values, or the two weights whose joint posterior Weights shows.
	Parameters []ockham.Axis
	// Count is how many functions Draws shows: by default 5 curves, or 3 maps.
	Count int
	Seed  uint64
	// Series are drawn over the first panel: a true function, for example.
	Series []Series
}

// Validate reports the faults in the options that need no model to see.
func (o Options) Validate() error {
	const mostDraws, mostSteps = 100, 10_000_000
	switch {
	case o.Kind != "" && !slices.Contains(Kinds(), o.Kind):
		names := apply(Kinds(), func(k Kind) string { return string(k) })
		return fmt.Errorf("there is no kind of picture %q; %s", o.Kind, spelling.Hint(string(o.Kind), names))
	case !(o.Level >= 0 && o.Level < 1):
		return fmt.Errorf("the level is %g; give a probability between 0 and 1, such as 0.95", o.Level)
	case o.Count < 0 || o.Count > mostDraws:
		return fmt.Errorf("cannot show %d draws; ask for 1 to %d", o.Count, mostDraws)
	case o.Horizon < 0 || o.Horizon > mostSteps:
		return fmt.Errorf("the horizon is %d; give a number of steps up to %d", o.Horizon, mostSteps)
	case o.Parameters != nil && len(o.Parameters) != 2:
		return errors.New("a picture is of two parameters; name two, or none")
	case slices.ContainsFunc(slices.Concat(o.From, o.To, []float64{o.Bottom, o.Top}), func(v float64) bool { return !(math.Abs(v) <= 1e60) }):
		return errors.New("an end of the picture's range is not a number within ±1e60; correct it")
	case o.Bottom > o.Top:
		return fmt.Errorf("the bottom, %g, is above the top, %g; swap them", o.Bottom, o.Top)
	}
	for _, s := range o.Series {
		if len(s.X) != len(s.Y) {
			return fmt.Errorf("the series %q has %d values of X and %d of Y; give as many of each", s.Name, len(s.X), len(s.Y))
		}
	}
	return nil
}

// limits returns the kth range of the picture, given the data's.
func (o Options) limits(k int, name string, low, high float64) (float64, float64, error) {
	low, high = chart.Widen(low, high)
	if k < len(o.From) {
		low = o.From[k]
	}
	if k < len(o.To) {
		high = o.To[k]
	}
	if low >= high {
		return 0, 0, fmt.Errorf("the range of %s does not start before it ends; correct its ends", name)
	}
	low, high = chart.Widen(low, high)
	return low, high, nil
}

// Series is a curve, or a set of points, of your own. Values that are not
// finite are left out.
type Series struct {
	// Name, if any, appears in the legend.
	Name string
	X, Y []float64
	// Dots leaves the points unjoined.
	Dots bool
}

// layer sets a series that lies over a model apart from it by more than colour.
func (s Series) layer(hue color.NRGBA, over bool) chart.Layer {
	const square = 2
	x, y := slices.Clone(s.X), slices.Clone(s.Y)
	switch {
	case !s.Dots:
		return chart.Line{Pen: chart.Pen{Label: s.Name, Color: hue, Width: 1.2, Dashed: over}, X: x, Y: y}
	case over:
		return chart.Dots{Label: s.Name, Color: hue, Marker: square, X: x, Y: y}
	}
	return chart.Dots{Label: s.Name, Color: hue, X: x, Y: y}
}

// Plot draws the options' Series alone, in the same style, on axes labelled x
// and y. Series of one name share a colour.
func Plot(x, y string, options Options) (*Figure, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	panel := &chart.Panel{X: chart.Axis{Label: x}, Y: chart.Axis{Label: y}}
	var names []string
	for _, s := range options.Series {
		if !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
		panel.Add(s.layer(chart.Hue(slices.Index(names, s.Name)), false))
	}
	options.Series = nil
	return finish(single("", "", panel), options, use{of: "a plot of your own series"}), nil
}

func single(title, note string, panel *chart.Panel) chart.Figure {
	return chart.Figure{Title: title, Note: note, Rows: chart.Grid(1, panel)}
}
