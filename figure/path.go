package figure

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Path draws a regularization path: the weights, and the training and validation
// errors, against λ. It names the six weights that are largest at the best λ, and
// leaves out the constant, which only follows the others.
func Path(path *ockham.Path, options Options) (*Figure, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if path == nil || path.Best < 0 || path.Best >= len(path.Steps) ||
		slices.ContainsFunc(path.Steps, func(s ockham.PathStep) bool { return len(s.Weights) != len(path.Names) }) {
		return nil, errors.New("the path is empty or incomplete; make it with RegularizationPath")
	}
	best := path.Steps[path.Best]
	steps := slices.SortedFunc(slices.Values(path.Steps), func(a, b ockham.PathStep) int { return cmp.Compare(a.Lambda, b.Lambda) })
	lambdas := apply(steps, func(s ockham.PathStep) float64 { return s.Lambda })
	trace := func(pen chart.Pen, value func(ockham.PathStep) float64) chart.Layer {
		if len(steps) == 1 {
			return chart.Dots{Label: pen.Label, Color: pen.Color, X: lambdas, Y: apply(steps, value)}
		}
		return chart.Line{Pen: pen, X: lambdas, Y: apply(steps, value)}
	}
	var order []int
	for j, name := range path.Names {
		if name != constant || len(path.Names) == 1 {
			order = append(order, j)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(best.Weights[b]), math.Abs(best.Weights[a])) })
	named := min(len(order), chart.Hues-1)
	weights := &chart.Panel{X: chart.Axis{Label: "λ", Log: true}, Y: chart.Axis{Label: "weight"}}
	for k, j := range slices.Concat(order[named:], order[:named]) {
		pen := chart.Pen{Label: "other weights", Color: chart.Tint(chart.Grey, 0.6), Width: 0.8}
		if rank := k - (len(order) - named); rank >= 0 {
			pen = chart.Pen{Label: path.Names[j], Color: chart.Hue(rank)}
		}
		weights.Add(trace(pen, func(s ockham.PathStep) float64 { return s.Weights[j] }))
	}
	// Weights explode as λ falls, and would flatten the part that matters.
	near := slices.DeleteFunc(slices.Clone(steps), func(s ockham.PathStep) bool { return s.Lambda < best.Lambda/10 })
	sizes := slices.Concat(apply(near, func(s ockham.PathStep) []float64 { return frame.Pick(s.Weights, order) })...)
	if low, high := slices.Min(append(sizes, 0)), slices.Max(append(sizes, 0)); low < high {
		weights.Y.Min, weights.Y.Max = low-(high-low)/4, high+(high-low)/4
	}
	fit := &chart.Panel{X: weights.X, Y: chart.Axis{Label: "root mean square error"}}
	fit.Add(trace(chart.Pen{Label: "validation error", Color: chart.Ink}, func(s ockham.PathStep) float64 { return s.ValidationRMSE }))
	fit.Add(trace(chart.Pen{Label: "training error", Color: chart.Ink, Dashed: true}, func(s ockham.PathStep) float64 { return s.TrainingRMSE }))
	for _, panel := range []*chart.Panel{weights, fit} {
		panel.Add(chart.Rule{Pen: guide, At: best.Lambda, Vertical: true})
	}
	note := "The upright line is at λ = " + words.Number(best.Lambda) + ", which validates best."
	return finish(chart.Figure{Title: "The regularization path", Note: note, Rows: chart.Grid(2, weights, fit)}, options, use{of: "a picture of a path"}), nil
}
