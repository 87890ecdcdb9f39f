// Command ockham-beam fits and predicts on Apache Beam. Run "ockham-beam --help"
// for its commands.
package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/ockham-gp/ockham/distributed/internal/command"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

func main() {
	command.ServeIfWorker(os.Args[1:])
	ctx, stop := signal.NotifyContext(context.Background(), cmdline.Signals()...)
	status := command.Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}
