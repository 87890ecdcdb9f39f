package ockham

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/model"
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
	// Noise is a standard deviation, beyond any known noise. If it varies this is its root
	// mean square over the training rows, and for the Student likelihood it is the scale.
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

	// Choices says in a sentence each thing that an automatic model chose.
	Choices []string `json:"choices,omitempty"`
	// SizeColumn names the exposure or the trials, if the counts had them.
	SizeColumn string `json:"size_column,omitempty"`
	// Correlations are with the other targets, if this one learns from them. The Kernel is then
	// that of them all, and the evidence is given their values.
	Correlations []Correlation `json:"correlations,omitempty"`
	// Optima lists the distinct optima, if restarts found more than one.
	Optima []Optimum `json:"optima,omitempty"`
	// Candidates are the models that a search or a comparison weighed.
	Candidates []Candidate `json:"candidates,omitempty"`
	Sampling   *Sampling   `json:"sampling,omitempty"`
	Holdout    *Scores     `json:"holdout,omitempty"`
	// Update is what the latest update did, if there has been one.
	Update *Changes `json:"update,omitempty"`

	// Converged is false if the tuning, the sampling or an approximation's own
	// iteration stopped short. A warning says which.
	Converged bool `json:"converged"`
	// Notes tell how the fit was done, where that is not the plain way.
	Notes    []string `json:"notes,omitempty"`
	Warnings []string `json:"warnings"`
}

// EvidenceKind says how far a log evidence can be trusted.
type EvidenceKind string

// The kinds of evidence.
const (
	EvidenceExact       EvidenceKind = "exact"
	EvidenceApproximate EvidenceKind = "approximate"
	EvidenceLowerBound  EvidenceKind = "lower_bound"
	EvidenceNone        EvidenceKind = "none" // of least squares and other point estimates
)

// Parameter is a hyperparameter, named as in "rbf.length[age]" or "noise". The
// second rbf in a kernel is rbf_2.
type Parameter struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Relevance is how much the predictions depend on one input.
type Relevance struct {
	Name string `json:"name"`
	// Effect is the root mean square change in the function when the input is
	// shuffled among the training rows, over √2: for an additive input, the
	// standard deviation that it contributes. For more than two classes it is
	// measured on the probabilities.
	Effect float64 `json:"effect"`
	// Share is the input's part of the summed squares of all effects.
	Share float64 `json:"share"`
}

// Optimum is a local maximum of the evidence.
type Optimum struct {
	Kernel      string  `json:"kernel"`
	Noise       float64 `json:"noise"`
	LogEvidence float64 `json:"log_evidence"`
}

// Candidate is one of the models that were weighed against each other.
type Candidate struct {
	// Name is the model as it was given, or the kernel that a search made.
	Name         string       `json:"name"`
	Kernel       string       `json:"kernel"`
	Transform    Transform    `json:"transform"`
	Engine       Engine       `json:"engine"`
	LogEvidence  float64      `json:"log_evidence"`
	EvidenceKind EvidenceKind `json:"evidence_kind"`
	// Probability is its weight in the predictions.
	Probability float64 `json:"probability"`
}

// Sampling describes the chains of TuneNUTS. The Summary's own kernel and
// evidence are then those at the posterior's mode.
type Sampling struct {
	Chains int `json:"chains"`
	// Draws counts all chains' draws after warm-up. Predictions average over
	// Kept of them, evenly spaced: as many as memory and time allow.
	Draws int `json:"draws"`
	Kept  int `json:"kept"`
	// Divergences counts trajectories that the integrator could not follow.
	Divergences int                `json:"divergences"`
	Parameters  []SampledParameter `json:"parameters"`
}

// SampledParameter is the posterior of one hyperparameter.
type SampledParameter struct {
	Name   string  `json:"name"`
	Median float64 `json:"median"`
	// Lower and Upper bound the central 95%.
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
	// RHat is the rank-normalised split R̂, which is near 1 when chains agree.
	RHat float64 `json:"r_hat"`
	// ESS is how many independent draws the chains are worth.
	ESS float64 `json:"ess"`
}

// Summary returns a copy of what the fit found.
func (p *Posterior) Summary() Summary {
	s := p.summary
	s.Inputs, s.Classes, s.Explanation, s.Notes, s.Warnings = slices.Clone(s.Inputs), slices.Clone(s.Classes), slices.Clone(s.Explanation), slices.Clone(s.Notes), slices.Clone(s.Warnings)
	s.Parameters, s.Relevance, s.Optima, s.Candidates = slices.Clone(s.Parameters), slices.Clone(s.Relevance), slices.Clone(s.Optima), slices.Clone(s.Candidates)
	s.Choices, s.Correlations = slices.Clone(s.Choices), slices.Clone(s.Correlations)
	s.Weights = convert(s.Weights, func(w Weight) Weight {
		if w.Relevance != nil {
			w.Relevance = new(*w.Relevance)
		}
		return w
	})
	if s.Sampling != nil {
		s.Sampling = new(*s.Sampling)
		s.Sampling.Parameters = slices.Clone(s.Sampling.Parameters)
	}
	if s.Update = copyOf(s.Update); s.Update != nil {
		s.Update.Notes = slices.Clone(s.Update.Notes)
	}
	if s.Holdout != nil {
		s.Holdout = s.Holdout.clone()
	}
	return s
}

