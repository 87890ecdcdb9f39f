// Package weights is Bayesian linear regression in weight space: Bishop, Pattern
// Recognition and Machine Learning, sections 3.3 and 3.5. It is exact for any
// kernel with a finite expansion, and its cost is linear in the rows.
//
// Throughout, the p weights are w = SD∘u with u ~ N(0, I), and each row is
// divided by its noise. Then the posterior of u is that of a least-squares
// problem with the penalty ‖u‖², which is solved by QR. A prior variance may be
// zero, and the rows may be fewer than the weights, or none.
package weights

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Engine is exact inference under Gaussian noise.
type Engine struct {
	// Prior, if set, gives the first summand's weights a mean and correlations.
	Prior *Prior

	// prepared summarizes, at unit noise, the rows of every call.
	prepared *design.Summary
}

var errInfinite = errors.New("the weights engine needs a sum of basis, constant and linear terms (with a fixed center); use another engine for this kernel")

func expand(k *cov.Function) (*cov.Features, error) {
	features, finite := k.Features()
	if !finite {
		return nil, errInfinite
	}
	return features, nil
}

// Prepare makes the one pass over the rows that tuning and conditioning need. The
// engine returned stands for these rows and this kernel at any θ, whatever rows it
// is given. Rows with known noise are weighted anew for each noise, so for them
// it returns false.
func (e Engine) Prepare(ctx context.Context, k *cov.Function, rows engine.Rows) (prepared Engine, ok bool, err error) {
	features, err := expand(k)
	if err != nil || rows.Noise != nil {
		return e, false, err
	}
	unit, err := design.Summarize(ctx, features, rows, nil)
	return Engine{e.Prior, &unit}, err == nil, err
}

// Memory implements engine.Engine.
func (Engine) Memory(k *cov.Function, rows engine.Rows) int64 {
	features, _ := k.FiniteFeatures()
	return design.Memory(len(features.SD), len(rows.Y))
}

// Summarize reduces rows at the given noise. Summaries made anywhere with the
// same hyperparameters can be merged, and their State given to Restore.
func (e Engine) Summarize(ctx context.Context, h engine.Hyper, rows engine.Rows) (design.Summary, error) {
	features, err := expand(h.Kernel)
	if err != nil {
		return design.Summary{}, err
	}
	if e.prepared == nil && rows.Noise != nil {
		return design.Summarize(ctx, features, rows, func(i int) float64 { return h.Variance(rows, i) })
	}
	if h.Noise == 0 {
		return design.Summary{}, design.ErrNoNoise
	}
	if e.prepared == nil {
		if e, _, err = e.Prepare(ctx, h.Kernel, rows); err != nil {
			return design.Summary{}, err
		}
	}
	return e.prepared.Noisier(h.Noise), nil
}

// solution is the posterior of u.
type solution struct {
	design.Linear // of u until weights is called
	evidence      float64
	misfit        float64 // ‖y − Φw‖² at the mean
}

// solve costs O(p³). The evidence is Bishop's equation 3.86.
func solve(ctx context.Context, features *cov.Features, prior *affine, s design.Summary) (solution, error) {
	data := prior.whiten(ctx, s.Triangle).Scaled(features.SD)
	both := data.Penalized(slices.Repeat([]float64{1}, data.Size()), nil)
	energy := both.Least() + s.LogVariance + float64(s.Count)*math.Log(2*math.Pi)
	for j := range both.Size() {
		energy += 2 * math.Log(both.At(j, j))
	}
	if !frame.Finite(energy) {
		return solution{}, engine.ErrNumerical
	}
	u := design.Linear{Features: features, Mean: both.Solve(), Root: both.Root(ctx)}
	return solution{u, -energy / 2, data.Squares(u.Mean)}, ctx.Err()
}

// weights turns the solution into the posterior of w.
func (s solution) weights(ctx context.Context, prior *affine) design.Linear {
	simd.Mul(s.Mean, s.Mean, s.Features.SD)
	s.Root.ScaleRows(s.Features.SD)
	return prior.apply(ctx, s.Linear)
}

// Objective implements engine.Engine. After one pass over the rows each
// evaluation costs O(p³), unless they have known noise.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	var prior *affine
	return func(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
		features, err := expand(h.Kernel)
		if err == nil && e.prepared == nil {
			e, _, err = e.Prepare(ctx, h.Kernel, rows)
		}
		if err == nil && prior == nil {
			prior, err = e.Prior.over(features)
		}
		if err != nil {
			return 0, err
		}
		summary, err := e.Summarize(ctx, h, rows)
		if err != nil {
			return 0, err
		}
		s, err := solve(ctx, features, prior, summary)
		if err != nil || grad == nil {
			return s.evidence, err
		}
		// determined is γ of equation 3.91: how many weights the data has fixed.
		byLogSD, determined := make([]float64, len(s.Mean)), 0.0
		for j, u := range s.Mean {
			gamma := 1 - simd.Dot(s.Root.Row(j), s.Root.Row(j))
			byLogSD[j], determined = u*u-gamma, determined+gamma
		}
		clear(grad)
		features.Pull(grad, byLogSD)
		if e.prepared != nil {
			grad[h.NoiseIndex()] = s.misfit + determined - float64(summary.Count)
		} else {
			grad[h.NoiseIndex()] = byLogNoise(ctx, h, rows, s.weights(ctx, prior))
		}
		return s.evidence, ctx.Err()
	}
}

// byLogNoise is the evidence's derivative where rows differ in their variance v:
// σ² Σ (E[(y − f)²]/v − 1)/v, the expectation being over the posterior.
func byLogNoise(ctx context.Context, h engine.Hyper, rows engine.Rows, f design.Linear) float64 {
	const batch = 64 * engine.BlockRows
	var sum float64
	n := len(rows.Y)
	mean, variance := make([]float64, min(n, batch)), make([]float64, min(n, batch))
	for from := 0; from < n && h.Noise > 0; from += batch {
		count := min(batch, n-from)
		f.Latent(ctx, rows.X.Slice(from, from+count), mean[:count], variance[:count])
		for i := range count {
			r, v := rows.Y[from+i]-mean[i], h.Variance(rows, from+i)
			sum += ((r*r+variance[i])/v - 1) / v
		}
	}
	return h.Noise * h.Noise * sum
}
