package figure

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// A curve has enough points to look smooth, and more if the data are dense.
type fineness struct{ least, most int }

var (
	fine   = fineness{400, 2400}
	medium = fineness{300, 700}
	coarse = fineness{40, 48}
)

var (
	outerBand = chart.Tint(chart.Blue, 0.16)
	innerBand = chart.Tint(chart.Blue, 0.31)
	guide     = chart.Pen{Color: chart.Grey, Width: 0.8, Dashed: true}
)

// finenessOf is the usual one, unless each point is to be an average over many rows.
func (s *scene) finenessOf(usual fineness, along ...int) fineness {
	switch {
	case !s.hides(along...):
		return usual
	case s.inputs[along[0]].Calendar != nil:
		return medium // for its seasons
	}
	return coarse
}

// along returns the values of the kth input at which to draw a curve.
func (s *scene) along(k, d int, f fineness) ([]float64, error) {
	low, high := s.extent(d)
	known := slices.Compact(slices.Clone(s.sorted[d]))
	if s.Horizon > 0 && d == 0 {
		const history = 12 // horizons of it, past which the forecast is a sliver
		last := s.present()
		high, known = max(high, s.future[len(s.future)-1]), append(known, s.future...)
		low = max(low, last-(high-last)*max(history, 240/float64(s.Horizon)))
	}
	low, high, err := s.limits(k, s.inputs[d].Name, low, high)
	if err != nil {
		return nil, err
	}
	if axis := s.axis(d); axis.Log {
		values := axis.Spread(f.least, low, high, 0)
		values[0], values[len(values)-1] = low, high // or rounding would leave out the rows at the ends
		return values, nil
	}
	step, isSeries := regularStep(known, s.inputs[d].Calendar != nil || s.Horizon > 0)
	known = slices.DeleteFunc(known, func(v float64) bool { return v <= low || v >= high })
	if len(known) > f.most || len(known) > f.most/2 && !isSeries {
		return floats.Span(make([]float64, f.most), low, high), nil
	}
	// Between the steps of a series nothing is ever observed, and the doubt there
	// would hide the band that matters.
	if step = max(step, (high-low)/float64(f.most)); !isSeries {
		step = (high - low) / float64(f.least)
	}
	values := []float64{low}
	for _, next := range append(known, high) {
		last := values[len(values)-1]
		parts := max(1, int(math.Round((next-last)/step)))
		values = append(values, floats.Span(make([]float64, parts+1), last, next)[1:]...)
	}
	return values, nil
}

// regularStep returns the usual gap between rising values, and whether they are
// a series: many values or times, most of them about that far apart.
func regularStep(values []float64, times bool) (step float64, isSeries bool) {
	const many, manyTimes = 60, 12
	if len(values) < manyTimes || len(values) < many && !times {
		return 0, false
	}
	gaps := floats.SubTo(make([]float64, len(values)-1), values[1:], values[:len(values)-1])
	slices.Sort(gaps)
	if step = gaps[len(gaps)/2]; gaps[len(gaps)/10] < 0.85*step {
		return 0, false
	}
	return step, true
}

func (s *scene) curve() (chart.Figure, error) {
	d := s.shown[0]
	title := s.drawnTarget() + " by " + s.inputs[d].Name
	if s.inputs[d].Levels != nil {
		const mostLevels = 24
		panel, err := s.levelsPanel(d, mostLevels, true)
		return single(title, paragraph(s.rowsNote(d), someOf(mostLevels, len(s.inputs[d].Levels), "commonest levels")), panel), err
	}
	if s.Horizon > 0 && d == 0 {
		return s.forecast()
	}
	panel, _, err := s.dataPanel(d)
	if s.followsRows(d) {
		return single(title, "", panel), err
	}
	return single(title, s.rowsNote(d), panel), err
}

// dataPanel is the prediction along an input with the rows, and the values drawn.
func (s *scene) dataPanel(d int) (*chart.Panel, []float64, error) {
	x, err := s.along(0, d, s.finenessOf(fine, d))
	if err != nil {
		return nil, nil, err
	}
	var p *model.Prediction
	if !s.followsRows(d) {
		p, err = s.average(frame.Points{x}, d)
	} else if rows := s.rowsBetween(x[0], x[len(x)-1]); rows.Len() == 0 {
		err = errors.New("the drivers are not known at any time in the picture's range; widen it")
	} else {
		x = rows[0]
		p, err = s.predict(model.Of(s.posterior), rows)
	}
	if err != nil {
		return nil, nil, err
	}
	panel := s.predictionPanel(d, x, p, true)
	mean := panel.Layers[len(panel.Layers)-1]
	if s.followsRows(d) {
		s.addRows(panel, d, x)
	} else {
		s.addData(panel, d, x)
	}
	if s.training.count() > 1000 {
		panel.Add(mean) // again, or so many dots would bury it
	}
	s.markPresent(panel, d)
	return panel, x, nil
}

// markPresent draws a line where a forecast starts.
func (s *scene) markPresent(panel *chart.Panel, d int) {
	if s.Horizon > 0 && d == 0 {
		panel.Add(chart.Rule{Pen: guide, At: s.present(), Vertical: true})
	}
}

