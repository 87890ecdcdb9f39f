package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Predict each row of a table",
		Long: `Print the table with predictions added. Columns are matched by name, and the
rows are streamed, so the table may be of any length.

Regression adds mean, sd, lower, upper and median, which describe a new
observation, and latent_sd, the uncertainty of the function without the noise.
A classifier adds class, and p_LABEL for each class. The automatic model answers
a row with a missing input too; a model that you named leaves its results empty.`,
		Example: `  ockham predict model.ockham new.csv
  ockham predict model.ockham new.csv --level 80% --slopes -o predictions.csv`,
		Args: arguments(2, "MODEL", "DATA"),
	}
	output := command.Flags().StringP("output", "o", "", "write the predictions to this `file`")
	readOptions := cmdline.AddPredictFlags(command)
	slopes := command.Flags().Bool("slopes", false, "add the derivative in each input, as slope_NAME and slope_NAME_sd")
	loss := command.Flags().String("loss", "", "a CSV `file` of losses, true class by row and decision by column, both labelled")
	tableOptions := cmdline.AddTableFlags(command)
	command.RunE = action(func(args []string) error {
		options, err := readOptions()
		if err != nil {
			return err
		}
		p, err := a.loadModel(args[0])
		if err != nil {
			return err
		}
		if err := cmdline.CheckPredict(options, p); err != nil {
			return err
		}
		if *loss != "" {
			if options.Loss, err = a.readLoss(*loss, p.Classes()); err != nil {
				return err
			}
		}
		return a.writeTable(*output, func(t show.Table) error {
			var rows show.RowWriter
			var outside []string // of the first block that has any
			header, _, _ := a.predictColumns(p, ockham.Data{}, options, *slopes)
			start := func(names []string) { rows = t.Begin(names, show.Names(header)) }
			warnings, err := a.stream(args[1], *tableOptions, inputLayout(p), start, func(block *table.Block) error {
				columns, warnings, err := a.predictColumns(p, block.Data, options, *slopes)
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
		})
	})
	return command
}

// predictColumns cannot fail if there are no rows, and the columns then have only names.
func (a *app) predictColumns(p *ockham.Posterior, data ockham.Data, options ockham.PredictOptions, withSlopes bool) (_ []show.Column, warnings []string, err error) {
	var found *ockham.Prediction
	var slopes *ockham.Slopes
	if data.X != nil {
		if found, err = p.PredictData(a.ctx, data, options); err != nil {
			return nil, nil, err
		}
		if warnings = found.Warnings; withSlopes {
			slopes, err = p.Slopes(a.ctx, data.X)
		}
	}
	columns := show.Prediction(p.Classes(), found)
	if withSlopes {
		columns = append(columns, show.Slopes(p.Inputs(), data.X, slopes)...)
	}
	return append(columns, show.Tails(options, found)...), warnings, err
}
