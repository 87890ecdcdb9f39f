// Command ockham does Bayesian regression, classification and forecasting on
// tables. Run "ockham --help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/ockham-gp/ockham/internal/app/cli"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/base/memory"
)

func main() {
	// Otherwise the collector lets garbage double a heap that only just fits.
	debug.SetMemoryLimit(memory.Limit())
	// Otherwise it collects a small heap every few milliseconds. These pages are never touched.
	ballast := make([]byte, 8<<20)
	ctx, stop := signal.NotifyContext(context.Background(), cmdline.Signals()...)
	context.AfterFunc(ctx, func() {
		time.Sleep(2 * time.Second) // even the last message can block, on a full pipe
		os.Exit(cmdline.ExitInterrupted)
	})
	status := cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
