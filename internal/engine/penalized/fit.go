package penalized

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// fit is an estimate, with a covariance from the curvature of its objective. For
// least squares that is the textbook σ²(ΦᵀΦ)⁻¹, and for ridge the posterior under
// the matching prior. A weight of exactly zero is taken to be certain, so for
// q ≤ 1 it leaves out the doubt about which those are.
type fit struct {
	design.Linear
	penalty
	summary design.Summary
	// A row of variance v counts reference²/v times in the sum of squares.
	noise, reference float64
	estimated        bool    // the noise comes from the summary, and is the reference
	freedom          float64 // rows, less the weights that they determine
	warnings         []string
}

// noFreedom is the rounding in a count of degrees of freedom.
const noFreedom = 1e-10

// weigh summarizes the rows, with weights that average 1.
func (f *fit) weigh(ctx context.Context, rows engine.Rows) (err error) {
	if rows.Noise != nil {
		var precision float64
		for _, v := range rows.Noise {
			precision += 1 / (f.noise*f.noise + v)
		}
		if f.reference = math.Sqrt(float64(len(rows.Y)) / precision); f.reference == 0 {
			return design.ErrNoNoise
		}
	}
	f.summary, err = f.summarize(ctx, rows)
	return err
}

func (f *fit) summarize(ctx context.Context, rows engine.Rows) (design.Summary, error) {
	if rows.Noise == nil && f.noise == f.reference {
		return design.Summarize(ctx, f.Features, rows, nil)
	}
	h := engine.Hyper{Noise: f.noise}
	return design.Summarize(ctx, f.Features, rows, func(i int) float64 { return h.Variance(rows, i) / (f.reference * f.reference) })
}

// estimate computes the weights and their covariance from the summary.
func (f *fit) estimate(ctx context.Context) error {
	described, t := f.Features.Describe(), f.summary.Triangle
	free, roots := make([]bool, len(described)), make([]float64, len(described))
	var err error
	if f.warnings = nil; f.q > 0 {
		f.penalize(ctx, free, roots)
	} else if f.Mean, free, err = leastSquares(f.summary, described); err != nil {
		return err
	}
	f.Root, f.freedom = restricted(t, free, roots).Root(ctx), float64(f.summary.Count)
	for j := range free {
		if row := f.Root.Row(j); free[j] {
			f.freedom -= 1 - roots[j]*roots[j]*simd.Dot(row, row)
		} else {
			clear(row)
		}
	}
	if f.estimated {
		if f.noise = 0; f.freedom > noFreedom {
			f.noise = math.Sqrt(t.Squares(f.Mean) / f.freedom)
		} else {
			f.warnings = append(f.warnings, "the fit passes through every row, so the noise and the standard errors cannot be estimated and are shown as 0; use a smaller basis, or give the noise")
		}
		f.reference = f.noise
	}
	simd.Affine(f.Root.Data, f.Root.Data, 0, f.reference)
	f.guessAbsentLevels(described)
	if total := floats.Sum(f.Mean) + floats.Sum(f.Root.Data); ctx.Err() == nil && !frame.Finite(total) {
		return errors.New("the estimate is beyond double precision; rescale the inputs, or leave lambda to be chosen")
	}
	return ctx.Err()
}

// penalize computes the weights, marks those that are free, and gives the square
// root of the penalty's curvature at each.
func (f *fit) penalize(ctx context.Context, free []bool, roots []float64) {
	t := f.summary.Triangle
	reduced, converged := newSolver(f.reduce(t), f.q).solve(ctx, f.lambda)
	if !converged {
		f.warnings = append(f.warnings, "the weights had not settled when the search stopped; try a larger lambda, or a q further from 1")
	}
	f.Mean = f.restore(t, reduced)
	for j, unit := range f.units {
		length := floats.Norm(t.Column(j), 2)
		free[j] = unit == unpenalized || unit > 0 && length > 0 && (f.Mean[j] != 0 || f.q >= 2)
		if unit > 0 && f.q > 1 {
			roots[j] = math.Sqrt(curvature(f.Mean[j]/unit, f.lambda, f.q)) / unit
		}
		roots[j] = min(max(roots[j], 1e-14*length), 1e14*length)
	}
}

