package figure

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/text/expr"
	"github.com/ockham-gp/ockham/kernel"
)

// findings says in words what the model is and what it found.
func (s *scene) findings() section {
	m := s.summary
	kind, task := "A Gaussian process", "predicts "+m.Target
	switch {
	case strings.HasPrefix(string(m.Engine), string(ockham.EngineGenerative)):
		kind = "A normal distribution for each class"
	case m.Basis != "":
		kind = "A linear model"
	}
	if !s.isNumeric() {
		task += " (" + list(m.Classes) + ")"
	}
	words := []string{fmt.Sprintf("%s %s from %s, having learnt from %s.", kind, task, list(m.Inputs), plural(m.Rows, "row"))}
	if weighed := len(m.Candidates); weighed > 1 {
		best := slices.Max(apply(m.Candidates, func(c ockham.Candidate) float64 { return c.Probability }))
		words = append(words, fmt.Sprintf("It weighs %d models, and the best has %s of the say.", weighed, percent(best)))
	}
	var leading []string
	for i, share := 0, 0.0; i < len(m.Relevance) && share < 0.8 && m.Relevance[i].Share > 0; i++ {
		leading, share = append(leading, m.Relevance[i].Name+" ("+percent(m.Relevance[i].Share)+")"), share+m.Relevance[i].Share
	}
	if leading != nil {
		words = append(words, "Most of the inputs' effect comes from "+list(leading)+".")
	}
	switch {
	case m.Likelihood != ockham.Gaussian || m.Noise == 0 || m.Explanation != nil && m.Transform != ockham.TransformLog:
	case m.Transform == ockham.TransformLog:
		words = append(words, fmt.Sprintf("It works on the logarithm of %s, so its errors grow with the level.", m.Target))
	default:
		words = append(words, "What it cannot explain is noise, with a standard deviation of "+number(m.Noise)+".")
	}
	return section{Heading: "What was found", Paragraphs: []string{prose(words...)}, Items: m.Explanation}
}

func (s *scene) validation(t *trial) section {
	words := []string{fmt.Sprintf("These are the scores of predicting %s, over %s.", t.description, plural(t.total, "row")), t.caveat}
	scores := table{numbers: 1}
	if s.Test == nil && s.summary.Holdout != nil {
		t = &trial{rows: t.rows, scores: s.summary.Holdout} // of all the rows, where the model keeps a sample
	} else if t.count() < t.total {
		words[0] = fmt.Sprintf("These are the scores of predicting %s, over a sample of %s.", t.description, plural(t.count(), "row"))
	}
	switch {
	case !s.isNumeric():
		scores.add("Error rate", percent(t.scores.ErrorRate), "The share of wrong decisions")
		scores.add("Log loss", number(t.scores.LogLoss), "Punishes false confidence; equal odds would score "+number(math.Log(float64(len(s.summary.Classes)))))
		scores.add("Brier score", number(t.scores.Brier), "The mean squared error of the probabilities")
		scores.add("Calibration error", percent(t.scores.CalibrationError), "The mean gap between confidence and accuracy")
	case t.scores == nil:
		s.addErrors(&scores, t, leftOutScores(t))
		if len(s.inputs) == 1 && s.inputs[0].Calendar != nil {
			words = append(words, "In a series it measures the filling of gaps; to measure forecasts, hold out the end or run a backtest.")
		}
	default:
		s.addErrors(&scores, t, t.scores.RegressionScores)
		scores.add("NLPD", number(t.scores.NLPD), "The negative log predictive density, which punishes false confidence")
	}
	return section{Heading: "How well it predicts", Paragraphs: []string{prose(words...)}, Tables: []table{scores}}
}

