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
		Long: `Predict the next steps of a time series, or of one for each store or product.
The forecast is CSV, and standard error says what was found.

It continues the calendar or the numeric step, and chooses a model unless a
kernel is named. Last rows whose target is blank are the plan. With no --horizon
they are what is forecast, and the columns that they fill in, such as a price,
are drivers.
` + kernelHelp,
		Example: `  ockham forecast sales.csv --horizon 24 --plot sales.png
  ockham forecast orders.csv --by store --every month --horizon 3 --totals all
  ockham forecast planned.csv -y units --holidays US --save sales.ockham
  ockham forecast sales.ockham --horizon 6 -o next.csv`,
		Args: cmdline.Arguments(1, "DATA or MODEL"),
	}
	r := forecastRequest{horizon: cmdline.AddHorizonFlag(command, "how many `steps` to predict")}
	command.Flags().StringVar(&r.per, "totals", "", "total each `period`: day, week, month, quarter, year or all")
	command.Flags().StringVarP(&r.output, "output", "o", "", "write the forecast to this `file`")
	command.Flags().StringVar(&r.save, "save", "", "save the model to this `file`")
	level := cmdline.AddPredictFlags(command)
	r.picture = addPlotFlag(command)
	flags := a.addModelFlags(command)
	flags.AddBy()
	flags.AddResampling()
	flags.AddOccasions()
	flags.Series = true
	command.RunE = action(func(args []string) (err error) {
		if r.options, err = level(); r.per != "" {
			err = cmp.Or(err, cmdline.InFlag("totals", model.CheckPeriods(r.per)))
		}
		if err != nil {
			return err
		}
		return a.forecast(args[0], flags, r)
	})
	return command
}

// forecastRequest is what forecast is asked of a model, and where the answers go.
type forecastRequest struct {
	horizon           *cmdline.Horizon
	options           ockham.PredictOptions
	per, output, save string
	picture           *string
}

// forecast loads a model, or fits one to a series or to many.
func (a *app) forecast(path string, flags *cmdline.ModelFlags, r forecastRequest) error {
	p, many, t, err := a.modelOrTable(path, flags)
	switch {
	case err != nil:
		return err
	case many != nil:
		return a.forecastMany(many, r, nil)
	case p != nil && *r.horizon == "" && model.Of(p).Plan == nil && !model.Of(p).HasDrivers():
		return cmdline.NoHorizon(p.Summary().Target)
	case p != nil:
		return a.forecastOne(p, r, nil)
	}
	data, warnings, err := a.series(t, flags, *r.horizon)
	if err != nil {
		return err
	}
	reader := flags.SeriesReader(*r.horizon)
	if err := reader.Check(data); err != nil {
		return err
	}
	a.Warn(warnings...) // before a long fit of the wrong rows
	if flags.Selection.By != nil {
		if many, err = ockham.FitMany(a.ctx, flags.Models[0], data, reader.Keys(data), flags.Options); err != nil {
			return err
		}
		return a.forecastMany(many, r, warnings)
	}
	if p, err = ockham.FitSeries(a.ctx, flags.Models[0], data, flags.Options); err != nil {
		return err
	}
	return a.forecastOne(p, r, warnings)
}

// forecastOne takes the warnings that have been told, for the JSON.
func (a *app) forecastOne(p *ockham.Posterior, r forecastRequest, told []string) error {
	if err := cmdline.CheckPredict(r.options, p); err != nil {
		return err
	}
	steps, err := p.Steps(r.horizon.OrPlan())
	if err != nil {
		return cmdline.InFlag("horizon", err)
	}
	t, err := a.forecastTable(p, steps, r.per, r.options)
	if err != nil {
		return err
	}
	if err := a.saveModel(r.save, p); err != nil {
		return err
	}
	s := p.Summary()
	warnings := slices.Concat(told, s.Warnings, t.Warnings)
	if err := a.writeColumns(r.output, t.Rows, t.Inputs, t.Results, show.Extra{Name: "model", Value: s}, show.Warnings(warnings)); err != nil {
		return err
	}
	return cmp.Or(a.Findings(s, warnings[len(told):]), a.drawModel(*r.picture, p, figure.Options{Horizon: steps, Level: r.options.Level}))
}

// forecastTable has a row for each step, or for each period if there are to be totals.
func (a *app) forecastTable(p *ockham.Posterior, steps int, per string, options ockham.PredictOptions) (show.Forecast, error) {
	if per != "" {
		totals, err := p.Totals(a.ctx, steps, per, options)
		if err != nil {
			return show.Forecast{}, err
		}
		return show.Totals(totals, nil, p.Inputs()[0].Name, options), nil
	}
	f, err := p.Forecast(a.ctx, steps, options)
	if err != nil {
		return show.Forecast{}, err
	}
	return show.Steps(f, 0, steps, p.Classes(), options), nil
}
