// Package ep approximates the posterior of one latent function by expectation
// propagation: Rasmussen and Williams, sections 3.6 and 5.5.2.
//
// All sites are updated at once (van Gerven and others, 2009), so a sweep is one
// factorisation and one triangular inverse, 2n³/3 flops at the full speed of the
// matrix product. Each evaluation starts from the previous one's sites, and the first
// from those of a prior of low rank.
package ep

import (
	"cmp"
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Engine is expectation propagation for two classes or for counts.
type Engine struct {
	Likelihood obs.Site
	// Tolerance bounds the mismatch between the rows' marginals and their tilted
	// distributions, as a root mean square over the rows, in standard deviations. A row's error in
	// the evidence is about half its square, and the sites then take one more step. Zero
	// means 1e-4. A search that names its accuracy goes by that instead.
	Tolerance float64
}

const unconverged = "expectation propagation did not settle; use a smaller scale, or the laplace engine"

// Memory implements engine.Engine.
func (Engine) Memory(_ *cov.Function, rows engine.Rows) int64 { return site.Memory(rows) }

// Objective implements engine.Engine.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	return site.Objective(rows, func() site.Evaluation { return e.evaluation(len(rows.Y), 0) })
}

// DifferentiatesOwn implements engine.OwnDifferentiator.
func (Engine) DifferentiatesOwn() {}

// InformedObjective implements engine.Informed.
func (e Engine) InformedObjective(rows engine.Rows, accuracy float64) (engine.Objective, engine.Information) {
	each := accuracy / float64(len(rows.Functions()))
	return site.InformedObjective(rows, func() site.Evaluation { return e.evaluation(len(rows.Y), each) })
}

func (e Engine) evaluation(n int, accuracy float64) site.Evaluation {
	last, previous := newCavities(n), math.NaN()
	return func(ctx context.Context, s *site.System, h engine.Hyper, rows engine.Rows, sites site.Sites, gradient bool) (site.Outcome, error) {
		settled := func(mismatch, evidence float64) bool {
			if accuracy == 0 {
				return e.settled(mismatch, evidence)
			}
			const ofChange = 0.01 // a search needs to know a long step only roughly
			weight := float64(n)
			if gradient {
				weight = last.sensitivity()
			}
			cost := weight * mismatch * mismatch / 2
			return cost < accuracy || cost < ofChange*math.Abs(evidence-previous)
		}
		if rows.Classes > 0 {
			last.carry(sites, s.K)
		}
		outcome, err := iteration{h.Site(e.Likelihood), h.Offset, rows, sites, last}.run(ctx, s, settled)
		if previous = outcome.LogEvidence; err != nil || !outcome.Converged {
			sites.Clear() // they would mislead the next evaluation
		}
		if err != nil || !gradient {
			return outcome, err
		}
		// At a fixed point the sites' own change has no effect (equation 5.27).
		s.InvertAfterCavities(ctx)
		s.Partner = s.Alpha
		if rows.Classes > 0 {
			outcome.Stretch = last.stretch(sites)
		}
		outcome.OwnSlope, outcome.OwnInformation = site.OwnSlope(ctx, e.Likelihood, h, rows, func(l obs.Site, i int) float64 {
			return l.Tilted(rows.Y[i], h.Offset+last.mean[i], last.variance[i]).Log
		})
		return outcome, nil
	}
}

func (e Engine) settled(mismatch, _ float64) bool { return mismatch < cmp.Or(e.Tolerance, 1e-4) }

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	return site.Condition(ctx, e.Likelihood, h, rows, unconverged, e.settle)
}

func (e Engine) settle(ctx context.Context, s *site.System, h engine.Hyper, rows engine.Rows, sites site.Sites, _ bool) (site.Outcome, error) {
	last := newCavities(len(rows.Y))
	outcome, err := iteration{h.Site(e.Likelihood), h.Offset, rows, sites, last}.run(ctx, s, e.settled)
	if err != nil {
		return outcome, err
	}
	for i, mean := range last.mean {
		outcome.Cavities = append(outcome.Cavities, obs.Normal{Mean: mean, Variance: last.variance[i]})
	}
	return outcome, s.Solve(ctx, sites)
}

// Restore implements engine.Engine.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	return site.Restore(ctx, e.Likelihood, h, rows, state, unconverged)
}
