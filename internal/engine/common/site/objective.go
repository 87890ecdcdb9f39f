package site

import (
	"context"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Evaluation finds an approximation's log evidence, by moving the sites on from
// where the last one left them. Unless grad is nil it fills that in, and leaves
// the system inverted.
type Evaluation func(ctx context.Context, s *System, h engine.Hyper, rows engine.Rows, sites Sites, grad []float64) (Outcome, error)

// Objective lends each evaluation a system, so that only O(n) memory is held
// between them.
func (evaluate Evaluation) Objective(rows engine.Rows) engine.Objective {
	sites := New(len(rows.Y))
	return func(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
		s, release := Borrow(ctx, h.Kernel, rows.X)
		defer release()
		outcome, err := evaluate(ctx, s, h, rows, sites, grad)
		return outcome.LogEvidence, err
	}
}

// InformedObjective adds the information of the regression that the sites stand
// for, with targets ν/τ and noise 1/τ, as if they did not move with θ.
func (evaluate Evaluation) InformedObjective(rows engine.Rows) (engine.Objective, engine.Information) {
	var latest linalg.Matrix
	informed := Evaluation(func(ctx context.Context, s *System, h engine.Hyper, rows engine.Rows, sites Sites, grad []float64) (Outcome, error) {
		outcome, err := evaluate(ctx, s, h, rows, sites, grad)
		if err == nil && grad != nil {
			latest = engine.AverageInformation(ctx, h, rows.X, s.Alpha, s.L)
			latest.Set(h.NoiseIndex(), h.NoiseIndex(), outcome.OwnInformation)
		}
		return outcome, err
	})
	return informed.Objective(rows), func(context.Context) linalg.Matrix { return latest }
}
