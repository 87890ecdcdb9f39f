package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/route"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// isLarge reports whether a table's model needs its engine chosen.
func (j job) isLarge() bool {
	return j.Summable || len(j.Data.Y) > denseTableRows || len(j.Data.X) == 1 && len(j.Data.Y) > route.PilotRows
}

// planLargeTable tunes the noise anew, since much of what a sample takes for noise may be
// detail that more rows resolve. For the same reason patches of the rows have the last word on
// a logarithm, on the noise and on the bands. The trial is left with what they chose.
func (c *chooser) planLargeTable(ctx context.Context, t *trial) (plan, error) {
	r := t.recipe
	if r.Engine, r.LogNoise, r.settled, r.trial = "", nil, false, t; c.Summable {
		r.Engine = catalog.Sparse
	}
	p, err := c.planEngine(ctx, r)
	if err != nil {
		return p, err
	}
	patches := route.Plan{Problem: p.draft.Problem, Optimum: p.optima[0]}.Patches()
	best, err := c.onPatches(ctx, t, p, patches)
	if err != nil {
		return p, err
	}
	if root, p := c.withRoot(ctx, best); root != nil {
		if other, err := c.onPatches(ctx, root, p, patches); err == nil && other.predictsBetter(best) {
			*t, best = *root, other
		}
	}
	reviseNoise := func() bool {
		for _, p := range best.withOtherNoise(ctx) {
			other, err := c.onPatches(ctx, t, p, patches)
			if err == nil && other.score > best.score+decisiveEvidence && other.errorSize(best.wild) <= mostErrorGrowth*best.errorSize(best.wild) {
				best = other
				return true
			}
		}
		return false
	}
	if reviseNoise() && best.widening(false, nil) > settledWidening {
		reviseNoise()
	}
	t.LogNoise, best.tuned.draft.member.Widening = best.LogNoise, best.widening(false, nil)
	return best.tuned, cmp.Or(c.err, ctx.Err())
}

// onPatches is a trial of all the rows under a plan, in which each is predicted from the rest of
// its patch. Those in no patch, and copies, count as wild.
func (c *chooser) onPatches(ctx context.Context, from *trial, p plan, patches [][]int) (*trial, error) {
	t, whole := *from, p.draft.at(p.optima[0].Theta)
	t.tuned, t.recipe.Likelihood, t.LogNoise, t.cavities = p, whole.Likelihood, whole.LogNoise, make([]obs.Component, len(t.rows))
	err := par.Try(ctx, len(patches), func(k int) error {
		m, data := *whole, t.Data.Pick(patches[k])
		m.Engine, m.Method, m.StandIns = catalog.Exact, exact.Engine{}, frame.Pick(m.StandIns, patches[k])
		if err := m.Condition(ctx, data); err != nil {
			return err
		}
		for i, cavity := range m.Cavities(ctx, data) {
			t.cavities[patches[k][i]] = cavity
		}
		return nil
	})
	scored := slices.DeleteFunc(slices.Clone(c.distinct), func(i int) bool {
		_, wild := slices.BinarySearch(t.wild, i)
		return wild || t.cavities[i].Weight == 0
	})
	t.wild, t.density, t.score = frame.Others(len(t.rows), scored), make([]float64, len(t.rows)), 0
	for _, i := range scored {
		t.density[i] = obs.Mixture(t.cavities[i : i+1]).LogDensity(t.Data.Y[i])
		t.score += t.density[i]
	}
	return &t, err
}

// withRoot returns the chosen trial of all the rows under a square root, and the plan of a trial on
// patches carried over to it; or nil. That is worth trying in place of a logarithm whose errors are large:
// its means then rest on the shape of the errors, which a sample that resolves little cannot judge.
func (c *chooser) withRoot(ctx context.Context, on *trial) (*trial, plan) {
	const largeError = 0.25 // in the logarithm
	if !on.recipe.Transform.Multiplies || on.Effects != nil || on.errorSize(on.wild) < largeError*math.Sqrt(float64(len(on.rows)-len(on.wild))) {
		return nil, plan{}
	}
	p := on.tuned
	if !c.try(ctx, always, 2, func(t *trial) {
		t.tuned.optima = []tune.Optimum{{Theta: t.carryPlain(t.tuned.draft)}}
		t.LogNoise, t.varies, t.settled = nil, false, false
		t.retransform(obs.Powers(c.usualTargets())[1])
	}) {
		return nil, plan{}
	}
	root := c.onAllRows(ctx)
	r := root.recipe
	r.Kernel, r.Engine = withSurface(r.Kernel, p.draft.Kernel.Summands()[0].Name), p.draft.member.Engine
	d, err := c.draft(r)
	if err != nil {
		return nil, plan{}
	}
	p.optima, p.draft = []tune.Optimum{{Theta: carry(p.draft, p.optima[0].Theta, d), Converged: p.optima[0].Converged}}, d
	return root, p
}

