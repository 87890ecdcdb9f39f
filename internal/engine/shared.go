package engine

import "sync"

type shared struct {
	once  sync.Once
	value any
	err   error
}

// Sharing returns h for calls of one engine's method on rows that differ only in Y.
func (h Hyper) Sharing() Hyper {
	h.shared = new(shared)
	return h
}

// IsSharing reports whether h came from Sharing.
func (h Hyper) IsSharing() bool { return h.shared != nil }

// Share returns what compute does. Calls that are Sharing h compute it once, and must not change it.
func Share[T any](h Hyper, compute func() (T, error)) (T, error) {
	if !h.IsSharing() {
		return compute()
	}
	h.shared.once.Do(func() { h.shared.value, h.shared.err = compute() })
	return h.shared.value.(T), h.shared.err
}
