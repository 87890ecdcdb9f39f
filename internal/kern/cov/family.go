package cov

import (
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

const (
	defaultDegree = 2
	maxDegree     = 20
)

// family is one kind of leaf.
type family struct {
	name       string
	parameters []parameter // in the order printed
	inputs     inputs
	stationary bool
	shape      func(f *Function, t *Term) shape
}

// inputs tells which columns a family can work on.
type inputs int

const (
	anyInputs inputs = iota
	numericInputs
	oneNumericInput
	oneCategory
	noInputs
)

// parameter describes one argument of a family.
type parameter struct {
	name      string
	perColumn bool // may be a list, with an entry for each column
	perLevel  bool // is a list, with an entry for each level of its category
	separate  bool // is such a list when left out
	onAxis    bool // is in the units of its column
	location  bool // may be negative
	mayBeZero bool
	// slot derives the start and bounds from the columns that one value serves,
	// out of width columns in the leaf.
	slot func(f frame.Frame, columns []int, width int) param.Slot
}

var (
	scale      = parameter{name: "scale", mayBeZero: true} // its slot depends on the other terms
	length     = parameter{name: "length", perColumn: true, separate: true, onAxis: true, slot: lengthSlot}
	period     = parameter{name: "period", perColumn: true, separate: true, onAxis: true, slot: periodSlot}
	smoothness = parameter{name: "length", perColumn: true, slot: unitless(1, 1, 100)}
	alpha      = parameter{name: "alpha", slot: unitless(1, 1.5, 1e4)}
	offset     = parameter{name: "offset", onAxis: true, mayBeZero: true, slot: offsetSlot}
	center     = parameter{name: "center", perColumn: true, onAxis: true, location: true, slot: centerSlot}
	changeAt   = parameter{name: "at", onAxis: true, location: true, slot: changeSlot}
	changeOver = parameter{name: "width", onAxis: true, slot: widthSlot}
)

var families = []family{
	{"rbf", []parameter{length, scale}, anyInputs, true, radialShape(rbf{})},
	{"matern12", []parameter{length, scale}, anyInputs, true, radialShape(matern{1})},
	{"matern32", []parameter{length, scale}, anyInputs, true, radialShape(matern{3})},
	{"matern52", []parameter{length, scale}, anyInputs, true, radialShape(matern{5})},
	{"rq", []parameter{length, alpha, scale}, anyInputs, true, rationalShape},
	{DampedName, []parameter{length, damping, scale}, oneNumericInput, true, func(f *Function, t *Term) shape { return f.Damped(t) }},
	{"periodic", []parameter{period, smoothness, scale}, numericInputs, true, periodicShape},
	{"linear", []parameter{offset, center, scale}, anyInputs, false, dotShape},
	{"polynomial", []parameter{offset, scale}, anyInputs, false, dotShape},
	{"constant", []parameter{scale}, noInputs, true, func(*Function, *Term) shape { return constant{} }},
	{"white", []parameter{scale}, noInputs, true, func(*Function, *Term) shape { return white{} }},
	{"before", []parameter{changeAt, changeOver, scale}, oneNumericInput, false, switchShape(-1)},
	{"after", []parameter{changeAt, changeOver, scale}, oneNumericInput, false, switchShape(1)},
	{LoadingsName, []parameter{levelWeights, scale}, oneCategory, false, loadingsShape},
	{BasisName, []parameter{weightScale}, noInputs, false, basisShape}, // its terms pick their own inputs
}

// FamilyNames lists the built-in kernels.
func FamilyNames() []string {
	names := make([]string, len(families))
	for i, f := range families {
		names[i] = f.name
	}
	return names
}

// family returns a leaf's family, which has no name if there is none such.
func (t Tree) family() family {
	if t.Custom != nil {
		return t.Custom.family()
	}
	if i := slices.IndexFunc(families, func(f family) bool { return f.name == t.Name }); i >= 0 {
		return families[i]
	}
	return family{}
}

func (f family) argumentNames() []string {
	var names []string
	if f.name == "polynomial" {
		names = append(names, "degree")
	}
	for _, p := range f.parameters {
		names = append(names, p.name)
	}
	if f.inputs != noInputs {
		names = append(names, "on")
	}
	return names
}

func (p parameter) check(values []param.Value) error {
	if len(values) > 1 && !p.perColumn && !p.perLevel {
		return fmt.Errorf("%s takes one value, not a list", p.name)
	}
	for _, v := range values {
		if err := v.Check(!p.location); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		switch {
		case v.Given() && v.Initial() < 1e-150 && !p.location && !p.mayBeZero:
			return fmt.Errorf("%s must be greater than zero (at least 1e-150)", p.name)
		case v.Kind == param.Shared && (p.name != "length" || !p.onAxis || len(values) > 1):
			return fmt.Errorf("%s cannot be shared here; only the whole length of rbf, matern or rq can", p.name)
		case v.Years && !p.onAxis:
			return fmt.Errorf("%s is not a length of time; remove its unit", p.name)
		}
	}
	return nil
}

// pooled is the root mean square of a statistic over some columns.
func pooled(f frame.Frame, columns []int, statistic func(frame.Column) float64) float64 {
	var sum float64
	for _, d := range columns {
		v := statistic(f.Columns[d])
		sum += v * v
	}
	return math.Sqrt(sum / float64(len(columns)))
}

func spread(c frame.Column) float64 { return c.Spread }

func unitless(typical, sigma, reach float64) func(frame.Frame, []int, int) param.Slot {
	return func(frame.Frame, []int, int) param.Slot { return param.Magnitude(param.Shape, typical, sigma, reach) }
}

// lengthSlot grows with the root of the width, as distances between rows do,
// so that typical rows start out correlated however many columns there are.
func lengthSlot(f frame.Frame, columns []int, width int) param.Slot {
	return lengthAround(pooled(f, columns, spread), f.X.Len(), width)
}

func lengthAround(spread float64, rows, width int) param.Slot {
	s := param.Magnitude(param.Length, spread*math.Sqrt(float64(width)), 2, 1e6)
	s.Lower = spread / float64(100*rows)
	return s
}

// periodSlot stops at twice the sampling step: on a grid, every shorter period
// is an alias of a longer one.
func periodSlot(f frame.Frame, columns []int, _ int) param.Slot {
	s := param.Magnitude(param.Period, pooled(f, columns, spread), 3, 100)
	s.Lower, s.Extent = 2*f.Step(columns[0]), f.Columns[columns[0]].Max-f.Columns[columns[0]].Min
	s.Start = max(s.Start, 2*s.Lower)
	s.Upper = max(s.Upper, 2*s.Start)
	return s
}

func offsetSlot(f frame.Frame, columns []int, _ int) param.Slot {
	size := pooled(f, columns, func(c frame.Column) float64 { return math.Hypot(c.Mean, c.Spread) })
	return param.Magnitude(param.Shape, size, 2, 1e6)
}

func centerSlot(f frame.Frame, columns []int, _ int) param.Slot {
	c, stride := f.Columns[columns[0]], 3*pooled(f, columns, spread)
	return param.Slot{
		Role: param.Location, Lower: c.Min - 30*stride, Upper: c.Max + 30*stride,
		Weak: param.Prior{Family: param.Normal, B: stride},
	}
}

func changeSlot(f frame.Frame, columns []int, _ int) param.Slot {
	c := f.Columns[columns[0]]
	return param.Slot{
		Role: param.Location, Start: c.Mean, Lower: min(c.Min, c.Mean-c.Spread), Upper: max(c.Max, c.Mean+c.Spread),
		Weak: param.Prior{Family: param.Normal, A: c.Mean, B: c.Spread},
	}
}

func widthSlot(f frame.Frame, columns []int, _ int) param.Slot {
	c := f.Columns[columns[0]]
	s := param.Magnitude(param.Shape, c.Spread/20, 1.5, 20)
	s.Lower = min(s.Lower, f.Step(columns[0])/10)
	return s
}
