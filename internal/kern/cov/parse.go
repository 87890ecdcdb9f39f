package cov

import (
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Known are the user's own definitions, which text refers to as own.NAME.
type Known struct {
	Kernels []*Custom
	Bases   []*feature.Custom
}

// Parse reads a kernel expression.
func Parse(text string, known Known) (Tree, error) {
	node, err := expr.Parse(text)
	if err != nil {
		return Tree{}, err
	}
	return known.tree(node)
}

func (k Known) tree(n *expr.Node) (Tree, error) {
	if n.Kind != expr.Sum && n.Kind != expr.Product {
		return k.leaf(n)
	}
	terms := make([]Tree, len(n.Items))
	for i, item := range n.Items {
		var err error
		if terms[i], err = k.tree(item); err != nil {
			return Tree{}, err
		}
	}
	if n.Kind == expr.Sum {
		return Sum(terms...), nil
	}
	return Product(terms...), nil
}

func (k Known) leaf(n *expr.Node) (Tree, error) {
	names := FamilyNames()
	builtIn := len(names)
	for _, custom := range k.Kernels {
		names = append(names, custom.Leaf().Name)
	}
	choice, err := n.Choice("kernel", names...)
	if err != nil {
		return Tree{}, err
	}
	if names[choice] == BasisName {
		return k.basis(n)
	}
	t := Leaf(names[choice])
	if choice >= builtIn {
		t.Custom = k.Kernels[choice-builtIn]
	}
	arguments, err := n.Arguments(0, t.family().argumentNames()...)
	if err != nil {
		return Tree{}, err
	}
	if on := arguments["on"]; on != nil {
		if t.On, err = on.Names(); err != nil {
			return Tree{}, err
		}
	}
	if degree := arguments["degree"]; degree != nil {
		if t.Degree, err = degree.Int(1, maxDegree); err != nil {
			return Tree{}, err
		}
	}
	for _, p := range t.family().parameters {
		if argument := arguments[p.name]; argument != nil {
			values, err := p.parse(argument)
			if err != nil {
				return Tree{}, err
			}
			t = t.Set(p.name, values...)
		}
	}
	return t, nil
}

func (p parameter) parse(argument *expr.Node) ([]param.Value, error) {
	values, err := param.ParseList(argument)
	if err != nil {
		return nil, err
	}
	if err := p.check(values); err != nil {
		return nil, argument.Errorf("%v", err)
	}
	return values, nil
}
