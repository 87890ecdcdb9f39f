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
		if m.Kernel.Has("matern12") || m.Kernel.Has("white") {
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
			step := m.steps(p.Data.Columns)[d]
			failure = cmp.Or(failure, par.Try(ctx, len(dst.mean), func(i int) (err error) {
				if at := x[d][from+i]; !math.IsNaN(at) { // a gap has no slope
					dst.mean[i], dst.variance[i], err = m.slope(ctx, x, from+i, d, step/m.Encoding.Stretch(d, at))
				}
				return err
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

// steps returns for each input a small part of the shortest distance over which
// the kernel varies. The part, near ε^¼, balances rounding against curvature.
func (m *Member) steps(columns []frame.Column) []float64 {
	const part = 2e-4
	k := m.Hyper.Kernel
	steps := k.Lengths()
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
func (m *Member) slope(ctx context.Context, x frame.Points, row, d int, step float64) (slope, variance float64, err error) {
	// A power of two, no finer than the input's own precision, adds exactly.
	at := x[d][row]
	step = math.Exp2(math.Round(math.Log2(max(step, math.Abs(at)*0x1p-50))))
	stencil := x.Pick(slices.Repeat([]int{row}, 4))
	stencil[d] = []float64{at - step, at + step, at - 2*step, at + 2*step}
	mean, covariance, _, err := m.joint(ctx, stencil)
	if err != nil {
		return 0, 0, err
	}
	untransform(m.Transform, mean, covariance)
	difference := func(i, j int) (slope, variance float64) {
		run := stencil[d][j] - stencil[d][i]
		return (mean[j] - mean[i]) / run, ((covariance.At(i, i) - covariance.At(i, j)) + (covariance.At(j, j) - covariance.At(i, j))) / (run * run)
	}
	near, nearVariance := difference(0, 1)
	far, farVariance := difference(2, 3)
	// The mean's error is of second order in the step. The variance's is of first
	// order under Matérn 3/2, and negligible under smoother kernels.
	return (4*near - far) / 3, max(0, 2*nearVariance-farVariance), nil
}
