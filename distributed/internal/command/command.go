// Package command is the ockham-beam command.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/distributed/internal/pipeline"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/text/tabular"
	"github.com/ockham-gp/ockham/table"
)

// app is one run of the command.
type app struct {
	ctx context.Context
	show.Printer
	verbose bool
	started bool // the command line was sound, so an error is not one of usage
}

// Run runs the command line and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{ctx: ctx, Printer: show.Printer{Stdout: stdout, Stderr: stderr, Bar: show.NewProgressBar(stderr)}}
	root := a.rootCommand()
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := cmdline.Execute(root, args)
	switch {
	case err == nil:
		return cmdline.ExitDone
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "interrupted; a job on a cluster goes on until it is cancelled there")
		return cmdline.ExitInterrupted
	}
	for _, line := range cmdline.Lines(err) {
		fmt.Fprintln(stderr, "ockham-beam:", line)
	}
	if a.started {
		return cmdline.ExitFailed
	}
	fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	return cmdline.ExitUsage
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ockham-beam",
		Short: "Fit and predict on Apache Beam, when the data outgrows one machine",
		Long: `Fit and predict on Apache Beam, when the data outgrows one machine.

DATA is any number of files or quoted patterns: local, gs:// or s3://. Beam's own
flags, such as --runner and --endpoint, are accepted; --beam-flags lists them.
With none, the job runs in this process on Prism, whose job server listens on
every network interface for as long as the job lasts.`,
	}
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print one JSON object")
	root.PersistentFlags().BoolVar(&a.verbose, "verbose", false, "show the embedded runner's log")
	addBeamFlags(root)
	root.AddCommand(a.fitCommand(), a.predictCommand(), a.forecastCommand())
	cmdline.Finish(root)
	return root
}

// addJobFlags returns the function that reads the flags of any command. The
// report goes by default to the output's name with the suffix.
func addJobFlags(command *cobra.Command, outputUsage, reportSuffix string, partMB float64) func(*table.Options) (pipeline.Job, error) {
	flags := command.Flags()
	flags.SortFlags = false
	output := flags.StringP("output", "o", "", outputUsage)
	report := flags.String("report", "", "the `folder` for bad rows and report.json (default: the output + "+reportSuffix+")")
	maxBad := flags.String("max-bad", "0.1%", "the `share` of the rows that may be bad, or 0")
	part := flags.Float64("part-mb", partMB, "cut files into parts of about this many `megabytes`")
	return func(reading *table.Options) (job pipeline.Job, err error) {
		job = pipeline.Job{Table: tabular.Options(*reading), Output: *output, ReportFolder: cmp.Or(*report, strings.TrimSuffix(*output, "/")+reportSuffix)}
		if err := job.Table.ValidateFlags(); err != nil {
			return job, err
		}
		if *output == "" || *output == "-" {
			return job, errors.New("workers cannot write to standard output; give -o a name")
		}
		if !(*part >= 0.001 && *part <= 1e9) {
			return job, fmt.Errorf("--part-mb is %g; give from 0.001 to 1e9", *part)
		}
		if job.PartBytes = int64(*part * 1e6); *maxBad != "0" && *maxBad != "0%" {
			job.MaxBad, err = cmdline.ParseShare("max-bad", *maxBad)
		}
		return job, err
	}
}

