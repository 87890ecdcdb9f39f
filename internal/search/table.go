package search

import (
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// table is the grammar of several inputs, or of a category: a surface over them
// all, of some smoothness, a plane, a curve for each input, and the seasons of
// any dates.
type table struct{ frame.Frame }

// smoothnesses run from rough to smooth.
var smoothnesses = []string{"matern12", "matern32", "matern52", "rbf"}

// mostCurves is the most inputs that are given a curve each.
const mostCurves = 12

// surface lets all the inputs interact, with a length for each.
func (g table) surface(family string) part {
	return part{role: surface, label: family + " surface", name: family, tree: cov.Leaf(family).Set("scale", near(1, 1.5))}
}

// plane is linear in every input. A linear leaf has one scale, so each input,
// having its own units, needs a part of its own.
func (g table) plane() (parts []part) {
	for _, c := range g.Columns {
		tree := cov.Leaf("linear").Set("offset", param.FixedAt(0)).Set("center", param.FixedAt(c.Mean)).Set("scale", near(g.share()/c.Spread, 1.5))
		tree.On = []string{c.Name}
		parts = append(parts, part{role: single, label: "line in " + c.Name, name: "line " + c.Name, tree: tree})
	}
	return parts
}

// share is the size expected of one input's effect.
func (g table) share() float64 { return 1 / math.Sqrt(float64(len(g.Columns))) }

// curves are a function of each input alone.
func (g table) curves(family string) (parts []part) {
	for _, c := range g.Columns {
		parts = append(parts, g.curve(family, c))
	}
	return parts
}

func (g table) curve(family string, c frame.Column) part {
	tree := cov.Leaf(family).Set("length", near(1.5*c.Spread, 1.5)).Set("scale", near(g.share(), 2))
	tree.On = []string{c.Name}
	return part{role: single, label: "curve in " + c.Name, name: "curve " + c.Name, tree: tree}
}

func (g table) seeds() [][]part {
	seeds := [][]part{{g.surface("matern52")}, nil}
	if len(g.Columns) <= mostCurves {
		seeds = append(seeds, g.curves("matern52"), g.plane())
	}
	return seeds
}

func (g table) neighbours(m *model) [][]part {
	proposals := g.outlooks(m)
	surfaces, singles := m.having(surface), m.having(single)
	switch {
	case len(surfaces) == 0:
		proposals = append(proposals, m.plus(g.surface("matern52")))
	case len(singles) == 0 && len(g.Columns) > 1 && len(g.Columns) <= mostCurves:
		proposals = append(proposals, m.plus(g.curves("matern52")...), m.plus(g.plane()...))
	}
	proposals = append(proposals, g.seasons(m)...)
	if len(singles) > 0 {
		proposals = append(proposals, g.pruned(m))
	}
	for i, p := range m.parts {
		if p.role != single {
			proposals = append(proposals, m.replacing(i))
		}
	}
	return proposals
}

// pruned drops the lines and curves that vary little beside the noise, and in any
// case the one that varies least.
func (g table) pruned(m *model) (parts []part) {
	f, sizes := m.kernel.At(m.theta), slices.Repeat([]float64{math.Inf(1)}, len(m.parts))
	for i, p := range m.parts {
		if p.role != single {
			continue
		}
		leaf := m.kernel.Summands()[i+1]
		scale, spread := f.Value(leaf, "scale", 0), g.Columns[leaf.Columns[0]].Spread
		if leaf.Name == "linear" {
			sizes[i] = scale * spread
		} else {
			sizes[i] = scale * min(1, spread/f.Value(leaf, "length", 0))
		}
	}
	for i, p := range m.parts {
		if sizes[i] > max(m.noise/4, slices.Min(sizes)) {
			parts = append(parts, p)
		}
	}
	return parts
}

// seasons adds each of the calendar's, on each date column.
func (g table) seasons(m *model) (proposals [][]part) {
	for d, column := range g.Columns {
		if column.Calendar == nil {
			continue
		}
		for _, c := range newAxis(column, slices.Sorted(slices.Values(g.X[d]))).Customary(1.5) {
			tree := cov.Tree{Name: "periodic", On: []string{column.Name}}.Set("period", param.FixedAt(c.Period)).Set("length", near(0.7, 0.8)).Set("scale", near(0.4, 1.2))
			if p := (part{role: season, label: "steady cycle", name: fmt.Sprint(column.Name, c.Period), tree: tree}); m.find(p.name) < 0 {
				proposals = append(proposals, m.plus(p))
			}
		}
	}
	return proposals
}

// outlooks gives the surface each smoothness in turn.
func (g table) outlooks(m *model) (proposals [][]part) {
	for i, p := range m.parts {
		if p.role == surface {
			for _, family := range smoothnesses {
				proposals = append(proposals, m.replacing(i, g.surface(family).from(p, len(p.values))))
			}
		}
	}
	return proposals
}
