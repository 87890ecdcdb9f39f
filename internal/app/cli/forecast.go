package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/text/words"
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
	level := addLevelFlag(command)
	picture := addPlotFlag(command)
	flags := addModelFlags(command)
	command.RunE = action(func(args []string) error {
		options, err := level()
		if *horizon < 1 {
			err = usagef("say how many steps to predict, as in --horizon 12")
		}
		if err != nil {
			return err
		}
		p, warnings, err := a.seriesModel(command, args[0], flags)
		if err != nil {
			return err
		}
		if err := CheckLevel(options.Level, p); err != nil {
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
		if err := a.writeTable(*output, func(w tableOutput) error { return writeForecast(w, p, forecast) }); err != nil {
			return err
		}
		return cmp.Or(a.tellForecast(p.Summary(), forecast), picture.draw(a, p, forecast))
	})
	return command
}

// seriesModel loads a model, or fits one to a series. The warnings are about the
// choice of columns.
func (a *app) seriesModel(command *cobra.Command, path string, flags *modelFlags) (p *ockham.Posterior, warnings []string, err error) {
	model, options, err := flags.one(a)
	if err != nil {
		return nil, nil, err
	}
	file, err := a.open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if modelfile.Sniff(file.Reader) {
		if i := slices.IndexFunc(flags.names, command.Flags().Changed); i >= 0 {
			return nil, nil, usagef("%s is already fitted, so --%s has no effect; leave it out, or give the data", file.name, flags.names[i])
		}
		p, err = a.readModel(file)
		return p, nil, err
	}
	data, warnings, err := a.readSeries(file, flags)
	if err != nil {
		return nil, nil, err
	}
	if len(data.Inputs) > 1 {
		return nil, nil, usagef("a forecast needs one time column, and %s has the inputs %s; pick it with -x", file.name, strings.Join(columnNames(data.Inputs), ", "))
	}
	p, err = ockham.FitSeries(a.ctx, model, data, options)
	return p, warnings, err
}

func (a *app) readSeries(file *source, flags *modelFlags) (ockham.Data, []string, error) {
	t, err := a.tableFrom(file, *flags.table)
	if err != nil {
		return ockham.Data{}, nil, err
	}
	data, notes, warnings, err := t.Series(flags.selection)
	a.note(notes...)
	return data, warnings, err
}

func writeForecast(w tableOutput, p *ockham.Posterior, forecast *ockham.Forecast) error {
	time, fields := p.Inputs()[0], predictionFields(p)
	rows := w.begin([]string{time.Name}, fieldNames(fields))
	for i, t := range forecast.Times {
		writeInput(rows, time, t)
		for _, f := range fields {
			f.write(rows, answers{Prediction: forecast.Prediction}, i)
		}
		rows.EndRow()
	}
	return endRows(rows, jsonField{"model", p.Summary()}, jsonField{"warnings", append([]string{}, forecast.Warnings...)})
}

func (a *app) tellForecast(s ockham.Summary, forecast *ockham.Forecast) error {
	var found page
	found.explanation(s.Explanation)
	if s.Holdout != nil {
		found.heading("On the last %s, which the model has not seen and the forecast starts with", words.Count(s.Holdout.Rows, "row"))
		found.scores(*s.Holdout)
	}
	err := found.writeTo(a.stderr)
	a.note(s.Notes...)
	a.warn(forecast.Warnings...)
	return err
}
