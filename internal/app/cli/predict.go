package cli

import (
	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Predict each row of a table",
		Long: `Print the table with predictions added. Columns are matched by name, and the
rows are streamed, so the table may be of any length.

Regression adds mean, sd, lower and upper, which describe a new observation,
and latent_sd, the uncertainty of the function without the noise. A classifier
adds class, and p_LABEL for each class. A row with a missing input gets none.`,
		Example: `  ockham predict model.ockham new.csv
  ockham predict model.ockham new.csv --level 80% --slopes -o predictions.csv`,
		Args: arguments(2, "MODEL", "DATA"),
	}
	output := command.Flags().StringP("output", "o", "", "write the predictions to this `file`")
	level := addLevelFlag(command)
	slopes := command.Flags().Bool("slopes", false, "add the derivative in each input, as slope_NAME and slope_NAME_sd")
	loss := command.Flags().String("loss", "", "a CSV `file` of losses, true class by row and decision by column, both labelled")
	tableOptions := addTableFlags(command)
	command.RunE = action(func(args []string) error {
		options, err := level()
		if err != nil {
			return err
		}
		p, err := a.loadModel(args[0])
		if err != nil {
			return err
		}
		if err := CheckLevel(options.Level, p); err != nil {
			return err
		}
		if *loss != "" {
			if options.Loss, err = a.readLoss(*loss, p.Classes()); err != nil {
				return err
			}
		}
		fields := predictionFields(p)
		if *slopes {
			fields = append(fields, slopeFields(p)...)
		}
		return a.writeTable(*output, func(w tableOutput) error {
			var rows rowWriter
			start := func(names []string) { rows = w.begin(names, fieldNames(fields)) }
			warnings, err := a.stream(args[1], *tableOptions, inputLayout(p), start, func(block *table.Block) error {
				options.NoiseSD = block.Data.NoiseSD
				found, err := a.answer(p, block.Data.X, options, *slopes)
				if err == nil {
					writeBlock(rows, block, fields, found)
				}
				return err
			})
			if err != nil {
				return err
			}
			return endRows(rows, jsonField{"warnings", append([]string{}, warnings...)})
		})
	})
	return command
}

// addLevelFlag leaves the Level zero unless the flag is given.
func addLevelFlag(command *cobra.Command) func() (ockham.PredictOptions, error) {
	level := command.Flags().String("level", "95%", "the `probability` between lower and upper")
	return func() (ockham.PredictOptions, error) {
		if !command.Flags().Changed("level") {
			return ockham.PredictOptions{}, nil
		}
		share, err := parseShare("level", *level)
		return ockham.PredictOptions{Level: share}, err
	}
}

// CheckLevel refuses an interval's level for a model that gives no intervals.
func CheckLevel(level float64, p *ockham.Posterior) error {
	if level != 0 && p.Classes() != nil {
		return usagef("--level sets the width of an interval, and a classifier gives probabilities instead; leave it out")
	}
	return nil
}

// answers are what is known about a block's complete rows.
type answers struct {
	*ockham.Prediction
	slopes *ockham.Slopes
}

func (a *app) answer(p *ockham.Posterior, x mat.Matrix, options ockham.PredictOptions, slopes bool) (found answers, err error) {
	if x == nil {
		return found, nil
	}
	if found.Prediction, err = p.Predict(a.ctx, x, options); err == nil && slopes {
		found.slopes, err = p.Slopes(a.ctx, x)
	}
	return found, err
}

func writeBlock(w rowWriter, block *table.Block, fields []field, found answers) {
	answered := 0
	for i, cells := range block.Cells {
		for _, cell := range cells {
			w.Text(cell)
		}
		for _, f := range fields {
			if block.Complete[i] {
				f.write(w, found, answered)
			} else {
				w.Empty()
			}
		}
		if w.EndRow(); block.Complete[i] {
			answered++
		}
	}
}
