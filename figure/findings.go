package figure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/expr"
	"github.com/ockham-gp/ockham/internal/text/words"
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
	said := []string{fmt.Sprintf("%s %s from %s, having learnt from %s.", kind, task, list(m.Inputs), words.GroupedCount(m.Rows, "row"))}
	if weighed := len(m.Candidates); weighed > 1 {
		best := slices.Max(apply(m.Candidates, func(c ockham.Candidate) float64 { return c.Probability }))
		said = append(said, fmt.Sprintf("It weighs %d models, and the best has %s of the say.", weighed, words.ShortPercent(best)))
	}
	var leading []string
	for i, share := 0, 0.0; i < len(m.Relevance) && share < 0.8 && m.Relevance[i].Share > 0; i++ {
		leading, share = append(leading, m.Relevance[i].Name+" ("+words.ShortPercent(m.Relevance[i].Share)+")"), share+m.Relevance[i].Share
	}
	if leading != nil {
		said = append(said, "Most of the inputs' effect comes from "+list(leading)+".")
	}
	switch {
	case m.Choices != nil && s.observation.Transform != obs.None: // they name it
	case s.observation.Transform.Multiplies && m.Noise > 0:
		said = append(said, fmt.Sprintf("It works on the %s of %s, so its errors grow with the level.", s.observation.Transform.Noun, m.Target))
	case s.observation.Transform != obs.None:
		said = append(said, fmt.Sprintf("It works on the %s of %s.", s.observation.Transform.Noun, m.Target))
	case m.Noise > 0 && m.Explanation == nil:
		said = append(said, "What it cannot explain is noise, with a standard deviation of "+words.Number(m.Noise)+".")
	}
	return section{Heading: "What was found", Paragraphs: []string{paragraph(said...)}, Items: slices.Concat(m.Choices, m.Explanation)}
}

func (s *scene) validation(t *trial) section {
	said := []string{fmt.Sprintf("These are the scores of predicting %s, over %s.", t.description, words.GroupedCount(t.total, "row")), t.caveat}
	scores, found := table{numbers: 1}, t.scores
	if held := s.summary.Holdout; s.Test == nil && held != nil { // of all the rows, where the model keeps a sample
		found = model.Scores{Numbers: model.NumberScores(held.RegressionScores), ErrorRate: held.ErrorRate, LogLoss: held.LogLoss, Brier: held.Brier, CalibrationError: held.CalibrationError}
		found.R2, found.AUC, found.Baseline = held.R2, held.AUC, cmp.Or((*model.Baseline)(held.Baseline), t.scores.Baseline)
	} else if t.count() < t.total {
		said[0] = fmt.Sprintf("These are the scores of predicting %s, over a sample of %s.", t.description, words.GroupedCount(t.count(), "row"))
	}
	if !s.isNumeric() {
		scores.add("Error rate", words.ShortPercent(found.ErrorRate), "The share of wrong decisions; the commonest class would score "+words.ShortPercent(found.Baseline.ErrorRate))
		scores.add("Log loss", words.Number(found.LogLoss), "Punishes false confidence; the classes' shares would score "+words.Number(found.Baseline.LogLoss))
		if found.AUC != nil {
			scores.add("AUC", words.Number(*found.AUC), "How often a row of a class outranks a row of another; chance would score 0.5")
		}
		scores.add("Brier score", words.Number(found.Brier), "The mean squared error of the probabilities")
		scores.add("Calibration error", words.ShortPercent(found.CalibrationError), "The mean gap between confidence and accuracy")
	} else {
		if (s.hasDrivers() || len(s.inputs) == 1 && s.inputs[0].Calendar != nil) && s.unseen.count() == 0 && model.Of(s.posterior).HasClosedForm() {
			said = append(said, "In a series it measures the filling of gaps; to measure forecasts, hold out the end or run a backtest.")
		}
		rival := "the training average"
		if found.Baseline.Season > 0 {
			rival = "the naive forecast"
		}
		scores.add("RMSE", words.Number(found.Numbers.RMSE), "The root mean square error; "+rival+" would score "+words.Number(found.Baseline.RMSE))
		if found.R2 != nil {
			scores.add("R²", words.Number(*found.R2), "The share of the variance that is explained")
		}
		scores.add("MAE", words.Number(found.Numbers.MAE), "The mean absolute error")
		scores.add("Coverage", words.ShortPercent(found.Numbers.Coverage95), "The share of rows inside their 95% intervals")
		scores.add("NLPD", words.Number(found.Numbers.NLPD), "The negative log predictive density, which punishes false confidence")
	}
	return section{Heading: "How well it predicts", Paragraphs: []string{paragraph(said...)}, Tables: []table{scores}}
}

