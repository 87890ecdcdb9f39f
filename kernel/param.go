package kernel

import (
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Param is what is known about a hyperparameter, in the data's own units. The
// zero Param is left out: it starts from the data and is tuned.
type Param opaque.Box[[]param.Value]

func (p Param) values() []param.Value { return opaque.Box[[]param.Value](p).Open() }

func newParam(values ...param.Value) Param { return Param(opaque.Wrap(values)) }

func numbers(kind param.Kind, numbers []float64) Param {
	values := make([]param.Value, len(numbers))
	for i, number := range numbers {
		values[i] = param.Value{Kind: kind, Number: number}
	}
	return newParam(values...)
}

func prior(family param.Family, a, b float64) Param {
	return newParam(param.Value{Kind: param.Believe, Prior: param.Prior{Family: family, A: a, B: b}})
}

// Start is a value to tune from, or to use as it is when nothing is tuned.
// Several values are one for each column.
func Start(value ...float64) Param { return numbers(param.Start, value) }

// Fixed is a value that tuning leaves alone. Several values are one for each
// column.
func Fixed(value ...float64) Param { return numbers(param.Fixed, value) }

// LogNormal is the prior log θ ~ N(log median, sigma²).
func LogNormal(median, sigma float64) Param { return prior(param.LogNormal, median, sigma) }

// Normal is the prior θ ~ N(mean, sd²), cut off at zero for a parameter that
// must be positive.
func Normal(mean, sd float64) Param { return prior(param.Normal, mean, sd) }

// LogUniform keeps θ between low and high, with no preference in log θ.
func LogUniform(low, high float64) Param { return prior(param.LogUniform, low, high) }

// Shared is a length that is the same multiple of every column's spread. It
// tunes one number however many columns there are, whatever their units.
func Shared() Param { return newParam(param.Value{Kind: param.Shared}) }

// Each gives every column a Param of its own.
func Each(params ...Param) Param {
	var values []param.Value
	for _, p := range params {
		if len(p.values()) == 0 {
			values = append(values, param.Value{})
		}
		values = append(values, p.values()...)
	}
	return newParam(values...)
}

// ParseParam reads a Param as a kernel expression writes it: "0.3", "fixed(0)",
// "lognormal(0.3, 0.5)", or a list such as "[1, auto]".
func ParseParam(text string) (Param, error) {
	node, err := expr.Parse(text)
	if err != nil {
		return Param{}, err
	}
	values, err := param.ParseList(node)
	if err != nil || len(values) == 1 && values[0].Kind == param.Auto {
		return Param{}, err
	}
	return newParam(values...), nil
}

// String writes the Param as a kernel expression does.
func (p Param) String() string { return param.FormatList(Each(p).values(), -1, param.Value.Format) }

// MarshalText is String, so that a Param is a string in JSON and the like.
func (p Param) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText is ParseParam, and reads empty text as the zero Param.
func (p *Param) UnmarshalText(text []byte) error { return opaque.Unmarshal(p, text, ParseParam) }
