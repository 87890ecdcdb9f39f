package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/inexact"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Joint returns the first two moments of the function at the points.
func (p *Posterior) Joint(ctx context.Context, points frame.Points) (*gaussian.Normal, error) {
	if err := p.checkJointSize(points, 1); err != nil {
		return nil, err
	}
	n := points.Len()
	total, spread := make([]float64, n), mat.NewSymDense(n, nil)
	var seen, tolerance float64
	for _, m := range p.weighted() {
		mean, covariance, rounding, err := m.jointWithGaps(ctx, points)
		if err != nil {
			return nil, err
		}
		if m.Limits != nil {
			rounding *= limit(m.Model, mean, covariance)
		} else {
			rounding *= untransform(m.Transform, mean, covariance)
		}
		// A running weighted mean and scatter, which subtracts no large squares.
		shift := mat.NewVecDense(n, nil)
		for i := range total {
			shift.SetVec(i, mean[i]-total[i])
			total[i] += shift.AtVec(i) * (m.Weight / (seen + m.Weight))
		}
		covariance.ScaleSym(m.Weight, covariance)
		spread.AddSym(spread, covariance)
		spread.SymRankOne(spread, m.Weight*seen/(seen+m.Weight), shift)
		seen, tolerance = seen+m.Weight, max(tolerance, rounding)
	}
	return gaussian.New(total, inexact.Covariance{Symmetric: spread, Error: tolerance})
}

// untransform turns the moments of a normal vector into those of its inverse under t,
// and returns how much that may magnify an error in the covariance.
func untransform(t *obs.Transform, mean []float64, covariance *mat.SymDense) (magnification float64) {
	margins := make([]obs.Normal, len(mean))
	for i := range mean {
		margins[i] = obs.Normal{Mean: mean[i], Variance: covariance.At(i, i)}
		mean[i] = t.Mean(margins[i])
		magnification = max(magnification, margins[i].Average(func(z float64) float64 { return 1 / t.Variance(1, t.Inverse(z)) }))
		for j := range i + 1 {
			covariance.SetSym(i, j, t.Covariance(margins[i], margins[j], covariance.At(i, j)))
		}
	}
	return magnification
}

// limit is untransform for a function that has limits too.
func limit(m obs.Model, mean []float64, covariance *mat.SymDense) (magnification float64) {
	series, sd := make([][]float64, len(mean)), make([]float64, len(mean))
	for i := range mean {
		sd[i] = math.Sqrt(max(0, covariance.At(i, i)))
		mean[i], series[i] = m.Hermite(obs.Normal{Mean: mean[i], Variance: sd[i] * sd[i]})
		for j := range i + 1 {
			var sum float64
			if sd[i]*sd[j] > 0 {
				correlation := min(max(covariance.At(i, j)/(sd[i]*sd[j]), -1), 1)
				for k, a := range slices.Backward(series[i]) {
					sum = (sum + a*series[j][k]) * correlation
				}
			}
			covariance.SetSym(i, j, sum)
		}
		if sd[i] > 0 {
			magnification = max(magnification, covariance.At(i, i)/(sd[i]*sd[i]))
		}
	}
	return magnification
}

// Draw returns random functions, one in each row.
func (p *Posterior) Draw(ctx context.Context, points frame.Points, count int, seed uint64) (*mat.Dense, error) {
	if err := p.checkJointSize(points, count); err != nil {
		return nil, err
	}
	members, random := p.weighted(), rand.New(rand.NewPCG(seed, 0))
	rowsOf := make([][]int, len(members))
	for row := range count {
		k := 0
		for u := random.Float64() - members[0].Weight; u > 0 && k < len(members)-1; u -= members[k].Weight {
			k++
		}
		rowsOf[k] = append(rowsOf[k], row)
	}
	all := mat.NewDense(count, points.Len(), nil)
	for k, m := range members {
		if rowsOf[k] == nil {
			continue
		}
		mean, covariance, rounding, err := m.jointWithGaps(ctx, points)
		if err != nil {
			return nil, err
		}
		draws, err := draw(ctx, mean, covariance, rounding, len(rowsOf[k]), random.Uint64())
		if err != nil {
			return nil, err
		}
		draws.Apply(func(_, _ int, v float64) float64 { return m.Function(v) }, draws)
		for i, row := range rowsOf[k] {
			all.SetRow(row, draws.RawRowView(i))
		}
	}
	return all, nil
}

