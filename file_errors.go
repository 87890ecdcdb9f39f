package ockham

import "github.com/ockham-gp/ockham/internal/model/modelfile"

// Errors of [Load] and [Read], to test for with errors.Is.
var (
	// ErrDamaged is a model file that is cut short, altered or inconsistent.
	ErrDamaged = modelfile.ErrDamaged
	// ErrNewerVersion is a sound model file that needs a later release: its
	// format, or a field, kernel or engine in it, is unknown to this one.
	ErrNewerVersion = modelfile.ErrNewer
)