// predictsBetter weighs the density against the mean, by which most will judge a model: a
// hundredth of the squared error is worth a hundredth of a nat in each row.
func (t *trial) predictsBetter(other *trial) bool {
	rows := frame.Others(len(t.rows), slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.wild, other.wild)))))
	score := func(t *trial) (sum float64) {
		var size float64
		for _, i := range rows {
			mean, _ := obs.Mixture(t.cavities[i : i+1]).Moments()
			sum, size = sum+t.density[i], math.Hypot(size, t.Data.Y[i]-mean)
		}
		return sum - 2*float64(len(rows))*math.Log(size)
	}
	return score(t) > score(other)
}

// withOtherNoise returns plans for a trial on patches, with the noise that some of its errors show:
// other heavy tails, or a size that varies. That comes again with a high floor, in case rows that
// nearly tie have drawn it down too far.
func (t *trial) withOtherNoise(ctx context.Context) []plan {
	const varyingRows, tailRows, highFloor = 8192, 2048, 0.5
	some, scored := *t, frame.Others(len(t.rows), t.wild)
	onlySome := func(count int) []obs.Component {
		some.wild = frame.Others(len(t.rows), frame.Pick(scored, frame.Subset(len(scored), count, t.Seed)))
		return slices.Clone(t.cavities)
	}
	withValues := func(d *draft, values ...float64) plan {
		p, optimum := t.tuned, t.tuned.optima[0]
		optimum.Theta = slices.Concat(optimum.Theta[:len(d.Kernel.Slots)], values)
		p.draft, p.optima = d, []tune.Optimum{optimum}
		return p
	}
	if _, heavy := t.recipe.Likelihood.(obs.HeavyTailed); heavy {
		some.reviseTails(onlySome(tailRows))
		_, values := obs.Parameters(some.recipe.Likelihood)
		return []plan{withValues(t.tuned.draft, values...)}
	}
	if t.Data.ConstantTarget() || !some.reviseVarying(ctx, onlySome(varyingRows)) {
		return nil
	}
	d, err := *t.tuned.draft, error(nil)
	d.member.LogNoise = some.LogNoise
	if d.Rows, err = d.member.Rows(t.Data); err != nil {
		return nil
	}
	floor := obs.Noise(some.recipe.Likelihood)
	return []plan{withValues(&d, floor), withValues(&d, floor*highFloor/noiseFloor)}
}

// foresee predicts rows that a trial has not seen. A variance costs several times as much as a
// mean, and a large table's bands come from its patches. So of many rows only those get one
// whose stand-ins rest on it, or that would be wild without it.
func (ts *trials) foresee(ctx context.Context, t *trial, data *checked.Observations) []obs.Component {
	if _, heavy := t.recipe.Likelihood.(obs.HeavyTailed); heavy || len(data.Y) <= denseTableRows {
		return t.member.Foresee(ctx, data)
	}
	all := t.member.ForeseeMeans(ctx, data)
	doubted := slices.DeleteFunc(frame.All(len(all)), func(i int) bool {
		y := data.Y[i]
		return !t.Limits.Reached(y) && !ts.isStray(y) && !ts.Explains(all[i], y)
	})
	for k, c := range t.member.Foresee(ctx, data.Pick(doubted)) {
		all[doubted[k]] = c
	}
	return all
}

// carryPlain moves a trial's θ to a draft of all the rows whose noise does not vary.
func (t *trial) carryPlain(to *draft) []float64 {
	theta := carry(t.tuned.draft, t.tuned.optima[0].Theta, to)
	if t.LogNoise != nil {
		logs := t.LogNoise.All(t.tuned.draft.frame.X)
		theta[len(to.Kernel.Slots)] = math.Sqrt(math.Exp(floats.LogSumExp(logs)) / float64(len(logs)))
	}
	return theta
}