func (s *scene) functionLabel() string {
	return words.ShortPercent(s.Level) + " interval of the function"
}

func (s *scene) newRowLabel() string {
	label := words.ShortPercent(s.Level) + " interval of a new row"
	if s.training.Size != nil {
		label += " with " + s.summary.SizeColumn + " = " + words.Number(s.typicalSize())
	}
	return label
}

// curvePanel is the prediction at x, with or without the noise.
func (s *scene) curvePanel(d int, x []float64, noisy bool) (*chart.Panel, error) {
	p, err := s.average(frame.Points{x}, d)
	if err != nil {
		return nil, err
	}
	return s.predictionPanel(d, x, p, noisy), nil
}

func (s *scene) predictionPanel(d int, x []float64, p *model.Prediction, noisy bool) *chart.Panel {
	panel := &chart.Panel{X: s.axis(d), Y: s.targetAxis()}
	if !s.isNumeric() {
		for _, c := range s.drawnClasses() {
			pen := chart.Pen{Label: "probability of " + s.summary.Classes[c], Color: chart.Hue(c), Dashed: c/chart.Hues%2 == 1}
			panel.Add(chart.Line{Pen: pen, X: x, Y: mat.Col(nil, c, p.Probabilities)})
		}
		return panel
	}
	mean := p.Function.Mean
	outer := chart.Band{Label: s.newRowLabel(), Color: outerBand, X: x, Lower: p.Lower, Upper: p.Upper}
	inner := chart.Band{Label: s.functionLabel(), Color: innerBand, X: x, Lower: p.Function.Lower, Upper: p.Function.Upper}
	switch noisy := noisy && !slices.Equal(p.SD, p.LatentSD); {
	case noisy && (s.Horizon > 0 || slices.Max(p.LatentSD) == 0):
		outer.Color = innerBand // a forecast is of new rows, and a second band would only blur it
		panel.Add(outer)
	case noisy:
		panel.Add(outer, inner)
	case slices.Max(p.LatentSD) > 0:
		panel.Add(inner)
	}
	if noisy {
		mean = p.Mean
	}
	panel.Add(chart.Line{Pen: chart.Pen{Label: "mean", Color: chart.Blue, Width: 1.2}, X: x, Y: mean})
	return panel
}

// drawnClasses leaves out the first of two, whose probability is the remainder.
func (s *scene) drawnClasses() []int {
	if len(s.summary.Classes) == 2 {
		return []int{1}
	}
	return frame.All(len(s.summary.Classes))
}

// addData draws the rows that lie within a curve, or only their places if it leaves inputs out.
func (s *scene) addData(panel *chart.Panel, d int, x []float64) {
	if !s.hides(d) {
		s.addRows(panel, d, x)
	} else if chosen, _ := s.training.sample(s.training.within(d, x)); len(chosen) > 0 && !s.followsRows(d) {
		panel.Add(chart.Rug{Pen: chart.Pen{Label: s.training.name, Color: chart.Translucent(chart.Ink, 0.5), Width: 0.6}, X: s.training.column(d, chosen)})
	}
}

// within tests whether a row lies between the ends of a curve along input d.
func (r rows) within(d int, x []float64) func(row int) bool {
	return func(row int) bool { return r.X.At(row, d) >= x[0] && r.X.At(row, d) <= x[len(x)-1] }
}

func (s *scene) addRows(panel *chart.Panel, d int, x []float64) {
	var crowd int
	for set, r := range []rows{s.training, s.unseen} {
		chosen, label := r.sample(r.within(d, x))
		crowd += len(chosen)
		switch {
		case len(chosen) == 0:
		case len(s.summary.Classes) > 2:
			for c, members := range s.byClass(r, chosen) {
				panel.Add(chart.Rug{Pen: chart.Pen{Color: chart.Hue(c), Width: 0.8}, X: r.column(d, members)})
			}
		default:
			y := apply(chosen, func(i int) float64 { return s.observed(r, i) })
			panel.Add(dotsOf(set, label, r.column(d, chosen), y, crowd))
		}
	}
}

// observed is a row's target, or the index of its class.
func (s *scene) observed(r rows, i int) float64 {
	if s.isNumeric() {
		return r.drawn(i)
	}
	return float64(slices.Index(s.summary.Classes, r.Labels[i]))
}

func (s *scene) byClass(r rows, chosen []int) [][]int {
	members := make([][]int, len(s.summary.Classes))
	for _, i := range chosen {
		c := int(s.observed(r, i))
		members[c] = append(members[c], i)
	}
	return members
}

// dotsOf styles the training rows, which are set 0, or the unseen ones.
func dotsOf(set int, label string, x, y []float64, crowd int) chart.Dots {
	if set == 0 {
		return chart.Dots{Label: label, Color: chart.Ink, X: x, Y: y}
	}
	return chart.Dots{Label: label, Color: chart.Vermilion, Marker: 3, X: x, Y: y, Crowd: crowd}
}
