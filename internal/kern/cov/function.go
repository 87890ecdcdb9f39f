package cov

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/param"
)

// Function is a Kernel at one θ. It is safe for concurrent use.
type Function struct {
	Kernel *Kernel
	Root   *Term // the kernel's, or a part of it
	Theta  []float64

	top        *node
	nodes      int
	stationary bool
	wide       bool      // some leaf takes its distances from the matrix product
	rescaled   []*radial // the wide leaves with one length, whose distances a memo can keep
}

// At fixes the hyperparameters. Entries of theta past the kernel's own slots
// are ignored.
func (k *Kernel) At(theta []float64) *Function {
	return k.function(k.Root, slices.Clone(theta[:len(k.Slots)]))
}

// Start is At the values that were written or that the data suggested.
func (k *Kernel) Start() *Function { return k.At(param.Starts(k.Slots)) }

func (k *Kernel) function(root *Term, theta []float64) *Function {
	f := &Function{Kernel: k, Root: root, Theta: theta, stationary: true}
	f.top = f.build(root)
	return f
}

// Part returns the sum of the chosen Summands, at the same θ.
func (f *Function) Part(summands []int) *Function {
	part := &Term{Name: SumName}
	for _, i := range summands {
		part.Terms = append(part.Terms, f.Kernel.Summands()[i])
	}
	return f.Kernel.function(part, f.Theta)
}

func (f *Function) build(t *Term) *node {
	n := &node{id: f.nodes, variance: 1, scaleSlot: -1}
	f.nodes++
	var operands []*node
	for _, term := range t.Terms {
		operands = append(operands, f.build(term))
	}
	switch t.Name {
	case SumName:
		n.shape = sum(operands)
	case ProductName:
		n.shape = product(operands)
		for _, factor := range operands {
			n.variance *= factor.variance
		}
	default:
		family := t.source.family()
		f.stationary = f.stationary && family.stationary
		if n.shape = family.shape(f, t); t.Name != BasisName {
			n.scaleSlot = t.Slots[scale.name][0]
			n.variance = f.Theta[n.scaleSlot] * f.Theta[n.scaleSlot]
		}
	}
	return n
}

// Value returns a leaf's parameter in the data's units. For a parameter that
// may differ between columns, i counts the leaf's Columns; otherwise it is 0.
func (f *Function) Value(t *Term, parameter string, i int) float64 {
	v := f.Theta[t.Slots[parameter][i]]
	if t.relative && parameter == length.name {
		v *= f.Kernel.Columns[t.Columns[i]].Spread
	}
	return v
}

// Tree returns the kernel with every parameter written out. Compiled again it
// gives the same function, digit for digit.
func (f *Function) Tree() Tree { return f.tree(f.Root) }

func (f *Function) tree(t *Term) Tree {
	if t.Terms != nil {
		terms := make([]Tree, len(t.Terms))
		for i, term := range t.Terms {
			terms[i] = f.tree(term)
		}
		return combine(t.Name, terms)
	}
	if t.Name == BasisName {
		return f.basisTree(t)
	}
	tree := t.source
	if tree.Name == "polynomial" {
		tree.Degree = t.Degree
	}
	for _, p := range tree.family().parameters {
		if !t.implied[p.name] {
			tree = tree.Set(p.name, f.written(t, p)...)
		}
	}
	return tree
}

func (f *Function) written(t *Term, p parameter) []param.Value {
	slots, original := t.Slots[p.name], t.source.Values[p.name]
	shared := slots[0] == slots[len(slots)-1] && (!t.relative || p.name != length.name)
	if shared {
		slots = slots[:1]
	}
	values := make([]param.Value, len(slots))
	for i := range values {
		columns := t.Columns
		if !shared && p.perColumn {
			columns = columns[i : i+1]
		}
		values[i] = param.Value{Kind: param.Start, Number: f.Value(t, p.name, i), Years: p.onAxis && f.Kernel.allDates(columns)}
		if i < len(original) && original[i].Kind == param.Fixed {
			values[i].Kind = param.Fixed
		}
	}
	return values
}

// IsRadial reports whether a leaf is a function of the distance in lengths.
func (t *Term) IsRadial() bool {
	return slices.ContainsFunc(t.source.family().parameters, func(p parameter) bool { return p.name == length.name && p.onAxis })
}

// Lengths returns, for each input, the shortest length that a radial term
// gives it: the metric in which rows are near one another. It is +Inf for an
// input that no radial term reads.
func (f *Function) Lengths() []float64 {
	lengths := slices.Repeat([]float64{math.Inf(1)}, len(f.Kernel.Columns))
	for _, leaf := range f.Root.Leaves() {
		if leaf.IsRadial() {
			for i, d := range leaf.Columns {
				lengths[d] = min(lengths[d], f.Value(leaf, length.name, i))
				if leaf.Name == DampedName {
					lengths[d] = min(lengths[d], f.Value(leaf, damping.name, 0))
				}
			}
		}
	}
	return lengths
}
