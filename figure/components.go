package figure

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func (s *scene) hasComponents() bool {
	return model.Of(s.posterior).CheckComponents(s.ctx) == nil
}

// components draws each part along its own input, or else along the first.
func (s *scene) components() (chart.Figure, error) {
	const mostLevels = 12
	shown, f, columns := s.shown[:min(mostInputs, len(s.shown))], fine, 1
	if len(shown) > 1 && s.Inputs == nil && model.Of(s.posterior).IsSeries() { // all but the drivers' parts run along time
		shown = slices.Insert(slices.DeleteFunc(slices.Clone(shown), func(d int) bool { return d == 0 }), 0, 0)
	}
	if len(shown) > 1 {
		f, columns = medium, 2
	}
	// Each part costs as much as a whole prediction, so the rows are few.
	others, err := s.others(leastAveraged, shown[0])
	if err != nil {
		return chart.Figure{}, err
	}
	// One call has every input's line, since most of its cost is not in the points.
	lines, starts, points := make([][]float64, len(shown)), make([]int, len(shown)), others.Slice(0, 0)
	for k, d := range shown {
		if s.inputs[d].Levels != nil {
			lines[k] = s.commonest(d, mostLevels)
		} else if lines[k], err = s.along(k, d, s.finenessOf(f, d)); err != nil {
			return chart.Figure{}, err
		}
		starts[k], points = points.Len(), points.Join(model.Cross(others, []int{d}, frame.Points{lines[k]}))
	}
	parts, err := s.posterior.Components(s.ctx, points.Matrix())
	if err != nil {
		return chart.Figure{}, err
	}
	transform := s.observation.Transform
	target, combine := transform.Of(shifted(s.summary.Target, transform)), "add up to"
	if transform.Multiplies {
		target, combine = shifted(s.summary.Target, transform), "multiply to"
	}
	var panels []*chart.Panel
	var slight []string
	for j, part := range parts {
		k := slices.IndexFunc(shown, func(d int) bool { return strings.HasSuffix(part.Name, "_"+s.inputs[d].Name) })
		if k < 0 && slices.ContainsFunc(s.summary.Inputs, func(name string) bool { return strings.HasSuffix(strings.TrimSuffix(part.Name, " missing"), "_"+name) }) {
			continue // its input is not shown, or is the flag of an input's gaps
		}
		if k = max(k, 0); part.Description == model.Untold && len(parts) > 1 && !s.posterior.TakesGaps() {
			slight = append(slight, part.Name)
			continue
		}
		from, to := starts[k], starts[k]+len(lines[k])*others.Len()
		value := chart.Axis{Label: target}
		if transform.Multiplies && j > 0 { // the first part holds the level
			value.Label = "factor"
		}
		panel := s.partPanel(shown[k], value, lines[k], model.Average(part.Mean[from:to], others.Len()), model.Average(part.SD[from:to], others.Len()))
		panel.Title = part.Name
		if len(s.inputs) == 1 && part.Description != "" {
			panel.Title = part.Description
		}
		if columns == 1 && len(parts) > 1 {
			panel.Shape = chart.Strip
		}
		panels = append(panels, panel)
	}
	for i, panel := range panels[:len(panels)-1] {
		if columns == 1 && panel.Y.Levels == nil || panel.X.Calendar != nil && panel.X.Label == panels[i+1].X.Label {
			panel.X.Label = "" // the last one's serves them all
		}
	}
	note := "The parts " + combine + " " + target + ", without its noise."
	if s.posterior.TakesGaps() && len(parts) > 2 {
		note += " Several parts share each input's effect; the effects picture shows it whole."
	}
	if l := s.observation.Limits; l != nil && (l.Low > transform.Inverse(math.Inf(-1)) || !math.IsInf(l.High, 1)) {
		note += " Its limits then apply to the whole."
	}
	if len(s.summary.Candidates) > 1 && !s.posterior.TakesGaps() {
		note += " They are those of the best of the models weighed."
	}
	if slight != nil {
		note += " Left out as too slight or unsure to tell: " + words.List(slight) + "."
	}
	if !s.hasDrivers() { // each part of a series reads one input
		note = paragraph(note, s.averageNote(shown[0]))
	}
	return chart.Figure{Title: "The parts of " + target, Note: note, Rows: arrange(columns, panels)}, nil
}

// partPanel takes a part on the model's scale. One of a logarithm is drawn as the factor that it stands for.
func (s *scene) partPanel(d int, value chart.Axis, x, mean, sd []float64) *chart.Panel {
	lower := floats.AddScaledTo(make([]float64, len(x)), mean, -zScore(s.Level), sd)
	upper := floats.AddScaledTo(make([]float64, len(x)), mean, zScore(s.Level), sd)
	if s.observation.Transform.Multiplies {
		mean, lower, upper = apply(mean, math.Exp), apply(lower, math.Exp), apply(upper, math.Exp)
		value = byRatio(value, 0, slices.Concat(lower, upper))
	}
	label := words.ShortPercent(s.Level) + " interval"
	if s.inputs[d].Levels != nil {
		at := indices(len(x))
		return &chart.Panel{X: value, Y: chart.Axis{Levels: apply(x, s.inputs[d].Format)}, Layers: []chart.Layer{
			chart.Whiskers{Pen: chart.Pen{Label: label, Color: innerBand, Width: 8}, At: at, Lower: lower, Upper: upper},
			chart.Dots{Label: "mean", Color: chart.Blue, X: mean, Y: at},
		}}
	}
	panel := &chart.Panel{X: s.axis(d), Y: value}
	panel.Add(chart.Band{Label: label, Color: innerBand, X: x, Lower: lower, Upper: upper})
	panel.Add(chart.Line{Pen: chart.Pen{Label: "mean", Color: chart.Blue, Width: 1.1}, X: x, Y: mean})
	s.markPresent(panel, d)
	return panel
}
