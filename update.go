package ockham

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/model"
)

// Update returns the model given further rows too, as a fit of all the rows at
// the same hyperparameters would. The receiver is unchanged. An exact model
// takes O(n²) for each new row.
//
// A model from [FitSeries] whose time is a date takes a fresh export: it adds the times that
// are new, takes the values that were revised, and passes over the rest. Rows go through any
// [dataset.Resampling] that made the model's own. Every other model adds every row. The
// Summary's Update counts what changed. Last rows whose Y is NaN replace the series' plan.
// If its kernel was left to the forecaster, it is then fitted again, with the settings that it
// had, so it notices a new level and takes new labels. What follows is about the other models.
//
// A mixture keeps its weights. A model that holds only sums of its rows
// (weights, sparse) keeps its mean and its inducing points as well. Rows that
// were held out stay out, and are forgotten.
//
// The automatic model keeps its choices. As in a fit, it names a few wild values and
// does not learn from them. If it averages over its kernel's values, the new rows
// reweigh those.
//
// The data is matched to the model as by [Posterior.Align]. A level of a category
// that training never saw is an error, unless the levels have random effects: the
// row is then used, and its level stays unknown.
func (p *Posterior) Update(ctx context.Context, data Data) (*Posterior, error) {
	return p.UpdateWith(ctx, data, UpdateOptions{})
}

// UpdateOptions adjust an update. The zero value works.
type UpdateOptions struct {
	// Window bounds the model's size, by forgetting all but the latest rows: so many, as in
	// "5000", or those of a length of time, as in "3y". The model keeps to it in later
	// updates, until it is given another, or "none".
	Window string
}

// window returns the one to keep to, given the model's own.
func (o UpdateOptions) window(own string) string {
	if strings.EqualFold(o.Window, "none") {
		return ""
	}
	return cmp.Or(o.Window, own)
}

// Changes are what an update did.
type Changes struct {
	// Added, Revised and Unchanged count the times of a fresh export. A model that adds every
	// row counts those as Added.
	Added     int `json:"added"`
	Revised   int `json:"revised"`
	Unchanged int `json:"unchanged"`
	// Dropped counts the rows that have left the model's window.
	Dropped int `json:"dropped"`
	// Notes tell how the rows were resampled, and what could not be compared.
	Notes []string `json:"notes,omitempty"`
}

// UpdateWith is [Posterior.Update] with options:
//
//	p, err = p.UpdateWith(ctx, export, ockham.UpdateOptions{Window: "3y"})
func (p *Posterior) UpdateWith(ctx context.Context, data Data, options UpdateOptions) (*Posterior, error) {
	next, err := result(p.update(ctx, data, options))
	if err != nil {
		return nil, err
	}
	for _, target := range next.Targets() {
		target.withFactor = p.withFactor
	}
	return next, nil
}

func (p *Posterior) update(ctx context.Context, data Data, options UpdateOptions) (*Posterior, error) {
	if p.targets != nil {
		return p.updateTargets(ctx, data, options)
	}
	old, s := model.Of(p), p.Summary()
	window := options.window(old.Window)
	if old.Refits() {
		return p.refit(ctx, data, window)
	}
	next, added, changes, warnings, err := old.Refresh(ctx, data, window)
	if err != nil {
		return nil, err
	}
	s = s.updated(Changes(changes), warnings)
	transform := old.Best().Transform
	jacobian := s.LogEvidence - old.Best().Report().LogEvidence + transform.LogJacobian(added.Y)
	if changes.Revised+changes.Dropped > 0 {
		jacobian = transform.LogJacobian(next.Data.Y)
	}
	return s.describe(ctx, next, jacobian)
}

// refit fits a series again, since new rows can change what the old ones were taken for.
func (p *Posterior) refit(ctx context.Context, data Data, window string) (*Posterior, error) {
	old := model.Of(p)
	spec, options, err := readRecipe(old.Recipe)
	if err != nil {
		return nil, err
	}
	merged, err := old.Merge(data, window, model.Resampling(old.Data.Columns[0].Column), true)
	if err != nil {
		return nil, err
	}
	r, err := fit.Series(ctx, spec, merged.Rows(), options)
	if err != nil {
		return nil, err
	}
	changes := Changes(merged.Changes)
	r.Recipe, r.Window, r.Notes = old.Recipe, window, append(r.Notes, p.Summary().holdoutNotes(changes)...)
	next, err := newPosterior(ctx, r, nil)
	if err == nil {
		next.summary.Update = &changes
	}
	return next, err
}

// updated forgets what was true only of the fit.
func (s Summary) updated(changes Changes, warnings []string) Summary {
	s.Notes = append(s.Notes, s.holdoutNotes(changes)...)
	s.Optima, s.Warnings, s.Update = nil, warnings, &changes
	return s
}

func (s Summary) holdoutNotes(changes Changes) []string {
	if s.Holdout == nil || changes.Revised+changes.Unchanged > 0 { // a whole export has brought them back
		return nil
	}
	return []string{fmt.Sprintf("the rows held out of the fit (%d) are still not in the model, which no longer keeps them; add them by an update, or fit again with no holdout", s.Holdout.Rows)}
}
