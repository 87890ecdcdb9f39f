package model

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Surprise is how many standard deviations a training row lies from what the best member
// predicts from the other rows. It is 0 if there is no closed form for that.
func (p *Posterior) Surprise(ctx context.Context, row int) float64 {
	m := p.Best()
	if _, closed := m.Posterior.(engine.LeaveOneOut); !closed || !obs.Adds(m.Likelihood) || len(p.Data.Y) < 2 {
		return 0
	}
	if z := (obs.Mixture{m.Cavities(ctx, p.Data)[row]}).StandardScore(p.Data.Y[row]); frame.Finite(z) {
		return z
	}
	return 0
}

// Past gives the errors of forecasts from each of a series' recent rows, at the best member's
// hyperparameters. With the rows' covariance as LLᵀ, the targets are L times independent
// innovations, and a forecast's error is the part that those after its origin contribute.
type Past struct {
	times, innovations []float64
	factor             linalg.Matrix
}

// Past is empty unless the noise is additive.
func (p *Posterior) Past(ctx context.Context) Past {
	const mostRows = 500 // since the cost is cubic
	m, order := p.Best(), frame.Ascending(p.Data.X[0])
	rows, err := m.Rows(p.Data)
	if err != nil || !obs.Adds(m.Likelihood) {
		return Past{}
	}
	order = order[max(0, len(order)-mostRows):]
	past := Past{frame.Pick(p.Data.X[0], order), frame.Pick(rows.Y, order), linalg.New(len(order), len(order))}
	m.Hyper.Kernel.Gram(ctx, past.factor, rows.X.Pick(order))
	for k, i := range order {
		past.factor.Row(k)[k] += m.Hyper.Variance(rows, i)
	}
	if linalg.Cholesky(ctx, past.factor) != nil {
		return Past{}
	}
	linalg.SolveVec(past.factor, linalg.Plain, past.innovations)
	return past
}

// PastErrors has a score for each origin: an error in its own standard deviations. Each
// forecast reached so many Steps ahead.
type PastErrors struct {
	Origins, Scores []float64
	Steps           int
}

// Errors are those of the total of count steps, after skipping some. A forecast is shortened to
// leave several that do not overlap, and none starts while the level and seasons are being learnt.
func (past Past) Errors(skip, count int) (e PastErrors) {
	const learning, leastForecasts = 3, 5 // one row in so many; of the rest
	n := len(past.times)
	first := n / learning
	e.Steps = min(skip+count, max(1, (n-first)/leastForecasts))
	skip, weights := skip*e.Steps/(skip+count), make([]float64, e.Steps)
	for next := first + 1; next+e.Steps <= n; next++ {
		clear(weights)
		for k := skip; k < e.Steps; k++ {
			floats.Add(weights[:k+1], past.factor.Row(next + k)[next:][:k+1])
		}
		e.Origins = append(e.Origins, past.times[next-1])
		e.Scores = append(e.Scores, floats.Dot(weights, past.innovations[next:][:e.Steps])/floats.Norm(weights, 2))
	}
	return e
}
