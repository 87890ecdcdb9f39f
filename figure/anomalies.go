package figure

import (
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Anomalies marks what [ockham.Posterior.Anomalies] found among the other rows, each with the
// interval that was expected. They are drawn along the date of one series or the only input, or else
// against their predictions, where their categories and dates name them.
func Anomalies(found *ockham.Anomalies, options Options) (*Figure, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if !isWhole(found) {
		return nil, errors.New("there are no rows to draw; give what Posterior.Anomalies returned")
	}
	data := found.Data
	panel, x := &chart.Panel{X: chart.Axis{Label: "expected " + data.Target}, Y: chart.Axis{Label: data.Target, Robust: true}}, found.Mean
	d := max(0, slices.IndexFunc(data.Inputs, func(c dataset.Column) bool { return c.Calendar != nil }))
	input, along := data.Inputs[d], mat.Col(nil, d, data.X)
	series := input.Calendar != nil && len(slices.Compact(slices.Sorted(slices.Values(along)))) == len(along)
	if !series && errorsGrow(found) {
		panel.Y = byRatio(panel.Y, obs.ShiftFromZero(data.Y), data.Y)
	}
	var names []string
	if (series || len(data.Inputs) == 1 && input.Levels == nil) && frame.Finite(along...) {
		panel.X, x = chart.Axis{Label: input.Name, Calendar: input.Calendar}, along
		order := frame.Pick(frame.Ascending(x), frame.Spaced(len(x), mostDots))
		panel.Add(chart.Band{Label: "expected", Color: innerBand, X: frame.Pick(x, order), Lower: frame.Pick(found.Lower, order), Upper: frame.Pick(found.Upper, order)})
	} else {
		panel.X.Log, panel.X.Shift, names = panel.Y.Log, panel.Y.Shift, apply(found.Rows, func(i int) string { return rowName(data, i) })
		ends := []float64{slices.Min(x), slices.Max(x)}
		panel.Add(chart.Line{Pen: guide, X: ends, Y: ends})
	}
	shown, label := rows{data, "ordinary rows", len(x)}.sample(func(i int) bool {
		_, anomalous := slices.BinarySearch(found.Rows, i)
		return !anomalous
	})
	panel.Add(dotsOf(0, label, frame.Pick(x, shown), frame.Pick(data.Y, shown), 0))
	title := "No anomalies in " + data.Target
	if marked := found.Rows; len(marked) > 0 {
		pen := chart.Pen{Label: "interval expected of an anomaly", Color: chart.Vermilion, Width: 1}
		dots := dotsOf(1, "anomalies", frame.Pick(x, marked), frame.Pick(data.Y, marked), 0)
		dots.Names = names
		panel.Add(chart.Whiskers{Pen: pen, At: dots.X, Lower: frame.Pick(found.Lower, marked), Upper: frame.Pick(found.Upper, marked), Vertical: true}, dots)
		title = "Anomalies in " + data.Target + ": " + words.Grouped(len(marked)) + " of " + words.GroupedCount(len(x), "row")
	}
	return finish(single(title, "Each row is predicted from the ordinary others.", panel), options, use{of: "a picture of anomalies"}), nil
}

// errorsGrow stands in for the model, which anomalies do not hold: it reports whether the target
// is never expected below zero, and its intervals are much wider at its top than at its bottom.
func errorsGrow(a *ockham.Anomalies) bool {
	const muchWider = 5
	low, high := floats.MinIdx(a.Mean), floats.MaxIdx(a.Mean)
	return a.Mean[low] >= 0 && a.Upper[high]-a.Lower[high] > muchWider*(a.Upper[low]-a.Lower[low])
}

// rowName tells a row by its categories and dates, which for many series say which and when.
func rowName(data ockham.Data, row int) string {
	var parts []string
	for d, input := range data.Inputs {
		if v := data.X.At(row, d); (input.Levels != nil || input.Calendar != nil) && frame.Finite(v) {
			parts = append(parts, input.Format(v))
		}
	}
	return strings.Join(parts, ", ")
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
