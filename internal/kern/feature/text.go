package feature

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Parse reads a sum of terms, which may name the user's own.
func Parse(n *expr.Node, known []*Custom) (Spec, error) {
	switch n.Kind {
	case expr.Product:
		return Spec{}, n.Errorf("bases can be added but not multiplied; multiply them as kernels, as in basis(a) * basis(b)")
	case expr.Sum:
		var sum Spec
		for _, item := range n.Items {
			part, err := Parse(item, known)
			if err != nil {
				return Spec{}, err
			}
			sum.Terms = append(sum.Terms, part.Terms...)
		}
		return sum, nil
	}
	names := Names()
	for _, custom := range known {
		names = append(names, custom.Term().Name)
	}
	choice, err := n.Choice("basis", names...)
	if err != nil {
		return Spec{}, err
	}
	t := Term{Name: names[choice]}
	if choice >= len(families) {
		t.Custom = known[choice-len(families)]
	}
	if err := t.parse(n); err != nil {
		return Spec{}, err
	}
	if err := t.check(); err != nil {
		return Spec{}, n.Errorf("%v", err)
	}
	return Spec{[]Term{t}}, nil
}

func (t *Term) parse(n *expr.Node) error {
	f, names, unnamed, least := t.family(), []string{"on", "constant"}, 0, 1
	if f.size != "" {
		names, unnamed = slices.Concat([]string{f.size}, f.lists, names), 1
	}
	switch t.Name {
	case Constant:
		names = nil
	case Days:
		names, unnamed = slices.Concat(dayArguments, names), 1
	case Polynomial:
		t.Size, least = f.usual, 0
	case Fourier:
		names = append(names, "decay")
	case Gaussian:
		names = append(names, "centers")
	}
	arguments, err := n.Arguments(unnamed, names...)
	if err != nil {
		return err
	}
	for _, name := range names {
		argument := arguments[name]
		switch {
		case argument == nil:
		case name == "on":
			t.On, err = argument.Names()
		case name == "constant":
			var answer int
			answer, err = argument.Choice("choice", "yes", "no")
			t.NoConstant = answer == 1
		case name == "decay":
			t.Decay, err = argument.Float()
		case slices.Contains(dayArguments, name):
			err = t.parseDays(name, argument)
		case name == "centers":
			t.Centers = make([][]float64, len(argument.Elements()))
			for i := 0; i < len(t.Centers) && err == nil; i++ {
				t.Centers[i], err = t.quantities(argument.Elements()[i])
			}
		case name == f.size:
			t.Size, err = argument.Int(least, f.most)
		default:
			*t.list(name), err = t.quantities(argument)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// quantities reads a number or a list of them, in years if they have units.
func (t *Term) quantities(n *expr.Node) ([]float64, error) {
	var numbers []float64
	for _, element := range n.Elements() {
		if element.Kind != expr.Number {
			return nil, element.Errorf("expected a number; the shape of a basis is not tuned")
		}
		v, err := param.Parse(element)
		if err != nil {
			return nil, err
		}
		numbers, t.Timed = append(numbers, v.Number), t.Timed || v.Years
	}
	return numbers, nil
}

// Format writes the sum so that Parse reads it back: exactly for digits = -1,
// else for people, rounded and with a count in place of the centers.
func (s Spec) Format(digits int) string {
	parts := make([]string, len(s.Terms))
	for i, t := range s.Terms {
		parts[i] = t.format(digits)
	}
	return strings.Join(parts, " + ")
}

func (t Term) format(digits int) string {
	var parts []string
	if t.Name == Days {
		parts = t.formatDays(digits)
	}
	f := t.family()
	if size := max(t.Size, len(t.Centers)); t.Name == Polynomial || size != 0 && (t.Centers == nil || digits > 0) {
		parts = append(parts, f.size+"="+strconv.Itoa(size))
	}
	if t.Centers != nil && digits < 0 {
		parts = append(parts, "centers="+FormatLists(t.Centers, digits))
	}
	for _, name := range f.lists {
		if t.Name == Wavelet && digits > 0 {
			digits = placeDigits
		}
		if values := *t.list(name); len(values) > 0 {
			parts = append(parts, name+"="+FormatList(values, digits))
		}
	}
	if t.Decay != 0 {
		parts = append(parts, "decay="+expr.FormatNumber(t.Decay, digits))
	}
	if len(t.On) > 0 {
		parts = append(parts, "on="+expr.FormatNames(t.On))
	}
	if t.NoConstant {
		parts = append(parts, "constant=no")
	}
	if len(parts) == 0 {
		return t.Name
	}
	return t.Name + "(" + strings.Join(parts, ", ") + ")"
}

// placeDigits is enough to tell apart places far from the origin.
const placeDigits = 13

// ParseList reads a plain number or a list of them. Nil gives nil.
func ParseList(n *expr.Node) ([]float64, error) {
	if n == nil {
		return nil, nil
	}
	values := make([]float64, len(n.Elements()))
	for i, element := range n.Elements() {
		var err error
		if values[i], err = element.Float(); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// FormatLists writes a list of lists.
func FormatLists(lists [][]float64, digits int) string {
	written := make([]string, len(lists))
	for i, list := range lists {
		written[i] = FormatList(list, digits)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// FormatList writes numbers in brackets, or a single one bare.
func FormatList(values []float64, digits int) string {
	return param.FormatList(values, digits, expr.FormatNumber)
}