// leftOutScores lacks the NLPD, since a Prediction has no densities.
func leftOutScores(t *trial) (scores ockham.RegressionScores) {
	p, n := t.prediction, float64(len(t.Y))
	scores.RMSE, scores.MAE = floats.Distance(t.Y, p.Mean, 2)/math.Sqrt(n), floats.Distance(t.Y, p.Mean, 1)/n
	for i, y := range t.Y {
		if p.Lower[i] <= y && y <= p.Upper[i] {
			scores.Coverage95 += 1 / n
		}
	}
	return scores
}

func (s *scene) addErrors(to *table, t *trial, scores ockham.RegressionScores) {
	mean, variance := stat.PopMeanVariance(t.Y, nil)
	naive := math.Hypot(mean-stat.Mean(s.training.Y, nil), math.Sqrt(variance))
	to.add("RMSE", number(scores.RMSE), "The root mean square error; the training average would score "+number(naive))
	to.add("MAE", number(scores.MAE), "The mean absolute error")
	to.add("Coverage", percent(scores.Coverage95), "The share of rows inside their 95% intervals")
}

// specification tabulates the model.
func (s *scene) specification() section {
	m, parts := s.summary, table{}
	if b, err := basis.Parse(m.Basis); err == nil && m.Basis != "" {
		parts.add("Basis", b.Rounded(shownDigits))
		parts.add("Prior", m.Prior)
	} else if m.Kernel != "" {
		parts.add("Kernel", roundedKernel(m.Kernel))
	}
	parts.add("Mean", string(m.Mean))
	parts.add("Likelihood", string(m.Likelihood))
	parts.add("Transform", string(m.Transform))
	parts.add("Engine", string(m.Engine))
	parts.add("Tuning", string(m.Tuning))
	if m.EvidenceKind != ockham.EvidenceNone {
		parts.add("Log evidence", fmt.Sprintf("%.2f (%s)", m.LogEvidence, strings.ReplaceAll(string(m.EvidenceKind), "_", " ")))
	}
	tables := []table{parts, parameterTable(m), weightTable(m), candidateTable(m)}
	return section{Heading: "The model", Items: apply(m.Notes, sentence), Tables: slices.DeleteFunc(tables, func(t table) bool { return t.Rows == nil })}
}

func roundedKernel(text string) string {
	k, err := kernel.Parse(text)
	if err != nil {
		return text // it has a function of the user's own
	}
	return k.Rounded(shownDigits)
}

func parameterTable(m ockham.Summary) table {
	if m.Sampling == nil {
		t := table{Caption: "Parameters", Head: []string{"Name", "Value"}, numbers: 1}
		for _, p := range m.Parameters {
			t.add(p.Name, number(p.Value))
		}
		return t
	}
	t := table{Caption: "Parameters, from " + plural(m.Sampling.Draws, "draw"), Head: []string{"Name", "Median", "95% interval", "R-hat", "Effective draws"}, numbers: 4}
	for _, p := range m.Sampling.Parameters {
		t.add(p.Name, number(p.Median), number(p.Lower)+" to "+number(p.Upper), fmt.Sprintf("%.3f", p.RHat), fmt.Sprintf("%.0f", p.ESS))
	}
	return t
}

func weightTable(m ockham.Summary) table {
	t := table{Caption: "Weights", Head: []string{"Name", "Mean", "Standard deviation"}, numbers: 2}
	for _, w := range m.Weights {
		t.add(w.Name, expr.FormatNumber(w.Mean, 2*shownDigits), number(w.SD)) // their terms often cancel
	}
	return t
}

func candidateTable(m ockham.Summary) table {
	const mostShown = 12
	t := table{Caption: "Models weighed", Head: []string{"Model", "Probability", "Log evidence"}, numbers: 2}
	for _, c := range m.Candidates {
		if c.Transform == ockham.TransformLog {
			c.Name += ", on the log"
		}
		if len(m.Candidates) > 1 && (len(m.Candidates) <= mostShown || c.Probability > 0) {
			t.add(c.Name, percent(c.Probability), fmt.Sprintf("%.2f", c.LogEvidence))
		}
	}
	return t
}