func (a *app) fitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fit DATA... -o MODEL",
		Short: "Tune on a sample, condition on every row, and save the model",
		Long: `Fit a Bayesian linear model (--basis) or a sparse Gaussian process (--kernel).
Hyperparameters, the mean and inducing points come from a seeded sample, and the
model is then conditioned on every row. The result is an ordinary model file.`,
		Example: `  ockham-beam fit 'trips/*.csv' -y minutes --basis linear -o model.ockham
  ockham-beam fit 'trips/*.csv' -y minutes --engine 'sparse(inducing=1000)' -o model.ockham`,
		Args: cmdline.Arguments(1, "DATA..."),
	}
	readJob := addJobFlags(command, "save the model to this `file`", ".report", 64)
	sample := command.Flags().Int("sample", 20_000, "tune on this many `rows`")
	flags := cmdline.AddModelFlags(command)
	command.Flags().Lookup("engine").Usage = "weights, sparse or sparse(inducing=512) (default: weights for a basis, else sparse)"
	command.Flags().Lookup("tune").Usage = "`how` to choose hyperparameters: auto, none or evidence"
	command.Flags().Lookup("prior").Usage = "the `prior` on basis weights: normal(sd=2) or ard"
	command.Flags().Lookup("mean").Usage = "the prior `mean`: zero, average, constant or linear"
	command.Flags().Lookup("kernel").Usage = "a kernel `expression` (default: chosen with the whole model, as by ockham fit)"
	command.Flags().Lookup("likelihood").Hidden = true
	unsupported := []string{"classify", "exposure", "trials", "holdout", "budget", "chains", "draws"}
	for _, name := range unsupported {
		command.Flags().Lookup(name).Hidden = true
	}
	command.RunE = func(_ *cobra.Command, patterns []string) error {
		for _, name := range unsupported {
			if command.Flags().Changed(name) {
				return fmt.Errorf("--%s has no meaning on Beam; leave it out", name)
			}
		}
		if *sample < 2 || *sample > 1e6 {
			return fmt.Errorf("--sample is %d; give from 2 to 1000000", *sample)
		}
		if err := flags.Read(); err != nil {
			return err
		}
		job, jobErr := readJob(flags.Table)
		_, modelErr := pipeline.Prepare(flags.Models[0], flags.Selection.NoiseColumn != "")
		if err := cmp.Or(jobErr, modelErr); err != nil {
			return err
		}
		report, err := a.launch(job, func() (*pipeline.Report, error) {
			tuning := pipeline.Tuning{SampleRows: *sample, Seed: flags.Options.Seed, Restarts: flags.Options.Restarts}
			return pipeline.Fit(a.ctx, job, patterns, flags.Models[0], tabular.Selection(flags.Selection), tuning)
		})
		if report == nil {
			return err
		}
		saved, err := pipeline.Load(a.ctx, job.Output)
		if err != nil {
			return fmt.Errorf("the model was saved as %s, but cannot be shown: %w", job.Output, err)
		}
		return a.Summary(saved.Summary())
	}
	return command
}

func (a *app) predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict MODEL DATA... -o FOLDER",
		Short: "Predict each row of sharded files, with any saved model",
		Long: `Write what ockham predict would print, as a file for each part of the input.
The files' names sort in the order of the rows, and each has a header. An empty
file _SUCCESS marks the folder as complete.`,
		Example: "  ockham-beam predict model.ockham 'new/*.csv.gz' -o predictions",
		Args:    cmdline.Arguments(2, "MODEL", "DATA..."),
	}
	readJob := addJobFlags(command, "write the predictions in this `folder`", "/_report", 64)
	readOptions, reading := cmdline.AddPredictFlags(command), cmdline.AddTableFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		options, optionsErr := readOptions()
		job, jobErr := readJob(reading)
		if err := cmp.Or(optionsErr, jobErr); err != nil {
			return err
		}
		report, err := a.launch(job, func() (*pipeline.Report, error) {
			return pipeline.Predict(a.ctx, job, args[0], args[1:], options)
		})
		if report == nil || !a.JSON {
			return err
		}
		return report.Write(a.Stdout)
	}
	return command
}

// launch runs a job, and tells what became of its rows. The report is nil if the
// job failed or is still running.
func (a *app) launch(job pipeline.Job, run func() (*pipeline.Report, error)) (*pipeline.Report, error) {
	if err := startBeam(a.verbose); err != nil {
		return nil, err
	}
	a.started = true
	report, err := run()
	if err != nil {
		return nil, err
	}
	if report == nil {
		fmt.Fprintf(a.Stderr, "note: the runner did not wait for the job, which writes %s/report.json when it ends\n", job.ReportFolder)
		return nil, nil
	}
	for _, note := range report.Notes {
		switch {
		case note.File == "":
			fmt.Fprintf(a.Stderr, "note: in the sample: %s\n", note.Text)
		case note.Line == 0:
			a.Note("for " + note.File + ": " + note.Text)
		default:
			fmt.Fprintf(a.Stderr, "note: %s, in the part from line %d: %s\n", note.File, note.Line, note.Text)
		}
	}
	fmt.Fprintf(a.Stderr, "note: rows used: %d; with missing values: %d; bad: %d\n", report.Used, report.Incomplete, report.Bad)
	if report.Bad > 0 {
		fmt.Fprintf(a.Stderr, "warning: the bad rows are listed in %s; the first is in %s: %s\n", job.ReportFolder, report.FirstBad.File, report.FirstBad.Text)
	}
	return report, nil
}
