// Package opaque lets a public type hide an internal value. A type defined as
// a Box has no visible fields and only the methods of its own package, yet the
// rest of the module converts it back at no cost.
package opaque

// Box holds a value.
type Box[T any] struct{ value T }

// Wrap boxes a value.
func Wrap[T any](value T) Box[T] { return Box[T]{value} }

// Open returns the value.
func (b Box[T]) Open() T { return b.value }

// Unmarshal is the UnmarshalText of a public type. Empty text is the zero value,
// and an error leaves the target alone.
func Unmarshal[T any](target *T, text []byte, parse func(string) (T, error)) (err error) {
	var value T
	if len(text) > 0 {
		value, err = parse(string(text))
	}
	if err == nil {
		*target = value
	}
	return err
}
