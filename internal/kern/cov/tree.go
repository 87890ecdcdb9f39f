// Package cov evaluates covariance functions.
//
// A kernel passes through three forms. A Tree is what the user wrote. Compile
// binds it to the training data, giving a Kernel with one slot per
// hyperparameter. Kernel.At fixes their values, giving a Function that fills
// covariance matrices and contracts their derivatives, tile by tile.
package cov

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// The names of the two operators.
const (
	SumName     = "+"
	ProductName = "*"
)

// Tree is a kernel as written. It is never changed once built. The zero Tree
// is no kernel.
type Tree struct {
	Name   string // of an operator, a family or a user's kernel
	Terms  []Tree // of an operator
	On     []string
	Values map[string][]param.Value // by parameter: one for all columns, or one for each
	Degree int                      // of a polynomial
	Custom *Custom
	Basis  *Basis
}

// Leaf returns a kernel of the named family with every parameter left out.
func Leaf(name string) Tree { return Tree{Name: name} }

// Set returns the leaf with a parameter replaced.
func (t Tree) Set(parameter string, values ...param.Value) Tree {
	replaced := make(map[string][]param.Value, len(t.Values)+1)
	maps.Copy(replaced, t.Values)
	replaced[parameter] = slices.Clone(values)
	if len(values) == 0 || len(values) == 1 && values[0].Kind == param.Auto {
		delete(replaced, parameter)
	}
	t.Values = replaced
	return t
}

// Sum adds kernels, flattening nested sums.
func Sum(terms ...Tree) Tree { return combine(SumName, terms) }

// Product multiplies kernels, flattening nested products.
func Product(factors ...Tree) Tree { return combine(ProductName, factors) }

func combine(operator string, operands []Tree) Tree {
	var terms []Tree
	for _, operand := range operands {
		if operand.Name != "" {
			terms = append(terms, operand.Operands(operator)...)
		}
	}
	switch len(terms) {
	case 0:
		return Tree{}
	case 1:
		return terms[0]
	}
	return Tree{Name: operator, Terms: terms}
}

// Operands returns the tree's terms if it is the given operator, else itself.
func (t Tree) Operands(operator string) []Tree {
	if t.Name == operator {
		return t.Terms
	}
	return []Tree{t}
}

// Has reports whether some leaf is of the named family.
func (t Tree) Has(name string) bool { return t.Any(func(leaf Tree) bool { return leaf.Name == name }) }

// Any reports whether some leaf satisfies the test.
func (t Tree) Any(test func(leaf Tree) bool) bool {
	if t.Terms == nil {
		return test(t)
	}
	return slices.ContainsFunc(t.Terms, func(term Tree) bool { return term.Any(test) })
}

// String writes the tree so that Parse reads it back exactly.
func (t Tree) String() string { return t.Format(-1) }

// Format writes the tree with its numbers rounded to the given digits.
func (t Tree) Format(digits int) string {
	var parts []string
	if t.Terms != nil {
		for _, term := range t.Terms {
			text := term.Format(digits)
			if term.Name == SumName {
				text = "(" + text + ")"
			}
			parts = append(parts, text)
		}
		return strings.Join(parts, " "+t.Name+" ")
	}
	if t.Basis != nil {
		parts = t.Basis.arguments(digits)
	}
	if t.Degree > 0 {
		parts = append(parts, "degree="+strconv.Itoa(t.Degree))
	}
	for _, p := range t.family().parameters {
		if values := t.Values[p.name]; len(values) > 0 {
			parts = append(parts, p.name+"="+p.format(values, digits))
		}
	}
	if len(t.On) > 0 {
		parts = append(parts, "on="+expr.FormatNames(t.On))
	}
	if len(parts) == 0 {
		return t.Name
	}
	return t.Name + "(" + strings.Join(parts, ", ") + ")"
}

func (p parameter) format(values []param.Value, digits int) string {
	if p.location && p.onAxis && digits > 0 {
		digits = 13 // a timestamp rounded to a few digits is another year
	}
	return param.FormatList(values, digits, param.Value.Format)
}
