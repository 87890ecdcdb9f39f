package model

import (
	"context"
	"slices"
	"sync"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/par"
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

// block holds the members' moments at some rows. It is kept between calls, so that one row
// can be predicted with no allocation.
type block struct {
	members     []*Member
	from, count int
	values      []float64
	row         obs.Mixture
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// visitor is handed a row's predictive distribution, which it may change but must not keep.
type visitor func(row int, y obs.Mixture) error

// pieceRows are visited between two looks at the context.
const pieceRows = 256

// mix visits each of n rows in order.
func (p *Posterior) mix(ctx context.Context, n int, latent source, visit visitor) error {
	return p.eachBlock(n, latent, func(b *block) (err error) {
		b.row = slices.Grow(b.row[:0], len(b.members))[:len(b.members)]
		for piece := 0; piece < b.pieces() && err == nil; piece++ {
			if err = ctx.Err(); err == nil {
				err = b.visit(piece, b.row, visit)
			}
		}
		return err
	})
}

// mixInParallel visits them in any order, and returns the error of the first.
func (p *Posterior) mixInParallel(ctx context.Context, n int, latent source, visit visitor) error {
	return p.eachBlock(n, latent, func(b *block) error {
		return par.Try(ctx, b.pieces(), func(piece int) error { return b.visit(piece, make(obs.Mixture, len(b.members)), visit) })
	})
}

func (p *Posterior) eachBlock(n int, latent source, use func(*block) error) error {
	b := blocks.Get().(*block)
	defer func() {
		b.members = nil
		blocks.Put(b)
	}()
	b.members = p.weighted()
	most := max(pieceRows, (1<<20)/len(b.members)) // bounds the memory of many members
	for b.from = 0; b.from < n; b.from += most {
		b.count = min(most, n-b.from)
		size := 3 * b.count * len(b.members)
		b.values = slices.Grow(b.values[:0], size)[:size]
		clear(b.values)
		for k, m := range b.members {
			latent(m, b.from, b.moments(k))
		}
		if err := use(b); err != nil {
			return err
		}
	}
	return nil
}

func (b *block) pieces() int { return (b.count + pieceRows - 1) / pieceRows }

func (b *block) moments(member int) moments {
	own := b.values[3*b.count*member:]
	return moments{own[:b.count], own[b.count:][:b.count], own[2*b.count:][:b.count]}
}

// visit goes through one piece of the rows. Every answer about a single row comes through here.
func (b *block) visit(piece int, row obs.Mixture, visit visitor) error {
	for i := piece * pieceRows; i < min((piece+1)*pieceRows, b.count); i++ {
		for k, m := range b.members {
			own := b.moments(k)
			row[k] = obs.Component{Model: m.Model, Weight: m.Weight, Function: obs.Normal{Mean: own.mean[i], Variance: own.variance[i]}, Known: own.noise[i]}
		}
		if err := visit(b.from+i, row); err != nil {
			return err
		}
	}
	return nil
}
