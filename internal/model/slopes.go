package model

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Slopes returns the mean and the standard deviation of the function's derivative in each input.
func (p *Posterior) Slopes(ctx context.Context, x frame.Points) (mean, sd *mat.Dense, err error) {
	for _, m := range p.weighted() {
		if m.isRough() && m.Encoding == nil {
			return nil, nil, errors.New("a function with a matern12 or white term is too rough to have slopes; fit matern32 or a smoother kernel")
		}
		if m.Moving != nil {
			return nil, nil, errors.New("a moving average is too rough to have slopes; use the average mean, or the linear one")
		}
	}
	mean, sd = mat.NewDense(x.Len(), len(x), nil), mat.NewDense(x.Len(), len(x), nil)
	for d := 0; d < len(x) && err == nil; d++ {
		if p.Data.Columns[d].IsCategory() {
			continue
		}
		var failure error
		slopes := func(m *Member, from int, dst moments) {
			var chord float64
			if m.isRough() {
				_, spread := frame.Moments(m.encode(p.Data.X)[d])
				chord = chordSpreads * cmp.Or(spread, 1)
			}
			failure = cmp.Or(failure, par.Try(ctx, len(dst.mean), func(i int) error {
				if !math.IsNaN(x[d][from+i]) { // a gap has no slope
					slope, err := m.slope(ctx, x.Slice(from+i, from+i+1), d, chord)
					dst.mean[i], dst.variance[i] = slope.Mean, slope.Variance
					return err
				}
				return nil
			}))
		}
		err = p.mix(ctx, x.Len(), slopes, func(i int, slope obs.Mixture) error {
			for k := range slope {
				slope[k].Transform, slope[k].Limits = obs.None, nil // those are of the function's value
			}
			centre, spread := slope.Latent()
			mean.Set(i, d, centre)
			sd.Set(i, d, spread)
			return cmp.Or(failure, checkOverflow("slope", i, centre, spread))
		})
	}
	return mean, sd, err
}

func (m *Member) isRough() bool { return m.Kernel.Has("matern12") || m.Kernel.Has("white") }

// chordSpreads is how far a chord reaches each way. A rough function has only chords,
// which must be long to say much.
const chordSpreads = 0.2

// slope is that in input d at one point, or that of the chord if one is given.
func (m *Member) slope(ctx context.Context, x frame.Points, d int, chord float64) (slope obs.Normal, err error) {
	encoded, stretch := m.encode(x), m.Encoding.Stretch(d, x[d][0])
	mean, covariance := make([]float64, 2), linalg.New(2, 2)
	posterior, analytic := m.Posterior.(engine.Differentiator)
	switch {
	case chord > 0:
		mean, covariance, err = m.difference(ctx, x, d, chord/stretch)
	case analytic:
		posterior.Derivative(ctx, encoded, d, mean, covariance)
		if obs.Adds(m.Likelihood) {
			mean[0], covariance.Row(0)[0] = mean[0]+m.at(encoded, 0), covariance.At(0, 0)+m.covariance(encoded, 0, 0)
		}
		mean[1], covariance.Row(1)[0], covariance.Row(1)[1] = stretch*mean[1], stretch*covariance.At(1, 0), stretch*stretch*covariance.At(1, 1)
	default:
		mean, covariance, err = m.limit(ctx, x, d)
	}
	if err != nil {
		return slope, err
	}
	value := obs.Normal{Mean: mean[0], Variance: max(0, covariance.At(0, 0)) + m.Encoding.Hidden(x, 0) - m.averaged(x, 0)}
	return m.Slope(value, obs.Normal{Mean: mean[1], Variance: max(0, covariance.At(1, 1))}, covariance.At(1, 0)), nil
}

// difference is engine.Differentiator's Derivative for the chord that reaches a step each way.
func (m *Member) difference(ctx context.Context, x frame.Points, d int, step float64) ([]float64, linalg.Matrix, error) {
	at, stencil := x[d][0], x.Pick([]int{0, 0, 0})
	stencil[d] = []float64{at, at - step, at + step}
	f, c, _, err := m.joint(ctx, stencil)
	if err != nil {
		return nil, linalg.Matrix{}, err
	}
	run := stencil[d][2] - stencil[d][1]
	variance := (c.At(1, 1) - c.At(1, 2)) + (c.At(2, 2) - c.At(1, 2))
	return []float64{f[0], (f[2] - f[1]) / run}, linalg.View([]float64{c.At(0, 0), 0, (c.At(0, 2) - c.At(0, 1)) / run, variance / (run * run)}, 2, 2), nil
}

// limit extrapolates from two short chords, for an engine that has no covariances with its
// rows to differentiate. That leaves about 1e-7 of the prior variance as error.
func (m *Member) limit(ctx context.Context, x frame.Points, d int) ([]float64, linalg.Matrix, error) {
	const part = 2e-4 // of the distance over which the prior varies; near ε^¼
	encoded, k, prior := m.encode(x), m.Hyper.Kernel, linalg.New(2, 2)
	k.Derivative(linalg.New(2, 1), prior, encoded, encoded, d)
	reach := k.Kernel.Columns[d].Spread
	if own := math.Sqrt(prior.At(0, 0) / prior.At(1, 1)); own > 0 {
		reach = min(reach, own)
	}
	// A power of two, no finer than the input's own precision, adds exactly.
	step := math.Exp2(math.Round(math.Log2(max(part*reach/m.Encoding.Stretch(d, x[d][0]), math.Abs(x[d][0])*0x1p-50))))
	mean, covariance, err := m.difference(ctx, x, d, step)
	farMean, far, farErr := m.difference(ctx, x, d, 2*step)
	if err = cmp.Or(err, farErr); err == nil {
		// The mean's error is of second order in the step. The variance's is of first
		// order under Matérn 3/2, and negligible under smoother kernels.
		mean[1], covariance.Row(1)[1] = (4*mean[1]-farMean[1])/3, 2*covariance.At(1, 1)-far.At(1, 1)
	}
	return mean, covariance, err
}
