package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Candidate is one of the models that were weighed against each other.
type Candidate struct {
	Name         string         `json:"name"`
	Kernel       string         `json:"kernel"`
	Transform    string         `json:"transform"`
	Engine       catalog.Engine `json:"engine"`
	EvidenceKind string         `json:"evidence_kind"`
	LogEvidence  float64        `json:"log_evidence"`
	Probability  float64        `json:"probability"`
}

// candidate describes a conditioned member.
func (j job) candidate(m *model.Member, name string) Candidate {
	report := m.Report()
	return Candidate{name, m.Kernel.String(), m.Transform.Name, m.Engine, report.Kind, report.LogEvidence + m.Transform.LogJacobian(j.Data.Y), m.Weight}
}

// Compare fits each model, and averages them by their evidence.
func Compare(ctx context.Context, specs []Spec, data dataset.Data, options Options) (*Result, error) {
	if len(specs) < 2 {
		return nil, errors.New("a comparison needs at least two models; add a kernel or a basis")
	}
	for i, spec := range specs {
		if err := spec.Validate(); err != nil {
			return nil, fmt.Errorf("model %d: %w", i+1, err)
		}
		if spec.values() != specs[0].values() && (data.Labels == nil || spec.values() == obs.Counts || specs[0].values() == obs.Counts) {
			return nil, fmt.Errorf("models 1 and %d treat the target differently, and a density cannot be weighed against a probability; give them one likelihood", i+1)
		}
	}
	training, heldOut, err := prepare(specs[0], data, !slices.ContainsFunc(specs, func(s Spec) bool { return !s.IsAutomatic() }), options)
	if err != nil {
		return nil, err
	}
	fits, candidates := make([]*Result, len(specs)), make([]Candidate, len(specs))
	step := options.stage("comparing", len(specs))
	for i, spec := range specs {
		if fits[i], err = run(ctx, spec, training, options.quiet()); err != nil {
			return nil, fmt.Errorf("%s: %w", spec.name(), err)
		}
		if candidates[i] = (job{Data: training}).candidate(fits[i].Best(), spec.name()); candidates[i].EvidenceKind == engine.NoEvidence {
			return nil, fmt.Errorf("%s has no evidence to compare; use a Bayesian prior and engine, or compare by cross-validation", spec.name())
		}
		step()
	}
	if len(training.Classes) > 2 && slices.ContainsFunc(candidates, func(c Candidate) bool { return c.byClass() != candidates[0].byClass() }) {
		return nil, errors.New("some of these models have one evidence for all classes, and others a sum over one class against the rest; give them one likelihood, such as softmax, or compare by cross-validation")
	}
	r := average(fits, candidates)
	r.HeldOut = heldOut
	return r, nil
}

// byClass reports whether the evidence is a sum of two-class evidences.
func (c Candidate) byClass() bool {
	return c.Engine.Is(catalog.Calibrated, catalog.OneVsRest)
}

// average mixes the fits by their candidates' evidence, under the account of
// the most probable.
func average(fits []*Result, candidates []Candidate) *Result {
	const negligible = 1e-9 // too little to move a prediction, or to be worth its memory
	evidences := make([]float64, len(fits))
	for i, c := range candidates {
		evidences[i] = c.LogEvidence
	}
	winner, normaliser := floats.MaxIdx(evidences), floats.LogSumExp(evidences)
	p := *fits[winner]
	p.Posterior = &model.Posterior{Data: p.Data, Rows: p.Rows}
	var total float64
	for k := range fits {
		i := (winner + k) % len(fits)
		c := &candidates[i]
		if c.Probability = math.Exp(evidences[i] - normaliser); c.Probability > negligible {
			for _, m := range fits[i].Members {
				m.Weight *= c.Probability
			}
			p.Members, total = append(p.Members, fits[i].Members...), total+c.Probability
		}
	}
	for _, m := range p.Members {
		m.Weight /= total
	}
	p.Candidates, p.Warnings = candidates, append(comparisonWarnings(candidates), p.Warnings...)
	return &p
}

func comparisonWarnings(candidates []Candidate) []string {
	mixed := slices.ContainsFunc(candidates, func(c Candidate) bool { return c.EvidenceKind != candidates[0].EvidenceKind })
	var warnings []string
	for _, c := range candidates {
		switch {
		case c.EvidenceKind == engine.LowerBound:
			warnings = append(warnings, fmt.Sprintf("the figure for %s is only a lower bound on its evidence, so it may deserve a higher rank", c.Name))
		case c.EvidenceKind == engine.Approximate && mixed:
			warnings = append(warnings, fmt.Sprintf("the evidence of %s is approximate, unlike others here, so its rank is uncertain", c.Name))
		}
	}
	return warnings
}
