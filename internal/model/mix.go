package model

import (
	"context"
	"slices"
	"sync"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// moments are a member's, at some rows: the latent mean and variance, and any variance
// of the noise beyond the likelihood's. They start at zero.
type moments struct{ mean, variance, noise []float64 }

// source fills them in for the rows from and after the given one.
type source func(m *Member, from int, dst moments)

// latentAt is the usual source.
func latentAt(ctx context.Context, x frame.Points) source {
	return func(m *Member, from int, dst moments) {
		m.latent(ctx, x.Slice(from, from+len(dst.mean)), dst)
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
	size := 3 * block * len(members)
	w.moments, w.row = slices.Grow(w.moments[:0], size)[:size], slices.Grow(w.row[:0], len(members))[:len(members)]
	means, variances, noises := w.moments[:size/3], w.moments[size/3:], w.moments[2*size/3:]
	for from := 0; from < n; from += block {
		count := min(block, n-from)
		clear(w.moments)
		for k, m := range members {
			latent(m, from, moments{means[k*block:][:count], variances[k*block:][:count], noises[k*block:][:count]})
		}
		for i := range count {
			if i%256 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			for k, m := range members {
				w.row[k] = obs.Component{Model: m.Model, Weight: m.Weight, Function: obs.Normal{Mean: means[k*block+i], Variance: variances[k*block+i]}, Known: noises[k*block+i]}
			}
			if err := visit(from+i, w.row); err != nil {
				return err
			}
		}
	}
	return nil
}
