package route

import (
	"context"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// An approximation chooses its neighbours or inducing points for the θ that a
// climb starts from. So it is tuned in rounds, each choosing afresh, on samples
// that grow as θ settles. A round stops when it could gain only a fraction of a
// nat on its sample, which is far less than another sample would differ by.
const (
	sampleTolerance = 0.05
	roughSteps      = 20 // evaluations in an early round
	fineSteps       = 100
)

// thorough is the last climb when the caller wants the optimum on every row.
var thorough = optim.Settings{Tolerance: 1e-3}

// Vecchia tunes the approximation from each pilot, and goes on with the best.
// Its cost hardly grows with the rows, unless everyRow is set.
func Vecchia(ctx context.Context, pilots []Plan, e vecchia.Engine, everyRow bool) (Plan, error) {
	const firstSample, lastSample = 2048, 8192
	n := len(pilots[0].Rows.Y)
	climb := func(p Plan, sample, steps int) (Plan, error) {
		p, weight := p.on(vecchia.Engine{Neighbors: e.Neighbors, Sample: sample}), max(1, float64(n)/float64(sample))
		var err error
		p.Optimum, err = tune.Climb(ctx, p.Problem, p.Theta, optim.Settings{MaxEvaluations: steps, Tolerance: sampleTolerance * weight})
		return p, err
	}
	climbed := make([]Plan, len(pilots))
	plan, _, err := best(ctx, pilots, func(pilot Plan) (float64, error) {
		starts := append([]Plan{pilot}, finer(pilot)...)
		start, _, err := best(ctx, starts, func(p Plan) (float64, error) {
			return vecchia.Engine{Neighbors: e.Neighbors, Sample: firstSample}.Objective(p.Rows)(ctx, p.Hyper(p.Theta), nil)
		})
		if err == nil {
			climbed[pilot.Model], err = climb(start, firstSample, roughSteps)
		}
		return climbed[pilot.Model].Objective, err
	})
	if err == nil {
		plan, err = climb(climbed[plan.Model], 2*firstSample, roughSteps)
	}
	if err == nil {
		plan, err = climb(plan, lastSample, fineSteps)
	}
	plan.Engine, plan.Notes = e, nil
	if err == nil && everyRow {
		plan.Optimum, err = tune.Climb(ctx, plan.Problem, plan.Theta, thorough)
	} else if n > lastSample {
		plan.Notes = []string{fmt.Sprintf("tuned on %d of the %d rows, each given its nearest neighbours", lastSample, n)}
	}
	return plan, err
}

// finer guesses that the pilot took for noise what is only too fine for a subset
// to show: lengths of a few spacings of all the rows, and halfway there.
func finer(pilot Plan) []Plan {
	const spacings = 8
	finest := spacings * math.Pow(float64(len(pilot.Rows.Y)), -1/float64(len(pilot.Rows.X)))
	if finest > 0.5 {
		return nil
	}
	var guesses []Plan
	for _, shrink := range []float64{math.Sqrt(finest), finest} {
		slots := pilot.Slots()
		pilot.Theta = param.Starts(slots)
		for i, slot := range slots {
			if slot.Role == param.Length && !slot.Fixed {
				pilot.Theta[i] = max(slot.Lower, slot.Start*shrink)
			}
		}
		guesses = append(guesses, pilot)
	}
	return guesses
}

// Sparse tunes the variational bound from a pilot. Its cost does not grow with
// the rows, unless everyRow is set.
func Sparse(ctx context.Context, pilot Plan, e sparse.Engine, everyRow bool, seed uint64) (Plan, error) {
	const firstSample, lastSample = 2048, 8192
	const tolerance = 10 * sampleTolerance // its evaluations are dearer
	plan, n := pilot.on(e), len(pilot.Rows.Y)
	climb := func(sample int, settings optim.Settings) (err error) {
		problem := plan.Problem
		problem.Rows = plan.Rows.Sample(sample, seed)
		plan.Optimum, err = tune.Climb(ctx, problem, plan.Theta, settings)
		return err
	}
	err := climb(firstSample, optim.Settings{MaxEvaluations: roughSteps, Tolerance: tolerance})
	if err == nil {
		err = climb(lastSample, optim.Settings{MaxEvaluations: fineSteps, Tolerance: tolerance})
	}
	if plan.Notes = nil; err == nil && everyRow {
		err = climb(n, thorough)
	} else if n > lastSample {
		plan.Notes = []string{fmt.Sprintf("tuned on %d of the %d rows", lastSample, n)}
	}
	return plan, err
}
