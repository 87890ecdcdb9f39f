package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/mixture"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Slopes is the posterior of the function's derivatives, with a row for each
// row asked about and a column for each input. A date's slope is per year, and
// a category's column is zero.
type Slopes struct {
	Mean, SD *mat.Dense
}

// Slopes differentiates the function in each input: the latent function, for
// two classes or counts. A kernel with a matern12 or white term has no
// derivative, and is refused.
//
// The derivative is the limit of a difference of two function values, which
// have a joint normal posterior under every engine. Two step sizes extrapolate
// to that limit, leaving about 1e-7 of the prior variance as error.
func (p *Posterior) Slopes(ctx context.Context, x mat.Matrix) (*Slopes, error) {
	points, err := p.data.points(x)
	if err != nil {
		return nil, err
	}
	members := p.weighted()
	steps := make([][]float64, len(members))
	for k, m := range members {
		if m.kernel.Any(func(leaf cov.Tree) bool { return leaf.Name == "matern12" }) || hasWhite(m.kernel) {
			return nil, errors.New("a function with a matern12 or white term is too rough to have slopes; fit matern32 or a smoother kernel")
		}
		if m.moving != nil {
			return nil, errors.New("a moving average is too rough to have slopes; use the average mean, or the linear one")
		}
		steps[k] = m.steps(p.data.Columns)
	}
	n, width := points.Len(), len(points)
	s, failures := &Slopes{mat.NewDense(n, width, nil), mat.NewDense(n, width, nil)}, make([]error, n)
	par.For(ctx, n, func(i int) {
		slope := make(mixture.Mixture, len(members))
		for d, column := range p.data.Columns {
			if column.IsCategory() {
				continue
			}
			for k, m := range members {
				if slope[k], failures[i] = m.slope(ctx, points, i, d, steps[k][d]); failures[i] != nil {
					return
				}
			}
			mean, sd := slope.Moments()
			if !finite(mean, sd) {
				failures[i] = fmt.Errorf("the slope for row %d overflows; its inputs are too far from the training data", i+1)
			}
			s.Mean.Set(i, d, mean)
			s.SD.Set(i, d, sd)
		}
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
		return nil, err
	}
	return s, nil
}

// steps returns for each input a small part of the shortest distance over which
// the kernel varies. The part, near ε^¼, balances rounding against curvature.
func (m *member) steps(columns []frame.Column) []float64 {
	const part = 2e-4
	k := m.hyper.Kernel
	steps := k.Lengths()
	for _, leaf := range k.Root.Leaves() {
		for i, d := range leaf.Columns {
			switch leaf.Name {
			case "periodic":
				steps[d] = min(steps[d], k.Value(leaf, "period", i)*min(1, k.Value(leaf, "length", i))/(2*math.Pi))
			case "before", "after":
				steps[d] = min(steps[d], k.Value(leaf, "width", 0))
			case "rbf", "matern32", "matern52", "rq":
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

func (m *member) slope(ctx context.Context, x frame.Points, row, d int, step float64) (mixture.Component, error) {
	// A power of two, no finer than the input's own precision, adds exactly.
	at := x[d][row]
	step = math.Exp2(math.Round(math.Log2(max(step, math.Abs(at)*0x1p-50))))
	stencil := x.Pick(slices.Repeat([]int{row}, 4))
	stencil[d] = []float64{at - step, at + step, at - 2*step, at + 2*step}
	mean, covariance, _, err := m.joint(ctx, stencil)
	if err != nil {
		return mixture.Component{}, err
	}
	difference := func(i, j int) (slope, variance float64) {
		run := stencil[d][j] - stencil[d][i]
		return (mean[j] - mean[i]) / run, ((covariance.At(i, i) - covariance.At(i, j)) + (covariance.At(j, j) - covariance.At(i, j))) / (run * run)
	}
	near, nearVariance := difference(0, 1)
	far, farVariance := difference(2, 3)
	// The mean's error is of second order in the step. The variance's is of first
	// order under Matérn 3/2, and negligible under smoother kernels.
	c := mixture.Component{Weight: m.weight, Mean: (4*near - far) / 3, Variance: max(0, 2*nearVariance-farVariance)}
	if m.log {
		// y′ = g′·exp g, for jointly normal g and g′.
		level, spread := (mean[0]+mean[1])/2, (covariance.At(0, 0)+covariance.At(1, 1))/2
		cross := (covariance.At(1, 1) - covariance.At(0, 0)) / (4 * step)
		size, once, twice := math.Exp(level+spread/2), c.Mean+cross, c.Mean+2*cross
		c.Mean, c.Variance = size*once, size*size*max(0, math.Exp(spread)*(c.Variance+twice*twice)-once*once)
	}
	return c, nil
}
