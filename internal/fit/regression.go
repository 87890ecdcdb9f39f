package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/route"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// regression is the recipe for a kernel under additive noise, with the caller's
// choices or their defaults. Its engine may still be auto.
func (j job) regression(tree cov.Tree) recipe {
	if tree.Name == "" {
		tree = cov.Leaf("matern52")
	}
	return recipe{Model: j.observation(obs.Gaussian{}), Kernel: tree, Mean: cmp.Or(j.Mean, model.MeanAverage), Noise: j.noise(), Engine: j.Engine, varies: j.VaryingNoise}
}

// observation is the caller's observation model, with the usual likelihood if none was named.
func (j job) observation(usual obs.Likelihood) obs.Model {
	m := obs.Model{Likelihood: cmp.Or(j.chosen(), usual), Transform: cmp.Or(obs.FindTransform(j.Transform), obs.None)}
	if m.Limits, _ = j.bounds(); m.Transform.Floored {
		m.Transform, m.Limits = m.Transform.Shifted(obs.ShiftFromZero(j.Data.Y)), cmp.Or(m.Limits, &obs.Limits{High: math.Inf(1)})
		m.Limits.Low = max(m.Limits.Low, 0)
	}
	return m
}

// planRegression takes a recipe that the caller named.
func (j job) planRegression(ctx context.Context, r recipe) (plan, error) {
	if !j.needsRefining(r) {
		return j.planEngine(ctx, r)
	}
	r, warnings, err := j.refine(ctx, r)
	if err != nil {
		return plan{}, err
	}
	p, err := j.planEngine(ctx, r)
	p.warnings = warnings
	return p, err
}

// planEngine settles the engine of a recipe, and tunes it.
func (j job) planEngine(ctx context.Context, r recipe) (p plan, err error) {
	if j.suitsWeights(r) {
		return j.planWeights(ctx, r)
	}
	if r.Engine.Name() == "" {
		if r.Engine, err = j.exactEngine(r); err != nil {
			return p, err
		}
	}
	if r.Engine == "" {
		return j.planLarge(ctx, r)
	}
	d, err := j.draft(r)
	switch {
	case err != nil:
		return p, err
	case j.tunes() && r.Engine.Is(catalog.Sparse, catalog.Vecchia):
		return j.planApproximate(ctx, d, r.trial)
	}
	return j.maximize(ctx, d, d.Rows)
}

// exactEngine returns an exact engine that can afford the whole job, if any.
func (j job) exactEngine(r recipe) (catalog.Engine, error) {
	n, limit := len(j.Data.Y), route.DenseTuning
	if n <= route.PilotRows || j.Tune == TuneLOO {
		return catalog.Exact, nil
	}
	d, err := j.openDraft(r)
	if err != nil {
		return "", err
	}
	if !j.tunes() {
		limit = route.DenseConditioning
	}
	switch {
	case route.StateSpace(d.Kernel.Start(), n):
		return catalog.StateSpace, nil
	case route.Dense(d.Rows, limit):
		return catalog.Exact, nil
	}
	return "", nil
}

// openDraft drafts a recipe whose engine is yet to be chosen, under the one that
// takes any model in little memory.
func (j job) openDraft(r recipe) (*draft, error) {
	r.Engine = catalog.Vecchia
	return j.draft(r)
}

// planLarge takes rows that are too many to tune exactly. They are also enough to
// tell how rough the function is, so a kernel left out may be any Matérn.
func (j job) planLarge(ctx context.Context, r recipe) (plan, error) {
	d, err := j.openDraft(r)
	if err != nil {
		return plan{}, err
	}
	pilot, err := j.pilot(ctx, d, r.trial)
	if err != nil {
		return plan{}, err
	}
	drafts := map[*cov.Kernel]*draft{d.Kernel: d}
	if j.tunes() && j.isDefault() {
		own := r.Kernel.Operands(cov.SumName)[0].Name
		for _, family := range []string{"matern52", "matern32", "matern12"} {
			other := d
			if r.Kernel = withSurface(r.Kernel, family); family != own {
				if other, err = j.openDraft(r); err != nil {
					return plan{}, err
				}
			}
			drafts[other.Kernel], pilot.Kernels = other, append(pilot.Kernels, other.Kernel)
		}
	}
	var chosen route.Plan
	if j.tunes() {
		// Full Bayes would factor the dense model thousands of times.
		chosen, err = route.Choose(ctx, pilot, j.Tune != TuneNUTS && route.Dense(d.Rows, route.DenseConditioning), j.Seed)
	} else {
		chosen, err = route.Approximate(ctx, pilot, j.Seed)
	}
	if err != nil {
		return plan{}, err
	}
	d = drafts[chosen.Kernel]
	name := catalog.Vecchia.With("neighbors", vecchia.DefaultNeighbors)
	switch chosen.Engine.(type) {
	case exact.Engine:
		name = catalog.Exact
	case sparse.Engine:
		name = catalog.Sparse.With("inducing", inducing.DefaultCount)
	}
	if _, err := statespace.Size(d.Kernel.At(chosen.Theta)); err != nil && len(j.Data.X) == 1 && name != catalog.Exact {
		chosen.Notes = append(chosen.Notes, fmt.Sprintf("the statespace engine would be exact, but %v", err))
	}
	d.Engine = chosen.Engine
	return following(d, chosen), j.equip(&d.member, name, d.Kernel)
}

// planApproximate tunes the approximation that was asked for. Samples are enough
// unless the optimum of the evidence itself was asked for too.
func (j job) planApproximate(ctx context.Context, d *draft, t *trial) (plan, error) {
	chosen, err := j.pilot(ctx, d, t)
	if err != nil {
		return plan{}, err
	}
	switch e := d.Engine.(type) {
	case sparse.Engine:
		chosen, err = route.Sparse(ctx, chosen, e, j.Tune != TuneAuto, j.Seed)
	case vecchia.Engine:
		chosen, err = route.Vecchia(ctx, chosen, e, j.Tune != TuneAuto)
	}
	return following(d, chosen), err
}

// pilot tunes a draft exactly on a sample of its rows, with all the restarts, unless a
// trial has done so.
func (j job) pilot(ctx context.Context, d *draft, t *trial) (route.Plan, error) {
	n, small, pilot := len(j.Data.Y), *d, route.Plan{Problem: d.Problem}
	if t != nil {
		pilot.Theta, pilot.Converged, pilot.Progress = t.carryPlain(d), t.optimum().Converged, j.stage("tuning", 0)
		pilot.Notes = []string{j.sampleNote(len(t.tuned.draft.Rows.Y))}
		return pilot, nil
	}
	if j.tunes() && n > route.PilotRows {
		rows := frame.Subset(n, route.PilotRows, j.Seed)
		j.Data, small.Rows = j.Data.Pick(rows), d.Rows.Pick(rows)
		pilot.Notes = []string{fmt.Sprintf("tuned exactly on %d of the %d rows", len(rows), n)}
	}
	small.Engine = exact.Engine{}
	p, err := j.maximize(ctx, &small, small.Rows)
	if err == nil {
		pilot.Optimum, pilot.Progress = p.optima[0], j.stage("tuning", 0)
	}
	return pilot, err
}

func following(d *draft, chosen route.Plan) plan {
	return plan{draft: d, optima: []tune.Optimum{chosen.Optimum}, notes: chosen.Notes}
}
