package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/expr"
	"github.com/ockham-gp/ockham/internal/text/words"
	"github.com/ockham-gp/ockham/kernel"
)

func (p *page) summary(s ockham.Summary) {
	from := words.Count(len(s.Inputs), "input")
	if len(s.Inputs) <= 3 {
		from = strings.Join(s.Inputs, ", ")
	}
	p.heading("Model of %s from %s, on %s", s.Target, from, words.Count(s.Rows, "row"))
	if s.Classes != nil {
		p.row("classes", strings.Join(s.Classes, ", "))
	}
	generative := strings.HasPrefix(string(s.Engine), "generative") // which has no latent function
	if !generative {
		p.kernel(s.Kernel)
		p.row("mean", string(s.Mean))
	}
	if s.Transform != ockham.TransformNone {
		p.row("transform", string(s.Transform)+": the kernel and noise describe "+modelled(s))
	}
	if !generative {
		p.likelihood(s)
	}
	p.row("engine", string(s.Engine))
	if s.EvidenceKind != ockham.EvidenceNone {
		p.row("log evidence", evidence(s.LogEvidence, s.EvidenceKind))
	}
	p.sentences("What was chosen", s.Choices)
	p.correlations(s.Correlations)
	p.explanation(s.Explanation)
	p.weights(s)
	p.relevance(s.Relevance)
	if s.Candidates == nil {
		p.optima(s)
	}
	p.candidates(s.Candidates, false)
	p.sampling(s.Sampling)
	p.scored("On %s", "held-out row", s.Holdout)
}

// modelled names what the kernel describes, as in "log sales".
func modelled(s ockham.Summary) string { return obs.FindTransform(string(s.Transform)).Of(s.Target) }

// likelihood prints its parameters, after its name unless it is plain noise.
func (p *page) likelihood(s ockham.Summary) {
	names, _ := obs.Parameters(obs.FindLikelihood(string(s.Likelihood)))
	if !slices.Equal(names, []string{"noise"}) {
		p.row("likelihood", string(s.Likelihood))
	}
	if s.SizeColumn != "" {
		p.row(string(obs.FindLikelihood(string(s.Likelihood)).Traits().Size), s.SizeColumn)
	}
	for _, parameter := range s.Parameters {
		if slices.Contains(names, parameter.Name) {
			if parameter.Name == "noise" {
				parameter.Value = s.Noise // of which the parameter may be only the floor
			}
			p.row(parameter.Name, words.Number(parameter.Value))
		}
	}
}

func evidence(value float64, kind ockham.EvidenceKind) string {
	if kind == ockham.EvidenceExact {
		return fmt.Sprintf("%.2f", value)
	}
	return fmt.Sprintf("%.2f (%s)", value, strings.ReplaceAll(string(kind), "_", " "))
}

// kernel prints a long kernel with each term on a line.
func (p *page) kernel(text string) {
	const longest = 300
	label, depth, start := "kernel", 0, 0
	text = cmp.Or(words.Rounded(kernel.Parse(text)), text)
	line := func(term string) {
		if runes := []rune(term); len(runes) > longest {
			term = string(runes[:longest]) + " … (whole with --json)"
		}
		p.row(label, term)
		label = ""
	}
	for i, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], " + "):
			line(text[start:i])
			start = i + 1
		}
	}
	if text != "" {
		line(text[start:])
	}
}

func (p *page) explanation(sentences []string) { p.sentences("What it found", sentences) }

func (p *page) sentences(heading string, sentences []string) {
	if len(sentences) > 0 {
		p.heading("%s", heading)
	}
	for _, sentence := range sentences {
		p.row(sentence)
	}
}

