// Package fault sorts errors into the kinds that a caller can act on.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// The kinds. The root package documents them.
var (
	ErrData         = errors.New("bad data")
	ErrModel        = errors.New("bad model")
	ErrTooLarge     = errors.New("too large")
	ErrNotConverged = errors.New("not converged")
)

// Error is a cause with its kind, and with its place in the data if it has one.
type Error struct {
	kind, cause error
	row         int
	column      string
}

// Sealed keeps other modules from implementing an interface that embeds it.
type Sealed interface{ sealed() }

func (e *Error) sealed() {}

func (e *Error) Error() string { return e.cause.Error() }

// Unwrap lets errors.Is find both the kind and the cause.
func (e *Error) Unwrap() []error { return []error{e.kind, e.cause} }

// Kind returns one of the kinds.
func (e *Error) Kind() error { return e.kind }

// Place returns the row, from 1, and the column's name. Either may be zero.
func (e *Error) Place() (row int, column string) { return e.row, e.column }

// Mark gives a kind to an error that has none. Nil stays nil, and the end of a
// context is nobody's fault.
func Mark(kind, err error) error {
	if _, marked := errors.AsType[*Error](err); marked || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return &Error{kind: kind, cause: err}
}

// Data is fmt.Errorf for a fault in the rows.
func Data(format string, args ...any) error { return Cell(-1, "", format, args...) }

// Cell is Data for a fault in one column of the row with index i.
func Cell(i int, column, format string, args ...any) error {
	return &Error{ErrData, fmt.Errorf(format, args...), i + 1, column}
}

// Model is fmt.Errorf for a fault in a model, or in what is asked of one.
func Model(format string, args ...any) error {
	return &Error{kind: ErrModel, cause: fmt.Errorf(format, args...)}
}

// TooLarge is fmt.Errorf for work past a limit.
func TooLarge(format string, args ...any) error {
	return &Error{kind: ErrTooLarge, cause: fmt.Errorf(format, args...)}
}
