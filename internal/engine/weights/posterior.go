package weights

import (
	"context"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
)

type posterior struct {
	design.Linear
	hyper    engine.Hyper
	prior    *affine
	summary  design.Summary
	evidence float64
}

// withRows is a posterior that still has all its rows.
type withRows struct {
	*posterior
	rows engine.Rows
}

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	summary, err := e.Summarize(ctx, h, rows)
	if err != nil {
		return nil, err
	}
	features, err := expand(h.Kernel)
	if err != nil {
		return nil, err
	}
	p := posterior{Linear: design.Linear{Features: features}, hyper: h, summary: summary}
	if p.prior, err = e.Prior.over(features); err != nil {
		return nil, err
	}
	return p.solved(ctx, rows)
}

// Restore implements engine.Engine. The state holds the summary and the prior.
func (Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	features, err := expand(h.Kernel)
	if err != nil {
		return nil, err
	}
	p := posterior{Linear: design.Linear{Features: features}, hyper: h}
	if p.summary, err = design.RestoreSummary(state, len(features.SD)); err != nil {
		return nil, err
	}
	if p.prior, err = restoreAffine(state, len(features.SD)); err != nil {
		return nil, err
	}
	return p.solved(ctx, rows)
}

// solved returns a copy of p whose weights and evidence agree with its summary. The
// rows may be any sample of those summarized; only with all is it an engine.LeaveOneOut.
func (p posterior) solved(ctx context.Context, rows engine.Rows) (engine.Posterior, error) {
	s, err := solve(ctx, p.Features, p.prior, p.summary)
	if err != nil {
		return nil, err
	}
	p.Linear, p.evidence = s.weights(ctx, p.prior), s.evidence
	if n := len(rows.Y); n > 0 && n == p.summary.Count {
		return withRows{&p, rows}, ctx.Err()
	}
	return &p, ctx.Err()
}

func (p *posterior) Report() engine.Report {
	return engine.Report{LogEvidence: p.evidence, Kind: engine.Exact}
}

func (p *posterior) State() engine.State {
	state := p.summary.State()
	p.prior.save(state)
	return state
}

// Update implements engine.Updater, in O(p²) a row and O(p³) a call. The result
// keeps no rows, so its size never grows.
func (p *posterior) Update(ctx context.Context, more engine.Rows) (engine.Posterior, error) {
	added, err := Engine{}.Summarize(ctx, p.hyper, more)
	if err != nil {
		return nil, err
	}
	next := *p
	next.summary = p.summary.Merge(added)
	return next.solved(ctx, engine.Rows{})
}

// LeaveOneOut implements engine.LeaveOneOut. A row of noise variance v and
// latent variance s has leverage s/v, and leaving it out divides its residual by
// 1 − s/v.
func (p withRows) LeaveOneOut(ctx context.Context, mean, variance []float64) {
	const least = 1e-15 // below this, 1 − s/v is rounding
	p.Latent(ctx, p.rows.X, mean, variance)
	for i, y := range p.rows.Y {
		v := p.hyper.Variance(p.rows, i)
		rest := max(1-variance[i]/v, least)
		mean[i], variance[i] = y-(y-mean[i])/rest, v/rest
	}
}
