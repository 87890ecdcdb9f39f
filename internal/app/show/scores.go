package show

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func (p *page) scores(s ockham.Scores) {
	var b ockham.Baseline
	beside := func(name string, format func(float64) string, own, _ float64) { p.row(name, format(own)) }
	if s.Baseline != nil {
		rival := "without the inputs"
		if b = *s.Baseline; b.Season > 0 {
			rival = "naive, with a season of " + words.Count(b.Season, "step")
		}
		beside = func(name string, format func(float64) string, own, baseline float64) {
			p.row(name, format(own)+" ("+rival+": "+format(baseline)+")")
		}
	}
	if s.Classes != nil {
		beside("error rate", words.Percent, s.ErrorRate, b.ErrorRate)
		beside("log loss", words.Number, s.LogLoss, b.LogLoss)
		beside("brier", words.Number, s.Brier, b.Brier)
		p.ifDefined("auc", s.AUC)
		p.classScores(&s.ClassScores)
		return
	}
	beside("rmse", words.Number, s.RMSE, b.RMSE)
	beside("mae", words.Number, s.MAE, b.MAE)
	p.ifDefined("mase", s.MASE)
	p.ifDefined("r2", s.R2)
	p.row("nlpd", words.Number(s.NLPD))
	p.row("inside the 95% interval", words.Percent(s.Coverage95))
}

func (p *page) ifDefined(name string, score *float64) {
	if score != nil {
		p.row(name, words.Number(*score))
	}
}

// scored is a section of scores, whose heading has a place for the count of rows.
func (p *page) scored(heading, noun string, s *ockham.Scores) {
	if s != nil {
		p.heading(heading, words.Count(s.Rows, noun))
		p.scores(*s)
	}
}

func (p *page) classScores(s *ockham.ClassScores) {
	p.row("calibration error", words.Percent(s.CalibrationError))
	p.row("margin losses", fmt.Sprintf("zero-one %s, hinge %s, log %s, squared %s",
		words.Number(s.Margin.ZeroOne), words.Number(s.Margin.Hinge), words.Number(s.Margin.Log), words.Number(s.Margin.Squared)))
	p.confusion(s)
	p.heading("How sure it was, and how often right")
	p.row("rows", "sure", "right")
	for _, bin := range s.Calibration {
		p.row(strconv.Itoa(bin.Rows), words.Percent(bin.Confidence), words.Percent(bin.Accuracy))
	}
}

// confusion leaves a matrix too wide to read to --json.
func (p *page) confusion(s *ockham.ClassScores) {
	const widest = 20
	if len(s.Classes) > widest {
		return
	}
	p.heading("True class by row, decision by column")
	p.row(append([]string{""}, s.Classes...)...)
	for truth, counts := range s.Confusion {
		cells := []string{s.Classes[truth]}
		for _, count := range counts {
			cells = append(cells, strconv.Itoa(count))
		}
		p.row(cells...)
	}
}

func (p *page) validation(v *ockham.Validation) {
	switch {
	case v.Method == ockham.MethodBacktest:
		p.heading("Backtest: %s of %s each", words.Count(len(v.Folds), "forecast"), words.Count(v.Horizon, "row"))
	case v.Groups > 0:
		p.heading("Cross-validation: %s of %s in %s", words.Count(v.Rows, "row"), words.Count(v.Groups, "group"), words.Count(len(v.Folds), "fold"))
	case v.Folds != nil:
		p.heading("Cross-validation: %s in %s", words.Count(v.Rows, "row"), words.Count(len(v.Folds), "fold"))
	default:
		p.heading("Leave-one-out on %s", words.Count(v.Rows, "row"))
	}
	p.scores(v.Scores)
	if v.Folds != nil && v.Classes == nil {
		var errors []float64
		for _, fold := range v.Folds {
			errors = append(errors, fold.RMSE)
		}
		p.row("rmse by fold", fmt.Sprintf("%s to %s", words.Number(slices.Min(errors)), words.Number(slices.Max(errors))))
	}
	p.steps(v.Steps)
	p.seriesScores(v.Series)
}

// steps leaves most of a long horizon to --json.
func (p *page) steps(steps []ockham.Scores) {
	const mostShown = 14
	if len(steps) < 2 {
		return
	}
	p.heading("By step ahead")
	p.row("step", "rmse", "mae", "naive mae", "inside")
	for _, k := range frame.Spaced(len(steps), mostShown) {
		s := steps[k]
		p.row(strconv.Itoa(k+1), words.Number(s.RMSE), words.Number(s.MAE), words.Number(s.Baseline.MAE), words.Percent(s.Coverage95))
	}
}