// specification tabulates the model.
func (s *scene) specification() section {
	m, parts := s.summary, table{}
	if b, err := basis.Parse(m.Basis); err == nil && m.Basis != "" {
		parts.add("Basis", b.Rounded(words.Digits))
		parts.add("Prior", m.Prior)
	} else if m.Kernel != "" {
		parts.add("Kernel", cmp.Or(words.Rounded(kernel.Parse(m.Kernel)), m.Kernel))
	}
	parts.add("Mean", string(m.Mean))
	parts.add("Likelihood", string(m.Likelihood))
	if m.SizeColumn != "" {
		parts.add("Column of "+string(s.observation.Likelihood.Traits().Size), m.SizeColumn)
	}
	parts.add("Transform", string(m.Transform))
	parts.add("Engine", string(m.Engine))
	parts.add("Tuning", string(m.Tuning))
	if m.EvidenceKind != ockham.EvidenceNone {
		parts.add("Log evidence", fmt.Sprintf("%.2f (%s)", m.LogEvidence, strings.ReplaceAll(string(m.EvidenceKind), "_", " ")))
	}
	tables := []table{parts, parameterTable(m), weightTable(m), candidateTable(m)}
	return section{Heading: "The model", Items: apply(m.Notes, sentence), Tables: slices.DeleteFunc(tables, func(t table) bool { return t.Rows == nil })}
}

func parameterTable(m ockham.Summary) table {
	if m.Sampling == nil {
		t := table{Caption: "Parameters", Head: []string{"Name", "Value"}, numbers: 1}
		for _, p := range m.Parameters {
			t.add(p.Name, words.Number(p.Value))
		}
		return t
	}
	t := table{Caption: "Parameters, from " + words.GroupedCount(m.Sampling.Draws, "draw"), Head: []string{"Name", "Median", "95% interval", "R-hat", "Effective draws"}, numbers: 4}
	for _, p := range m.Sampling.Parameters {
		t.add(p.Name, words.Number(p.Median), words.Number(p.Lower)+" to "+words.Number(p.Upper), fmt.Sprintf("%.3f", p.RHat), fmt.Sprintf("%.0f", p.ESS))
	}
	return t
}

func weightTable(m ockham.Summary) table {
	t := table{Caption: "Weights", Head: []string{"Name", "Mean", "Standard deviation"}, numbers: 2}
	for _, w := range m.Weights {
		t.add(w.Name, expr.FormatNumber(w.Mean, 2*words.Digits), words.Number(w.SD)) // their terms often cancel
	}
	return t
}

func candidateTable(m ockham.Summary) table {
	const mostShown = 12
	t := table{Caption: "Models weighed", Head: []string{"Model", "Probability", "Log evidence"}, numbers: 2}
	for _, c := range m.Candidates {
		if c.Transform != ockham.TransformNone {
			c.Name += ", on the " + string(c.Transform)
		}
		if len(m.Candidates) > 1 && (len(m.Candidates) <= mostShown || c.Probability > 0) {
			t.add(c.Name, words.ShortPercent(c.Probability), fmt.Sprintf("%.2f", c.LogEvidence))
		}
	}
	return t
}
