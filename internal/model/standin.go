package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/weights"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Cavities predicts each training row from the others, with a component for each row.
// The member has been conditioned on them, by an engine that has a closed form.
func (m *Member) Cavities(ctx context.Context, o *checked.Observations) []obs.Component {
	rows, _ := m.Rows(o) // conditioning has checked them
	found := newMoments(len(o.Y))
	m.Posterior.(engine.LeaveOneOut).LeaveOneOut(ctx, found.mean, found.variance)
	for i, variance := range found.variance {
		found.variance[i] = max(0, variance-m.Hyper.Variance(rows, i))
	}
	m.complete(o.X, rows.X, found)
	return m.components(o, found)
}

// Foresee is Cavities for rows that the member has not seen.
func (m *Member) Foresee(ctx context.Context, o *checked.Observations) []obs.Component {
	found := newMoments(len(o.Y))
	m.latent(ctx, o.X, found)
	return m.components(o, found)
}

// ForeseeMeans is Foresee as if the engine, which is a Meaner, had no doubt of the function.
func (m *Member) ForeseeMeans(ctx context.Context, o *checked.Observations) []obs.Component {
	found, encoded := newMoments(len(o.Y)), m.encode(o.X)
	m.Posterior.(engine.Meaner).Mean(ctx, m.seen(o.X, encoded), found.mean)
	m.complete(o.X, encoded, found)
	return m.components(o, found)
}

func newMoments(rows int) moments {
	all := frame.NewPoints(rows, 3)
	return moments{all[0], all[1], all[2]}
}

func (m *Member) components(o *checked.Observations, found moments) []obs.Component {
	rows := make([]obs.Component, len(o.Y))
	for i := range rows {
		rows[i] = obs.Component{Model: m.Model, Weight: 1, Function: obs.Normal{Mean: found.mean[i], Variance: found.variance[i]}, Known: found.noise[i]}
		if o.NoiseSD != nil {
			rows[i].Known += m.Transform.Variance(o.NoiseSD[i], o.Y[i])
		}
	}
	return rows
}

// NeedsStandIns reports whether some of the targets are not plain normal observations.
func NeedsStandIns(m obs.Model, y []float64) bool {
	_, heavy := m.Likelihood.(obs.HeavyTailed)
	return heavy || slices.ContainsFunc(y, m.Limits.Reached)
}

// LogRatio is the log density of a row over that of its stand-in, each given the row's
// cavity. The transform's Jacobian is left out, since it is counted apart.
func LogRatio(cavity obs.Component, y, logDensity float64, s obs.StandIn) float64 {
	cavity.Function.Variance += cavity.Known + s.Variance
	return logDensity - cavity.Transform.LogJacobian([]float64{y}) - obs.Gaussian{Noise: obs.Noise(cavity.Likelihood)}.LogDensity(s.Value, cavity.Function)
}

// forRows copies a member, with stand-ins for further rows in place of those for its
// own, and without what its engine has prepared from its own. The wild ones teach nothing.
func (m *Member) forRows(ctx context.Context, more *checked.Observations, wild wildRows) *Member {
	next := *m
	if prepared, ok := m.Method.(weights.Engine); ok {
		next.Method = weights.Engine{Prior: prepared.Prior}
	}
	if next.StandIns = nil; more == nil || len(wild.rows) == 0 && !NeedsStandIns(m.Model, more.Y) {
		return &next
	}
	for i, c := range m.Foresee(ctx, more) {
		s, density := c.StandIn(more.Y[i]), obs.Mixture{c}.LogDensity(more.Y[i])
		if slices.Contains(wild.rows, i) {
			s, density = obs.Void(c.Function.Mean, wild.spread), wild.LogDensity(more.Y[i])
		}
		next.StandIns, next.LogRatio = append(next.StandIns, s), next.LogRatio+LogRatio(c, more.Y[i], density, s)
	}
	return &next
}

// wildRows are those among further rows that are taken for slips.
type wildRows struct {
	obs.Wildness
	rows     []int
	foreseen []obs.Component // for every row
	spread   float64         // of the function
}

// findWild finds none unless the model is an automatic regression or forecast, as in a fit. A
// value that the transform chosen for a series does not take, such as a closed day's 0, is wild.
func (p *Posterior) findWild(ctx context.Context, more *checked.Observations) (wild wildRows) {
	m := p.Best()
	if !m.Trimmed || p.Data.ConstantTarget() {
		return wild
	}
	wild.Wildness, wild.foreseen = obs.NewWildness(p.Data.Y), m.Foresee(ctx, more)
	for i, c := range wild.foreseen {
		if !p.takes(more.Y[i]) || wild.Explains(c, more.Y[i]) {
			wild.rows = append(wild.rows, i)
		}
	}
	return wild
}

// joinStandIns returns those of the old rows and then the new, or nil if neither has any.
func joinStandIns(m *Member, older, newer []obs.StandIn, all *checked.Observations) []obs.StandIn {
	if older == nil && newer == nil {
		return nil
	}
	joined := make([]obs.StandIn, len(all.Y))
	for i, y := range all.Y {
		joined[i].Value = m.Transform.Forward(y)
	}
	copy(joined, older)
	copy(joined[len(joined)-len(newer):], newer)
	return joined
}

// WildWarnings names the wild rows, given a prediction of every row from others.
func WildWarnings(o *checked.Observations, wild []int, cavities []obs.Component) (warnings []string) {
	const mostNamed = 5
	for _, i := range wild[:min(len(wild), mostNamed)] {
		expected := obs.Mixture(cavities[i : i+1])
		warnings = append(warnings, fmt.Sprintf("%s has %s = %g, where the other rows suggest %s to %s, so the model does not learn from it; check it",
			o.Label(i), o.Target, o.Y[i], words.Number(expected.Quantile(0.025)), words.Number(expected.Quantile(0.975))))
	}
	if len(wild) > mostNamed {
		warnings = append(warnings, fmt.Sprintf("%d more rows are as wild, and the model does not learn from them either", len(wild)-mostNamed))
	}
	return warnings
}

// DataWarnings are about the rows as the model takes them. A wild target has been replaced,
// and has a warning of its own. What replaces it is wild itself if the slip was in an input.
func (p *Posterior) DataWarnings() []string {
	m, taken := p.Best(), *p.Data
	if m.StandIns != nil {
		taken.Y = slices.Clone(taken.Y)
	}
	low, high := slices.Min(taken.Y), slices.Max(taken.Y)
	for i, s := range m.StandIns {
		if y := taken.Y[i]; s.Value != m.Transform.Forward(y) && !m.Limits.Reached(y) {
			taken.Y[i] = min(max(m.Function(s.Value), low), high)
		}
	}
	return taken.Warnings()
}
