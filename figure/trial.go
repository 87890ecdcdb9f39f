package figure

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
)

// trialLevel is that of leave-one-out's intervals.
const trialLevel = 0.95

// trial is the model's predictions of rows whose targets are known.
type trial struct {
	rows
	// description completes "predictions of", and caveat says what they are worth.
	description, caveat string
	prediction          *ockham.Prediction // of a numeric target
	scores              *ockham.Scores     // nil for leave-one-out
}

// judge makes the best trial that needs no new fit.
func (s *scene) judge() (*trial, error) {
	if s.trial != nil {
		return s.trial, nil
	}
	t := &trial{rows: s.unseen, description: "the " + s.unseen.name, caveat: "The model has not seen them."}
	if t.count() == 0 {
		t.rows = s.training
		if p, err := s.posterior.LeaveOneOut(s.ctx); err == nil && s.isNumeric() {
			t.prediction, t.description = p, "each row from the others"
			t.caveat = "This is leave-one-out, at hyperparameters that have seen every row."
			s.trial = t
			return t, nil
		}
		t.rows = t.thinned()
		t.description, t.caveat = "the training rows", "The model has seen them, so this flatters it; hold some rows out for a fair test."
	}
	var err error
	if t.scores, err = s.posterior.Score(s.ctx, t.Data); err == nil && s.isNumeric() {
		t.prediction, err = s.posterior.Predict(s.ctx, t.X, ockham.PredictOptions{NoiseSD: t.NoiseSD, Level: trialLevel})
	}
	if err != nil {
		return nil, err
	}
	s.trial = t
	return t, nil
}

// thinned bounds the cost of predicting the rows.
func (r rows) thinned() rows {
	chosen, _ := r.sample(nil)
	if len(chosen) == r.count() {
		return r
	}
	_, columns := r.X.Dims()
	x := mat.NewDense(len(chosen), columns, nil)
	for d := range columns {
		x.SetCol(d, r.column(d, chosen))
	}
	r.X, r.Y, r.NoiseSD, r.Labels = x, pick(r.Y, chosen), pick(r.NoiseSD, chosen), pick(r.Labels, chosen)
	return r
}

func (t *trial) note() string { return prose("Predictions of "+t.description+".", t.caveat) }

// errors are standard normal if the model is right. A model of the log is
// judged on the log, where its intervals are symmetric.
func (s *scene) errors(t *trial) []float64 {
	p, z := t.prediction, make([]float64, len(t.Y))
	for i, y := range t.Y {
		centre, sd := p.Mean[i], p.SD[i]
		if s.summary.Transform == ockham.TransformLog && min(y, p.Lower[i]) > 0 {
			low, high := math.Log(p.Lower[i]), math.Log(p.Upper[i])
			y, centre, sd = math.Log(y), (low+high)/2, (high-low)/2/reach(trialLevel)
		}
		if sd > 0 {
			z[i] = (y - centre) / sd
		}
	}
	return z
}

func (s *scene) predicted() (chart.Figure, error) {
	t, err := s.judge()
	if err != nil {
		return chart.Figure{}, err
	}
	return single("Predicted against observed "+s.summary.Target, t.note(), s.predictedPanel(t)), nil
}

func (s *scene) predictedPanel(t *trial) *chart.Panel {
	if !s.isNumeric() {
		return confusion(&t.scores.ClassScores)
	}
	const mostWhiskers = 150
	chosen, label := t.sample(nil)
	observed, p := pick(t.Y, chosen), t.prediction
	panel := &chart.Panel{X: chart.Axis{Label: "observed " + s.summary.Target}, Y: chart.Axis{Label: "predicted"}, Shape: chart.Square}
	if len(chosen) <= mostWhiskers {
		pen := chart.Pen{Color: chart.Tint(chart.Grey, 0.5), Width: 0.7, Label: percent(trialLevel) + " interval of the row"}
		panel.Add(chart.Whiskers{Pen: pen, At: observed, Lower: pick(p.Lower, chosen), Upper: pick(p.Upper, chosen), Vertical: true})
	}
	dots := dotsOf(min(1, s.unseen.count()), label, observed, pick(p.Mean, chosen), 0)
	ends := []float64{min(slices.Min(dots.X), slices.Min(dots.Y)), max(slices.Max(dots.X), slices.Max(dots.Y))}
	panel.Add(dots, chart.Line{Pen: guide, X: ends, Y: ends})
	return panel
}

// confusion shows the commonest classes, if there are many.
func confusion(scores *ockham.ClassScores) *chart.Panel {
	const mostClasses = 14
	sizes := apply(scores.Confusion, func(row []int) float64 { return -floats.Sum(apply(row, func(n int) float64 { return float64(n) })) })
	shown := make([]int, len(sizes))
	floats.ArgsortStable(sizes, shown)
	shown = slices.Sorted(slices.Values(shown[:min(mostClasses, len(shown))]))
	names, label := pick(scores.Classes, shown), "observed"
	if len(shown) < len(sizes) {
		label += " (" + grouped(len(shown)) + " commonest of " + grouped(len(sizes)) + ")"
	}
	counts := apply(shown, func(truth int) []int { return pick(scores.Confusion[truth], shown) })
	return &chart.Panel{X: chart.Axis{Label: "predicted", Levels: names}, Y: chart.Axis{Label: label, Levels: names}, Shape: chart.Square, Layers: []chart.Layer{chart.Tiles{Counts: counts}}}
}

