// Package expr reads the one notation that kernels, bases, priors, means and
// engines share: calls with named arguments, joined by + and *.
//
//	rbf(length=[1, 2], on=[a, "b c"]) * periodic(period=fixed(1y)) + white
//
// It knows no names; each caller gives them their meaning.
package expr

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Kind tells what a Node is.
type Kind int

// The kinds of node.
const (
	Call    Kind = iota // a name, with or without arguments
	Number              // with an optional unit
	Quoted              // a name in quotes
	List                // [a, b]
	Sum                 // a + b
	Product             // a * b
)

// Node is a piece of an expression.
type Node struct {
	Kind  Kind
	Text  string  // the name of a Call, the content of Quoted, the spelling of a Number
	Value float64 // of a Number
	Unit  string  // the letters after a Number
	Items []*Node // arguments, elements, terms or factors
	Key   string  // the name that an argument was given under, if any

	source string
	offset int
}

// Errorf makes an error that points at the node's place in its expression. A date
// in quotes is only ever a column's name, so any error about one says that instead.
func (n *Node) Errorf(format string, args ...any) error {
	if n.Kind == Quoted && datePattern.MatchString(n.Text) {
		return errorAt(n.source, n.offset, dateCure)
	}
	return errorAt(n.source, n.offset, fmt.Sprintf(format, args...))
}

func errorAt(source string, offset int, message string) error {
	const shown = 24
	rest := []rune(source[offset:])
	place := "at the end"
	if len(rest) > 0 {
		if len(rest) > shown {
			rest = append(rest[:shown], '…')
		}
		place = fmt.Sprintf("at character %d, %q", len([]rune(source[:offset]))+1, string(rest))
	}
	return fmt.Errorf("%s: %s", place, message)
}

// Choice returns the index in known of the node's name. What says what the
// name should have been, as in "kernel".
func (n *Node) Choice(what string, known ...string) (int, error) {
	if n.Kind != Call {
		return 0, n.Errorf("expected the %s's name; %s", what, spelling.Hint("", known))
	}
	i := slices.Index(known, strings.ToLower(n.Text))
	if i < 0 {
		return 0, n.Errorf("unknown %s %q; %s", what, n.Text, spelling.Hint(n.Text, known))
	}
	return i, nil
}

// Arguments returns a call's arguments by name. The first few may be given
// without their names, in the order of known.
func (n *Node) Arguments(unnamed int, known ...string) (map[string]*Node, error) {
	arguments := make(map[string]*Node, len(n.Items))
	for i, item := range n.Items {
		key := strings.ToLower(item.Key)
		switch {
		case len(known) == 0:
			return nil, item.Errorf("%s takes no arguments", n.Text)
		case key == "" && i < unnamed:
			key = known[i]
		case key == "":
			return nil, item.Errorf("name this argument of %s, as in %s=…; %s", n.Text, known[0], spelling.Hint("", known))
		case !slices.Contains(known, key):
			return nil, item.Errorf("%s has no argument %q; %s", n.Text, item.Key, spelling.Hint(key, known))
		}
		if arguments[key] != nil {
			return nil, item.Errorf("%s is given twice; keep one", key)
		}
		arguments[key] = item
	}
	return arguments, nil
}

// Elements returns a list's elements, or any other node as a list of one.
func (n *Node) Elements() []*Node {
	if n.Kind == List {
		return n.Items
	}
	return []*Node{n}
}

// Float returns a number that has no unit.
func (n *Node) Float() (float64, error) {
	if n.Kind != Number || n.Unit != "" {
		return 0, n.Errorf("expected a plain number, such as 2.5")
	}
	return n.Value, nil
}

// Int returns a whole number within [low, high].
func (n *Node) Int(low, high int) (int, error) {
	v, err := n.Float()
	if err != nil || v != math.Trunc(v) || v < float64(low) || v > float64(high) {
		return 0, n.Errorf("expected a whole number from %d to %d", low, high)
	}
	return int(v), nil
}

// Names returns a list of column names or numbers, or a single one.
func (n *Node) Names() ([]string, error) {
	var names []string
	for _, item := range n.Elements() {
		if len(item.Items) > 0 || item.Kind == List {
			return nil, item.Errorf("expected a column's name or number; put an unusual name in quotes")
		}
		names = append(names, item.Text)
	}
	return names, nil
}

// FormatNames writes a list that Names reads back.
func FormatNames(names []string) string {
	written := make([]string, len(names))
	for i, name := range names {
		written[i] = name
		if name == "" || nameLength(name) != len(name) {
			written[i] = strconv.Quote(name)
		}
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// FormatNumber writes v to the given significant digits, or exactly for -1.
func FormatNumber(v float64, digits int) string {
	if digits > 0 {
		// Rounding first lets 12345 print as 12340 rather than 1.234e+04.
		if rounded, err := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64); err == nil {
			v = rounded
		}
	}
	if size := math.Abs(v); size >= 1e-4 && size < 1e7 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// nameLength is the length in bytes of the name that s starts with.
func nameLength(s string) int {
	for i, r := range s {
		inner := unicode.IsDigit(r) || r == '-' || r == '.'
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !inner) {
			return i
		}
	}
	return len(s)
}
