// Package generative classifies by Bayes' theorem, with a Gaussian density of the
// inputs in each class and a prior from the classes' sizes. A category is
// independent of the other inputs given the class. It uses no kernel.
//
// Covariances are shrunk by imagined rows, so that a class of one, or more
// columns than rows, still gives a density. For d numeric columns, the pooled
// covariance has √d rows' worth of its own diagonal added, and a class's own has
// d + 1 rows' worth of the pooled one. Fitting costs nd² + Cd³ flops.
package generative

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Engine is quadratic discriminant analysis, or linear if the covariance is Shared.
type Engine struct {
	Shared bool
}

// Memory implements engine.Engine.
func (Engine) Memory(_ *cov.Function, rows engine.Rows) int64 {
	n, d, classes := int64(len(rows.Y)), int64(len(rows.X)), int64(rows.Classes)
	return 8 * ((classes+1)*d*d + n*(3*d+classes))
}

// Objective implements engine.Engine. No hyperparameter moves it.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	return func(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
		clear(grad)
		return e.evidence(ctx, h.Kernel.Kernel.Columns, rows)
	}
}

// evidence stands in for log p(labels | inputs) by the chain rule: each batch of
// rows is predicted from those before it, in a fixed shuffle. Batches grow by a
// quarter, so the whole costs about five fits.
func (e Engine) evidence(ctx context.Context, columns []frame.Column, rows engine.Rows) (float64, error) {
	n := len(rows.Y)
	order := rand.New(rand.NewPCG(1, 1)).Perm(n)
	// Until a class could have been seen twice, the classes are a guess.
	from := min(n, 2*rows.Classes)
	sum := -float64(from) * math.Log(float64(rows.Classes))
	for from < n {
		to := min(n, from+1+from/4)
		d, err := e.estimate(ctx, columns, rows.Pick(order[:from]))
		if err != nil {
			return 0, err
		}
		next, p := rows.Pick(order[from:to]), linalg.New(to-from, rows.Classes)
		d.Probabilities(ctx, next.X, p)
		for i, y := range next.Y {
			// An early Gaussian can be absurdly sure. No class is rarer than one
			// not yet seen.
			unseen := 1 / float64(from+rows.Classes)
			sum += math.Log((1-unseen)*p.At(i, int(y)) + unseen/float64(rows.Classes))
		}
		from = to
	}
	return sum, ctx.Err()
}

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	evidence, err := e.Objective(rows)(ctx, h, nil)
	if err != nil {
		return nil, err
	}
	return e.Restore(ctx, h, rows, engine.State{"evidence": {evidence}})
}

// Restore implements engine.Engine.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	evidence, errState := state.Take("evidence", 1)
	d, errFit := e.estimate(ctx, h.Kernel.Kernel.Columns, rows)
	if err := errors.Join(errState, errFit); err != nil {
		return nil, err
	}
	report := engine.Report{LogEvidence: evidence[0], Kind: engine.Approximate, Kernelless: true}
	return posterior{d, engine.Record{Reported: report, Saved: state}}, nil
}

type posterior struct {
	*densities
	engine.Record
}

// Probabilities implements engine.Classifier.
func (d *densities) Probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		block := x.Slice(from, to)
		z := d.standardise(block)
		residuals := z.Clone()
		for c, class := range d.classes {
			residuals.CopyFrom(z)
			for i := range z.Rows {
				simd.Axpy(residuals.Row(i), -1, class.mean)
			}
			linalg.SolveRows(ctx, class.factor, linalg.Plain, residuals)
			for i := range z.Rows {
				score := class.logWeight - simd.Dot(residuals.Row(i), residuals.Row(i))/2
				for _, category := range d.categories {
					score += category.logShare(c, block[category.column][i])
				}
				dst.Set(from+i, c, score)
			}
		}
		for i := from; i < to; i++ {
			obs.Softmax(dst.Row(i))
		}
	})
}
