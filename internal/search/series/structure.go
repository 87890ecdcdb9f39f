package series

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
)

func (r *rows) newBlock(kind role, leaf cov.Tree, size value) block {
	b := block{role: kind, size: size, scale: 1}
	b.leaf, b.features = r.expand(leaf)
	return b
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
func (c *chooser) newModel() model {
	r, p, lent := c.rows, c.priors(), c.Siblings.lent(obs.None)
	m := model{parameters: p.parameters}
	if len(r.y) < leastSlowRows {
		m.slow = fading{absent, about(1, 0)}
	}
	m.blocks = []block{r.newBlock(level, cov.Leaf("constant").Set("scale", param.FixedAt(1)), value{}), r.straight(line, 0, r.step, p.line)}
	m.blocks[0].scale = levelBreadth
	for d := 1; d < len(r.Columns); d++ {
		column := r.Columns[d]
		b := r.straight(driver, d, 2*column.Spread, p.driver)
		if column.Min == column.Max && lent[b.name] == nil {
			continue
		}
		m.blocks = append(m.blocks, b)
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(r.X[d])))); !column.IsCategory() && distinct > 3 && !c.uncurved {
			bumps := feature.Term{Name: feature.Gaussian, On: []string{column.Name}, NoConstant: true, Size: min(distinct, driverBumps)}
			m.blocks = append(m.blocks, r.newBlock(driver, basis(bumps), p.curve))
		}
	}
	return m
}

// withShift lets the level change just before row t.
func (r *rows) withShift(m model, t int) model {
	x := r.X[0]
	gap := max(x[t]-x[t-1], r.step/100)
	leaf := cov.Leaf("after").Set("at", r.timed(param.FixedAt(x[t]-gap/2))).Set("width", r.timed(param.FixedAt(gap/100)))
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
	own, before, after := slices.Concat(m.values()), slices.Concat(from.values()), slices.Concat(to.values())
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

// holdEffects stops the tuning of the sizes of special days, shifts and drivers. The rows that show
// them may be few and old, so they would shrink to nothing once old rows count less.
func (m *model) holdEffects() {
	for i := range m.blocks {
		if b := &m.blocks[i]; b.role >= recurring {
			b.size.width = 0
		}
	}
}
