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
	// keepFactor is --keep-factor, or nil to leave a model as it was saved.
	keepFactor *bool
	show.Printer
}

// Run runs the command line and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{ctx: tabular.WithFlags(ctx), stdin: stdin, Printer: show.Printer{Stdout: stdout, Stderr: stderr, Bar: show.NewProgressBar(stderr)}}
	root := a.rootCommand()
	root.SetOut(stdout)
	root.SetErr(stderr)
	done := make(chan int, 1)
	go func() { done <- a.report(cmdline.Execute(root, args)) }()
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
	a.Say("ockham: ", cmdline.Lines(err)...)
	if _, failed := errors.AsType[failure](err); failed {
		return cmdline.ExitFailed
	}
	a.Say("", fmt.Sprintf("Run '%s --help' for usage.", command.CommandPath()))
	return cmdline.ExitUsage
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ockham COMMAND",
		Short: "Bayesian regression, classification and forecasting, with honest error bars",
		Long: `Ockham fits Gaussian processes and linear models to a table as it is, chooses
the model, says what it chose, and says how sure it is. A file named - is
standard input. Results go to standard output, and messages to standard error.`,
		Example: `  ockham fit houses.csv -o model.ockham && ockham predict model.ockham new.csv
  ockham forecast sales.csv --horizon 24
  ockham suggest runs.csv --maximize`,
		Version: version(),
	}
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print one JSON object")
	root.PersistentPreRunE = func(command *cobra.Command, args []string) error {
		if keep, _ := command.Flags().GetBool("keep-factor"); command.Flags().Changed("keep-factor") {
			a.keepFactor = &keep
		}
		return action(func(args []string) error { return a.checkOutputs(command, args) })(command, args)
	}
	cmdline.AddJob(root, "Predict from a table", a.fitCommand(), a.predictCommand())
	cmdline.AddJob(root, "Forecast a series", a.forecastCommand(), a.anomaliesCommand(), a.updateCommand())
	cmdline.AddJob(root, "Suggest experiments", a.suggestCommand())
	cmdline.AddJob(root, "Understand a model", a.showCommand(), a.effectsCommand(), a.plotCommand(), a.reportCommand(),
		a.componentsCommand(), a.weightsCommand(), a.sampleCommand(), a.surfaceCommand())
	cmdline.AddJob(root, "Check and choose a model", a.scoreCommand(), a.cvCommand(), a.compareCommand(), a.pathCommand())
	cmdline.AddJob(root, "Get started", a.demoCommand())
	for _, command := range root.Commands() {
		command.SuggestFor = otherWords[command.Name()]
		a.addTargetFlag(command)
		a.completeColumns(command)
	}
	cmdline.Finish(root)
	return root
}

// otherWords are what other programs call the commands.
var otherWords = map[string][]string{
	"fit": {"train", "learn", "regress", "classify"}, "anomalies": {"outliers"}, "suggest": {"optimize", "optimise", "next"},
	"show": {"summary", "info"}, "effects": {"importance", "explain"}, "score": {"evaluate", "test"}, "cv": {"backtest", "validate"},
}

// released is the version, which the linker sets in a release.
var released string

func version() string {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(released, cmp.Or(info, &debug.BuildInfo{}).Main.Version, "(devel)")
}
