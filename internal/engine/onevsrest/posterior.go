package onevsrest

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

type posterior struct {
	members    []Member
	likelihood obs.Site
	powers     powers
}

// complete lets a single member's latent function show through, and the members'
// doing without their rows.
func (p *posterior) complete() engine.Posterior {
	summariser, summarises := p.members[0].(engine.Summariser)
	switch two := (twoClasses{p, p.members[0]}); {
	case len(p.members) == 1 && summarises:
		return struct {
			twoClasses
			engine.Summariser
		}{two, summariser}
	case len(p.members) == 1:
		return two
	case summarises:
		return struct {
			*posterior
			engine.Summariser
		}{p, summariser}
	}
	return p
}

type twoClasses struct {
	*posterior
	function
}

// Functions returns the members.
func (p *posterior) Functions() []engine.Posterior {
	functions := make([]engine.Posterior, len(p.members))
	for c, member := range p.members {
		functions[c] = member
	}
	return functions
}

func (p *posterior) Report() engine.Report {
	report := engine.Report{Kind: engine.Approximate}
	for _, member := range p.members {
		own := member.Report()
		report.LogEvidence += own.LogEvidence
		report.Jitter, report.Unsettled = max(report.Jitter, own.Jitter), report.Unsettled || own.Unsettled
		report.Warnings = slices.Compact(append(report.Warnings, own.Warnings...))
		if len(p.members) == 1 {
			report.Kind = own.Kind
		}
	}
	return report
}

func (p *posterior) State() engine.State {
	state := engine.State{"powers": p.powers[:]}
	for c, member := range p.members {
		for name, values := range member.State() {
			state[prefix(c)+name] = values
		}
	}
	return state
}

// latents fills in a row of moments for each member.
func (p *posterior) latents(ctx context.Context, x frame.Points, mean, variance linalg.Matrix) {
	var duals []*engine.Dual
	for c, member := range p.members {
		if dense, ok := member.(interface{ AsDual() *engine.Dual }); ok && len(p.members) > 1 {
			duals = append(duals, dense.AsDual())
		} else {
			member.Latent(ctx, x, mean.Row(c), variance.Row(c))
		}
	}
	if duals != nil {
		engine.Latents(ctx, duals, x, mean, variance)
	}
}

// Probabilities implements engine.Classifier.
func (p *posterior) Probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		mean, variance := linalg.New(len(p.members), to-from), linalg.New(len(p.members), to-from)
		p.latents(ctx, x.Slice(from, to), mean, variance)
		claims := claimsOf(p.likelihood, mean, variance)
		for i := range to - from {
			claims.combine(dst.Row(from+i), p.powers, i)
		}
	})
}
