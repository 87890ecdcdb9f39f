package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/tabular"
	"github.com/ockham-gp/ockham/table"
)

// PredictionRows writes the CSV of the predict command, for ockham-beam.
type PredictionRows struct {
	rowWriter
	fields []field
}

// NewPredictionRows starts a table of the named columns and the model's fields.
func NewPredictionRows(w io.Writer, p *ockham.Posterior, names []string) PredictionRows {
	fields := predictionFields(p)
	return PredictionRows{tableOutput{Writer: w}.begin(names, fieldNames(fields)), fields}
}

// Write adds a block, given the prediction for its complete rows.
func (r PredictionRows) Write(block *tabular.Block, found *ockham.Prediction) {
	writeBlock(r.rowWriter, &table.Block{Cells: block.Cells, Complete: block.Complete}, r.fields, answers{Prediction: found})
}

// AddPredictionFlags gives ockham-beam the flags that settle how rows are read
// and answered. The function returned reads them.
func AddPredictionFlags(command *cobra.Command) func() (ockham.PredictOptions, tabular.Options, error) {
	level, reading := addLevelFlag(command), addTableFlags(command)
	return func() (ockham.PredictOptions, tabular.Options, error) {
		options, err := level()
		return options, tabular.Options(*reading), cmp.Or(err, tabular.Options(*reading).ValidateFlags())
	}
}

// Training is what the flags of a command that fits come to.
type Training struct {
	Model     ockham.Model
	Options   ockham.Options
	Selection tabular.Selection
	Table     tabular.Options
}

// AddTrainingFlags gives ockham-beam the flags of fit. The function returned
// reads them.
func AddTrainingFlags(command *cobra.Command) func() (Training, error) {
	f := addModelFlags(command)
	return func() (Training, error) {
		model, options, err := f.one(&app{bar: newProgressBar(io.Discard)})
		return Training{model, options, tabular.Selection(f.selection), tabular.Options(*f.table)}, cmp.Or(err, tabular.Options(*f.table).ValidateFlags())
	}
}

// ParseShare reads a flag's value, such as 0.15 or 15%.
func ParseShare(flag, text string) (float64, error) { return parseShare(flag, text) }
