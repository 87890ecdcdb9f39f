package series

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

// withSeason adds a cycle, in place of any that the periodogram found and that is among its
// harmonics. Nothing but a calendar keeps a cycle in step for long, so one that was found
// drifts, and of the calendar's only the shortest.
func (r *rows) withSeason(m model, c periodogram.Cycle) model {
	p, most := r.priors(), mostHarmonics
	b := block{role: season, cycle: c, size: p.season, decay: p.decay}
	if !c.Customary {
		b.period, most = about(1, min(0.05, c.Period/r.axis.Span/8)), foundHarmonics
	} else if r.axis.Dated && c.Period == 1 {
		most = yearlyHarmonics
	}
	b.leaf, b.features = r.waves(b, 2*max(1, min(most, int(c.Period/r.axis.Step/2+0.01))))
	b.name = b.leaf.String()
	m.blocks = append(slices.DeleteFunc(slices.Clone(m.blocks), func(old block) bool {
		return old.role == season && !old.cycle.Customary && r.axis.HasHarmonic(c, old.cycle)
	}), b)
	slices.SortStableFunc(m.blocks, func(a, b block) int {
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.cycle.Period, b.cycle.Period))
	})
	return r.withDrifts(m)
}

// waves expands a season with its phase counted from the first row, which gives the same kernel.
// From a distant origin, a nudge of the period would turn every feature far. Weights that
// siblings share keep the origin that they have in common.
func (r *rows) waves(b block, count int) (cov.Tree, frame.Points) {
	moved := *r
	if !r.shared || !b.cycle.Customary {
		moved.X = slices.Clone(r.X)
		moved.X[0] = slices.Clone(r.X[0])
		floats.AddConst(-r.X[0][0], moved.X[0])
	}
	return moved.expand(b.harmonics(r, count, 0))
}

func (r *rows) withDrifts(m model) model {
	shortest := slices.IndexFunc(m.blocks, func(b block) bool { return b.cycle.Customary })
	for i := range m.blocks {
		switch b := &m.blocks[i]; {
		case b.role != season || b.cycle.Customary && i != shortest || r.axis.Span < driftCycles*b.cycle.Period:
			b.drift, b.memory = value{}, value{}
		case b.drifting() == 0:
			b.drift, b.memory = r.priors().drift, r.priors().driftMemory
		}
	}
	return m
}

func (r *rows) without(m model, i int) model {
	m.blocks = slices.Delete(slices.Clone(m.blocks), i, i+1)
	return r.withDrifts(m)
}

func (c *chooser) suggest(values []float64) []periodogram.Cycle {
	return c.axis.Suggest(periodogram.New(kept(c.X[0], c.aside), kept(values, c.aside)), 3)
}

func (m *model) seasons() (cycles []periodogram.Cycle) {
	for _, b := range m.blocks {
		if b.role == season {
			cycles = append(cycles, b.cycle)
		}
	}
	return cycles
}

// addSeasons tries the cycles that stand out in the target or in the errors, and keeps the best
// of them while it pays for having been picked.
func (c *chooser) addSeasons(ctx context.Context) error {
	for len(c.best.seasons()) < mostSeasons {
		base, cycles := c.best, c.suggest(c.best.errors)
		if !c.axis.Dated {
			cycles = slices.Concat(c.suggest(c.best.z), cycles)
		}
		var gain float64
		for i, cycle := range cycles {
			repeats := func(earlier periodogram.Cycle) bool {
				return earlier.Customary == cycle.Customary && periodogram.Alike(earlier.Period, cycle.Period, c.axis.Span)
			}
			excludes := func(present periodogram.Cycle) bool { return c.axis.Excludes(present, cycle) }
			if !c.canTune() || slices.ContainsFunc(cycles[:i], repeats) || slices.ContainsFunc(base.seasons(), excludes) {
				continue
			}
			f, price := newFit(c.withSeason(base.model, cycle), base.target.clone()), cycle.Surcharge
			if base.find(season) >= 0 { // a further cycle may gain much by making up for the first one's faults
				if price *= c.temperature(); f.rescale(ctx) != nil || f.evidence-base.evidence < price/3 {
					continue
				}
			}
			if _, err := c.tune(ctx, f); err != nil {
				return err
			}
			if own := f.score - base.score - price; own > gain {
				c.best, gain = f, own
			}
		}
		if gain == 0 {
			break
		}
	}
	return nil
}

// dropSeasons removes those that the evidence does not miss.
func (c *chooser) dropSeasons(ctx context.Context) error {
	const negligible = 0.3 // nats
	for i, b := range slices.Backward(c.best.blocks) {
		if b.role != season || c.best.lent[b.name] != nil || !c.canTune() {
			continue
		}
		f := newFit(c.without(c.best.model, i), c.best.target)
		if err := f.rescale(ctx); err != nil {
			return err
		}
		if c.best.evidence-f.evidence < negligible {
			var err error
			if c.best, err = c.tune(ctx, f); err != nil {
				return err
			}
		}
	}
	return nil
}
