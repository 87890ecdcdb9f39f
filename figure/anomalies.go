package figure

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Anomalies marks what [ockham.Posterior.Anomalies] found among the other rows, each with the
// interval that was expected. They are drawn along the date or the only input, or else against
// their predictions.
func Anomalies(found *ockham.Anomalies, options Options) (*Figure, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if !isWhole(found) {
		return nil, errors.New("there are no rows to draw; give what Posterior.Anomalies returned")
	}
	data := found.Data
	panel, x := &chart.Panel{X: chart.Axis{Label: "expected " + data.Target}, Y: chart.Axis{Label: data.Target}}, found.Mean
	d := max(0, slices.IndexFunc(data.Inputs, func(c dataset.Column) bool { return c.Calendar != nil }))
	input, along := data.Inputs[d], mat.Col(nil, d, data.X)
	if (input.Calendar != nil || len(data.Inputs) == 1 && input.Levels == nil) && frame.Finite(along...) {
		panel.X, x = chart.Axis{Label: input.Name, Calendar: input.Calendar}, along
	}
	shown, label := rows{data, "ordinary rows", len(x)}.sample(func(i int) bool {
		_, anomalous := slices.BinarySearch(found.Rows, i)
		return !anomalous
	})
	switch order := frame.Pick(frame.Ascending(x), frame.Spaced(len(x), mostDots)); {
	case len(data.Inputs) == 1 && input.Levels == nil:
		panel.Add(chart.Band{Label: "expected", Color: innerBand, X: frame.Pick(x, order), Lower: frame.Pick(found.Lower, order), Upper: frame.Pick(found.Upper, order)})
	case panel.X.Calendar == nil:
		ends := []float64{slices.Min(x), slices.Max(x)}
		panel.Add(chart.Line{Pen: guide, X: ends, Y: ends})
	}
	panel.Add(dotsOf(0, label, frame.Pick(x, shown), frame.Pick(data.Y, shown), 0))
	title := "No anomalies in " + data.Target
	if marked := found.Rows; len(marked) > 0 {
		pen := chart.Pen{Label: "interval expected of an anomaly", Color: chart.Vermilion, Width: 1}
		panel.Add(chart.Whiskers{Pen: pen, At: frame.Pick(x, marked), Lower: frame.Pick(found.Lower, marked), Upper: frame.Pick(found.Upper, marked), Vertical: true})
		panel.Add(dotsOf(1, "anomalies", frame.Pick(x, marked), frame.Pick(data.Y, marked), 0))
		title = "Anomalies in " + data.Target + ": " + words.Grouped(len(marked)) + " of " + words.GroupedCount(len(x), "row")
	}
	return finish(single(title, "Each row is predicted from the ordinary others.", panel), options), nil
}

// isWhole is false for anomalies that have lost their rows, as through JSON.
func isWhole(a *ockham.Anomalies) bool {
	if a == nil {
		return false
	}
	n, columns := frame.Dims(a.Data.X)
	return n > 0 && columns == len(a.Data.Inputs) && !slices.ContainsFunc([][]float64{a.Data.Y, a.Mean, a.Lower, a.Upper}, func(v []float64) bool { return len(v) != n }) &&
		!slices.ContainsFunc(a.Rows, func(i int) bool { return i < 0 || i >= n })
}
