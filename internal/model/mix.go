package model

import (
	"context"
	"slices"
	"sync"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// source fills in one member's latent means and variances at the rows from and after
// the given one.
type source func(m *Member, from int, mean, variance []float64)

// latentAt is the usual source.
func latentAt(ctx context.Context, x frame.Points) source {
	return func(m *Member, from int, mean, variance []float64) {
		m.latent(ctx, x.Slice(from, from+len(mean)), mean, variance)
	}
}

// mixWork is kept between calls, so that one row can be predicted with no allocation.
type mixWork struct {
	moments []float64
	row     obs.Mixture
}

var mixWorks = sync.Pool{New: func() any { return new(mixWork) }}

// mix hands the predictive distribution of each of n rows to visit, which may change
// it but must not keep it. Every answer about a single row comes through here.
func (p *Posterior) mix(ctx context.Context, n int, latent source, visit func(row int, y obs.Mixture) error) error {
	members := p.weighted()
	block := min(n, max(256, (1<<20)/len(members))) // bounds the memory of many members
	w := mixWorks.Get().(*mixWork)
	defer mixWorks.Put(w)
	size := 2 * block * len(members)
	w.moments, w.row = slices.Grow(w.moments[:0], size)[:size], slices.Grow(w.row[:0], len(members))[:len(members)]
	means, variances := w.moments[:size/2], w.moments[size/2:]
	for from := 0; from < n; from += block {
		count := min(block, n-from)
		clear(w.moments)
		for k, m := range members {
			latent(m, from, means[k*block:][:count], variances[k*block:][:count])
		}
		for i := range count {
			if i%256 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			for k, m := range members {
				w.row[k] = obs.Component{Model: m.Model, Weight: m.Weight, Function: obs.Normal{Mean: means[k*block+i], Variance: variances[k*block+i]}}
			}
			if err := visit(from+i, w.row); err != nil {
				return err
			}
		}
	}
	return nil
}
