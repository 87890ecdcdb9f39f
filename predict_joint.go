package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/mixture"
	"github.com/ockham-gp/ockham/internal/num/inexact"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/kernel"
)

// Joint returns the mean and covariance of the function at the rows of x,
// without the noise. For a mixture or a log transform, where the posterior is
// not Gaussian, they are still its exact first two moments. It takes O(m²)
// memory for m rows.
func (p *Posterior) Joint(ctx context.Context, x mat.Matrix) (*gaussian.Normal, error) {
	points, err := p.jointPoints(x, 1)
	if err != nil {
		return nil, err
	}
	n := points.Len()
	total, spread := make([]float64, n), mat.NewSymDense(n, nil)
	var seen, tolerance float64
	for _, m := range p.weighted() {
		mean, covariance, rounding, err := m.joint(ctx, points)
		if err != nil {
			return nil, err
		}
		if m.log {
			rounding *= exponentiate(mean, covariance)
		}
		// A running weighted mean and scatter, which subtracts no large squares.
		shift := mat.NewVecDense(n, nil)
		for i := range total {
			shift.SetVec(i, mean[i]-total[i])
			total[i] += shift.AtVec(i) * (m.weight / (seen + m.weight))
		}
		covariance.ScaleSym(m.weight, covariance)
		spread.AddSym(spread, covariance)
		spread.SymRankOne(spread, m.weight*seen/(seen+m.weight), shift)
		seen, tolerance = seen+m.weight, max(tolerance, rounding)
	}
	return gaussian.New(total, inexact.Covariance{Symmetric: spread, Error: tolerance})
}

// exponentiate turns the moments of log f into those of f, and returns how much
// that magnifies an error in the covariance.
func exponentiate(mean []float64, covariance *mat.SymDense) (magnification float64) {
	for i := range mean {
		var variance float64
		mean[i], variance = mixture.Component{Mean: mean[i], Variance: covariance.At(i, i), Log: true}.Moments()
		magnification = max(magnification, mean[i]*mean[i]+variance)
		for j := range i + 1 {
			covariance.SetSym(i, j, mean[i]*mean[j]*math.Expm1(covariance.At(i, j)))
		}
	}
	return magnification
}

// DrawOptions say which random functions to draw. The zero value works.
type DrawOptions struct {
	// Count is how many; one if zero.
	Count int
	// Seed chooses them. The same seed gives the same functions.
	Seed uint64
	// Inputs, for DrawPrior alone, describes the columns of x. By default they are
	// plain numbers named x1, x2 and so on.
	Inputs []dataset.Column
}

// Draw returns functions from the posterior, one in each row, at the rows of x.
// For a classifier or counts they are of the latent function. It takes O(m³)
// time for m rows of x.
func (p *Posterior) Draw(ctx context.Context, x mat.Matrix, options DrawOptions) (*mat.Dense, error) {
	if options.Inputs != nil {
		return nil, errors.New("a posterior is drawn on the inputs that it was fitted to; leave Inputs out")
	}
	count := cmp.Or(options.Count, 1)
	points, err := p.jointPoints(x, count)
	if err != nil {
		return nil, err
	}
	members, random := p.weighted(), rand.New(rand.NewPCG(options.Seed, 0))
	rowsOf := make([][]int, len(members))
	for row := range count {
		k := 0
		for u := random.Float64() - members[0].weight; u > 0 && k < len(members)-1; u -= members[k].weight {
			k++
		}
		rowsOf[k] = append(rowsOf[k], row)
	}
	all := mat.NewDense(count, points.Len(), nil)
	for k, m := range members {
		if rowsOf[k] == nil {
			continue
		}
		mean, covariance, rounding, err := m.joint(ctx, points)
		if err != nil {
			return nil, err
		}
		draws, err := draw(ctx, mean, covariance, rounding, len(rowsOf[k]), random.Uint64())
		if err != nil {
			return nil, err
		}
		if m.log {
			draws.Apply(func(_, _ int, v float64) float64 { return math.Exp(v) }, draws)
		}
		for i, row := range rowsOf[k] {
			all.SetRow(row, draws.RawRowView(i))
		}
	}
	return all, nil
}