// guessAbsentLevels treats a level that no row has as one more draw from the
// levels that rows do have: their average, give or take their scatter.
func (f *fit) guessAbsentLevels(described []feature.Feature) {
	for unseen, d := range described {
		if d.Kind != feature.Unseen {
			continue
		}
		present := presentLevels(f.summary.Triangle, described, unseen)
		k, effects := float64(len(present)), frame.Pick(f.Mean, present)
		scatter := f.reference
		if k > 1 {
			scatter = stat.StdDev(effects, nil) * math.Sqrt(1+1/k)
		}
		for _, j := range append(design.Levels(described, unseen), unseen) {
			if !slices.Contains(present, j) {
				for _, level := range present {
					f.Mean[j] += f.Mean[level] / k
					simd.Axpy(f.Root.Row(j), 1/k, f.Root.Row(level))
				}
				f.Root.Set(j, j, scatter)
			}
		}
	}
}

// matchNoise finds the noise that, added to the rows' own, brings χ² down to the
// degrees of freedom, as Paule and Mandel do. Their ratio is nearly linear in the
// noise's variance, so a few secant steps, each a pass over the rows, find it.
func (f *fit) matchNoise(ctx context.Context, rows engine.Rows) error {
	excess := func(variance float64) (float64, error) {
		f.noise = math.Sqrt(variance)
		err := f.weigh(ctx, rows)
		if err == nil {
			err = f.estimate(ctx)
		}
		if err != nil || f.freedom <= noFreedom {
			return 0, err
		}
		return f.freedom*f.reference*f.reference/f.summary.Squares(f.Mean) - 1, nil
	}
	var least float64
	if slices.Contains(rows.Noise, 0) {
		least = 1e-12 * slices.Max(rows.Noise)
	}
	last, lastExcess := least, 0.0
	for step, variance := 0, least; step < 50; step++ {
		now, err := excess(variance)
		if err != nil || math.Abs(now) < 1e-10 || step == 0 && now > 0 || now == lastExcess {
			return err
		}
		next := f.summary.Squares(f.Mean) / f.freedom
		if step > 0 {
			next = max(variance-now*(variance-last)/(now-lastExcess), (variance+9*least)/10)
		}
		last, lastExcess, variance = variance, now, next
	}
	f.warnings = append(f.warnings, "the estimate of the noise had not settled; give the noise")
	return nil
}

func (f *fit) Noise() float64  { return f.noise }
func (f *fit) Lambda() float64 { return f.lambda }

func (f *fit) Freedom() float64 {
	if f.q > 0 || !f.estimated {
		return 0
	}
	return f.freedom
}

func (f *fit) Report() engine.Report {
	return engine.Report{Kind: engine.NoEvidence, Kernelless: true, Warnings: f.warnings}
}

func (f *fit) State() engine.State {
	state := f.summary.State()
	state["units"], state["settings"] = f.units, []float64{f.q, f.lambda, f.noise, f.reference, 0}
	if f.estimated {
		state["settings"][4] = 1
	}
	return state
}

// Update implements engine.Updater. It keeps the penalty, and estimates the noise
// anew if all the rows have the same.
func (f *fit) Update(ctx context.Context, more engine.Rows) (engine.Posterior, error) {
	next := *f
	if more.Noise != nil {
		if next.estimated = false; f.reference == 0 {
			return nil, design.ErrNoNoise
		}
	}
	added, err := next.summarize(ctx, more)
	if err != nil {
		return nil, err
	}
	next.summary = f.summary.Merge(added)
	return &next, next.estimate(ctx)
}
