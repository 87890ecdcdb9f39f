package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
)

func (a *app) forecastCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "forecast DATA|MODEL --horizon N",
		Short: "Find a series' trend and seasons, and predict its next steps",
		Long: `Predict the next steps of a time series, continuing its calendar or its numeric
step. Given data, it searches for a kernel unless one is named, and says on
standard error what it found.
` + kernelHelp,
		Example: `  ockham forecast sales.csv --horizon 24
  ockham forecast sales.csv --horizon 24 --save sales.ockham --plot sales.png
  ockham forecast sales.ockham --horizon 6 --level 80%`,
		Args: arguments(1, "DATA or MODEL"),
	}
	command.Flags().SortFlags = false
	horizon := command.Flags().Int("horizon", 0, "how many `steps` to predict")
	output := command.Flags().StringP("output", "o", "", "write the forecast to this `file`")
	save := command.Flags().String("save", "", "save the model to this `file`")
	level := cmdline.AddPredictFlags(command)
	picture := addPlotFlag(command)
	flags := a.addModelFlags(command)
	flags.Series = true
	command.RunE = action(func(args []string) error {
		options, err := level()
		if *horizon < 1 {
			err = cmdline.Usagef("say how many steps to predict, as in --horizon 12")
		}
		if err != nil {
			return err
		}
		p, warnings, err := a.seriesModel(args[0], flags)
		if err != nil {
			return err
		}
		if err := cmdline.CheckPredict(options, p); err != nil {
			return err
		}
		forecast, err := p.Forecast(a.ctx, *horizon, options)
		if err != nil {
			return err
		}
		forecast.Warnings = slices.Concat(warnings, p.Summary().Warnings, forecast.Warnings)
		if err := a.saveModel(*save, p); err != nil {
			return err
		}
		s, times := p.Summary(), show.Times(p.Inputs()[0], forecast.Times)
		err = a.writeColumns(*output, len(forecast.Times), times, append(show.Prediction(p.Classes(), forecast.Prediction), show.Tails(options, forecast.Prediction)...), show.Extra{Name: "model", Value: s}, show.Warnings(forecast.Warnings))
		if err != nil {
			return err
		}
		return cmp.Or(a.Findings(s, forecast.Warnings), a.drawModel(*picture, p, figure.Options{Horizon: len(forecast.Times), Level: options.Level}))
	})
	return command
}

// seriesModel loads a model, or fits one to a series. The warnings are about the
// choice of columns.
func (a *app) seriesModel(path string, flags *cmdline.ModelFlags) (p *ockham.Posterior, warnings []string, err error) {
	if err := flags.Read(); err != nil {
		return nil, nil, err
	}
	file, err := a.open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if modelfile.Sniff(file.Reader) {
		if err := flags.RefuseAll(file.name); err != nil {
			return nil, nil, err
		}
		p, err = a.readModel(file)
		return p, nil, err
	}
	t, err := a.tableFrom(file, *flags.Table)
	if err != nil {
		return nil, nil, err
	}
	data, notes, warnings, err := t.Series(flags.Selection)
	if a.Note(notes...); err != nil {
		return nil, nil, err
	}
	if len(data.Inputs) > 1 {
		return nil, nil, cmdline.Usagef("a forecast needs one time column, and %s has the inputs %s; pick it with -x", file.name, strings.Join(frame.Names(data.Inputs), ", "))
	}
	p, err = ockham.FitSeries(a.ctx, flags.Models[0], data, flags.Options)
	return p, warnings, err
}
