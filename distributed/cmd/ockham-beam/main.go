// Command ockham-beam fits and predicts on Apache Beam. Run "ockham-beam --help"
// for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/ockham-gp/ockham/distributed/internal/command"
)

func main() {
	command.ServeIfWorker(os.Args[1:])
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := command.Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}
