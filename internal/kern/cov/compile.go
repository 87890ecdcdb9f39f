package cov

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// MaxLeaves bounds a kernel's size, and with it the scratch space of a tile.
const MaxLeaves = 4096

// Kernel is a Tree bound to training inputs. It is never changed once built.
type Kernel struct {
	Root    *Term
	Slots   []param.Slot // every hyperparameter, fixed ones too
	Columns []frame.Column

	memo *memo // or nil
}

// Term is a node of a Kernel.
type Term struct {
	Name    string
	Terms   []*Term // of an operator
	Columns []int   // the inputs that a leaf reads
	Degree  int     // of linear (1) and polynomial
	// Slots gives each parameter's place in θ. One that may differ between
	// columns has an entry per column, repeated if they share it.
	Slots map[string][]int

	source   Tree
	features *feature.Set    // of a leaf with a finite expansion
	relative bool            // the length is in units of each column's spread
	implied  map[string]bool // parameters held at their default, and so not printed
}

// Compile binds a tree to the training inputs. Amplitude is the size expected
// of the function, which scales that were left out start from.
func Compile(tree Tree, f frame.Frame, amplitude float64) (*Kernel, error) {
	c := compiler{Kernel: &Kernel{Columns: f.Columns}, frame: f, seen: map[string]int{}}
	var err error
	if c.Root, err = c.term(tree); err != nil {
		return nil, err
	}
	c.startScales(amplitude)
	return c.Kernel, nil
}

type compiler struct {
	*Kernel
	frame  frame.Frame
	seen   map[string]int
	leaves int
}

func (c *compiler) term(tree Tree) (*Term, error) {
	t := &Term{Name: tree.Name, source: tree}
	for _, operand := range tree.Terms {
		term, err := c.term(operand)
		if err != nil {
			return nil, err
		}
		t.Terms = append(t.Terms, term)
	}
	if tree.Terms == nil {
		if err := c.leaf(t); err != nil {
			if tree.Name == BasisName {
				return nil, fmt.Errorf("basis: %w", err) // most users wrote no kernel
			}
			return nil, fmt.Errorf("kernel %s: %w", tree.Name, err)
		}
	}
	return t, nil
}

func (c *compiler) leaf(t *Term) error {
	if c.leaves++; c.leaves > MaxLeaves {
		return fmt.Errorf("there are more than %d terms; use fewer", MaxLeaves)
	}
	if custom := t.source.Custom; custom != nil {
		if err := custom.check(); err != nil {
			return err
		}
	}
	family := t.source.family()
	if family.name == "" {
		return fmt.Errorf("there is no such kernel; %s", spelling.Hint(t.Name, FamilyNames()))
	}
	if t.Degree = 1; t.Name == "polynomial" {
		if t.Degree = cmp.Or(t.source.Degree, defaultDegree); t.Degree < 1 || t.Degree > maxDegree {
			return fmt.Errorf("the degree is %d and must be from 1 to %d", t.Degree, maxDegree)
		}
	}
	var err error
	if t.Columns, err = c.columns(family.inputs, t.source.On); err != nil {
		return err
	}
	label := t.Name
	if c.seen[t.Name]++; c.seen[t.Name] > 1 {
		label += "_" + strconv.Itoa(c.seen[t.Name])
	}
	t.Slots, t.implied = map[string][]int{}, map[string]bool{}
	if t.Name == BasisName {
		return c.basis(t, label)
	}
	for _, p := range family.parameters {
		if err := c.bind(t, p, label+"."+p.name); err != nil {
			return err
		}
	}
	c.expand(t)
	return nil
}

func (c *compiler) columns(allowed inputs, on []string) ([]int, error) {
	if allowed == noInputs {
		return nil, nil
	}
	columns, err := c.frame.Find(on)
	if err != nil || allowed == anyInputs {
		return columns, err
	}
	if allowed == oneCategory {
		categories := slices.DeleteFunc(columns, func(d int) bool { return len(c.Columns[d].Levels) == 0 })
		if len(categories) != 1 || len(on) > 1 {
			return nil, errors.New("it works on one category; pick it with on=[…]")
		}
		return categories, nil
	}
	numeric := slices.DeleteFunc(slices.Clone(columns), func(d int) bool { return c.Columns[d].IsCategory() && !c.Columns[d].Flag })
	switch {
	case len(numeric) == 0 || len(on) > len(numeric):
		return nil, errors.New("it needs numbers or dates, not categories; pick such columns with on=[…]")
	case allowed == oneNumericInput && len(numeric) > 1:
		return nil, fmt.Errorf("it works on one column; pick it, as in on=[%s]", c.Columns[numeric[0]].Name)
	}
	return numeric, nil
}

// bind gives one parameter of a leaf its slots.
func (c *compiler) bind(t *Term, p parameter, name string) error {
	values := t.source.Values[p.name]
	if err := p.check(values); err != nil {
		return err
	}
	switch {
	case p.perLevel:
		return c.bindLevels(t, p, name)
	case len(values) > 1 && len(values) != len(t.Columns):
		return fmt.Errorf("%s has %d values for %d columns (%v); give one for each, or pick columns with on=[…]",
			p.name, len(values), len(t.Columns), frame.Pick(c.frame.Names(), t.Columns))
	case len(values) == 0 && p.name == center.name:
		values, t.implied[p.name] = []param.Value{{Kind: param.Fixed}}, true
	case len(values) == 0 && p.separate:
		values = make([]param.Value, len(t.Columns))
	case len(values) == 0:
		values = make([]param.Value, 1)
	}
	for i, v := range values {
		columns, label := t.Columns, name
		if len(values) > 1 {
			columns = t.Columns[i : i+1]
			label += "[" + c.Columns[columns[0]].Name + "]"
		}
		if v.Years && !c.allDates(columns) {
			return fmt.Errorf("%s has a unit of time but its column holds no dates; give it in the column's own units", p.name)
		}
		var slot param.Slot
		switch {
		case v.Kind == param.Shared:
			slot, t.relative = lengthAround(1, c.frame.X.Len(), len(columns)), true
		case p.slot == nil:
			slot = param.Magnitude(param.Amplitude, 1, 1, 1).With(v) // until startScales
		default:
			slot = p.slot(c.frame, columns, len(t.Columns)).With(v)
		}
		slot.Name, slot.Column = label, -1
		if p.onAxis && len(columns) == 1 && !t.relative {
			slot.Column = columns[0]
		}
		entries := 1
		if p.perColumn {
			entries = len(columns)
		}
		t.Slots[p.name] = append(t.Slots[p.name], slices.Repeat([]int{len(c.Slots)}, entries)...)
		c.Slots = append(c.Slots, slot)
	}
	return nil
}

func (k *Kernel) allDates(columns []int) bool {
	return !slices.ContainsFunc(columns, func(d int) bool { return k.Columns[d].Calendar == nil })
}

// Summands returns the terms that the kernel adds up at its top level.
func (k *Kernel) Summands() []*Term {
	if k.Root.Name == SumName {
		return k.Root.Terms
	}
	return []*Term{k.Root}
}

// Leaves lists the leaves under a term, from left to right.
func (t *Term) Leaves() []*Term {
	if t.Terms == nil {
		return []*Term{t}
	}
	var leaves []*Term
	for _, term := range t.Terms {
		leaves = append(leaves, term.Leaves()...)
	}
	return leaves
}