func (p *page) relevance(inputs []ockham.Relevance) {
	const mostShown, barCells = 12, 20
	if len(inputs) > 0 {
		p.heading("Which inputs matter")
	}
	for _, r := range inputs[:min(len(inputs), mostShown)] {
		p.row(r.Name, fmt.Sprintf("%6s", words.Percent(r.Share)), strings.Repeat("#", int(r.Share*barCells+0.5)))
	}
	if len(inputs) > mostShown {
		p.row(fmt.Sprintf("and %d more", len(inputs)-mostShown))
	}
}

// optima are shown to people only when a rival is close enough to matter.
func (p *page) optima(s ockham.Summary) {
	const near = 3 // nats
	for i, o := range s.Optima {
		if i == 0 || o.LogEvidence < s.Optima[0].LogEvidence-near {
			continue
		}
		p.heading("Another optimum fits nearly as well; --tune nuts averages over both")
		p.kernel(o.Kernel)
		if obs.Adds(obs.FindLikelihood(string(s.Likelihood))) {
			p.row("noise", words.Number(o.Noise))
		}
		p.row("log evidence", evidence(o.LogEvidence, s.EvidenceKind))
		return
	}
}

// candidates lists those with weight, or all of them.
func (p *page) candidates(candidates []ockham.Candidate, all bool) {
	if len(candidates) < 2 {
		return
	}
	p.heading("Models weighed")
	p.row("probability", "log evidence", "model")
	for _, c := range candidates {
		if name := c.Name; all || c.Probability >= 0.0005 {
			if c.Transform != ockham.TransformNone {
				name += ", on the " + string(c.Transform)
			}
			p.row(fmt.Sprintf("%11s", words.Percent(c.Probability)), fmt.Sprintf("%12s", evidence(c.LogEvidence, c.EvidenceKind)), name)
		}
	}
}

func (p *page) sampling(s *ockham.Sampling) {
	if s == nil {
		return
	}
	p.heading("Posterior from %s in %s, with %s; predictions average %d", words.Count(s.Draws, "draw"), words.Count(s.Chains, "chain"), words.Count(s.Divergences, "divergence"), s.Kept)
	p.row("parameter", "median", "95% interval", "R-hat", "effective draws")
	for _, q := range s.Parameters {
		p.row(q.Name, words.Number(q.Median), words.Number(q.Lower)+" to "+words.Number(q.Upper), fmt.Sprintf("%.3f", q.RHat), fmt.Sprintf("%.0f", q.ESS))
	}
}

// weights prints a linear model's, after a point estimate's basis and prior, which
// no kernel has shown.
func (p *page) weights(s ockham.Summary) {
	const mostShown = 60
	if len(s.Weights) == 0 {
		return
	}
	if b, err := basis.Parse(s.Basis); err == nil && s.Kernel == "" {
		p.row("basis", b.Rounded(words.Digits))
		p.row("prior", s.Prior)
		if last := s.Parameters[len(s.Parameters)-1]; last.Name == "lambda" {
			p.row("lambda", words.Number(last.Value))
		}
	}
	p.heading("Weights")
	for _, w := range s.Weights[:min(len(s.Weights), mostShown)] {
		cells := []string{w.Name, toItsError(w.Mean, w.SD), "± " + expr.FormatNumber(w.SD, 2)}
		if w.Relevance != nil {
			cells = append(cells, fmt.Sprintf("relevance %.2f", *w.Relevance))
		}
		p.row(cells...)
	}
	if len(s.Weights) > mostShown {
		p.row(fmt.Sprintf("and %d more (all with --json)", len(s.Weights)-mostShown))
	}
}

// toItsError rounds a value no more coarsely than the second digit of its error,
// so that a precise calibration can be copied from the page.
func toItsError(value, sd float64) string {
	const mostDigits = 12
	if value == 0 || sd == 0 {
		return expr.FormatNumber(value, mostDigits)
	}
	digits := math.Floor(math.Log10(math.Abs(value))) - math.Floor(math.Log10(sd)) + 2
	return expr.FormatNumber(value, int(min(max(digits, words.Digits), mostDigits)))
}
