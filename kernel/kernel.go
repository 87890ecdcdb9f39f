// Package kernel builds covariance functions: what a Gaussian process assumes
// about how its values at two inputs vary together.
//
// A kernel is written in Go or as text, and the two are the same:
//
//	kernel.Product(kernel.RBF(kernel.Radial{}), kernel.Periodic(kernel.Cycle{Period: kernel.Fixed(1)}))
//	kernel.Parse("rbf * periodic(period=fixed(1))")
//
// Every value is in the data's own units, and a date column counts in years.
// Scale is a standard deviation s of the function. A product has one free
// scale, and its other scales are 1 if left out. On lists the columns that a
// kernel reads, by name or 1-based number; the default is all of them. Values
// and names are checked when the kernel meets its data.
package kernel

import (
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/kern/cov"
)

// Kernel is a covariance function. It is immutable. The zero Kernel leaves the
// choice to the model's default.
type Kernel opaque.Box[cov.Tree]

func (k Kernel) tree() cov.Tree { return opaque.Box[cov.Tree](k).Open() }

func wrap(tree cov.Tree) Kernel { return Kernel(opaque.Wrap(tree)) }

func leaf(tree cov.Tree, on []string, params map[string]Param) Kernel {
	tree.On = slices.Clone(on)
	for name, p := range params {
		tree = tree.Set(name, p.values()...)
	}
	return wrap(tree)
}

// Auto asks for the forecaster's model of a series, or a search among kernels for
// a table. It cannot be combined with others.
func Auto() Kernel { return wrap(cov.Leaf("auto")) }

// Sum is the kernel of a sum of independent functions.
func Sum(terms ...Kernel) Kernel { return wrap(cov.Sum(trees(terms)...)) }

// Product is the kernel that correlates two inputs only where every factor
// does: a cycle times an RBF is a cycle whose shape drifts.
func Product(factors ...Kernel) Kernel { return wrap(cov.Product(trees(factors)...)) }

func trees(kernels []Kernel) []cov.Tree {
	trees := make([]cov.Tree, len(kernels))
	for i, k := range kernels {
		trees[i] = k.tree()
	}
	return trees
}

// Parse reads a kernel expression, in which the given definitions can be named
// beside the built-in kernels. A basis(…) term can name only the built-in bases;
// for one of your own, add the result of basis.Basis.Kernel.
//
// An error gives the place and a suggestion.
func Parse(text string, own ...Definition) (Kernel, error) {
	if strings.EqualFold(strings.TrimSpace(text), "auto") {
		return Auto(), nil
	}
	var known cov.Known
	for _, definition := range own {
		known.Kernels = append(known.Kernels, definition.custom())
	}
	tree, err := cov.Parse(text, known)
	return wrap(tree), err
}

// String writes the kernel so that Parse, given the same definitions, reads it
// back exactly. The exceptions are the zero Kernel, which is empty, and a kernel
// made from a basis of your own.
func (k Kernel) String() string { return k.tree().String() }

// Rounded writes the kernel for people, to the given significant digits.
func (k Kernel) Rounded(digits int) string { return k.tree().Format(max(1, digits)) }

// MarshalText is String, so that a Kernel is a string in JSON and the like.
func (k Kernel) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is Parse, and reads empty text as the zero Kernel. Text cannot
// hold a function, so a Definition's name is an error here; give it to Parse.
func (k *Kernel) UnmarshalText(text []byte) error {
	return opaque.Unmarshal(k, text, func(text string) (Kernel, error) { return Parse(text) })
}
