package statespace

import (
	"context"
	"slices"
	"sync"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// posterior is the evidence at once, and the smoother when first needed.
type posterior struct {
	engine.Record
	*run

	mutex sync.Mutex
	both  *smoothed
}

// Condition implements engine.Engine. The posterior is a Regressor, Joint,
// Additive, Splitter and LeaveOneOut.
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
	return &posterior{Record: engine.Record{Reported: report, Saved: engine.State{}}, run: r}, nil
}

// smoothed returns nil only if the context is done.
func (p *posterior) smoothed(ctx context.Context) *smoothed {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.both == nil {
		if both := newSmoothed(ctx, p.run); ctx.Err() == nil {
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
	p.backward(ctx, nil, func(b *block, _ stateMatrix) {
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
	p.marginals(ctx, within(p.terms(), summands...), x, mean, variance)
}

func within(terms []term, summands ...int) []term {
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return !slices.Contains(summands, t.summand) })
}

func (p *posterior) marginals(ctx context.Context, terms []term, x frame.Points, mean, variance []float64) {
	p.visit(ctx, [][]term{terms}, x, func(q *query) { mean[q.place], variance[q.place] = q.mean(), q.variance() })
}

// PartMeans implements engine.Splitter. With the weights at their mean, the rest
// of y is a single column to smooth, and all the parts share the pass.
func (p *posterior) PartMeans(ctx context.Context, x frame.Points, means linalg.Matrix) {
	means.Zero()
	weights := p.information.weights()
	p.addFixed(ctx, weights, x, func(t *term) []float64 { return means.Row(t.summand) })
	if p.moving == nil {
		return
	}
	rest := *p.series
	rest.y = slices.Clone(rest.y)
	simd.Affine(weights, weights, 0, -1)
	p.addFixed(ctx, weights, rest.inputs, func(*term) []float64 { return rest.y })
	m := &model{column: p.column, moving: slices.Clone(p.moving), white: slices.Clone(p.white)}
	m.layOut()
	narrow := posterior{run: &run{model: m, series: &rest, variance: p.variance}}
	narrow.cut(narrow.shortStride())
	if narrow.forward(ctx) != nil {
		return // cancelled, since the same covariances have been filtered before
	}
	var parts [][]term
	for i := range m.moving { // a summand's terms are consecutive
		if i == 0 || m.moving[i].summand != m.moving[i-1].summand {
			parts = append(parts, within(m.moving, m.moving[i].summand))
		}
	}
	narrow.visit(ctx, parts, x, func(q *query) { means.Row(parts[q.part][0].summand)[q.place] += q.mean() })
}

// addFixed adds each fixed term at x, with the given weights, to its destination.
func (m *model) addFixed(ctx context.Context, weights []float64, x frame.Points, dst func(*term) []float64) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		for i := range m.fixed {
			t := &m.fixed[i]
			features, release := engine.Scratch(t.width, to-from)
			t.evaluate(features, x.Slice(from, to), -1, noSlot)
			for j, weight := range weights[t.row-len(m.observed):][:t.width] {
				simd.Axpy(dst(t)[from:to], weight, features.Row(j))
			}
			release()
		}
	})
}
