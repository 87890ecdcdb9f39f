// Package route finds the way to fit a regression that has too many rows to
// tune exactly. Nothing is guessed from the data's shape: the ways are tried on
// samples, and the evidence or held-back rows decide.
package route

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// The regimes, in rows. On two cores, tuning the dense model takes seconds at
// the first limit, and so does factoring it once at the second.
const (
	DenseTuning       = 2500
	DenseConditioning = 10_000
	// PilotRows is the subset on which the dense model gives a first θ.
	PilotRows = 1000
)

// Dense reports whether the dense model of the rows is within the limit, and
// within half the memory.
func Dense(rows engine.Rows, limit int) bool {
	return len(rows.Y) <= limit && exact.Engine{}.Memory(nil, rows) <= memory.Limit()/2
}

// StateSpace reports whether the kernel has a state-space form that is worth
// using on so many rows. A row costs the square of its size in that form, and
// the square of the rows in the dense one. A kernel with a basis or a second
// input is left to the dense engine, which can say more about those.
func StateSpace(k *cov.Function, rows int) bool {
	const fewestRows, rowsPerState, mostStates = 1000, 50, 100
	read := -1
	for _, leaf := range k.Root.Leaves() {
		for _, d := range leaf.Columns {
			if leaf.Name == cov.BasisName || k.Kernel.Columns[d].IsCategory() || read >= 0 && d != read {
				return false
			}
			read = d
		}
	}
	size, err := statespace.Size(k)
	return err == nil && rows > fewestRows && size <= min(rows/rowsPerState, mostStates)
}

// Plan is a model of all the rows with a θ and an engine to condition it.
type Plan struct {
	tune.Problem
	tune.Optimum
	// Kernels, if any, are those that it may take, its own among them. They have the same
	// slots, and go from smooth to rough.
	Kernels []*cov.Kernel
	// Notes say how the θ and the engine were found.
	Notes []string
}

func (p Plan) on(e engine.Engine) Plan {
	p.Engine = e
	return p
}

// Choose returns the best way to go on from a pilot, which was tuned exactly on a
// subset. The engine is the dense one if dense is set.
//
// A subset tunes a smooth function well, but is blind to what varies between its
// rows. So Vecchia's approximation, which sees that, is tuned as its rival.
func Choose(ctx context.Context, pilot Plan, dense bool, seed uint64) (Plan, error) {
	rough, err := Vecchia(ctx, pilot, vecchia.Engine{}, false)
	if err != nil {
		return Plan{}, err
	}
	if dense {
		patches := rough.Patches()
		plan, _, err := best(ctx, []Plan{pilot.on(exact.Engine{}), rough.on(exact.Engine{})}, func(p Plan) (float64, error) {
			return p.Evidence(ctx, patches)
		})
		return plan, err
	}
	judge := holdBack(ctx, pilot.Rows, seed)
	plan, scores, err := best(ctx, []Plan{rough, pilot.on(sparse.Engine{})}, judge)
	if _, local := plan.Engine.(vecchia.Engine); err == nil && !local {
		// Inducing points suit these rows, and can now be tuned on many more.
		tuned, err := Sparse(ctx, plan, sparse.Engine{}, false, seed)
		if err != nil {
			return Plan{}, err
		}
		if score, err := judge(tuned); err == nil && score > scores[1] {
			plan, scores[1] = tuned, score
		}
	}
	return plan.judged(scores), cmp.Or(ctx.Err(), err)
}

// Approximate returns the plan with whichever approximation suits its θ.
func Approximate(ctx context.Context, p Plan, seed uint64) (Plan, error) {
	p, scores, err := best(ctx, []Plan{p.on(vecchia.Engine{}), p.on(sparse.Engine{})}, holdBack(ctx, p.Rows, seed))
	return p.judged(scores), err
}

// judged notes the held-back scores of the two approximations.
func (p Plan) judged(scores []float64) Plan {
	if !slices.Contains(scores, math.Inf(-1)) {
		p.Notes = append(slices.Clip(p.Notes),
			fmt.Sprintf("chose the engine by the mean log density of held-back rows: vecchia %.3f, sparse %.3f", scores[0], scores[1]))
	}
	return p
}

// best returns the first plan with the highest score, and all the scores. A plan
// that cannot be scored gets −Inf, and is an error only if all are.
func best(ctx context.Context, plans []Plan, score func(Plan) (float64, error)) (Plan, []float64, error) {
	scores, failure := make([]float64, len(plans)), error(nil)
	for i, p := range plans {
		var err error
		if scores[i], err = score(p); err != nil || math.IsNaN(scores[i]) {
			scores[i], failure = math.Inf(-1), cmp.Or(failure, err)
		}
	}
	top := slices.Max(scores)
	if math.IsInf(top, -1) || ctx.Err() != nil {
		return Plan{}, scores, cmp.Or(ctx.Err(), failure, engine.ErrNumerical)
	}
	return plans[slices.Index(scores, top)], scores, nil
}

// holdBack returns a judge of plans: the mean log density of some rows given the
// rest. The two approximations' evidences would not do, since each falls short
// of the truth by more than its predictions do, and by a different amount.
//
// Inducing points learn first from a sample. More rows could gain them no more than half a
// nat for each point, shared among the sample, so they get no more unless they could then lead.
func holdBack(ctx context.Context, rows engine.Rows, seed uint64) func(Plan) (float64, error) {
	const mostHeld, share, mostGain = 2000, 5, inducing.DefaultCount / 2.0 / lastSample
	n := len(rows.Y)
	held := frame.Subset(n, min(mostHeld, n/share), seed+1)
	test, train, lead := rows.Pick(held), rows.Pick(frame.Others(n, held)), math.Inf(-1)
	return func(p Plan) (float64, error) {
		switch e := p.Engine.(type) {
		case vecchia.Engine:
			e.Sample = 1 // its evidence is not wanted
			p.Engine = e
		case sparse.Engine:
			if score, err := p.density(ctx, train.Sample(lastSample, seed), test); len(train.Y) <= lastSample || score+mostGain < lead {
				return score, err
			}
		}
		score, err := p.density(ctx, train, test)
		if err == nil && score > lead {
			lead = score
		}
		return score, err
	}
}

// density is the mean log density of the test rows.
func (p Plan) density(ctx context.Context, train, test engine.Rows) (float64, error) {
	h := p.Hyper(p.Theta)
	posterior, err := p.Engine.Condition(ctx, h, train)
	if err != nil {
		return 0, err
	}
	mean, variance := make([]float64, len(test.Y)), make([]float64, len(test.Y))
	posterior.(engine.Regressor).Latent(ctx, test.X, mean, variance)
	var density float64
	for i, y := range test.Y {
		v := variance[i] + h.Variance(test, i)
		density -= (math.Log(2*math.Pi*v) + (y-mean[i])*(y-mean[i])/v) / 2
	}
	return density / float64(len(test.Y)), nil
}
