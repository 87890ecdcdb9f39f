package figure

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

const trialLevel = model.DefaultLevel

// trial is the model's predictions of rows whose targets are known.
type trial struct {
	rows
	// description completes "predictions of", and caveat says what they are worth.
	description, caveat string
	prediction          *model.Prediction
	scores              model.Scores
}

// runTrial makes the best trial that needs no new fit.
func (s *scene) runTrial() (*trial, error) {
	if s.trial != nil {
		return s.trial, nil
	}
	fitted, t := model.Of(s.posterior), &trial{rows: s.unseen, description: "the " + s.unseen.name, caveat: "The model has not seen them."}
	var err error
	switch {
	case t.count() > 0:
	case fitted.HasClosedForm():
		t.rows, t.description, t.caveat = s.training, "each row from the others", "This is leave-one-out, at hyperparameters that have seen every row."
		t.prediction, err = fitted.LeaveOneOut(s.ctx)
	default:
		t.rows, t.description, t.caveat = s.training, "the training rows", "The model has seen them, so this flatters it; hold some rows out for a fair test."
		t.Data = fitted.Data.Sample().Copy()
	}
	if t.prediction == nil && err == nil {
		var known *checked.Observations
		if known, err = fitted.Data.Like(t.Data); err == nil {
			t.prediction, err = fitted.Test(s.ctx, known)
		}
	}
	if err != nil {
		return nil, err
	}
	t.scores, s.trial = t.prediction.Scores(), t
	return t, nil
}

// tested gives a picture the trial that it draws.
func tested(draw func(*scene, *trial) chart.Figure) func(*scene) (chart.Figure, error) {
	return func(s *scene) (chart.Figure, error) {
		t, err := s.runTrial()
		if err != nil {
			return chart.Figure{}, err
		}
		return draw(s, t), nil
	}
}

func (t *trial) note() string { return paragraph("Predictions of "+t.description+".", t.caveat) }

func (s *scene) predicted(t *trial) chart.Figure {
	return single("Predicted against observed "+s.summary.Target, t.note(), s.predictedPanel(t))
}

func (s *scene) predictedPanel(t *trial) *chart.Panel {
	if !s.isNumeric() {
		return confusion(t.scores, s.summary.Classes)
	}
	const mostWhiskers = 150
	chosen, label := t.sample(nil)
	observed, p := frame.Pick(t.Y, chosen), t.prediction
	panel := &chart.Panel{X: s.rowAxis("observed "+s.summary.Target, t.Y, 1), Y: s.rowAxis("predicted", t.Y, 1), Shape: chart.Square}
	if panel.Y.Robust = false; len(chosen) <= mostWhiskers { // a far row that was predicted is not wild
		pen := chart.Pen{Color: chart.Tint(chart.Grey, 0.5), Width: 0.7, Label: words.ShortPercent(trialLevel) + " interval of the row"}
		panel.Add(chart.Whiskers{Pen: pen, At: observed, Lower: frame.Pick(p.Lower, chosen), Upper: frame.Pick(p.Upper, chosen), Vertical: true})
	}
	panel.Add(dotsOf(min(1, s.unseen.count()), label, observed, frame.Pick(p.Mean, chosen), 0))
	x, y := panel.Ranges()
	low, high := min(x[0], y[0]), max(x[1], y[1])
	panel.X.Min, panel.X.Max, panel.Y.Min, panel.Y.Max = low, high, low, high
	panel.Add(chart.Line{Pen: guide, X: []float64{low, high}, Y: []float64{low, high}})
	return panel
}

// confusion shows the commonest classes, if there are many.
func confusion(scores model.Scores, classes []string) *chart.Panel {
	const mostClasses = 14
	sizes := apply(scores.Confusion, func(row []int) float64 { return -floats.Sum(apply(row, func(n int) float64 { return float64(n) })) })
	shown := slices.Sorted(slices.Values(frame.Ascending(sizes)[:min(mostClasses, len(sizes))]))
	names, label := frame.Pick(classes, shown), "observed"
	if len(shown) < len(sizes) {
		label += " (" + words.Grouped(len(shown)) + " commonest of " + words.Grouped(len(sizes)) + ")"
	}
	counts := apply(shown, func(truth int) []int { return frame.Pick(scores.Confusion[truth], shown) })
	return &chart.Panel{X: chart.Axis{Label: "predicted", Levels: names}, Y: chart.Axis{Label: label, Levels: names}, Shape: chart.Square, Layers: []chart.Layer{chart.Tiles{Counts: counts}}}
}

