// Package obs holds the observation models: how a latent function becomes what
// was recorded. One is a Likelihood and a Transform, each of which is a file here
// and an entry in a list below.
//
// An observation model owns its parameters, its share of the evidence and its
// predictive distribution. Other packages ask what it can do, and never which it is.
package obs

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/param"
)

// The registers, in the order in which help lists them.
var (
	likelihoods = []Likelihood{Gaussian{}, Logistic{}, Probit{}, Multinomial{}, Poisson{}, NegativeBinomial{}, Binomial{}, Student{}}
	transforms  = []*Transform{None, Root, Log}
)

// Normal is the distribution of a latent value.
type Normal struct{ Mean, Variance float64 }

// Values is what a likelihood's observations are.
type Values int

// The kinds of value.
const (
	Measurements Values = iota
	Counts
	Labels
)

// Traits are what does not depend on a likelihood's parameters.
type Traits struct {
	Name   string
	Values Values
	// Link takes the expected observation to the function; None if it is nil.
	Link *Transform
	// Size is set if the likelihood is Sized.
	Size Size
}

// Likelihood is p(y | f). It is Additive or a Site, which decides the engines that
// can fit it, or else it has a function for each class. It is Numeric unless its
// values are labels, and it may be Parametric.
type Likelihood interface {
	Traits() Traits
	// Typical returns the level and the spread to expect of the function, given the
	// observations and the number of classes.
	Typical(y []float64, classes int) (level, spread float64)
}

// Additive is noise that is added to the function. Engines take it to be normal,
// and it alone may follow a Transform.
type Additive interface {
	Numeric
	SD() float64
}

// HeavyTailed is Additive noise under which engines give each row a variance of its own.
type HeavyTailed interface {
	// RowVariance is that of a row which the function misses by so much, when the
	// function's own variance is the doubt.
	RowVariance(miss, doubt float64) float64
}

// Numeric is the distribution of an observation whose latent value is normal.
type Numeric interface {
	Moments(f Normal) (mean, variance float64)
	CDF(y float64, f Normal) float64
	LogDensity(y float64, f Normal) float64
	// Draw is an observation at a known latent value.
	Draw(f float64, source rand.Source) float64
}

// Invertible is a Numeric whose quantiles need no search.
type Invertible interface {
	Quantile(p float64, f Normal) float64
}

// Parametric is a likelihood with parameters of its own, which are tuned with the
// kernel's. It need not differentiate them.
type Parametric interface {
	// Slots describes them, for a function of the given spread. An Additive
	// likelihood's standard deviation has the role param.Noise.
	Slots(spread float64) []param.Slot
	Values() []float64
	With(values []float64) Likelihood
}

// Slots describes a likelihood's parameters, if it has any.
func Slots(l Likelihood, spread float64) []param.Slot {
	if p, ok := l.(Parametric); ok {
		return p.Slots(spread)
	}
	return nil
}

// Parameters returns the names and the values of a likelihood's parameters.
func Parameters(l Likelihood) (names []string, values []float64) {
	for i, slot := range Slots(l, 1) {
		names, values = append(names, slot.Name), append(values, l.(Parametric).Values()[i])
	}
	return names, values
}

// With returns the likelihood at the values of its Slots.
func With(l Likelihood, values []float64) Likelihood {
	if p, ok := l.(Parametric); ok {
		return p.With(values)
	}
	return l
}

// WithNoise returns an Additive likelihood at another standard deviation.
func WithNoise(l Likelihood, sd float64) Likelihood {
	_, values := Parameters(l)
	values[slices.IndexFunc(Slots(l, 1), param.Slot.IsNoise)] = sd
	return With(l, values)
}

// Noise is the standard deviation of an Additive likelihood, and 0 for any other.
func Noise(l Likelihood) float64 {
	if additive, ok := l.(Additive); ok {
		return additive.SD()
	}
	return 0
}

// Adds reports whether a likelihood is Additive.
func Adds(l Likelihood) bool {
	_, ok := l.(Additive)
	return ok
}

// IsSite reports whether a likelihood is a Site.
func IsSite(l Likelihood) bool {
	_, ok := l.(Site)
	return ok
}

// ByClass reports whether a likelihood has a function for each class.
func ByClass(l Likelihood) bool { return !Adds(l) && !IsSite(l) }

// FindLikelihood returns the likelihood of that name, or nil.
func FindLikelihood(name string) Likelihood { return find(likelihoods, LikelihoodNames(), name) }

// FindTransform returns the transform of that name, or nil.
func FindTransform(name string) *Transform { return find(transforms, TransformNames(), name) }

func find[T any](all []T, names []string, name string) (found T) {
	if i := slices.Index(names, name); i >= 0 {
		found = all[i]
	}
	return found
}

// LikelihoodNames lists the likelihoods.
func LikelihoodNames() (names []string) {
	for _, l := range likelihoods {
		names = append(names, l.Traits().Name)
	}
	return names
}

// TransformNames lists the transforms.
func TransformNames() (names []string) {
	for _, t := range transforms {
		names = append(names, t.Name)
	}
	return names
}

// Model is an observation model: the transformed target has the likelihood, and is
// recorded within the limits, if there are any.
type Model struct {
	Likelihood Likelihood
	Transform  *Transform
	Limits     *Limits
	// Trimmed says that nobody asked for the transform, so a prediction must be of use however
	// far it extrapolates. See Mixture.ceiling.
	Trimmed bool
	// Highest, unless zero, is as high as the usual noise could have taken any training row of a Trimmed logarithm.
	Highest float64
}

// Scale takes the target's units to the function's.
func (m Model) Scale() *Transform {
	link := m.Likelihood.Traits().Link
	if sized, ok := m.Likelihood.(Sized); ok {
		return link.per(sized.Size())
	}
	return cmp.Or(link, m.Transform)
}
