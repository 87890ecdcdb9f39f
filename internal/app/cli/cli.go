// Package cli is the ockham command. It does its modelling through the public
// API alone.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// app is one run of the command.
type app struct {
	ctx   context.Context
	stdin io.Reader
	// target is the one to use, of a model that has several.
	target string
	// keepFactor is --keep-factor.
	keepFactor bool
	show.Printer
}

// Run runs the command line and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{ctx: tabular.WithFlags(ctx), stdin: stdin, Printer: show.Printer{Stdout: stdout, Stderr: stderr, Bar: show.NewProgressBar(stderr)}}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // never nil, which would mean os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	done := make(chan int, 1)
	go func() { done <- a.report(root.ExecuteC()) }()
	select {
	case status := <-done:
		return status
	case <-ctx.Done():
	}
	// Most work notices the context at once. What cannot, such as a read from a
	// terminal or a write to a full pipe, is abandoned; the end of the context
	// has removed its temporary files.
	const patience = 300 * time.Millisecond
	select {
	case status := <-done:
		return status
	case <-time.After(patience):
		return a.report(root, ctx.Err())
	}
}

// failure marks an error in the work itself. Any other is one of usage.
type failure struct{ error }

// action adapts a command's work to cobra.
func action(work func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		err := work(args)
		if _, misused := errors.AsType[cmdline.UsageError](err); err != nil && !misused {
			return failure{err}
		}
		return err
	}
}

func (a *app) report(command *cobra.Command, err error) int {
	a.Bar.Clear()
	if err == nil {
		return cmdline.ExitDone
	}
	if a.ctx.Err() != nil {
		a.Say("", "interrupted")
		return cmdline.ExitInterrupted
	}
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			a.Say("ockham: ", line)
		}
	}
	if _, failed := errors.AsType[failure](err); failed {
		return cmdline.ExitFailed
	}
	a.Say("", fmt.Sprintf("Run '%s --help' for usage.", command.CommandPath()))
	return cmdline.ExitUsage
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ockham",
		Short: "Bayesian regression, classification and forecasting, with honest error bars",
		Long: `Ockham fits Gaussian processes and linear models to a table as it is, chooses
the model, says what it chose, and says how sure it is.

A file named - is standard input. Results go to standard output, and progress
and warnings to standard error.`,
		Example: `  ockham demo
  ockham forecast sales.csv --horizon 24
  ockham fit experiments.csv -o model.ockham
  ockham predict model.ockham new.csv`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print one JSON object")
	root.SetFlagErrorFunc(cmdline.SuggestFlag)
	root.PersistentPreRunE = func(command *cobra.Command, args []string) error {
		return action(func(args []string) error { return a.checkOutputs(command, args) })(command, args)
	}
	root.AddCommand(
		a.fitCommand(), a.predictCommand(), a.forecastCommand(), a.anomaliesCommand(), a.scoreCommand(), a.cvCommand(), a.compareCommand(),
		a.sampleCommand(), a.updateCommand(), a.showCommand(), a.surfaceCommand(), a.demoCommand(),
		a.weightsCommand(), a.pathCommand(), a.componentsCommand(), a.effectsCommand(), a.plotCommand(), a.reportCommand(),
		a.suggestCommand(),
	)
	for _, command := range root.Commands() {
		a.addTargetFlag(command)
		cmdline.RefuseRepeats(command)
	}
	return root
}

// arguments wants the named files, of which the last few may be optional.
func arguments(required int, names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < required:
			return fmt.Errorf("%s is missing; the form is: %s", names[len(args)], command.UseLine())
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q; the form is: %s, with quotes around any value that has spaces", args[len(names)], command.UseLine())
		case len(args) == 2 && args[0] == "-" && args[1] == "-":
			return errors.New("only one file can be standard input; name the other")
		}
		return nil
	}
}

// released is the version, which the linker sets in a release.
var released string

func version() string {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(released, cmp.Or(info, &debug.BuildInfo{}).Main.Version, "(devel)")
}
