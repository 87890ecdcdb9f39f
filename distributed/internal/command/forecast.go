package command

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/distributed/internal/pipeline"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) forecastCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "forecast DATA... --by COLUMNS -o FOLDER",
		Short: "Forecast each of many series in sharded files",
		Long: `Deal whole series into groups of about --part-mb, and write for each group what
ockham forecast --by would print for a file of its rows. An empty file _SUCCESS
marks the folder as complete.`,
		Example: "  ockham-beam forecast 'sales/*.csv' --by store,product --horizon 13w -o forecasts",
		Args:    cmdline.Arguments(1, "DATA..."),
	}
	const partMB = 4 // some 1,500 monthly series: plenty to learn from, and under a minute's work
	readJob := addJobFlags(command, "write the forecasts in this `folder`", "/_report", partMB)
	horizon := cmdline.AddHorizonFlag(command, "how many `steps` to predict")
	per := command.Flags().String("totals", "", "write each series' total of each `period` in place of the steps: week, month, quarter, year or all")
	readOptions, flags := cmdline.AddPredictFlags(command), cmdline.AddModelFlags(command)
	flags.AddBy()
	flags.AddResampling()
	flags.AddOccasions()
	flags.Series = true
	unsupported := []string{"classify", "holdout", "chains", "draws"}
	for _, name := range unsupported {
		command.Flags().Lookup(name).Hidden = true
	}
	command.RunE = func(_ *cobra.Command, patterns []string) error {
		options, optionsErr := readOptions()
		job, jobErr := readJob(flags.Table)
		err := cmp.Or(cmdline.Refuse(command, "on Beam; use ockham", unsupported...), optionsErr, jobErr, flags.Read())
		if *per != "" {
			err = cmp.Or(err, cmdline.InFlag("totals", model.CheckPeriods(*per)))
		}
		if flags.Selection.By == nil {
			err = cmp.Or(err, errors.New("name the columns that tell the series apart, as in --by store"))
		}
		if err != nil {
			return err
		}
		report, err := a.launch(job, func() (*pipeline.Report, error) {
			events, err := a.readEvents(flags)
			if err != nil {
				return nil, err
			}
			o := flags.Options
			return pipeline.Forecast(a.ctx, job, patterns, pipeline.Forecasting{
				Reader: flags.SeriesReader(*horizon), Model: flags.Models[0], Totals: *per, Options: options,
				Seed: o.Seed, Restarts: o.Restarts, Budget: o.Budget, Holidays: o.Holidays, Events: events,
			})
		})
		if report == nil || !a.JSON {
			return err
		}
		return report.Write(a.Stdout)
	}
	return command
}

func (a *app) readEvents(flags *cmdline.ModelFlags) (events []dataset.Event, err error) {
	if flags.EventsFile == "" {
		return nil, nil
	}
	err = pipeline.Read(a.ctx, flags.EventsFile, func(r io.Reader) error {
		t, err := table.Read(a.ctx, r, flags.EventsFile, table.Options{DateFormat: flags.Table.DateFormat})
		if err != nil {
			return err
		}
		var notes []string
		events, notes, err = t.Events()
		a.Note(notes...)
		return err
	})
	return events, err
}
