package ockham

import (
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
)

// The kinds of error, to test for with errors.Is. An error of this package or of
// package table has one of them, unless it is a context's, the file system's, or that
// of a reader or writer given to this package.
var (
	// ErrBadData is a fault in the rows, such as an infinity or a missing column.
	ErrBadData = fault.ErrData
	// ErrBadModel is a fault in a [Model], a model file or the options, or a request
	// that the model cannot meet.
	ErrBadModel = fault.ErrModel
	// ErrTooLarge is work past a stated limit, or past the memory available.
	ErrTooLarge = fault.ErrTooLarge
	// ErrNotConverged is arithmetic that gave no usable answer. A fit that merely
	// stopped short succeeds, and its [Summary] says so.
	ErrNotConverged = fault.ErrNotConverged
)

// Error is an error that has a kind, for errors.As:
//
//	if e, ok := errors.AsType[ockham.Error](err); ok {
//		row, column := e.Place()
//	}
//
// Only this module implements it, so it can gain methods.
type Error interface {
	error
	sealed
	// Kind is ErrBadData, ErrBadModel, ErrTooLarge or ErrNotConverged.
	Kind() error
	// Place is the row of the [Data], counted from 1, and the name of the column.
	// Either is zero if it is not known.
	Place() (row int, column string)
}

type sealed = fault.Sealed

// Errors of [Load] and [Read], to test for with errors.Is. Both are also [ErrBadModel].
var (
	// ErrDamaged is a model file that is cut short, altered or inconsistent.
	ErrDamaged = modelfile.ErrDamaged
	// ErrNewerVersion is a sound model file that needs a later release: its
	// format, or a field, kernel or engine in it, is unknown to this one.
	ErrNewerVersion = modelfile.ErrNewer
)

// failed gives an error its kind. Whatever the layers below have not put down to the
// data, its size or the arithmetic is owed to what was asked.
func failed(err error) error { return fault.Mark(ErrBadModel, err) }

// result is failed for a call that also returns a value, which an error makes zero.
func result[T any](value T, err error) (T, error) {
	if err != nil {
		var zero T
		return zero, failed(err)
	}
	return value, nil
}
