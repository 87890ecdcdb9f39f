package cov

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// Custom is a user's own kernel. Like every leaf it is multiplied by scale².
type Custom struct {
	Name       string
	Parameters []string // all positive
	Func       func(a, b, parameters []float64) float64
}

// Leaf returns the kernel with every parameter left out.
func (c *Custom) Leaf() Tree { return Tree{Name: feature.OwnPrefix + c.Name, Custom: c} }

// HasOwn reports whether the tree has a kernel or a basis of the user's own.
func (t Tree) HasOwn() bool {
	return t.Any(func(leaf Tree) bool {
		return leaf.Custom != nil || leaf.Basis != nil && slices.ContainsFunc(leaf.Basis.Spec.Terms, func(t feature.Term) bool { return t.Custom != nil })
	})
}

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (c *Custom) check() error {
	if c.Func == nil {
		return errors.New("its Func is nil; give the covariance function")
	}
	if !plainName.MatchString(c.Name) {
		return errors.New("give it a name of lower-case letters, digits and _")
	}
	taken := []string{scale.name, "on", "degree", center.name}
	for _, name := range c.Parameters {
		if !plainName.MatchString(name) || slices.Contains(taken, name) {
			return fmt.Errorf("parameter %q needs a name of lower-case letters, digits and _ other than %v", name, taken)
		}
		taken = append(taken, name)
	}
	return nil
}

func (c *Custom) family() family {
	f := family{name: c.Leaf().Name, shape: customShape}
	for _, name := range c.Parameters {
		f.parameters = append(f.parameters, parameter{name: name, slot: func(frame.Frame, []int, int) param.Slot {
			return param.Magnitude(param.Shape, 1, 3, 1e6)
		}})
	}
	f.parameters = append(f.parameters, scale)
	return f
}

type custom struct {
	function       func(a, b, parameters []float64) float64
	columns, slots []int
	parameters     []float64
}

func customShape(f *Function, t *Term) shape {
	c := &custom{function: t.source.Custom.Func, columns: t.Columns}
	for _, name := range t.source.Custom.Parameters {
		c.slots, c.parameters = append(c.slots, t.Slots[name][0]), append(c.parameters, f.Value(t, name, 0))
	}
	return c
}

// byRow returns one side's points with each point's inputs together.
func byRow(t *tile, columns [][]float64) []float64 {
	rows := t.vector(len(columns) * len(columns[0]))
	for d, column := range columns {
		for i, v := range column {
			rows[i*len(columns)+d] = v
		}
	}
	return rows
}

func (c *custom) each(t *tile, k *kept, visit func(pair int, a, b []float64)) {
	width := len(c.columns)
	for i := range t.rows {
		for j := range t.cols {
			visit(i*t.cols+j, k.more[0][i*width:][:width:width], k.more[1][j*width:][:width:width])
		}
	}
}

func (c *custom) forward(t *tile, k *kept) []float64 {
	a, b := t.inputs(c.columns)
	k.more = append(k.more, byRow(t, a), byRow(t, b))
	value := t.buffer()
	c.each(t, k, func(pair int, a, b []float64) { value[pair] = c.function(a, b, c.parameters) })
	return value
}

// backward takes central differences of the function, which unlike differences
// of the evidence lose nothing to an ill-conditioned matrix.
func (c *custom) backward(t *tile, k *kept, w []float64, factor float64, grad []float64) {
	const step = 6e-6 // ε^⅓ balances truncation against rounding
	up, down := t.vector(len(c.parameters)), t.vector(len(c.parameters))
	for p, slot := range c.slots {
		copy(up, c.parameters)
		copy(down, c.parameters)
		up[p] *= math.Exp(step)
		down[p] *= math.Exp(-step)
		var sum float64
		c.each(t, k, func(pair int, a, b []float64) { sum += w[pair] * (c.function(a, b, up) - c.function(a, b, down)) })
		grad[slot] += factor * sum / (2 * step)
	}
}
