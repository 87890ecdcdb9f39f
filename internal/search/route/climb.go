package route

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// An approximation chooses its neighbours or inducing points for the θ that a
// climb starts from. So it is tuned in two rounds, each choosing afresh, the second
// on a larger sample. A round stops when it could gain fewer nats on its sample
// than another sample would differ by.
const firstSample, lastSample = 2048, 8192

var (
	firstRound = optim.Settings{MaxEvaluations: 20, Tolerance: 2}
	lastRound  = optim.Settings{MaxEvaluations: 100, Tolerance: 0.5}
)

// thorough is the last climb when the caller wants the optimum on every row.
var thorough = optim.Settings{Tolerance: 1e-3}

// held is Vecchia's approximation on the rows and with the neighbours that it first saw.
// Kernels that share it are compared on equal terms, and search only once.
type held struct {
	vecchia.Engine
	objective   engine.Objective
	information engine.Information
}

func (h held) Objective(engine.Rows) engine.Objective { return h.objective }

func (h held) InformedObjective(engine.Rows, float64) (engine.Objective, engine.Information) {
	return h.objective, h.information
}

func (p Plan) holding(e vecchia.Engine, sample int) Plan {
	e.Sample = sample
	objective, information := e.InformedObjective(p.Rows, 0)
	return p.on(held{e, objective, information})
}

// climb goes on from a plan that is holding.
func (p Plan) climb(ctx context.Context, round optim.Settings) (_ Plan, err error) {
	round.Tolerance *= max(1, float64(len(p.Rows.Y))/float64(p.Engine.(held).Sample))
	problem := p.Problem
	problem.Coupled = true
	p.Optimum, err = tune.Climb(ctx, problem, p.Theta, round)
	return p, err
}

// Vecchia tunes the approximation from a pilot, with the best of its Kernels. The cost
// hardly grows with the rows, unless everyRow is set.
func Vecchia(ctx context.Context, pilot Plan, e vecchia.Engine, everyRow bool) (Plan, error) {
	starts := append([]Plan{pilot}, finer(pilot)...)
	for i := range starts {
		starts[i] = starts[i].holding(e, firstSample)
	}
	plan, _, err := best(ctx, starts, func(p Plan) (float64, error) {
		return p.Evaluate(ctx, p.Theta)
	})
	if err == nil {
		plan, err = plan.climb(ctx, firstRound)
	}
	if err == nil {
		plan, err = plan.bestKernel(ctx).holding(e, lastSample).climb(ctx, lastRound)
	}
	plan.Engine, plan.Notes = e, nil
	if n := len(pilot.Rows.Y); err == nil && everyRow {
		plan.Optimum, err = tune.Climb(ctx, plan.Problem, plan.Theta, thorough)
	} else if n > lastSample {
		plan.Notes = []string{fmt.Sprintf("tuned on %d of the %d rows, each given its nearest neighbours", lastSample, n)}
	}
	return plan, err
}

// bestKernel moves along the Kernels for as long as that gains: to rougher ones, or else to smoother.
func (p Plan) bestKernel(ctx context.Context) Plan {
	first := slices.Index(p.Kernels, p.Kernel)
	for _, step := range []int{1, -1} {
		for i := first + step; i >= 0 && i < len(p.Kernels) && p.Kernel == p.Kernels[i-step]; i += step {
			next := p
			next.Kernel = p.Kernels[i]
			if next, err := next.climb(ctx, firstRound); err == nil && next.Objective > p.Objective {
				p = next
			}
		}
	}
	return p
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
	plan, n := pilot.on(e), len(pilot.Rows.Y)
	climb := func(sample int, settings optim.Settings) (err error) {
		problem := plan.Problem
		problem.Rows = plan.Rows.Sample(sample, seed)
		plan.Optimum, err = tune.Climb(ctx, problem, plan.Theta, settings)
		return err
	}
	err := climb(firstSample, firstRound)
	if err == nil {
		round := lastRound
		round.Guess = plan.Steeper(float64(min(n, lastSample)) / float64(min(n, firstSample)))
		err = climb(lastSample, round)
	}
	if plan.Notes = nil; err == nil && everyRow {
		err = climb(n, thorough)
	} else if n > lastSample {
		plan.Notes = []string{fmt.Sprintf("tuned on %d of the %d rows", lastSample, n)}
	}
	return plan, err
}
