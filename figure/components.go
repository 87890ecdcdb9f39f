package figure

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func (s *scene) hasComponents() bool {
	return obs.Adds(s.observation.Likelihood) && !s.hasWeights()
}

// components draws each part along its own input, or else along the first.
func (s *scene) components() (chart.Figure, error) {
	const mostLevels = 12
	shown, f, columns := s.shown[:min(mostInputs, len(s.shown))], fine, 1
	if len(shown) > 1 {
		f, columns = medium, 2
	}
	// One call has every input's line, since most of its cost is not in the points.
	lines, starts, points := make([][]float64, len(shown)), make([]int, len(shown)), []float64{}
	for k, d := range shown {
		var err error
		if s.inputs[d].Levels != nil {
			lines[k] = s.commonest(d, mostLevels)
		} else if lines[k], err = s.along(k, d, f); err != nil {
			return chart.Figure{}, err
		}
		starts[k], points = len(points)/len(s.inputs), append(points, s.line(d, lines[k]).RawMatrix().Data...)
	}
	parts, err := s.posterior.Components(s.ctx, mat.NewDense(len(points)/len(s.inputs), len(s.inputs), points))
	if err != nil {
		return chart.Figure{}, err
	}
	target := s.observation.Transform.Of(s.summary.Target)
	var panels []*chart.Panel
	for _, part := range parts {
		k := slices.IndexFunc(shown, func(d int) bool { return strings.HasSuffix(part.Name, "_"+s.inputs[d].Name) })
		if k < 0 && slices.ContainsFunc(s.summary.Inputs, func(name string) bool { return strings.HasSuffix(part.Name, "_"+name) }) {
			continue // its input is not shown
		}
		k = max(k, 0)
		from, to := starts[k], starts[k]+len(lines[k])
		panel := s.partPanel(shown[k], lines[k], part.Mean[from:to], part.SD[from:to])
		panel.Title = part.Name
		if len(s.inputs) == 1 && part.Description != "" {
			panel.Title = part.Description
		}
		if columns == 1 && len(parts) > 1 {
			panel.Shape = chart.Strip
		}
		panels = append(panels, panel)
	}
	for _, panel := range panels[:len(panels)-1] {
		if columns == 1 && panel.Y.Levels == nil {
			panel.X.Label = "" // the last one's serves them all
		}
	}
	note := "The parts add up to " + target + ", without its noise."
	if len(s.summary.Candidates) > 1 {
		note += " They are those of the best of the models weighed."
	}
	return chart.Figure{Title: "The parts of " + target, Note: paragraph(note, s.sliceNote(shown[0])), Rows: chart.Grid(columns, panels...)}, nil
}

func (s *scene) partPanel(d int, x, mean, sd []float64) *chart.Panel {
	lower := floats.AddScaledTo(make([]float64, len(x)), mean, -zScore(s.Level), sd)
	upper := floats.AddScaledTo(make([]float64, len(x)), mean, zScore(s.Level), sd)
	label, value := words.ShortPercent(s.Level)+" interval", chart.Axis{Label: s.observation.Transform.Of(s.summary.Target)}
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