// DrawPrior returns functions from a kernel's zero-mean prior, one in each row,
// at the rows of x. A scale that was left out makes the function about 1 in
// size, and other values come from the spread of x.
func DrawPrior(ctx context.Context, k kernel.Kernel, x mat.Matrix, options DrawOptions) (*mat.Dense, error) {
	points, err := checkedPoints(x, options.Inputs)
	if err != nil {
		return nil, err
	}
	n, count := points.Len(), cmp.Or(options.Count, 1)
	if err := checkJointSize(n, 0, count); err != nil {
		return nil, err
	}
	if name := treeOf(k).Name; name == "" || name == "auto" {
		return nil, errors.New("a prior has no data to choose its kernel; name one, such as matern52")
	}
	compiled, err := cov.Compile(treeOf(k), frame.New(points, options.Inputs), 1)
	if err != nil {
		return nil, err
	}
	gram := linalg.New(n, n)
	compiled.At(param.Starts(compiled.Slots)).Gram(ctx, gram, points)
	return draw(ctx, make([]float64, n), symmetric(gram), 0, count, options.Seed)
}

// draw returns when the context is done, leaving a large factorisation, which
// cannot be interrupted, to end by itself.
func draw(ctx context.Context, mean []float64, covariance *mat.SymDense, rounding float64, count int, seed uint64) (*mat.Dense, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var draws *mat.Dense
	done := make(chan error, 1)
	go func() {
		normal, err := gaussian.New(mean, inexact.Covariance{Symmetric: covariance, Error: rounding})
		if err == nil {
			draws, err = normal.Draw(count, seed)
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		return draws, err
	}
}

func (p *Posterior) jointPoints(x mat.Matrix, draws int) (frame.Points, error) {
	points, err := p.data.points(x)
	if err != nil {
		return nil, err
	}
	return points, checkJointSize(points.Len(), min(len(p.data.y), 50_000), draws)
}

func checkJointSize(points, training, draws int) error {
	if draws < 1 {
		return errors.New("the number of draws must be at least 1")
	}
	need := 8 * float64(points) * (4*float64(points) + float64(training) + 2*float64(draws))
	if limit := memory.Limit(); need > float64(limit) {
		return fmt.Errorf("%d draws at %d points together need %s of memory, and %s is available; ask for fewer",
			draws, points, memory.Format(int64(min(need, 1e18))), memory.Format(limit))
	}
	return nil
}

// joint returns the latent mean and covariance, and the covariance's likely
// error: it is a difference of matrices the size of the prior.
func (m *member) joint(ctx context.Context, x frame.Points) (mean []float64, covariance *mat.SymDense, rounding float64, err error) {
	posterior, ok := m.posterior.(engine.Joint)
	if !ok {
		return nil, nil, 0, fmt.Errorf("this model (%s likelihood, engine %s) is not one of a single function; fit two classes under the logistic or probit likelihood, numbers or counts", m.likelihood, m.engine)
	}
	n := x.Len()
	mean, prior, lower := make([]float64, n), make([]float64, n), linalg.New(n, n)
	posterior.Joint(ctx, x, mean, lower)
	if m.likelihood == Gaussian {
		for i := range mean {
			mean[i] += m.at(x, i)
			for j := 0; j <= i && m.moving != nil; j++ {
				lower.Row(i)[j] += m.covariance(x, i, j)
			}
		}
	}
	m.hyper.Kernel.Diagonal(prior, x)
	return mean, symmetric(lower), 1e-9 * slices.Max(prior), ctx.Err()
}

func symmetric(lower linalg.Matrix) *mat.SymDense {
	lower.Mirror()
	return mat.NewSymDense(lower.Rows, lower.Data)
}
