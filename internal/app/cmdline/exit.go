// Package cmdline is what ockham and ockham-beam share of a command line: the
// flags of models and tables, the help, errors of usage, signals and exit statuses.
package cmdline

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// The exit statuses.
const (
	ExitDone        = 0
	ExitFailed      = 1
	ExitUsage       = 2
	ExitInterrupted = 130
)

// Signals lists those that interrupt a command.
func Signals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// UsageError is one in the command line that only showed during the work.
type UsageError struct{ error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Misuse marks an error, if there is one, as one of usage.
func Misuse(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}
