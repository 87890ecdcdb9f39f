package ockham

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// EvidenceKind says how far a log evidence can be trusted.
type EvidenceKind string

// The kinds of evidence.
const (
	EvidenceExact       EvidenceKind = "exact"
	EvidenceApproximate EvidenceKind = "approximate"
	EvidenceLowerBound  EvidenceKind = "lower_bound"
	EvidenceNone        EvidenceKind = "none" // of least squares and other point estimates
)

// Summary is what a fit found, in the data's own units. For a mixture the
// kernel, noise, evidence and parameters are the best model's.
type Summary struct {
	Rows        int      `json:"rows"` // used in the fit
	Target      string   `json:"target"`
	Inputs      []string `json:"inputs"`
	NoiseColumn string   `json:"noise_column,omitempty"`
	Classes     []string `json:"classes,omitempty"`

	Likelihood Likelihood `json:"likelihood"`
	Transform  Transform  `json:"transform"`
	Engine     Engine     `json:"engine"`
	Tuning     Tuning     `json:"tuning"`
	Mean       Mean       `json:"mean"`
	// Basis and Prior are a linear model's, as fitted.
	Basis string `json:"basis,omitempty"`
	Prior string `json:"prior,omitempty"`
	// Kernel is the fitted kernel, as kernel.Parse reads it. It is empty for a
	// point estimate and for the generative engine, which have none.
	Kernel string `json:"kernel"`
	// Noise is a standard deviation, beyond any known noise.
	Noise float64 `json:"noise"`
	// Jitter is the share of itself added to each variance to make the
	// arithmetic possible; as a rule it is zero.
	Jitter float64 `json:"jitter"`

	// LogEvidence is log p(y | X, hyperparameters), with no hyperprior in it.
	// With EvidenceNone it is zero, and null in JSON.
	LogEvidence  float64      `json:"log_evidence"`
	EvidenceKind EvidenceKind `json:"evidence_kind"`

	Parameters []Parameter `json:"parameters"`
	// Weights are a linear model's, in the order of its basis.
	Weights []Weight `json:"weights"`
	// Relevance ranks the inputs, if there are several, by how much they matter.
	Relevance []Relevance `json:"relevance,omitempty"`
	// Explanation says in a sentence what each additive part of the model is.
	Explanation []string `json:"explanation,omitempty"`

	// Optima lists the distinct optima, if restarts found more than one.
	Optima []Optimum `json:"optima,omitempty"`
	// Candidates are the models that a search or a comparison weighed.
	Candidates []Candidate `json:"candidates,omitempty"`
	Sampling   *Sampling   `json:"sampling,omitempty"`
	Holdout    *Scores     `json:"holdout,omitempty"`

	// Converged is false if the tuning, the sampling or an approximation's own
	// iteration stopped short. A warning says which.
	Converged bool `json:"converged"`
	// Notes tell how the fit was done, where that is not the plain way.
	Notes    []string `json:"notes,omitempty"`
	Warnings []string `json:"warnings"`
}

// MarshalJSON writes null for the log evidence of a model that has none.
func (s Summary) MarshalJSON() ([]byte, error) {
	type fields Summary // without this method
	if s.EvidenceKind != EvidenceNone {
		return json.Marshal(fields(s))
	}
	return json.Marshal(struct {
		fields
		LogEvidence *float64 `json:"log_evidence"`
	}{fields: fields(s)})
}

// Parameter is a hyperparameter, named as in "rbf.length[age]" or "noise". The
// second rbf in a kernel is rbf_2.
type Parameter struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Optimum is a local maximum of the evidence.
type Optimum struct {
	Kernel      string  `json:"kernel"`
	Noise       float64 `json:"noise"`
	LogEvidence float64 `json:"log_evidence"`
}

// Summary returns a copy of what the fit found.
func (p *Posterior) Summary() Summary {
	var copied Summary
	// Neither step can fail: describe has encoded this same value.
	encoded, _ := json.Marshal(p.summary)
	_ = json.Unmarshal(encoded, &copied)
	return copied
}

// describe fills in what the summary takes from the members as they now are.
func (p *Posterior) describe(ctx context.Context, logJacobian float64) error {
	s, m := &p.summary, p.best()
	report := m.posterior.Report()
	s.Target, s.Inputs, s.NoiseColumn, s.Classes = p.data.target, p.data.Names(), p.data.noiseColumn, p.data.classes
	s.Likelihood, s.Engine, s.Mean, s.Kernel, s.Noise = m.likelihood, m.engine, m.mean, m.kernel.String(), m.noise
	s.LogEvidence, s.EvidenceKind, s.Jitter = report.LogEvidence+logJacobian, EvidenceKind(report.Kind), report.Jitter
	s.Transform, s.Parameters, s.Weights, s.Relevance = m.transform(), m.parameters(), []Weight{}, p.relevance(ctx)
	if m.engine.name() == string(EngineGenerative) {
		s.Kernel, s.Parameters = "", []Parameter{} // its kernel only fills a place in the recipe
	}
	if err := p.describeWeights(ctx); err != nil {
		return err
	}
	if err := p.explain(ctx); err != nil {
		return err
	}
	warnings := slices.Concat(s.Warnings, report.Warnings, p.relevanceWarnings(), s.numericalWarnings(report.Unsettled))
	s.Converged = s.Converged && !report.Unsettled
	s.Warnings = []string{}
	for _, warning := range warnings {
		if !slices.Contains(s.Warnings, warning) {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	if _, err := json.Marshal(s); err != nil && ctx.Err() == nil {
		return fmt.Errorf("the fit overflowed (%w); give values nearer the data's size, or rescale the data", err)
	}
	return ctx.Err()
}

// parameterSlots lists the slots of the kernel proper that have a say: not the
// mean's, nor those held at a default.
func (m *member) parameterSlots() []int {
	k := m.hyper.Kernel.Kernel
	var slots []int
	for _, summand := range k.Summands()[:len(m.kernel.Operands(cov.SumName))] {
		for _, leaf := range summand.Leaves() {
			for _, indices := range leaf.Slots {
				slots = append(slots, indices...)
			}
		}
	}
	slices.Sort(slots)
	return slices.DeleteFunc(slices.Compact(slots), func(i int) bool {
		slot := k.Slots[i]
		return !slot.Given || slot.Fixed && slot.Role == param.Location && slot.Start == 0
	})
}

func (m *member) parameters() []Parameter {
	parameters := []Parameter{}
	for _, i := range m.parameterSlots() {
		parameters = append(parameters, Parameter{m.hyper.Kernel.Kernel.Slots[i].Name, m.hyper.Kernel.Theta[i]})
	}
	if m.likelihood == Gaussian {
		parameters = append(parameters, Parameter{"noise", m.noise})
	}
	return parameters
}
