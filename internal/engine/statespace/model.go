package statespace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
)

// maxSize bounds the states and weights of a model, and maxStates the first,
// which are dearer. A row costs their square.
const maxSize, maxStates = 1000, 400

// Size returns how many states and weights the kernel's state-space form has.
// A row costs about their square. A periodic term needs more as its length
// shrinks. The error names a term that has no such form.
func Size(k *cov.Function) (int, error) {
	m, err := lower(k)
	if err != nil {
		return 0, err
	}
	return m.states + m.weights, nil
}

// term is a product of leaves: φ(x)·φ(x′) times its processes, where the
// features φ are scale times the Kronecker product of the maps. Each feature
// multiplies a process of its own with unit variance. With such factors that
// process moves; with a white one it is noise; else it is a fixed weight.
type term struct {
	summand    int
	scale      float64
	scaleSlots []int
	maps       []featureMap
	processes  []process
	white      bool

	width int // features
	order int // states for each feature
	row   int // its first feature among the model's
	state int // its first state; they run by order, then by feature
}

func (t term) times(u term) term {
	return term{
		scale: t.scale * u.scale, scaleSlots: slices.Concat(t.scaleSlots, u.scaleSlots),
		maps: slices.Concat(t.maps, u.maps), processes: slices.Concat(t.processes, u.processes),
		white: t.white || u.white, width: t.width * u.width, order: t.order * u.order,
	}
}

// model is a kernel multiplied out into a sum of terms. Its table of features
// has rows for the moving terms, then the fixed ones, then y, then the white.
type model struct {
	column               int // the input along which the processes move
	moving, fixed, white []term
	observed             []int // the state that each moving feature multiplies
	states, weights      int
	rows                 int // of the table
}

// columns counts the series that are filtered: the fixed features, and y.
func (m *model) columns() int { return m.weights + 1 }

func (m *model) terms() []term { return slices.Concat(m.moving, m.fixed, m.white) }

func lower(k *cov.Function) (*model, error) {
	m := &model{}
	var err error
	if m.column, err = orderedColumn(k); err != nil {
		return nil, err
	}
	for i, summand := range k.Kernel.Summands() {
		terms, err := expand(k, summand)
		if err != nil {
			return nil, err
		}
		for _, t := range terms {
			t.summand = i
			switch {
			case t.white:
				m.white = append(m.white, t)
			case t.processes != nil:
				m.moving = append(m.moving, t)
			default:
				m.fixed = append(m.fixed, t)
			}
		}
	}
	m.layOut()
	return m, checkSize(m.terms())
}

func (m *model) layOut() {
	place := func(t *term) { t.row, m.rows = m.rows, m.rows+t.width }
	for i := range m.moving {
		t := &m.moving[i]
		place(t)
		t.state, m.states = m.states, m.states+t.order*t.width
		for feature := range t.width {
			m.observed = append(m.observed, t.state+feature)
		}
	}
	for i := range m.fixed {
		place(&m.fixed[i])
		m.weights += m.fixed[i].width
	}
	m.rows++
	for i := range m.white {
		place(&m.white[i])
	}
}

// moves reports whether a leaf is a process.
func moves(leaf *cov.Term) bool {
	return leaf.Name == cov.DampedName || strings.HasPrefix(leaf.Name, "matern")
}

// orderedColumn finds the one input that the processes read. Every other leaf but
// linear and basis must read a single numeric input, which may be another.
func orderedColumn(k *cov.Function) (int, error) {
	column, all := -1, k.Kernel.Columns
	for _, leaf := range k.Root.Leaves() {
		if leaf.Name == cov.BasisName || leaf.Name == "linear" {
			continue
		}
		for _, d := range leaf.Columns {
			first := leaf.Columns[0]
			if moves(leaf) {
				if column < 0 {
					column = d
				}
				first = column
			}
			if all[d].IsCategory() {
				return 0, fmt.Errorf("%s reads the category %s, and the statespace engine needs numbers or dates; use another engine",
					leaf.Name, all[d].Name)
			}
			if d != first {
				return 0, fmt.Errorf("%s reads %s as well as %s, and the statespace engine works on one input; keep one, or use another engine",
					leaf.Name, all[d].Name, all[first].Name)
			}
		}
	}
	return max(column, 0), nil
}

// expand multiplies a part of a kernel out.
func expand(k *cov.Function, t *cov.Term) ([]term, error) {
	if t.Terms == nil {
		return lowerLeaf(k, t)
	}
	var terms []term
	for i, operand := range t.Terms {
		more, err := expand(k, operand)
		if err != nil {
			return nil, err
		}
		if i == 0 || t.Name == cov.SumName {
			terms = append(terms, more...)
		} else {
			terms = distribute(terms, more)
		}
		if err := checkSize(terms); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func distribute(left, right []term) []term {
	var products []term
	for _, a := range left {
		for _, b := range right {
			products = append(products, a.times(b))
		}
	}
	return products
}

func lowerLeaf(k *cov.Function, leaf *cov.Term) ([]term, error) {
	t := term{scale: k.Value(leaf, "scale", 0), scaleSlots: leaf.Slots["scale"][:1], width: 1, order: 1}
	switch leaf.Name {
	case "constant":
	case "white":
		t.white = true
	case "matern12", "matern32", "matern52":
		t = t.along(newMatern(k, leaf))
	case cov.DampedName:
		t = t.along(damped{k.Damped(leaf)})
	case "linear":
		return plane(k, leaf, t), nil
	case "polynomial":
		t = t.with(powers(k, leaf))
	case "periodic":
		t = t.with(harmonics(k, leaf))
	case "before", "after":
		t = t.with(gate(k, leaf))
	case cov.BasisName:
		t.scale, t.scaleSlots = 1, nil
		t = t.with(basis(k, leaf))
	default:
		return nil, fmt.Errorf("%s has no state-space form; put matern52 in its place, or use another engine", leaf.Name)
	}
	return []term{t}, nil
}

func (t term) with(m featureMap) term {
	t.maps, t.width = []featureMap{m}, m.width
	return t
}

func (t term) along(p process) term {
	t.processes, t.order = []process{p}, p.order()
	return t
}

// plane is a linear leaf as a term for each column, and one for the offset.
func plane(k *cov.Function, leaf *cov.Term, scaled term) (terms []term) {
	for i, d := range leaf.Columns {
		if column := k.Kernel.Columns[d]; column.IsCategory() {
			terms = append(terms, scaled.with(indicators(d, len(column.Levels))))
		} else {
			terms = append(terms, scaled.with(line(d, k.Value(leaf, "center", i), leaf.Slots["center"][i])))
		}
	}
	if offset := k.Value(leaf, "offset", 0); offset != 0 {
		terms = append(terms, scaled.times(term{scale: offset, scaleSlots: leaf.Slots["offset"], width: 1, order: 1}))
	}
	return terms
}

// sizeError rules out some values of θ only, since a periodic term shrinks as
// its length grows.
type sizeError struct{}

func (sizeError) Error() string {
	return fmt.Sprintf("the kernel needs more than %d states, or %d with its weights; use fewer products, a longer periodic length, or an engine other than statespace", maxStates, maxSize)
}

func (sizeError) Unwrap() error { return engine.ErrNumerical }

func checkSize(terms []term) error {
	size, states := 0, 0
	for _, t := range terms {
		if size += t.width * t.order; t.processes != nil {
			states += t.width * t.order
		}
	}
	if size > maxSize || states > maxStates {
		return sizeError{}
	}
	return nil
}
