package site

import (
	"context"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Moments visits each of at most engine.BlockRows points with the mean and the
// full covariance of its classes' latent values.
type Moments func(ctx context.Context, x frame.Points, visit func(i int, mean []float64, covariance linalg.Matrix))

// Softmax returns the Classifier that averages the softmax over the moments.
// With two classes it is also the Regressor of their difference, the log odds.
func Softmax(classes int, moments Moments, record engine.Record) engine.Posterior {
	p := &softmax{record, moments, obs.NewSoftmaxAverage(classes)}
	if classes == 2 {
		return logOdds{p}
	}
	return p
}

type softmax struct {
	engine.Record
	moments Moments
	average obs.SoftmaxAverage
}

func (p *softmax) Probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		average := p.average.Func()
		p.moments(ctx, x.Slice(from, to), func(i int, mean []float64, covariance linalg.Matrix) {
			average(dst.Row(from+i), mean, covariance)
		})
	})
}

type logOdds struct{ *softmax }

func (p logOdds) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		p.moments(ctx, x.Slice(from, to), func(i int, means []float64, covariance linalg.Matrix) {
			mean[from+i], variance[from+i] = obs.Contrast(means, covariance)
		})
	})
}

// Inner sets dst, in full, to the inner products of a few long rows.
func Inner(dst, rows linalg.Matrix) {
	for c := range rows.Rows {
		for d := range c + 1 {
			dst.Set(c, d, simd.Dot(rows.Row(c), rows.Row(d)))
		}
	}
	dst.Mirror()
}
