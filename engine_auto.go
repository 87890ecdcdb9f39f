package ockham

import (
	"context"
	"fmt"

	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/search/route"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// fitRegression settles the engine of a Gaussian recipe, and fits it.
func (j job) fitRegression(ctx context.Context, r recipe) (*Posterior, error) {
	if j.suitsWeights(r) {
		return j.fitWeights(ctx, r)
	}
	if r.engine.name() == "" {
		var err error
		if r.engine, err = j.exactEngine(r); err != nil {
			return nil, err
		}
	}
	switch name := Engine(r.engine.name()); {
	case name == "":
		return j.fitLarge(ctx, r)
	case j.tunes() && (name == EngineSparse || name == EngineVecchia):
		return j.fitApproximate(ctx, r)
	}
	return j.fit(ctx, r)
}

// exactEngine returns an exact engine that can afford the whole job, if any.
func (j job) exactEngine(r recipe) (Engine, error) {
	n, limit := len(j.data.y), route.DenseTuning
	if n <= route.PilotRows || j.Tune == TuneLOO {
		return EngineExact, nil
	}
	d, err := j.openDraft(r)
	if err != nil {
		return "", err
	}
	if !j.tunes() {
		limit = route.DenseConditioning
	}
	switch {
	case route.StateSpace(d.Kernel.At(param.Starts(d.Kernel.Slots)), n):
		return EngineStateSpace, nil
	case route.Dense(d.Rows, limit):
		return EngineExact, nil
	}
	return "", nil
}

// openDraft drafts a recipe whose engine is yet to be chosen, under the one that
// takes any model in little memory.
func (j job) openDraft(r recipe) (*draft, error) {
	r.engine = EngineVecchia
	return j.draft(r)
}

// fitLarge fits rows that are too many to tune exactly. They are also enough to
// tell how rough the function is, so a kernel left out may be any Matérn.
func (j job) fitLarge(ctx context.Context, r recipe) (*Posterior, error) {
	kernels := []cov.Tree{r.kernel}
	if j.tunes() && j.tree().Name == "" && !j.isLinear() {
		kernels = []cov.Tree{cov.Leaf("matern52"), cov.Leaf("matern32"), cov.Leaf("matern12")}
	}
	drafts, pilots := make([]*draft, len(kernels)), make([]route.Plan, len(kernels))
	var err error
	for i := range kernels {
		r.kernel = kernels[i]
		if drafts[i], err = j.openDraft(r); err != nil {
			return nil, err
		}
		if pilots[i], err = j.pilot(ctx, drafts[i]); err != nil {
			return nil, err
		}
		pilots[i].Model = i
	}
	var plan route.Plan
	if j.tunes() {
		// Full Bayes would factor the dense model thousands of times.
		dense := j.Tune != TuneNUTS && route.Dense(drafts[0].Rows, route.DenseConditioning)
		plan, err = route.Choose(ctx, pilots, dense, j.Seed)
	} else {
		plan, err = route.Approximate(ctx, pilots[0], j.Seed)
	}
	if err != nil {
		return nil, explainNumerical(err)
	}
	d := drafts[plan.Model]
	switch d.Engine = plan.Engine; plan.Engine.(type) {
	case exact.Engine:
		d.member.engine = EngineExact
	case sparse.Engine:
		d.member.engine = Sparse(inducing.DefaultCount)
	default:
		d.member.engine = Vecchia(vecchia.DefaultNeighbors)
	}
	if _, err := statespace.Size(d.Hyper(plan.Theta).Kernel); err != nil && len(j.data.X) == 1 && d.member.engine != EngineExact {
		plan.Notes = append(plan.Notes, fmt.Sprintf("the statespace engine would be exact, but %v", err))
	}
	return j.follow(ctx, d, plan)
}

// fitApproximate tunes the approximation that was asked for. Samples are enough
// unless the optimum of the evidence itself was asked for too.
func (j job) fitApproximate(ctx context.Context, r recipe) (*Posterior, error) {
	d, err := j.draft(r)
	if err != nil {
		return nil, err
	}
	plan, err := j.pilot(ctx, d)
	if err != nil {
		return nil, err
	}
	switch e := d.Engine.(type) {
	case sparse.Engine:
		plan, err = route.Sparse(ctx, plan, e, j.Tune != TuneAuto, j.Seed)
	case vecchia.Engine:
		plan, err = route.Vecchia(ctx, []route.Plan{plan}, e, j.Tune != TuneAuto)
	}
	if err != nil {
		return nil, explainNumerical(err)
	}
	return j.follow(ctx, d, plan)
}

// pilot tunes a draft exactly on a subset of its rows, with all the restarts.
func (j job) pilot(ctx context.Context, d *draft) (route.Plan, error) {
	n, small, plan := len(j.data.y), *d, route.Plan{Problem: d.Problem}
	if j.tunes() && n > route.PilotRows {
		rows := tune.Subset(n, route.PilotRows, j.Seed)
		j.data, small.Rows = j.data.pick(rows), d.Rows.Pick(rows)
		plan.Notes = []string{fmt.Sprintf("tuned exactly on %d of the %d rows", len(rows), n)}
	}
	small.Engine = exact.Engine{}
	optima, err := j.maximize(ctx, &small)
	if err != nil {
		return plan, err
	}
	plan.Optimum, plan.Progress = optima[0], j.stage("tuning", 0)
	return plan, nil
}

// follow conditions a draft as planned.
func (j job) follow(ctx context.Context, d *draft, plan route.Plan) (*Posterior, error) {
	p, err := j.conclude(ctx, d, []tune.Optimum{plan.Optimum})
	if err != nil {
		return nil, err
	}
	p.summary.Notes = append(p.summary.Notes, plan.Notes...)
	return p, nil
}
