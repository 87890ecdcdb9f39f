// Package feature evaluates basis functions.
//
// A Spec is a basis as the user wrote it. Bind fills in what was left to the
// data and gives a Set, which evaluates the functions a column at a time.
package feature

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/days"
)

// The built-in terms.
const (
	Constant     = "constant"
	Linear       = "linear"
	Polynomial   = "polynomial"
	Interactions = "interactions"
	Gaussian     = "gaussian"
	Fourier      = "fourier"
	Wavelet      = "wavelet"
	Days         = "days"
)

// MaxFeatures bounds the size of a basis, whose posterior has its square.
const MaxFeatures = 4096

// Spec is a sum of terms. It is never changed once built. The zero Spec is no
// basis.
type Spec struct{ Terms []Term }

// Term is one family of functions. What is zero or nil comes from the data.
// A list by column has an entry for each numeric column, or one for all.
type Term struct {
	Name       string
	On         []string
	NoConstant bool
	// Size is the degree of a polynomial, where 0 means 0, or the number of
	// bumps, harmonics or wavelet levels.
	Size     int
	Centers  [][]float64 // of the bumps, each a point
	Width    []float64   // of the bumps, by column
	Period   []float64   // by column
	Decay    float64     // harmonic k is multiplied by k^−Decay
	From, To []float64   // the wavelets' interval, by column
	Timed    bool        // some number was written with a unit of time
	Custom   *Custom

	// Of days, as in days.Counter. Rules are what days.Parse reads, and no Shifts is 0 alone.
	Rules  []string
	Shifts []int
	Pooled bool
	Span   days.Span
}

// Custom is a user's own basis.
type Custom struct {
	Name  string
	Names []string // of the functions
	Func  func(dst, x []float64)
}

// OwnPrefix starts the name of every kernel and basis of the user's own, and of
// no built-in one, so that a later release can add any name.
const OwnPrefix = "own."

// Term returns the basis as a term that reads every input.
func (c *Custom) Term() Term { return Term{Name: OwnPrefix + c.Name, Custom: c} }

// family describes the arguments of a built-in term.
type family struct {
	name        string
	size        string // what Term.Size is called
	usual, most int    // values of it
	lists       []string
}

var families = []family{
	{name: Constant},
	{name: Linear},
	{Polynomial, "degree", 2, 30, nil},
	{name: Interactions},
	{Gaussian, "count", 9, MaxFeatures, []string{"width"}},
	{Fourier, "count", 4, MaxFeatures / 2, []string{"period"}},
	{Wavelet, "levels", 4, 11, []string{"from", "to"}},
	{name: Days},
}

// Names lists the built-in terms.
func Names() []string {
	names := make([]string, len(families))
	for i, f := range families {
		names[i] = f.name
	}
	return names
}

func (t Term) family() family {
	if i := slices.Index(Names(), t.Name); i >= 0 {
		return families[i]
	}
	return family{}
}

func (t *Term) list(name string) *[]float64 {
	return map[string]*[]float64{"width": &t.Width, "period": &t.Period, "from": &t.From, "to": &t.To}[name]
}

// HasConstant reports whether the sum starts with the function 1, which every
// built-in term brings unless one of them declines it.
func (s Spec) HasConstant() bool {
	return slices.ContainsFunc(s.Terms, func(t Term) bool { return t.Custom == nil }) &&
		!slices.ContainsFunc(s.Terms, func(t Term) bool { return t.NoConstant })
}

// check rejects what no data could make sense of.
func (t Term) check() error {
	if t.Custom != nil {
		return t.Custom.check()
	}
	f := t.family()
	switch {
	case f.name == "":
		return errors.New("there is no such basis")
	case f.name == Days:
		_, err := t.Counter()
		return err
	case t.Size < 0 || t.Size > f.most:
		return fmt.Errorf("%s is %d and must be from 0 to %d", f.size, t.Size, f.most)
	case t.Centers != nil && t.Size != 0 && t.Size != len(t.Centers):
		return fmt.Errorf("count is %d but there are %d centers; leave the count out", t.Size, len(t.Centers))
	case !finite(slices.Concat(t.Centers...)) || !finite(slices.Concat(t.From, t.To)):
		return errors.New("centers, from and to must be numbers no larger than 1e150")
	case !positive(t.Width):
		return errors.New("width must be a number from 1e-150 to 1e150")
	case !(t.Decay >= 0 && t.Decay <= 20):
		return errors.New("decay must be a number from 0 to 20")
	case !positive(t.Period):
		return errors.New("period must be a number from 1e-150 to 1e150")
	}
	return nil
}

func finite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= 1e150) })
}

func positive(values []float64) bool {
	return finite(values) && !slices.ContainsFunc(values, func(v float64) bool { return v < 1e-150 })
}

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (c *Custom) check() error {
	switch {
	case c.Func == nil:
		return errors.New("its Func is nil; give the function")
	case len(c.Names) == 0:
		return errors.New("its Names are empty; name each value that Func writes")
	case !plainName.MatchString(c.Name):
		return errors.New("give it a name of lower-case letters, digits and _")
	}
	return nil
}
