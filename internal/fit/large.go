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
	if r.Engine, r.LogNoise, r.settled = "", nil, false; j.Summable {
		r.Engine = catalog.Sparse
	}
	p, err := j.planEngine(ctx, r)
	if err != nil || t.LogNoise == nil {
		return p, err
	}
	var typical float64
	for i := range t.rows {
		typical += math.Exp(t.LogNoise.At(p.draft.frame.X, i)) / float64(len(t.rows))
	}
	varied, optimum := *p.draft, p.optima[0]
	optimum.Theta = slices.Clone(optimum.Theta)
	noise := &optimum.Theta[len(varied.Kernel.Slots)]
	varied.member.LogNoise = t.LogNoise.Plus(math.Log(*noise * *noise / typical))
	*noise *= noiseFloor
	if varied.Rows, err = varied.member.Rows(j.Data); err != nil {
		return p, err
	}
	if varied.sampleEvidence(ctx, optimum.Theta, j.Seed) > p.draft.sampleEvidence(ctx, p.optima[0].Theta, j.Seed) {
		p.draft, p.optima = &varied, []tune.Optimum{optimum}
	} else {
		t.LogNoise = nil
	}
	return p, ctx.Err()
}

// sampleEvidence is that of as many rows as one dense factorisation can afford, or −Inf.
func (d *draft) sampleEvidence(ctx context.Context, theta []float64, seed uint64) float64 {
	evidence, err := d.Engine.Objective(d.Rows.Sample(denseTableRows, seed))(ctx, d.Hyper(theta), nil)
	if err != nil {
		return math.Inf(-1)
	}
	return evidence
}
