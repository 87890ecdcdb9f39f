package series

import (
	"cmp"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

func (r *rows) newBlock(kind role, leaf cov.Tree, size value) block {
	return block{role: kind, leaf: leaf, features: r.features(leaf), size: size, scale: 1}
}

// straight is a line in one input, or the levels of a category, for a unit of so much.
func (r *rows) straight(kind role, d int, unit float64, size value) block {
	leaf := cov.Leaf("linear").Set("offset", param.FixedAt(0)).Set("scale", param.FixedAt(1))
	if c := r.Columns[d]; !c.IsCategory() {
		leaf = leaf.Set("center", param.FixedAt(c.Mean))
	}
	if len(r.Columns) > 1 {
		leaf.On = []string{r.Columns[d].Name}
	}
	b := r.newBlock(kind, leaf, size)
	b.scale, b.name = 1/unit, "line in "+r.Columns[d].Name
	return b
}

// newModel has every kind of trend and the drivers, and no season.
func (r *rows) newModel(lent map[string][]float64) model {
	p := r.priors()
	m := model{parameters: p.parameters}
	if float64(len(r.y)) < P("slowRows", 150) {
		m.slow = fading{absent, about(1, 0)}
	}
	m.blocks = []block{r.newBlock(level, cov.Leaf("constant").Set("scale", param.FixedAt(1)), value{}), r.straight(line, 0, r.step, p.line)}
	m.blocks[0].scale = levelBreadth
	for d, c := range r.Columns {
		b := r.straight(driver, d, 2*c.Spread, p.driver)
		if d == 0 || c.Min == c.Max && lent[b.name] == nil {
			continue
		}
		m.blocks = append(m.blocks, b)
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(r.X[d])))); !c.IsCategory() && distinct > 3 {
			bumps := feature.Term{Name: feature.Gaussian, On: []string{c.Name}, NoConstant: true, Size: min(distinct, driverBumps)}
			m.blocks = append(m.blocks, r.newBlock(driver, basis(bumps), p.curve))
		}
	}
	return m
}

// withSeason adds a cycle, in place of any that the periodogram found and that is among its
// harmonics. Nothing but a calendar keeps a cycle in step for long, so one that was found
// drifts, and of the calendar's only the shortest.
func (r *rows) withSeason(m model, c periodogram.Cycle) model {
	p, most := r.priors(), int(P("harm", mostHarmonics))
	b := block{role: season, cycle: c, size: p.season, decay: p.decay}
	if !c.Customary {
		b.period, most = about(1, min(0.05, c.Period/r.axis.Span/8)), foundHarmonics
	} else if r.axis.Dated && c.Period == 1 {
		most = yearlyHarmonics
	}
	b.leaf = b.harmonics(r, 2*max(1, min(most, int(c.Period/r.axis.Step/2+0.01))), 0)
	b.features, b.name = r.features(b.leaf), b.leaf.String()
	m.blocks = append(slices.DeleteFunc(slices.Clone(m.blocks), func(old block) bool {
		return old.role == season && !old.cycle.Customary && r.axis.HasHarmonic(c, old.cycle)
	}), b)
	slices.SortStableFunc(m.blocks, func(a, b block) int {
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.cycle.Period, b.cycle.Period))
	})
	return r.withDrifts(m)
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

// withShift lets the level change just before row t.
func (r *rows) withShift(m model, t int) model {
	x := r.X[0]
	gap := max(x[t]-x[t-1], r.step/100)
	leaf := cov.Leaf("after").Set("at", param.FixedAt(x[t]-gap/2)).Set("width", param.FixedAt(gap/100))
	leaf.On = r.on()
	b := block{role: shift, leaf: leaf, features: frame.NewPoints(len(x), 1), size: r.priors().shift, scale: 1}
	for i, v := range x {
		b.features[0][i] = 1 / (1 + math.Exp((x[t]-gap/2-v)/(gap/100)))
	}
	m.blocks = append(slices.Clip(m.blocks), b)
	return m
}

// outlook is a kind of trend. All can follow the data, and they differ beyond it.
type outlook struct {
	name                string
	line, walk, damping bool
	logOdds             float64
}

// moved returns the model with the changes that lead between two others, of one structure.
func (m model) moved(from, to model) model {
	m = m.clone()
	own, before, after := m.values(), from.values(), to.values()
	for i, v := range own {
		if v.width > 0 {
			v.log += after[i].log - before[i].log
		}
	}
	return m
}

func (m model) under(o outlook) model {
	if m = m.clone(); !o.line {
		m.blocks[m.find(line)].size = absent
	}
	if !o.walk {
		m.walk = absent
	}
	if !o.damping {
		m.slope, m.damping.width = absent, 0
	}
	return m
}
