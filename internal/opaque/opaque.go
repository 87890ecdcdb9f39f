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
