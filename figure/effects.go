package figure

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/text/words"
)

const mostInputs = 12

func (s *scene) hasRelevance() bool { return len(s.summary.Relevance) > 0 }

func (s *scene) relevancePanel(most int) *chart.Panel {
	ranked := s.summary.Relevance[:min(most, len(s.summary.Relevance))]
	return &chart.Panel{
		X:      chart.Axis{Label: "share of the inputs' effect", Percent: true, Max: 1.3 * max(0.01, ranked[0].Share)},
		Y:      chart.Axis{Levels: apply(ranked, func(r ockham.Relevance) string { return r.Name })},
		Layers: []chart.Layer{chart.Bars{Color: chart.Blue, Shares: apply(ranked, func(r ockham.Relevance) float64 { return r.Share })}},
	}
}

func (s *scene) relevance() (chart.Figure, error) {
	const most = 30
	note := paragraph("An input's effect is how far the predictions move when it is shuffled.", someOf(most, len(s.summary.Relevance), "that matter most"))
	return single("Which inputs matter to "+s.summary.Target, note, s.relevancePanel(most)), nil
}

func (s *scene) effects() (chart.Figure, error) {
	shown, panels := s.shown[:min(mostInputs, len(s.shown))], []*chart.Panel{}
	for k, d := range shown {
		panel, err := s.effectPanel(k, d)
		if err != nil {
			return chart.Figure{}, err
		}
		panels = append(panels, panel)
	}
	if s.isNumeric() {
		shareTargetAxis(panels)
	}
	which := "inputs that matter most"
	if s.Inputs != nil || !s.hasRelevance() {
		which = "inputs that come first"
	}
	note := paragraph(s.averageNote(shown[0]), someOf(len(shown), len(s.shown), which))
	return chart.Figure{Title: "The effect of each input on " + s.drawnTarget(), Note: note, Rows: arrange(3, panels)}, nil
}

// arrange deals panels into rows, of which a square is better than one with a panel left over.
// Those that lead and run along a date get a row each, for their seasons.
func arrange(columns int, panels []*chart.Panel) [][]*chart.Panel {
	dated := 0
	for ; len(panels) > 1 && dated < len(panels) && panels[dated].X.Calendar != nil; dated++ {
		panels[dated].Shape = chart.Strip
	}
	if len(panels)-dated == 4 {
		columns = min(columns, 2)
	}
	return append(chart.Grid(1, panels[:dated]...), chart.Grid(columns, panels[dated:]...)...)
}

func (s *scene) effectPanel(k, d int) (*chart.Panel, error) {
	const mostLevels = 8
	if count := len(s.inputs[d].Levels); count > 0 {
		panel, err := s.levelsPanel(d, mostLevels, false)
		if err != nil {
			return nil, err
		}
		if panel.Y.Label = s.inputs[d].Name; count > mostLevels {
			panel.Y.Label += " (" + words.Grouped(mostLevels) + " of " + words.Grouped(count) + ")"
		}
		return panel, nil
	}
	x, err := s.along(k, d, s.finenessOf(medium, d))
	if err != nil {
		return nil, err
	}
	panel, err := s.curvePanel(d, x, false)
	if err == nil {
		s.addData(panel, d, x)
		s.markPresent(panel, d)
	}
	return panel, err
}

// shareTargetAxis gives the effects one scale, so that their sizes compare.
func shareTargetAxis(panels []*chart.Panel) {
	low, high := math.Inf(1), math.Inf(-1)
	axes := make([]*chart.Axis, len(panels))
	for i, panel := range panels {
		x, y := panel.Ranges()
		if axes[i] = &panel.Y; panel.Y.Levels != nil {
			axes[i], y = &panel.X, x
		}
		low, high = min(low, y[0]), max(high, y[1])
	}
	for _, axis := range axes {
		axis.Min, axis.Max = low, high
	}
}

// overview puts how well the model predicts, and from what, above the effects.
func (s *scene) overview() (chart.Figure, error) {
	t, err := s.runTrial()
	if err != nil {
		return chart.Figure{}, err
	}
	c, err := s.effects()
	if err != nil {
		return c, err
	}
	top := []*chart.Panel{s.predictedPanel(t)}
	top[0].Title = "Predictions of " + t.description
	if s.hasRelevance() {
		top = append(top, s.relevancePanel(mostInputs))
		top[1].Title = "Which inputs matter"
	}
	c.Rows[0][0].Title = "The effect of each input"
	c.Title, c.Rows = s.summary.Target+" from "+words.GroupedCount(len(s.inputs), "input"), slices.Insert(c.Rows, 0, top)
	if s.hides(s.shown[0]) {
		c.Note = "Along the curves, e" + c.Note[1:]
	}
	return c, nil
}
