package cov

import (
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// LoadingsName is the family of w(level)·w(level′) on one category. As a factor it lets the
// levels share a function, each by a multiple of its own, and a sum of such products is the
// linear model of coregionalisation (Journel and Huijbregts, 1978).
const LoadingsName = "loadings"

var levelWeights = parameter{name: "weights", perLevel: true, location: true}

// bindLevels gives a parameter a slot for each level. If it is left out, the first is held
// at 1, since a scale would do the same.
func (c *compiler) bindLevels(t *Term, p parameter, name string) error {
	const reach = 1e3
	column, values := c.Columns[t.Columns[0]], t.source.Values[p.name]
	if len(values) == 0 {
		values = make([]param.Value, len(column.Levels))
		values[0] = param.FixedAt(1)
	}
	if len(values) != len(column.Levels) {
		return fmt.Errorf("%s has %d values for the %d levels of %s; give one for each", p.name, len(values), len(column.Levels), column.Name)
	}
	for i, v := range values {
		slot := param.Slot{
			Name: name + "[" + column.Levels[i] + "]", Role: param.Location, Column: -1,
			Start: 1, Lower: -reach, Upper: reach, Weak: param.Prior{Family: param.Normal, B: 2},
		}
		t.Slots[p.name], c.Slots = append(t.Slots[p.name], len(c.Slots)), append(c.Slots, slot.With(v))
	}
	return nil
}

type loadings struct {
	column  int
	slots   []int
	weights []float64 // by level, and then their average for any other
}

func loadingsShape(f *Function, t *Term) shape {
	l := loadings{column: t.Columns[0], slots: t.Slots[levelWeights.name]}
	l.weights = frame.Pick(f.Theta, l.slots)
	l.weights = append(l.weights, simd.Sum(l.weights)/float64(len(l.slots)))
	return l
}

func (l loadings) place(level float64) int { return min(int(level), len(l.slots)) }

func (l loadings) of(t *tile, levels []float64) []float64 {
	w := t.vector(len(levels))
	for i, level := range levels {
		w[i] = l.weights[l.place(level)]
	}
	return w
}

func (l loadings) forward(t *tile, k *kept) []float64 {
	a, b := t.input(l.column)
	return t.outer(k, l.of(t, a), l.of(t, b))
}

func (l loadings) backward(t *tile, k *kept, w []float64, factor float64, grad []float64) {
	slopes := simd.Fill(t.vector(len(l.weights)), 0)
	side := func(levels, by []float64) {
		for i, level := range levels {
			slopes[l.place(level)] += by[i]
		}
	}
	a, b := t.input(l.column)
	byLeft, byRight := t.outerSlopes(k, w)
	side(a, byLeft)
	side(b, byRight)
	for i, slot := range l.slots {
		grad[slot] += factor * (slopes[i] + slopes[len(l.slots)]/float64(len(l.slots)))
	}
}

// TreeOn is Tree for a wider frame, in which input d is referred to as references[d].
func (f *Function) TreeOn(references []string) Tree {
	leaves, inputs := f.Root.Leaves(), frame.Frame{Columns: f.Kernel.Columns}
	var move func(Tree) Tree
	move = func(tree Tree) Tree {
		if tree.Terms != nil {
			for i, term := range tree.Terms {
				tree.Terms[i] = move(term)
			}
			return tree
		}
		leaf := leaves[0]
		if leaves = leaves[1:]; tree.Basis == nil {
			tree.On = frame.Pick(references, leaf.Columns)
			return tree
		}
		terms := slices.Clone(tree.Basis.Spec.Terms)
		for i, term := range terms {
			if term.Name != feature.Constant {
				columns, _ := inputs.Find(term.On) // compiling has checked them
				terms[i].On = frame.Pick(references, columns)
			}
		}
		tree.Basis.Spec.Terms = terms
		return tree
	}
	return move(f.Tree())
}
