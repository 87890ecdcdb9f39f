package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Slopes returns the mean and the standard deviation of the function's derivative in
// each input. The derivative is the limit of a difference of two function values,
// which have a joint posterior under every engine.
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
			step := m.steps(p.Data.X)[d]
			failure = cmp.Or(failure, par.Try(ctx, len(dst.mean), func(i int) error {
				if at := x[d][from+i]; !math.IsNaN(at) { // a gap has no slope
					slope, err := m.slope(ctx, x, from+i, d, step/m.Encoding.Stretch(d, at))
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

// steps returns for each input a small part of the shortest distance over which
// the kernel varies. The part, near ε^¼, balances rounding against curvature. A rough
// function has only chords, which must be long to say much.
func (m *Member) steps(training frame.Points) []float64 {
	const part, chord = 2e-4, 0.2 // the second in spreads, each way
	k := m.Hyper.Kernel
	steps, columns := k.Lengths(), k.Kernel.Columns
	if m.isRough() {
		for d, values := range m.encode(training) {
			_, spread := frame.Moments(values)
			steps[d] = chord * cmp.Or(spread, 1)
		}
		return steps
	}
	for _, leaf := range k.Root.Leaves() {
		for i, d := range leaf.Columns {
			switch {
			case leaf.IsRadial():
			case leaf.Name == "periodic":
				steps[d] = min(steps[d], k.Value(leaf, "period", i)*min(1, k.Value(leaf, "length", i))/(2*math.Pi))
			case leaf.Name == "before" || leaf.Name == "after":
				steps[d] = min(steps[d], k.Value(leaf, "width", 0))
			default:
				steps[d] = min(steps[d], columns[d].Spread)
			}
		}
	}
	for d := range steps {
		steps[d] = part * min(steps[d], 100*columns[d].Spread)
	}
	return steps
}

// slope extrapolates from two step sizes, leaving about 1e-7 of the prior variance as error.
func (m *Member) slope(ctx context.Context, x frame.Points, row, d int, step float64) (obs.Normal, error) {
	// A power of two, no finer than the input's own precision, adds exactly.
	at := x[d][row]
	if step = max(step, math.Abs(at)*0x1p-50); !m.isRough() {
		step = math.Exp2(math.Round(math.Log2(step)))
	}
	stencil := x.Pick(slices.Repeat([]int{row}, 5))
	stencil[d] = []float64{at, at - step, at + step, at - 2*step, at + 2*step}
	mean, covariance, _, err := m.joint(ctx, stencil)
	if err != nil {
		return obs.Normal{}, err
	}
	difference := func(i, j int) obs.Normal {
		run := stencil[d][j] - stencil[d][i]
		variance := (covariance.At(i, i) - covariance.At(i, j)) + (covariance.At(j, j) - covariance.At(i, j))
		return obs.Normal{Mean: (mean[j] - mean[i]) / run, Variance: max(0, variance/(run*run))}
	}
	// The mean's error is of second order in the step. The variance's is of first
	// order under Matérn 3/2, and negligible under smoother kernels.
	derivative, far := difference(1, 2), difference(3, 4)
	if !m.isRough() {
		derivative = obs.Normal{Mean: (4*derivative.Mean - far.Mean) / 3, Variance: max(0, 2*derivative.Variance-far.Variance)}
	}
	value := obs.Normal{Mean: mean[0], Variance: max(0, covariance.At(0, 0)) + m.Encoding.Hidden(x, row) - m.averaged(x, row)}
	return m.Slope(value, derivative, (covariance.At(0, 2)-covariance.At(0, 1))/(2*step)), nil
}
