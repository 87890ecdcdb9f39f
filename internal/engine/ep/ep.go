// Package ep approximates the posterior of one latent function by expectation
// propagation: Rasmussen and Williams, sections 3.6 and 5.5.2.
//
// All sites are updated at once (van Gerven and others, 2009), so a sweep is one
// factorisation and one triangular inverse, 2n³/3 flops at the full speed of the
// matrix product. Each evaluation starts from the previous one's sites.
package ep

import (
	"cmp"
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Engine is expectation propagation for two classes or for counts.
type Engine struct {
	Likelihood obs.Site
	// Tolerance bounds the mismatch between any row's marginal and its tilted
	// distribution: in the mean, in standard deviations, and in the variance, as
	// a share. The error of the evidence is of its square. Zero means 1e-4,
	// or while tuning whatever the optimiser can bear.
	Tolerance float64
}

const unconverged = "expectation propagation did not settle; use a smaller scale, or the laplace engine"

// Memory implements engine.Engine.
func (Engine) Memory(_ *cov.Function, rows engine.Rows) int64 { return site.Memory(rows) }

// Objective implements engine.Engine.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	return e.evaluation(len(rows.Y), 0).Objective(rows)
}

// DifferentiatesOwn implements engine.OwnDifferentiator.
func (Engine) DifferentiatesOwn() {}

// InformedObjective implements engine.Informed.
func (e Engine) InformedObjective(rows engine.Rows, accuracy float64) (engine.Objective, engine.Information) {
	return e.evaluation(len(rows.Y), accuracy).InformedObjective(rows)
}

func (e Engine) evaluation(n int, accuracy float64) site.Evaluation {
	last := newVariances(n)
	return func(ctx context.Context, s *site.System, h engine.Hyper, rows engine.Rows, sites site.Sites, grad []float64) (site.Outcome, error) {
		if rows.Classes > 0 {
			last.carry(sites, s.K)
		}
		outcome, err := e.within(accuracy, grad != nil).propagate(ctx, s, h, rows, sites, last)
		if err != nil || !outcome.Converged {
			sites.Clear() // they would mislead the next evaluation
		}
		if err != nil || grad == nil {
			return outcome, err
		}
		// At a fixed point the sites' own change has no effect (equation 5.27).
		s.InvertAfterCavities(ctx)
		alpha := [][]float64{s.Alpha}
		err = site.Contract(ctx, h, rows, grad, s.L, alpha, alpha)
		grad[h.NoiseIndex()], outcome.OwnInformation = site.OwnSlope(ctx, e.Likelihood, h, rows, func(l obs.Site, i int) float64 {
			return l.Tilted(rows.Y[i], h.Offset+last.mean[i], last.cavity[i]).Log
		})
		return outcome, err
	}
}

// within returns the engine whose evidence, or whose gradient too, is good enough
// for a search to that accuracy. The gradient's error is of the first order.
func (e Engine) within(accuracy float64, gradient bool) Engine {
	const loosest = 1e-2
	tolerance := math.Sqrt(accuracy) / 5
	if gradient {
		tolerance /= 10
	}
	e.Tolerance = cmp.Or(e.Tolerance, min(tolerance, loosest))
	return e
}

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	return site.Condition(ctx, e.Likelihood, h, rows, unconverged, e.settle)
}

func (e Engine) settle(ctx context.Context, s *site.System, h engine.Hyper, rows engine.Rows, sites site.Sites, _ []float64) (site.Outcome, error) {
	outcome, err := e.propagate(ctx, s, h, rows, sites, newVariances(len(rows.Y)))
	if err != nil {
		return outcome, err
	}
	return outcome, s.Factor(ctx, sites.Precision)
}

// Restore implements engine.Engine.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	return site.Restore(ctx, e.Likelihood, h, rows, state, unconverged)
}

// propagate moves the sites to a fixed point, and leaves their α in s and their
// variances in last.
func (e Engine) propagate(ctx context.Context, s *site.System, h engine.Hyper, rows engine.Rows, sites site.Sites, last variances) (site.Outcome, error) {
	const maxSweeps = 200
	n, likelihood, tolerance := len(rows.Y), h.Site(e.Likelihood), cmp.Or(e.Tolerance, 1e-4)
	mean, variance, proposed := make([]float64, n), make([]float64, n), site.New(n)
	mixer, tilts := site.NewMixer(), make([]obs.Expansion, n)
	for sweep := 1; ; sweep++ {
		// Equation 3.65, in which everything but these terms cancels.
		var evidence, mismatch float64
		if sweep == 1 && sites.Blank() { // so each cavity is the prior, with nothing to factor
			mismatch = math.Inf(1)
			for i := range variance {
				variance[i] = s.K.At(i, i)
			}
		} else if err := s.Solve(ctx, sites); err != nil {
			return site.Outcome{}, err
		} else {
			evidence = -linalg.LogDet(s.L) / 2
			s.Cavities(ctx, mean, variance)
		}
		engine.Blocks(ctx, n, func(from, to int) {
			for i := from; i < to; i++ {
				tilts[i] = rows.Site(likelihood, i).Tilted(rows.Y[i], h.Offset+mean[i], variance[i])
			}
		})
		for i, m := range mean {
			v, tau, tilted := variance[i], sites.Precision[i], tilts[i]
			evidence += tilted.Log + (math.Log1p(tau*v)-m*s.Alpha[i])/2
			last.prior[i], last.cavity[i], last.mean[i] = s.K.At(i, i), v, m
			var kept float64
			proposed.Precision[i], proposed.Shift[i], kept = site.Match(tilted, m, v)
			mismatch = max(mismatch, math.Abs(kept*(1+tau*v)-1), math.Abs(tilted.Slope-s.Alpha[i])*math.Sqrt(v*(1+tau*v)))
			mean[i], variance[i] = m+v*s.Alpha[i], v/(1+tau*v) // now the marginal
		}
		outcome := site.Outcome{LogEvidence: evidence, Converged: mismatch < tolerance}
		if err := cmp.Or(ctx.Err(), outcome.Check()); err != nil || outcome.Converged || sweep == maxSweeps {
			return outcome, err
		}
		mixer.Move(sites, proposed, mean, variance)
	}
}
