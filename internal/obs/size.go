package obs

// Size is what the known size of each row means to a likelihood of counts.
type Size string

// The kinds of size.
const (
	Exposure Size = "exposure" // multiplies the rate
	Trials   Size = "trials"   // a whole number, which the count cannot pass
)

// Sized is a likelihood of counts whose rows may differ in size. Its function is that of
// one unit, and its size is 1 until another is given.
type Sized interface {
	Size() float64
	WithSize(size float64) Likelihood
}

// WithSize returns the likelihood of a row of that size. One that has no sizes stays as it is.
func WithSize(l Likelihood, size float64) Likelihood {
	if sized, ok := l.(Sized); ok {
		return sized.WithSize(size)
	}
	return l
}

// SetSize gives the row its size.
func (m Mixture) SetSize(size float64) {
	for k := range m {
		m[k].Likelihood = WithSize(m[k].Likelihood, size)
	}
}
