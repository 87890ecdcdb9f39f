package statespace

import (
	"context"
	"slices"
	"sync"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// posterior is the evidence at once, and the smoother when first needed.
type posterior struct {
	engine.Record
	*run
	slots int

	mutex sync.Mutex
	both  *smoothed
}

// Condition implements engine.Engine. The posterior is a Regressor, Joint,
// Additive and LeaveOneOut.
func (Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	m, err := lower(h.Kernel)
	if err != nil {
		return nil, err
	}
	r, err := solve(ctx, m, newSeries(rows, m.column), h)
	if err != nil {
		return nil, err
	}
	report := engine.Report{LogEvidence: r.evidence, Kind: engine.Exact, Jitter: r.jitter}
	return &posterior{Record: engine.Record{Reported: report, Saved: engine.State{}}, run: r, slots: len(h.Kernel.Theta)}, nil
}

// smoothed returns nil only if the context is done.
func (p *posterior) smoothed(ctx context.Context) *smoothed {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.both == nil {
		if both := newSmoothed(ctx, p.run, p.slots); ctx.Err() == nil {
			p.both = both
		}
	}
	return p.both
}

// Restore implements engine.Engine. Filtering again is quicker than reading.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, _ engine.State) (engine.Posterior, error) {
	return e.Condition(ctx, h, rows)
}

// LeaveOneOut implements engine.LeaveOneOut. The derivative of the evidence in
// a row's variance is ½(αᵢ² − K⁻¹ᵢᵢ), and the row's error is αᵢ/K⁻¹ᵢᵢ.
func (p *posterior) LeaveOneOut(ctx context.Context, mean, variance []float64) {
	p.backward(ctx, make([]float64, p.slots), func(b *block, _ stateMatrix) {
		for t, minusAlpha := range p.filtered(b.adjoint).Row(p.weights) {
			i := b.from + t
			if p.series.order != nil {
				i = p.series.order[i]
			}
			variance[i] = 1 / (minusAlpha*minusAlpha - 2*b.byVariance[t])
			mean[i] = p.series.y[b.from+t] + minusAlpha*variance[i]
		}
	})
}

// Latent implements engine.Regressor.
func (p *posterior) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	p.marginals(ctx, p.terms(), x, mean, variance)
}

// Part implements engine.Additive.
func (p *posterior) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	chosen := slices.DeleteFunc(p.terms(), func(t term) bool { return !slices.Contains(summands, t.summand) })
	p.marginals(ctx, chosen, x, mean, variance)
}

func (p *posterior) marginals(ctx context.Context, terms []term, x frame.Points, mean, variance []float64) {
	if s := p.smoothed(ctx); s != nil {
		s.visit(ctx, terms, x, func(q *query) { mean[q.place], variance[q.place] = q.mean(), q.variance() })
	}
}
