package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/model"
)

func (a *app) forecastCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "forecast DATA|MODEL [--horizon N]",
		Short: "Find a series' trend and seasons, and predict its next steps",
		Long: `Predict the next steps of a time series, continuing its calendar or its numeric
step. Given data, it searches for a kernel unless one is named, and says on
standard error what it found.

Last rows whose target is blank are the plan. With no --horizon they are what is
forecast, and the columns that they fill in, such as a price, are drivers.
` + kernelHelp,
		Example: `  ockham forecast sales.csv --horizon 24
  ockham forecast sales.csv --horizon 24 --save sales.ockham --plot sales.png
  ockham forecast planned.csv --holidays US --events matches.csv
  ockham forecast sales.ockham --horizon 6 --level 80%
  ockham forecast orders.csv --every day --aggregate sum --horizon 1y --totals quarter
  ockham forecast sales.csv --horizon 1y --exclude 2020-03..2020-06`,
		Args: arguments(1, "DATA or MODEL"),
	}
	command.Flags().SortFlags = false
	horizon := cmdline.AddHorizonFlag(command, "how many `steps` to predict")
	per := command.Flags().String("totals", "", "print the total of each `period` in place of the steps: week, month, quarter, year or all")
	cmdline.Complete(command, "totals", []string{"day", "week", "month", "quarter", "year", "all"})
	output := command.Flags().StringP("output", "o", "", "write the forecast to this `file`")
	save := command.Flags().String("save", "", "save the model to this `file`")
	level := cmdline.AddPredictFlags(command)
	picture := addPlotFlag(command)
	flags := a.addModelFlags(command)
	flags.AddResampling()
	flags.AddOccasions()
	flags.Series = true
	command.RunE = action(func(args []string) error {
		options, err := level()
		if *per != "" {
			err = cmp.Or(err, cmdline.InFlag("totals", model.CheckPeriods(*per)))
		}
		if err != nil {
			return err
		}
		p, warnings, err := a.seriesModel(args[0], flags, *horizon)
		if err != nil {
			return err
		}
		if err := cmdline.CheckPredict(options, p); err != nil {
			return err
		}
		steps, err := p.Steps(cmp.Or(string(*horizon), "0"))
		if err != nil {
			return cmdline.InFlag("horizon", err)
		}
		t, err := a.forecastTable(p, steps, *per, options)
		if err != nil {
			return err
		}
		if err := a.saveModel(*save, p); err != nil {
			return err
		}
		s := p.Summary()
		warnings = slices.Concat(warnings, s.Warnings, t.warnings)
		if err := a.writeColumns(*output, t.rows, t.times, t.results, show.Extra{Name: "model", Value: s}, show.Warnings(warnings)); err != nil {
			return err
		}
		return cmp.Or(a.Findings(s, warnings), a.drawModel(*picture, p, figure.Options{Horizon: steps, Level: options.Level}))
	})
	return command
}

// forecastTable is one series' forecast as it is printed.
type forecastTable struct {
	rows           int
	times, results []show.Column
	warnings       []string
}

// forecastTable has a row for each step, or for each period if there are to be totals.
func (a *app) forecastTable(p *ockham.Posterior, steps int, per string, options ockham.PredictOptions) (forecastTable, error) {
	columns := func(found *ockham.Prediction) []show.Column {
		return append(show.Prediction(p.Classes(), found), show.Tails(options, found)...)
	}
	f, err := p.Forecast(a.ctx, steps, options)
	if err != nil {
		return forecastTable{}, err
	}
	rows, err := p.Future(steps)
	if err != nil {
		return forecastTable{}, err
	}
	if per == "" {
		inputs := append(show.Times(rows.Inputs[0], f.Times), show.Inputs(rows.Inputs, rows.X)[1:]...)
		return forecastTable{len(f.Times), inputs, columns(f.Prediction), f.Warnings}, nil
	}
	totals, err := p.Totals(a.ctx, rows, per, options)
	if err != nil {
		return forecastTable{}, err
	}
	counts := show.Computed("steps", func(row int) float64 { return float64(totals.Steps[row]) })
	periods := []show.Column{show.Texts(p.Inputs()[0].Name, totals.Periods)}
	return forecastTable{len(totals.Periods), periods, append(columns(totals.Sums), counts), append(f.Warnings, totals.Warnings...)}, nil
}

// seriesModel loads a model, or fits one to a series. The warnings are about the
// choice of columns.
func (a *app) seriesModel(path string, flags *cmdline.ModelFlags, horizon cmdline.Horizon) (p *ockham.Posterior, warnings []string, err error) {
	p, t, err := a.modelOrTable(path, flags)
	if p != nil && horizon == "" && model.Of(p).Plan == nil && !model.Of(p).HasDrivers() {
		err = errNoHorizon(p.Summary().Target)
	}
	if t == nil {
		return p, nil, err
	}
	data, warnings, err := a.series(t, flags, horizon)
	if err != nil {
		return nil, nil, err
	}
	if err := checkForecast(data, flags.Selection, horizon); err != nil {
		return nil, nil, err
	}
	p, err = ockham.FitSeries(a.ctx, flags.Models[0], data, flags.Options)
	return p, warnings, err
}

func errNoHorizon(target string) error {
	return cmdline.Usagef("say how far to predict, as in --horizon 12 for steps or --horizon 1y, or end the data with rows whose %s is blank", target)
}