// DrawPrior returns random functions from a kernel's zero-mean prior.
func DrawPrior(ctx context.Context, k cov.Tree, f frame.Frame, count int, seed uint64) (*mat.Dense, error) {
	n := f.X.Len()
	if err := checkJointSize(n, 0, count); err != nil {
		return nil, err
	}
	if k.Name == "" || k.Name == "auto" {
		return nil, errors.New("a prior has no data to choose its kernel; name one, such as matern52")
	}
	compiled, err := cov.Compile(k, f, 1)
	if err != nil {
		return nil, err
	}
	gram := linalg.New(n, n)
	compiled.Start().Gram(ctx, gram, f.X)
	return draw(ctx, make([]float64, n), symmetric(gram), 0, count, seed)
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

func (p *Posterior) checkJointSize(points frame.Points, draws int) error {
	return checkJointSize(points.Len(), min(len(p.Data.Y), 50_000), draws)
}

func checkJointSize(points, training, draws int) error {
	if draws < 1 {
		return errors.New("the number of draws must be at least 1")
	}
	need := 8 * float64(points) * (4*float64(points) + float64(training) + 2*float64(draws))
	if limit := memory.Limit(); need > float64(limit) {
		return fault.TooLarge("%d draws at %d points together need %s of memory, and %s is available; ask for fewer",
			draws, points, memory.Format(int64(min(need, 1e18))), memory.Format(limit))
	}
	return nil
}

// jointWithGaps adds to joint what each row's own gaps hide.
func (m *Member) jointWithGaps(ctx context.Context, x frame.Points) (mean []float64, covariance *mat.SymDense, rounding float64, err error) {
	mean, covariance, rounding, err = m.joint(ctx, x)
	for i := range mean {
		f := m.withGaps(x, i, obs.Normal{Mean: mean[i], Variance: covariance.At(i, i)})
		mean[i] = f.Mean
		covariance.SetSym(i, i, f.Variance)
	}
	return mean, covariance, rounding, err
}

// joint returns the latent mean and covariance, and the covariance's likely
// error: it is a difference of matrices the size of the prior.
func (m *Member) joint(ctx context.Context, x frame.Points) (mean []float64, covariance *mat.SymDense, rounding float64, err error) {
	posterior, ok := m.Posterior.(engine.Joint)
	if !ok {
		return nil, nil, 0, fmt.Errorf("this model (%s likelihood, engine %s) is not one of a single function; fit two classes under the logistic or probit likelihood, numbers or counts", m.Likelihood.Traits().Name, m.Engine)
	}
	n := x.Len()
	mean, prior, lower := make([]float64, n), make([]float64, n), linalg.New(n, n)
	given, x := x, m.encode(x)
	posterior.Joint(ctx, m.seen(given, x), mean, lower)
	m.addBorrowed(mean, 1, x, nil)
	if obs.Adds(m.Likelihood) {
		for i := range mean {
			mean[i] += m.at(x, i)
			for j := 0; j <= i && (m.Moving != nil || m.Effects != nil); j++ {
				lower.Row(i)[j] += m.covariance(x, i, j)
			}
		}
	}
	m.Hyper.Kernel.Diagonal(prior, x)
	return mean, symmetric(lower), 1e-9 * slices.Max(prior), ctx.Err()
}

func symmetric(lower linalg.Matrix) *mat.SymDense {
	lower.Mirror()
	return mat.NewSymDense(lower.Rows, lower.Data)
}
