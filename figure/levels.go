package figure

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// levelsPanel is the prediction for each level of a category. The levels run
// down the side, where their names have room.
func (s *scene) levelsPanel(d, most int, noisy bool) (*chart.Panel, error) {
	levels := s.commonest(d, most)
	p, err := s.average(frame.Points{levels}, d)
	if err != nil {
		return nil, err
	}
	panel, at := &chart.Panel{X: s.targetAxis(), Y: chart.Axis{Levels: apply(levels, s.inputs[d].Format)}}, indices(len(levels))
	if !s.isNumeric() {
		for _, c := range s.drawnClasses() {
			panel.Add(chart.Dots{Label: "probability of " + s.summary.Classes[c], Color: chart.Hue(c), Marker: c, X: mat.Col(nil, c, p.Probabilities), Y: at})
		}
		return panel, nil
	}
	if noisy {
		panel.Add(chart.Whiskers{Pen: chart.Pen{Label: s.newRowLabel(), Color: outerBand, Width: 8}, At: at, Lower: p.Lower, Upper: p.Upper})
	}
	panel.Add(chart.Whiskers{Pen: chart.Pen{Label: s.functionLabel(), Color: innerBand, Width: 8}, At: at, Lower: p.Function.Lower, Upper: p.Function.Upper})
	for set, r := range []rows{s.training, s.unseen} {
		place := func(i int) int { return slices.Index(levels, r.X.At(i, d)) }
		if chosen, label := r.sample(func(i int) bool { return place(i) >= 0 }); noisy && len(chosen) > 0 && !s.hides(d) {
			below := apply(chosen, func(i int) float64 { return float64(place(i)) + 0.3 })
			panel.Add(dotsOf(set, label, apply(chosen, r.drawn), below, s.training.count()))
		}
	}
	panel.Add(chart.Dots{Label: "mean", Color: chart.Blue, X: p.Function.Mean, Y: at})
	return panel, nil
}

func (s *scene) hasCurvesByLevel() bool {
	return len(s.shown) == 2 && len(s.numeric()) == 1 && s.isNumeric()
}

// curvesByLevel draws a regression on one number and one category.
func (s *scene) curvesByLevel() (chart.Figure, error) {
	d, category := s.numeric()[0], s.shown[0]+s.shown[1]-s.numeric()[0]
	x, err := s.along(0, d, s.finenessOf(medium, d, category))
	if err != nil {
		return chart.Figure{}, err
	}
	panel, levels := &chart.Panel{X: s.axis(d), Y: s.targetAxis()}, s.commonest(category, chart.Hues)
	var front, rings []chart.Layer
	for k, level := range levels {
		name := s.inputs[category].Format(level)
		p, err := s.average(frame.Points{x, slices.Repeat([]float64{level}, len(x))}, d, category)
		if err != nil {
			return chart.Figure{}, err
		}
		panel.Add(chart.Band{Color: chart.Translucent(chart.Hue(k), 0.18), X: x, Lower: p.Function.Lower, Upper: p.Function.Upper})
		for set, r := range []rows{s.training, s.unseen} {
			chosen, label := r.sample(r.within(d, x))
			if chosen = slices.DeleteFunc(chosen, func(i int) bool { return r.X.At(i, category) != level }); len(chosen) == 0 || s.hides(d, category) {
				continue
			}
			dots := chart.Dots{Label: name, Color: chart.Hue(k), Marker: k, X: r.column(d, chosen), Y: apply(chosen, r.drawn), Crowd: s.training.count()}
			if front = append(front, dots); set == 1 {
				rings = append(rings, chart.Dots{Label: label, Color: chart.Ink, X: dots.X, Y: dots.Y, Crowd: dots.Crowd, Rings: true})
			}
		}
		front = append(front, chart.Line{Pen: chart.Pen{Label: name, Color: chart.Hue(k)}, X: x, Y: p.Function.Mean})
	}
	panel.Add(slices.Concat(front, rings)...)
	note := paragraph("Each band is the "+s.functionLabel()+".", s.rowsNote(d, category), someOf(len(levels), len(s.inputs[category].Levels), "commonest levels"))
	return single(s.drawnTarget()+" by "+s.inputs[d].Name+" and "+s.inputs[category].Name, note, panel), nil
}