// standardScores are normal if the model is right. For that, a value that has a probability of
// its own takes a random rank within it, as in Dunn and Smyth's quantile residuals; the note says so.
func (s *scene) standardScores(t *trial) (scores []float64, note string) {
	const farthest = 5 // past which a rank has too few digits
	scores, limits := slices.Clone(t.prediction.StandardScore), s.observation.Limits
	whole, random := s.observation.Likelihood.Traits().Values == obs.Counts || limits != nil && limits.Whole, rand.New(rand.NewPCG(1, 0))
	for i, z := range scores {
		if (whole || limits.Reached(t.Y[i])) && math.Abs(z) < farthest {
			rank := distuv.UnitNormal.CDF(z) + (random.Float64()-0.5)*math.Exp(t.prediction.LogDensity[i])
			scores[i] = max(-farthest, min(farthest, distuv.UnitNormal.Quantile(max(0, min(1, rank)))))
			note = "A whole number, or a value on a limit, is placed at random among the errors that it could stand for."
		}
	}
	return scores, note
}

func (s *scene) residuals(t *trial) chart.Figure {
	chosen, label := t.sample(nil)
	all, note := s.standardScores(t)
	z, errorAxis := frame.Pick(all, chosen), chart.Axis{Label: "error in standard deviations", Robust: true}
	bound := guide
	bound.Label = words.ShortPercent(trialLevel) + " of errors belong between"
	against := func(axis chart.Axis, x []float64, chosen []int) *chart.Panel {
		return &chart.Panel{X: axis, Y: errorAxis, Layers: []chart.Layer{
			chart.Dots{Label: label, Color: chart.Blue, X: x, Y: frame.Pick(all, chosen)},
			chart.Rule{Pen: bound, At: zScore(trialLevel)}, chart.Rule{Pen: bound, At: -zScore(trialLevel)},
		}}
	}
	quantiles := apply(indices(len(z)), func(i float64) float64 { return distuv.UnitNormal.Quantile((i + 0.5) / float64(len(z))) })
	normal := &chart.Panel{X: chart.Axis{Label: "quantile of a normal distribution"}, Y: errorAxis}
	ends := []float64{min(-1, quantiles[0]), max(1, quantiles[len(z)-1])}
	normal.Add(chart.Dots{Color: chart.Blue, X: quantiles, Y: slices.Sorted(slices.Values(z))}, chart.Line{Pen: chart.Pen{Color: chart.Ink, Width: 0.7}, X: ends, Y: ends})
	predicted := s.functionScale(t.prediction.Mean)
	predicted.Label = "predicted " + s.summary.Target
	grid := chart.Grid(2, against(predicted, frame.Pick(t.prediction.Mean, chosen), chosen), normal)
	if numeric := s.numeric(); len(numeric) > 0 {
		chosen = slices.DeleteFunc(chosen, func(i int) bool { return !t.has(i, numeric[0]) })
		first := against(s.axis(numeric[0]), t.column(numeric[0], chosen), chosen)
		first.Shape, first.X.Step, first.Y.Label = chart.Strip, 0, "error"
		grid = append(grid, []*chart.Panel{first})
	}
	return chart.Figure{Title: "Residuals of " + s.summary.Target, Note: paragraph(t.note(), note), Rows: grid}
}

func (s *scene) calibration(t *trial) chart.Figure {
	axis := func(label string) chart.Axis { return chart.Axis{Label: label, Percent: true, Min: -0.02, Max: 1.02} }
	panel := &chart.Panel{X: axis("stated probability of an interval"), Y: axis("rows inside it")}
	var stated, found, lower, upper []float64
	add := func(probability, share float64, rows int) {
		low, high := binomialRange(probability, rows)
		stated, found, lower, upper = append(stated, probability), append(found, share), append(lower, low), append(upper, high)
	}
	const byChance = "95% range of a calibrated model"
	if s.isNumeric() {
		scores, _ := s.standardScores(t)
		sizes := slices.Sorted(slices.Values(apply(scores, math.Abs)))
		for _, level := range floats.Span(make([]float64, 51), 0, 1) {
			inside, _ := slices.BinarySearch(sizes, zScore(level))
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
	return single("Calibration on "+words.GroupedCount(t.count(), "row"), paragraph("Below the diagonal the model is too sure.", t.note()), panel)
}

// binomialRange returns the central 95% of the share of rows in which an event of the
// given probability happens.
func binomialRange(probability float64, rows int) (low, high float64) {
	if probability <= 0 || probability >= 1 {
		return probability, probability
	}
	events := distuv.Binomial{N: float64(rows), P: probability}
	quantile := func(q float64) float64 {
		return float64(sort.Search(rows, func(k int) bool { return events.CDF(float64(k)) >= q })) / float64(rows)
	}
	return quantile(0.025), quantile(0.975)
}
