package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict MODEL [DATA]",
		Short: "Predict each row of a table, or of a grid",
		Long: `Print the table with a saved model's predictions added: mean, lower and upper,
or class and its probabilities. Columns are matched by name, and the table may
be of any length.

Regression adds mean, sd, lower, upper and median, which describe a new
observation, and latent_sd, the uncertainty of the function without the noise.
A classifier adds class, and p_LABEL for each class. The automatic model answers
a row with a missing input too; a model that you named leaves its results empty.
With several targets, each one's columns start with its name, as in yield_mean.

In place of DATA, give --grid once for each input, and get every combination, of
which there may be a million. A category's name alone stands for all its levels.`,
		Example: `  ockham predict model.ockham new.csv
  ockham predict model.ockham --grid heat=20:80:7 --grid line=B --above 95
  ockham predict model.ockham new.csv --level 80% --slopes -o predictions.csv`,
		Args: cmdline.Arguments(1, "MODEL", "DATA"),
	}
	output := command.Flags().StringP("output", "o", "", "write the predictions to this `file`")
	readOptions := cmdline.AddPredictFlags(command)
	grid := command.Flags().StringArray("grid", nil, "in place of DATA, an input's `values`: NAME=LOW:HIGH:COUNT, NAME=VALUE or NAME=A|B|C")
	slopes := command.Flags().Bool("slopes", false, "add the derivative in each input, as slope_NAME and slope_NAME_sd")
	loss := command.Flags().String("loss", "", "a CSV `file` of losses, true class by row and decision by column, both labelled")
	tableOptions := cmdline.AddTableFlags(command)
	command.RunE = action(func(args []string) error {
		options, err := readOptions()
		switch {
		case len(args) == 1 && *grid == nil:
			err = cmdline.Usagef("DATA is missing; the form is: %s, or give --grid in place of DATA", command.UseLine())
		case len(args) == 2 && *grid != nil:
			err = cmdline.Usagef("--grid takes the place of DATA; give one of them")
		}
		if err := cmp.Or(err, cmdline.RefuseTableFlags(command, args)); err != nil {
			return err
		}
		q := question{options: options, slopes: *slopes}
		var many *ockham.Many
		if q.targets, many, err = a.loadAny(args[0]); err != nil {
			return err
		}
		if many != nil {
			if err := cmdline.Refuse(command, "on many series; give the model of one", "grid", "slopes", "loss"); err != nil {
				return err
			}
			return a.predictMany(many, args[1], *tableOptions, options, *output)
		}
		if err := cmp.Or(cmdline.CheckPredict(options, q.targets[0]), q.checkNames(a.ctx)); err != nil {
			return err
		}
		if *loss != "" {
			if q.options.Loss, err = a.readLoss(*loss, q.targets[0].Classes()); err != nil {
				return err
			}
		}
		if *grid != nil {
			return a.predictGrid(q, *grid, *output)
		}
		return a.writeTable(*output, func(t show.Table) error { return a.predictFile(q, args[1], *tableOptions, t) })
	})
	return command
}

func (a *app) predictFile(q question, path string, o table.Options, t show.Table) error {
	var rows show.RowWriter
	var outside []string // of the first block that has any
	start := func(names []string) { rows = t.Begin(names, q.names(a.ctx)) }
	warnings, err := a.stream(path, o, inputLayout(q.targets[0]), start, func(block *table.Block) error {
		columns, warnings, err := q.answer(a.ctx, block.Data)
		if outside == nil {
			outside = warnings
		}
		if err == nil {
			show.WriteBlock(rows, block.Cells, block.Complete, columns)
		}
		return err
	})
	if err != nil {
		return err
	}
	a.Warn(outside...)
	return show.End(rows, show.Warnings(append(warnings, outside...)))
}

func (a *app) predictGrid(q question, settings []string, output string) error {
	data, echoed, err := readGrid(settings, q.targets[0])
	if err != nil {
		return cmdline.InFlag("grid", err)
	}
	columns, warnings, err := q.answer(a.ctx, data)
	if err != nil {
		return err
	}
	a.Warn(warnings...)
	rows, _ := data.X.Dims()
	return a.writeColumns(output, rows, echoed, columns, show.Warnings(warnings))
}

// question is what predict is asked of each row.
type question struct {
	targets []*ockham.Posterior
	options ockham.PredictOptions
	slopes  bool
}

func (q question) names(ctx context.Context) []string {
	columns, _, _ := q.answer(ctx, ockham.Data{})
	return show.Names(columns)
}

// checkNames refuses targets such as a and a_latent, which both have a field a_latent_sd.
func (q question) checkNames(ctx context.Context) error {
	names := q.names(ctx)
	for i := 0; i < len(names) && len(q.targets) > 1; i++ {
		if slices.Contains(names[:i], names[i]) {
			return cmdline.Usagef("two targets would both have a column %s; predict one at a time, with -y", names[i])
		}
	}
	return nil
}

// answer cannot fail if there are no rows, and the columns then have only names.
func (q question) answer(ctx context.Context, data ockham.Data) (all []show.Column, warnings []string, err error) {
	for _, p := range q.targets {
		var found *ockham.Prediction
		var slopes *ockham.Slopes
		if data.X != nil {
			if found, err = p.PredictData(ctx, data, q.options); err == nil && q.slopes {
				slopes, err = p.Slopes(ctx, data.X)
			}
			if err != nil {
				return nil, nil, err
			}
			warnings = appendNew(warnings, found.Warnings)
		}
		columns := show.Prediction(p.Classes(), found)
		if q.slopes {
			columns = append(columns, show.Slopes(p.Inputs(), data.X, slopes)...)
		}
		for _, c := range append(columns, show.Tails(q.options, found)...) {
			if len(q.targets) > 1 {
				c.Name = p.Summary().Target + "_" + c.Name
			}
			all = append(all, c)
		}
	}
	return all, warnings, nil
}

// appendNew leaves out what the list has.
func appendNew(list, more []string) []string {
	return append(list, slices.DeleteFunc(more, func(text string) bool { return slices.Contains(list, text) })...)
}
