package figure

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/acquire"
	"github.com/ockham-gp/ockham/internal/text/words"
	"github.com/ockham-gp/ockham/suggest"
)

// Advice draws the runs, the suggestions, and the model of the first goal along each input
// through the first suggestion. With several goals it adds the front of the first two. While
// there is no model it shows how the points spread.
//
//	f, err := figure.Advice(ctx, advice, figure.Options{})
func Advice(ctx context.Context, advice *suggest.Advice, options Options) (*Figure, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if advice == nil || len(advice.Next) == 0 {
		return nil, errors.New("there is no advice to draw; give what Study.Ask returned")
	}
	a := adviceScene{advice}
	varied := slices.DeleteFunc(frame.All(len(a.Ranges)), func(d int) bool { return a.Ranges[d].Low == a.Ranges[d].High })
	shown, c := varied[:min(len(varied), mostInputs)], chart.Figure{Title: "What to try next for " + a.Goals[0].Name}
	var panels []*chart.Panel
	for k, d := range shown {
		if a.Next[0].Predicted == nil {
			if c.Note = "There is no model yet, so the suggestions spread over the ranges."; k%2 == 0 {
				panels = append(panels, a.scatter(a.input(d), a.input(shown[(k+1)%len(shown)])))
			}
			continue
		}
		panel, err := a.along(ctx, d)
		if err != nil {
			return nil, err
		}
		if panels = append(panels, panel); len(a.Ranges) > 1 {
			c.Note = "Each curve holds the other inputs at the first suggestion. The runs differ in those too, so they need not lie on it."
		}
	}
	c.Note, c.Rows = paragraph(c.Note, someOf(len(shown), len(varied), "inputs that come first")), chart.Grid(min(len(panels), 2+len(panels)/5, 3), panels...)
	if len(a.Goals) > 1 && !a.Goals[1].IsLimit() && a.Next[0].Predicted != nil {
		c.Title += " and " + a.Goals[1].Name
		c.Rows = slices.Insert(c.Rows, 0, []*chart.Panel{a.scatter(a.result(0), a.result(1))})
	}
	return finish(c, options, use{of: "a picture of advice"}), nil
}

type adviceScene struct{ *suggest.Advice }

// measure is an axis, with the place on it of each run and each suggestion.
type measure struct {
	chart.Axis
	runs, next []float64
}

func (a adviceScene) input(d int) measure {
	return measure{
		chart.Axis{Label: a.Ranges[d].Name, Log: a.Ranges[d].Log, Levels: a.Runs.Inputs[d].Levels},
		apply(a.Runs.X, func(x []float64) float64 { return x[d] }),
		apply(a.Next, func(s suggest.Suggestion) float64 { return s.X[d] }),
	}
}

func (a adviceScene) result(goal int) measure {
	name := a.Goals[goal].Name
	column := slices.Index(a.Runs.Measured, name)
	return measure{
		chart.Axis{Label: name},
		apply(a.Runs.Y, func(y []float64) float64 {
			if math.IsInf(y[column], 0) { // a failed run goes to the worse edge
				return math.Copysign(y[column], -a.Goals[goal].Low)
			}
			return y[column]
		}),
		apply(a.Next, func(s suggest.Suggestion) float64 { return s.Predicted[name].Mean }),
	}
}

// scatter draws the runs and the suggestions over any other layers.
func (a adviceScene) scatter(x, y measure, under ...chart.Layer) *chart.Panel {
	const diamond = 3
	panel := &chart.Panel{X: x.Axis, Y: y.Axis, Layers: under}
	if len(x.runs) > 0 {
		panel.Add(chart.Dots{Label: "runs", Color: chart.Ink, X: x.runs, Y: y.runs, Names: apply(y.runs, nameOfRun)})
	}
	if len(a.Best) > 0 {
		panel.Add(chart.Dots{Label: "best so far", Color: chart.Ink, X: frame.Pick(x.runs, a.Best), Y: frame.Pick(y.runs, a.Best), Rings: true})
	}
	panel.Add(chart.Dots{Label: "to try next", Color: chart.Vermilion, Marker: diamond, Edged: true, X: x.next, Y: y.next})
	return panel
}

func nameOfRun(result float64) string {
	if math.IsInf(result, 0) {
		return "failed"
	}
	return ""
}

func (a adviceScene) along(ctx context.Context, d int) (*chart.Panel, error) {
	const steps = 120
	r, goal := a.Ranges[d], a.Goals[0]
	axis := acquire.Axis{Low: r.Low, High: r.High, Log: r.Log, Whole: r.Whole || r.Levels != nil}
	x := slices.Compact(apply(indices(steps+1), func(i float64) float64 { return axis.At(i / steps) }))
	expected, err := a.At(ctx, apply(x, func(v float64) []float64 { return slices.Replace(slices.Clone(a.Next[0].X), d, d+1, v) })...)
	if err != nil {
		return nil, err
	}
	var mean, lower, upper []float64
	for _, s := range expected {
		p := s.Predicted[goal.Name]
		mean, lower, upper = append(mean, p.Mean), append(lower, p.Lower), append(upper, p.Upper)
	}
	label := words.ShortPercent(a.Level) + " interval"
	layers := []chart.Layer{
		chart.Band{Label: label, Color: innerBand, X: x, Lower: lower, Upper: upper},
		chart.Line{Pen: chart.Pen{Label: "mean", Color: chart.Blue, Width: 1.2}, X: x, Y: mean},
	}
	if r.Levels != nil {
		layers = []chart.Layer{
			chart.Whiskers{Pen: chart.Pen{Label: label, Color: innerBand, Width: 8}, At: x, Lower: lower, Upper: upper, Vertical: true},
			chart.Dots{Label: "mean", Color: chart.Blue, X: x, Y: mean},
		}
	}
	if !math.IsInf(goal.Low, 0) {
		layers = append(layers, chart.Rule{Pen: guide, At: goal.Low})
	}
	panel := a.scatter(a.input(d), a.result(0), layers...)
	panel.Y.Robust = true
	return panel, nil
}
