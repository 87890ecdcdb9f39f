// Package model is a fitted model: its members, the mixture that they predict
// with, what can be said of it, and its file. It is immutable once fitted.
package model

import (
	"encoding/json"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Posterior is a weighted list of conditioned models. A plain fit has one. A search,
// a comparison and full Bayes have many.
type Posterior struct {
	// Data has fewer than Rows if only a sample was kept. HeldOut may be nil.
	Data, HeldOut *checked.Observations
	Rows          int
	Members       []*Member // the best first
	// Series marks a model that was fitted to be forecast. Its first input is time.
	Series bool
	// Plan has the rows that a series is to be forecast at, in order of time, or is nil.
	Plan frame.Points
	// Timeline, if set, has the latest times of the series and its siblings, in order. A forecast
	// continues from these in place of its own. It is not saved.
	Timeline []float64
	// Window, if there is one, is what an update keeps of the rows.
	Window string
	// Recipe, if there is one, is the caller's record of how to fit the series again.
	Recipe json.RawMessage
	// SavedFactor says that the file which it came from held an engine's factor.
	SavedFactor bool
	// Family is set if this is one of several targets.
	Family *Family
}

// Best is the member that summaries describe.
func (p *Posterior) Best() *Member { return p.Members[0] }

// weighted returns the members that predictions are made from.
func (p *Posterior) weighted() []*Member {
	idle := func(m *Member) bool { return m.Weight == 0 }
	switch {
	case !slices.ContainsFunc(p.Members, idle):
		return p.Members
	case !slices.ContainsFunc(p.Members[1:], idle): // as the mode is among draws
		return p.Members[1:]
	}
	return slices.DeleteFunc(slices.Clone(p.Members), idle)
}

// isAutomatic reports whether the members are one automatic model, and so differ only in
// their values.
func (p *Posterior) isAutomatic() bool {
	best := p.Best()
	return best.Encoding != nil && !slices.ContainsFunc(p.Members, func(m *Member) bool {
		return !slices.Equal(m.Encoding, best.Encoding) || m.Transform.Name != best.Transform.Name || len(m.Kernel.Terms) != len(best.Kernel.Terms)
	})
}

// Complete reports whether every training row is still held.
func (p *Posterior) Complete() bool { return len(p.Data.Y) >= p.Rows }

// DropRows keeps only a sample of the rows that no member needs.
func (p *Posterior) DropRows() {
	if p.Family == nil && !slices.ContainsFunc(p.Members, func(m *Member) bool { return !m.summarises() }) {
		all := p.Data
		p.Data = all.Sample()
		for _, m := range p.Members {
			if m.StandIns != nil && p.Data != all {
				m.StandIns = frame.Pick(m.StandIns, all.SampleRows())
			}
		}
	}
	if p.HeldOut != nil {
		p.HeldOut = p.HeldOut.Sample()
	}
}

// Handle lets a public type, which embeds it under a private name, show its
// Posterior to this module and to nobody else.
type Handle struct{ inner *Posterior }

// Hold returns a handle on p.
func Hold(p *Posterior) Handle { return Handle{p} }

func (h Handle) open() *Posterior { return h.inner }

// Of returns the Posterior of whatever embeds a Handle.
func Of(holder interface{ open() *Posterior }) *Posterior { return holder.open() }
