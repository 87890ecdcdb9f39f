package cli

import (
	"cmp"
	"io"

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
	slopes := command.Flags().Bool("slopes", false, "add the derivative in each input, as slope_NAME and slope_sd_NAME")
	loss := command.Flags().String("loss", "", "a CSV `file` of losses, true class by row and decision by column, both labelled")
	tableOptions := addTableFlags(command)
	command.RunE = action(func(args []string) error {
		options, err := level()
		if err := cmp.Or(err, checkOutput(*output, args[0], args[1], *loss)); err != nil {
			return err
		}
		p, err := a.loadModel(args[0])
		if err != nil {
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
		return a.write(*output, func(w io.Writer) error {
			var rows rowWriter
			start := func(names []string) { rows = a.newRowWriter(w, names, fieldNames(fields)) }
			err := a.stream(args[1], *tableOptions, inputLayout(p), start, func(block *table.Block) error {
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
			return rows.Flush()
		})
	})
	return command
}

// PredictionRows writes the CSV of the predict command, for ockham-beam.
type PredictionRows struct {
	rowWriter
	fields []field
}

// NewPredictionRows starts a table of the named columns and the model's fields.
func NewPredictionRows(w io.Writer, p *ockham.Posterior, names []string) PredictionRows {
	fields := predictionFields(p)
	return PredictionRows{new(app).newRowWriter(w, names, fieldNames(fields)), fields}
}

// Write adds a block, given the prediction for its complete rows.
func (r PredictionRows) Write(block *table.Block, found *ockham.Prediction) {
	writeBlock(r.rowWriter, block, r.fields, answers{Prediction: found})
}

// AddPredictionFlags gives ockham-beam the flags that settle how rows are read
// and answered. The function returned reads them.
func AddPredictionFlags(command *cobra.Command) func() (ockham.PredictOptions, table.Options, error) {
	level, reading := addLevelFlag(command), addTableFlags(command)
	return func() (ockham.PredictOptions, table.Options, error) {
		options, err := level()
		return options, *reading, cmp.Or(err, reading.Check())
	}
}

// Training is what the flags of a command that fits come to.
type Training struct {
	Model     ockham.Model
	Options   ockham.Options
	Selection table.Selection
	Table     table.Options
}

// AddTrainingFlags gives ockham-beam the flags of fit. The function returned
// reads them.
func AddTrainingFlags(command *cobra.Command) func() (Training, error) {
	f := addModelFlags(command)
	return func() (Training, error) {
		model, options, err := f.one(&app{bar: newProgressBar(io.Discard)})
		return Training{model, options, f.selection, *f.table}, cmp.Or(err, f.table.Check())
	}
}

// ParseShare reads a flag's value, such as 0.15 or 15%.
func ParseShare(flag, text string) (float64, error) { return parseShare(flag, text) }

func addLevelFlag(command *cobra.Command) func() (ockham.PredictOptions, error) {
	level := command.Flags().String("level", "95%", "the `probability` between lower and upper")
	return func() (ockham.PredictOptions, error) {
		share, err := parseShare("level", *level)
		return ockham.PredictOptions{Level: share}, err
	}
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

// field is a column that we add to the output.
type field struct {
	name  string
	write func(w rowWriter, found answers, row int)
}

func fieldNames(fields []field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}

// numberField leaves its cells empty for a model that does not give them.
func numberField(name string, values func(answers) []float64) field {
	return field{name, func(w rowWriter, found answers, row int) {
		if column := values(found); column != nil {
			w.Number(column[row])
		} else {
			w.Empty()
		}
	}}
}

func matrixField(name string, column int, values func(answers) *mat.Dense) field {
	return field{name, func(w rowWriter, found answers, row int) { w.Number(values(found).At(row, column)) }}
}

func predictionFields(p *ockham.Posterior) []field {
	latentSD := numberField("latent_sd", func(a answers) []float64 { return a.LatentSD })
	classes := p.Classes()
	if classes == nil {
		return []field{
			numberField("mean", func(a answers) []float64 { return a.Mean }),
			numberField("sd", func(a answers) []float64 { return a.SD }),
			numberField("lower", func(a answers) []float64 { return a.Lower }),
			numberField("upper", func(a answers) []float64 { return a.Upper }),
			latentSD,
		}
	}
	fields := []field{{"class", func(w rowWriter, found answers, row int) { w.Text(found.Class[row]) }}}
	for c, label := range classes {
		fields = append(fields, matrixField("p_"+label, c, func(a answers) *mat.Dense { return a.Probabilities }))
	}
	if len(classes) == 2 {
		fields = append(fields, numberField("latent_mean", func(a answers) []float64 { return a.LatentMean }), latentSD)
	}
	return fields
}

func slopeFields(p *ockham.Posterior) []field {
	var fields []field
	for d, input := range p.Inputs() {
		if input.Levels == nil {
			fields = append(fields,
				matrixField("slope_"+input.Name, d, func(a answers) *mat.Dense { return a.slopes.Mean }),
				matrixField("slope_sd_"+input.Name, d, func(a answers) *mat.Dense { return a.slopes.SD }))
		}
	}
	return fields
}