func (s *scene) residuals() (chart.Figure, error) {
	t, err := s.judge()
	if err != nil {
		return chart.Figure{}, err
	}
	chosen, label := t.sample(nil)
	z, errorAxis := pick(s.errors(t), chosen), chart.Axis{Label: "error in standard deviations"}
	bound := guide
	bound.Label = percent(trialLevel) + " of errors belong between"
	against := func(axis chart.Axis, x []float64) *chart.Panel {
		return &chart.Panel{X: axis, Y: errorAxis, Layers: []chart.Layer{
			chart.Dots{Label: label, Color: chart.Blue, X: x, Y: z},
			chart.Rule{Pen: bound, At: reach(trialLevel)}, chart.Rule{Pen: bound, At: -reach(trialLevel)},
		}}
	}
	quantiles := apply(indices(len(z)), func(i float64) float64 { return distuv.UnitNormal.Quantile((i + 0.5) / float64(len(z))) })
	normal := &chart.Panel{X: chart.Axis{Label: "quantile of a normal distribution"}, Y: errorAxis}
	ends := []float64{min(-1, quantiles[0]), max(1, quantiles[len(z)-1])}
	normal.Add(chart.Dots{Color: chart.Blue, X: quantiles, Y: slices.Sorted(slices.Values(z))}, chart.Line{Pen: chart.Pen{Color: chart.Ink, Width: 0.7}, X: ends, Y: ends})
	grid := chart.Grid(2, against(chart.Axis{Label: "predicted " + s.summary.Target}, pick(t.prediction.Mean, chosen)), normal)
	if numeric := s.numeric(); len(numeric) > 0 {
		first := against(s.axis(numeric[0]), t.column(numeric[0], chosen))
		first.Shape, first.Y.Label = chart.Strip, "error"
		grid = append(grid, []*chart.Panel{first})
	}
	return chart.Figure{Title: "Residuals of " + s.summary.Target, Note: t.note(), Rows: grid}, nil
}

func (s *scene) calibration() (chart.Figure, error) {
	t, err := s.judge()
	if err != nil {
		return chart.Figure{}, err
	}
	axis := func(label string) chart.Axis { return chart.Axis{Label: label, Percent: true, Min: -0.02, Max: 1.02} }
	panel := &chart.Panel{X: axis("stated probability of an interval"), Y: axis("rows inside it")}
	var stated, found, lower, upper []float64
	add := func(probability, share float64, rows int) {
		low, high := chance(probability, rows)
		stated, found, lower, upper = append(stated, probability), append(found, share), append(lower, low), append(upper, high)
	}
	const byChance = "95% range of a calibrated model"
	if s.isNumeric() {
		sizes := slices.Sorted(slices.Values(apply(s.errors(t), math.Abs)))
		for _, level := range floats.Span(make([]float64, 51), 0, 1) {
			inside, _ := slices.BinarySearch(sizes, reach(level))
			add(level, float64(inside)/float64(len(sizes)), len(sizes))
		}
		panel.Add(chart.Band{Label: byChance, Color: outerBand, X: stated, Lower: lower, Upper: upper})
		panel.Add(chart.Line{Pen: chart.Pen{Label: "this model", Color: chart.Blue}, X: stated, Y: found})
	} else {
		for _, bin := range t.scores.Calibration {
			add(bin.Confidence, bin.Accuracy, bin.Rows)
		}
		panel.X.Label, panel.Y.Label = "stated probability of the decision", "decisions that were right"
		panel.X.Min += math.Floor(10*stated[0]) / 10
		panel.Add(chart.Whiskers{Pen: chart.Pen{Label: byChance, Color: outerBand, Width: 8}, At: stated, Lower: lower, Upper: upper, Vertical: true})
		panel.Add(chart.Dots{Label: "this model", Color: chart.Blue, X: stated, Y: found})
	}
	panel.Add(chart.Line{Pen: guide, X: []float64{0, 1}, Y: []float64{0, 1}})
	return single("Calibration on "+plural(t.count(), "row"), prose("Below the diagonal the model is too sure.", t.note()), panel), nil
}

// chance returns the central 95% of the share of rows in which an event of the
// given probability happens.
func chance(probability float64, rows int) (low, high float64) {
	if probability <= 0 || probability >= 1 {
		return probability, probability
	}
	events := distuv.Binomial{N: float64(rows), P: probability}
	quantile := func(q float64) float64 {
		return float64(sort.Search(rows, func(k int) bool { return events.CDF(float64(k)) >= q })) / float64(rows)
	}
	return quantile(0.025), quantile(0.975)
}