// newPosterior summarises what a fit returned.
func newPosterior(ctx context.Context, r *fit.Result, err error) (*Posterior, error) {
	if err != nil {
		return nil, err
	}
	s := Summary{Tuning: Tuning(r.Tuning), Converged: r.Converged, Basis: r.Basis, Prior: r.Prior, Choices: r.Choices, Notes: r.Notes, Warnings: r.Warnings}
	s.Optima = convert(r.Optima, func(o fit.Optimum) Optimum { return Optimum(o) })
	s.Candidates = convert(r.Candidates, func(c fit.Candidate) Candidate {
		return Candidate{c.Name, c.Kernel, Transform(c.Transform), Engine(c.Engine), c.LogEvidence, EvidenceKind(c.EvidenceKind), c.Probability}
	})
	if d := r.Sampling; d != nil {
		s.Sampling = &Sampling{d.Chains, d.Draws, d.Kept, d.Divergences, convert(d.Parameters, func(p fit.SampledParameter) SampledParameter { return SampledParameter(p) })}
	}
	return s.describe(ctx, r.Posterior, r.Best().Transform.LogJacobian(r.Data.Y))
}

func (s Summary) origin() model.Origin {
	return model.Origin{Tuned: s.Tuning != TuneNone, Compared: s.Candidates != nil, Sampled: s.Sampling != nil}
}

// describe completes the summary from a model as it now is, which then drops the rows
// that it does not need. The Jacobian is that of all the rows that it has seen.
func (s Summary) describe(ctx context.Context, fitted *model.Posterior, logJacobian float64) (*Posterior, error) {
	d, err := fitted.Describe(ctx, s.origin())
	if err != nil {
		return nil, err
	}
	s.name(fitted)
	s.Kernel, s.Noise, s.Jitter, s.Explanation = d.Kernel, d.Noise, d.Jitter, d.Explanation
	if s.EvidenceKind = EvidenceKind(d.Kind); s.EvidenceKind != EvidenceNone {
		s.LogEvidence = d.LogEvidence + logJacobian
	}
	s.Parameters = append([]Parameter{}, convert(d.Parameters, func(p model.Parameter) Parameter { return Parameter(p) })...)
	s.Weights = append([]Weight{}, convert(d.Weights, func(w model.Weight) Weight { return Weight(w) })...)
	s.Relevance = convert(d.Relevance, func(r model.Relevance) Relevance { return Relevance(r) })
	s.Correlations = convert(fitted.Correlations(ctx), func(c model.Correlation) Correlation { return Correlation(c) })
	warnings := slices.Concat(fitted.DataWarnings(), s.Warnings, d.Warnings)
	if !s.Converged && s.Sampling == nil && !d.Unsettled {
		warnings = append(warnings, "tuning has not converged, so a better fit may exist; try more restarts or a simpler kernel")
	}
	s.Converged, s.Warnings, s.Holdout = s.Converged && !d.Unsettled, []string{}, nil
	for _, warning := range warnings {
		if !slices.Contains(s.Warnings, warning) {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	if _, err := json.Marshal(s); err != nil { // it could not be saved
		return nil, fault.Mark(ErrNotConverged, fmt.Errorf("the fit overflowed (%w); give values nearer the data's size, or rescale the data", err))
	}
	if fitted.HeldOut != nil {
		if err := s.scoreHoldout(ctx, fitted); err != nil {
			return nil, err
		}
	}
	fitted.DropRows()
	return &Posterior{handle: model.Hold(fitted), summary: s}, nil
}

// name fills in what a model file holds apart from its summary.
func (s *Summary) name(fitted *model.Posterior) {
	o, m := fitted.Data, fitted.Best()
	s.Likelihood, s.Transform, s.Engine, s.Mean = Likelihood(m.Likelihood.Traits().Name), Transform(m.Transform.Name), Engine(m.Engine), Mean(m.Mean)
	s.Rows, s.Target, s.Inputs, s.NoiseColumn, s.Classes = fitted.Rows, o.Target, o.Names(), o.NoiseColumn, o.Classes
	s.SizeColumn = o.SizeColumn
}

// convert applies f to each value. Nil stays nil.
func convert[From, To any](values []From, f func(From) To) []To {
	if values == nil {
		return nil
	}
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = f(v)
	}
	return converted
}
