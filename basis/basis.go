// Package basis builds linear models: f(x) = Σ wⱼ φⱼ(x), for fixed functions φ and
// a [Prior] on the weights w.
//
// A basis is written in Go or as text, and the two are the same:
//
//	basis.Sum(basis.Linear(), basis.Fourier(basis.Waves{Count: 2, Period: []float64{1}}))
//	basis.Parse("linear + fourier(count=2, period=1)")
//
// Every built-in basis starts with the constant 1, and a sum has it once. Each
// gives a category an indicator for each level. Values are in the data's own
// units, a date column counts in years, and what is left out comes from the
// training rows. A list by column has a value for each numeric column, or one for
// all. Values and names are checked when the basis meets its data.
//
// Holidays and other special days of a date column are written as text:
//
//	basis.Parse(`linear + days(["DE", "12-24", "day -1"], shifts=[-1, 0])`)
package basis

import (
	"slices"

	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Basis is a list of functions of the inputs. It is immutable. The zero Basis is
// none.
type Basis opaque.Box[feature.Spec]

func (b Basis) spec() feature.Spec { return opaque.Box[feature.Spec](b).Open() }

func wrap(terms ...feature.Term) Basis { return Basis(opaque.Wrap(feature.Spec{Terms: terms})) }

// Constant is the function 1 alone.
func Constant() Basis { return wrap(feature.Term{Name: feature.Constant}) }

// Linear is 1, x₁, …, x_d.
func Linear() Basis { return wrap(feature.Term{Name: feature.Linear}) }

// Polynomial is 1, x, …, x^degree. In several inputs it has every product of at
// most that many of them, the lowest degree first.
func Polynomial(degree int) Basis { return wrap(feature.Term{Name: feature.Polynomial, Size: degree}) }

// Interactions is 1, each input, and the product of each pair of inputs. A category
// and a number give a slope for each level, and two categories an indicator for each
// pair of levels.
func Interactions() Basis { return wrap(feature.Term{Name: feature.Interactions}) }

// Bumps configures Gaussian.
type Bumps struct {
	// Count is 9 for each input, up to 100, if left out.
	Count int
	// Centers are points, with a coordinate for each numeric column. Left out,
	// they are evenly spaced along one input, and cluster means in several.
	Centers [][]float64
	// Width, by column, is the mean gap between centers if left out.
	Width []float64
}

// Gaussian is 1 and a bump exp(−½ Σᵢ ((xᵢ − cᵢ)/widthᵢ)²) at each center c.
func Gaussian(o Bumps) Basis {
	t := feature.Term{Name: feature.Gaussian, Size: o.Count, Width: slices.Clone(o.Width)}
	for _, center := range o.Centers {
		t.Centers = append(t.Centers, slices.Clone(center))
	}
	return wrap(t)
}

// Waves configures Fourier.
type Waves struct {
	// Count is the number of harmonics: 4 if left out.
	Count int
	// Period, by column, is the data's range and one step more if left out.
	Period []float64
}

// Fourier is 1, then sin(2πkx/period) and cos(2πkx/period) for k = 1…count, for
// each input in turn.
func Fourier(o Waves) Basis {
	return wrap(feature.Term{Name: feature.Fourier, Size: o.Count, Period: slices.Clone(o.Period)})
}

// Steps configures Wavelet.
type Steps struct {
	// Levels is 4 if left out.
	Levels int
	// From and To, by column, are the data's range if left out.
	From, To []float64
}

// Wavelet is 1, then Haar's 2^levels − 1 wavelets for each input in turn. Level l
// cuts the interval into 2ˡ⁻¹ cells, each with a function that is 1 on its first
// half and −1 on its second. Beyond the interval the values at its ends carry on.
func Wavelet(o Steps) Basis {
	return wrap(feature.Term{Name: feature.Wavelet, Size: o.Levels, From: slices.Clone(o.From), To: slices.Clone(o.To)})
}

// Definition is a basis of your own. It is combined, printed and saved like a
// built-in one; to parse or load it, pass the same Definition.
type Definition struct {
	// Name is lower-case letters, digits and _. In text the basis is own.NAME, so
	// no built-in one, now or later, can be taken for it.
	Name string
	// Functions names each function, and so each weight.
	Functions []string
	// Func writes the functions' values at x into dst, which starts as zeros. It
	// must give finite numbers, be safe to call from several goroutines, and keep
	// neither argument.
	Func func(dst, x []float64)
}

func (d Definition) custom() *feature.Custom {
	return &feature.Custom{Name: d.Name, Names: slices.Clone(d.Functions), Func: d.Func}
}

// Custom is the definition's functions and no others. Add Constant for an
// intercept.
func Custom(d Definition) Basis { return wrap(d.custom().Term()) }

// Sum has the functions of all its terms. A power of the inputs or an indicator
// that several have appears once.
func Sum(terms ...Basis) Basis {
	var all []feature.Term
	for _, term := range terms {
		all = append(all, term.spec().Terms...)
	}
	return wrap(all...)
}

// On returns the basis reading only the given columns, by name or 1-based number.
func (b Basis) On(columns ...string) Basis {
	return b.each(func(t *feature.Term) { t.On = slices.Clone(columns) })
}

// WithoutConstant returns the basis, and any sum that it joins, without the
// function 1: a line through the origin, for example.
func (b Basis) WithoutConstant() Basis {
	return b.each(func(t *feature.Term) { t.NoConstant = true })
}

// each changes a copy of every term but Constant, which has no settings.
func (b Basis) each(change func(*feature.Term)) Basis {
	terms := slices.Clone(b.spec().Terms)
	for i := range terms {
		if terms[i].Name != feature.Constant {
			change(&terms[i])
		}
	}
	return wrap(terms...)
}

// Parse reads a basis expression, in which the given definitions can be named
// beside the built-in bases. An error gives the place and a suggestion.
func Parse(text string, own ...Definition) (Basis, error) {
	node, err := expr.Parse(text)
	if err != nil {
		return Basis{}, err
	}
	var known []*feature.Custom
	for _, definition := range own {
		known = append(known, definition.custom())
	}
	spec, err := feature.Parse(node, known)
	return wrap(spec.Terms...), err
}

// String writes the basis so that Parse, given the same definitions, reads it
// back exactly. The zero Basis is empty.
func (b Basis) String() string { return b.spec().Format(-1) }

// Rounded writes the basis for people, to the given significant digits and with a
// count in place of a list of centers.
func (b Basis) Rounded(digits int) string { return b.spec().Format(max(1, digits)) }

// MarshalText is String, so that a Basis is a string in JSON and the like.
func (b Basis) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText is Parse, and reads empty text as the zero Basis. Text cannot
// hold a function, so a Definition's name is an error here; give it to Parse.
func (b *Basis) UnmarshalText(text []byte) error {
	return opaque.Unmarshal(b, text, func(text string) (Basis, error) { return Parse(text) })
}
