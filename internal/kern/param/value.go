// Package param holds hyperparameters: a Value as a user states it, and a Slot
// as the tuner sees it once the data has supplied a start and bounds.
package param

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Kind tells how much the user has said about a parameter.
type Kind int

// The kinds of value.
const (
	Auto    Kind = iota // left out: started from the data
	Start               // a number to start from
	Fixed               // a number to keep
	Believe             // a prior
	Shared              // of a length: one multiple of every column's spread
)

// Value is a parameter as written. The zero Value is left out.
type Value struct {
	Kind   Kind
	Number float64
	Prior  Prior
	// Years marks a value written with a unit of time, and now in years. It
	// makes sense on a date column only.
	Years bool
}

// Lengths of time in years.
const (
	Day  = 1 / 365.2425
	Hour = Day / 24
)

var units = map[string]float64{"": 1, "y": 1, "mo": 1.0 / 12, "w": 7 * Day, "d": Day, "h": Hour}

// Parse reads a number, fixed(number), a prior, "auto" or "shared".
func Parse(n *expr.Node) (Value, error) {
	var v Value
	var err error
	if n.Kind == expr.Number {
		v.Kind = Start
		v.Number, err = v.quantity(n)
		return v, err
	}
	words := append([]string{"auto", "shared", "fixed"}, familyNames[1:]...)
	word, err := n.Choice("parameter form (or a number)", words...)
	if err != nil {
		return v, err
	}
	var names []string
	targets := []*float64{&v.Prior.A, &v.Prior.B}
	switch words[word] {
	case "auto":
	case "shared":
		v.Kind = Shared
	case "fixed":
		v.Kind, names, targets = Fixed, []string{"value"}, []*float64{&v.Number}
	default:
		v.Kind, v.Prior.Family = Believe, Family(word-2)
		names = familyArguments[v.Prior.Family]
	}
	arguments, err := n.Arguments(len(names), names...)
	if err != nil {
		return v, err
	}
	for i, name := range names {
		if arguments[name] == nil {
			return v, n.Errorf("%s needs its %s", words[word], name)
		}
		if *targets[i], err = v.quantity(arguments[name]); err != nil {
			return v, err
		}
	}
	if err := v.Check(false); err != nil {
		return v, n.Errorf("%v", err)
	}
	return v, nil
}

func (v *Value) quantity(n *expr.Node) (float64, error) {
	if n.Kind != expr.Number {
		return 0, n.Errorf("expected a number")
	}
	unit, known := units[n.Unit]
	if !known {
		return 0, n.Errorf("unknown unit %q; use y, mo, w, d or h", n.Unit)
	}
	v.Years = v.Years || n.Unit != ""
	return n.Value * unit, nil
}

// Given reports whether the user supplied a number or a prior.
func (v Value) Given() bool { return v.Kind != Auto && v.Kind != Shared }

// Initial is the number that a given value stands for before any tuning.
func (v Value) Initial() float64 {
	if v.Kind == Believe {
		return v.Prior.Centre()
	}
	return v.Number
}

// Check rejects a value that is no number, a malformed prior and, for a
// magnitude, a negative value.
func (v Value) Check(magnitude bool) error {
	if v.Kind == Believe {
		if err := v.Prior.check(); err != nil {
			return err
		}
	}
	switch initial := v.Initial(); {
	case math.IsNaN(initial) || math.Abs(initial) > 1e150:
		return errors.New("the value must be a number no larger than 1e150")
	case magnitude && (initial < 0 || initial == 0 && v.Kind == Believe):
		return fmt.Errorf("the value is %g and must be positive", initial)
	}
	return nil
}

// Format writes the value so that Parse reads it back: exactly for digits = -1,
// else rounded and in a readable unit of time.
func (v Value) Format(digits int) string {
	quantity := func(x float64) string {
		unit := ""
		if v.Years && (x != 0 || digits < 0) {
			unit = "y"
			if size := math.Abs(x); digits > 0 && size < 2*Day {
				unit = "h"
			} else if digits > 0 && size < 60*Day {
				unit = "d"
			}
		}
		return expr.FormatNumber(x/units[unit], digits) + unit
	}
	switch v.Kind {
	case Start:
		return quantity(v.Number)
	case Fixed:
		return "fixed(" + quantity(v.Number) + ")"
	case Believe:
		second := quantity(v.Prior.B)
		if v.Prior.Family == LogNormal {
			second = expr.FormatNumber(v.Prior.B, digits)
		}
		return fmt.Sprintf("%s(%s, %s)", familyNames[v.Prior.Family], quantity(v.Prior.A), second)
	case Shared:
		return "shared"
	}
	return "auto"
}

// ParseList reads a value or a list of them.
func ParseList(n *expr.Node) ([]Value, error) {
	values := make([]Value, len(n.Elements()))
	for i, element := range n.Elements() {
		var err error
		if values[i], err = Parse(element); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// FormatList writes values in brackets, or a single one bare.
func FormatList[T any](values []T, digits int, format func(T, int) string) string {
	written := make([]string, len(values))
	for i, v := range values {
		written[i] = format(v, digits)
	}
	if len(written) == 1 {
		return written[0]
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// FixedAt is the value written as fixed(v).
func FixedAt(v float64) Value { return Value{Kind: Fixed, Number: v} }

// Per returns a magnitude, with any prior, as a multiple of a unit.
func (v Value) Per(unit float64) Value {
	v.Number, v.Prior.A = v.Number/unit, v.Prior.A/unit
	if v.Prior.Family != LogNormal {
		v.Prior.B /= unit
	}
	return v
}
