package fit

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/search/route"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// isLarge reports whether a table's model needs its engine chosen.
func (j job) isLarge() bool {
	return j.Summable || len(j.Data.Y) > denseTableRows || len(j.Data.X) == 1 && len(j.Data.Y) > route.PilotRows
}

// planLargeTable tunes the noise anew, since much of what a sample takes for noise may be
// detail that more rows resolve. If the trial's noise varies, that shape is kept at the
// new size where more rows bear it out, and is otherwise removed from the trial.
func (j job) planLargeTable(ctx context.Context, t *trial) (plan, error) {
	r := t.recipe
	if r.Engine, r.LogNoise, r.settled, r.trial = "", nil, false, t; j.Summable {
		r.Engine = catalog.Sparse
	}
	p, err := j.planEngine(ctx, r)
	if err != nil || t.LogNoise == nil {
		return p, err
	}
	varied, optimum := *p.draft, p.optima[0]
	optimum.Theta = slices.Clone(optimum.Theta)
	noise := &optimum.Theta[len(varied.Kernel.Slots)]
	varied.member.LogNoise = t.LogNoise.Plus(math.Log(*noise * *noise / t.typicalNoise(p.draft)))
	*noise *= noiseFloor
	if varied.Rows, err = varied.member.Rows(j.Data); err != nil {
		return p, err
	}
	plain := route.Plan{Problem: p.draft.Problem, Optimum: p.optima[0]}
	patches := plain.Patches()
	before, _ := plain.Evidence(ctx, patches)
	if after, err := (route.Plan{Problem: varied.Problem, Optimum: optimum}).Evidence(ctx, patches); err == nil && after > before {
		p.draft, p.optima = &varied, []tune.Optimum{optimum}
	} else {
		t.LogNoise = nil
	}
	return p, ctx.Err()
}

// carryPlain moves a trial's θ to a draft of all the rows whose noise does not vary.
func (t *trial) carryPlain(to *draft) []float64 {
	theta := carry(t.tuned.draft, t.tuned.optima[0].Theta, to)
	if t.LogNoise != nil {
		theta[len(to.Kernel.Slots)] = math.Sqrt(t.typicalNoise(to))
	}
	return theta
}

// typicalNoise is the mean variance of a trial's varying noise over a draft's rows.
func (t *trial) typicalNoise(d *draft) (mean float64) {
	for i := range d.Rows.Y {
		mean += math.Exp(t.LogNoise.At(d.frame.X, i)) / float64(len(d.Rows.Y))
	}
	return mean
}
