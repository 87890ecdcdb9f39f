package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// Column is one of a table of results.
type Column struct {
	Name  string
	Write func(w RowWriter, row int)
}

// Names lists those of the columns.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// Pick returns the columns with only some of their rows.
func Pick(columns []Column, rows []int) (picked []Column) {
	for _, c := range columns {
		picked = append(picked, Column{c.Name, func(w RowWriter, row int) { c.Write(w, rows[row]) }})
	}
	return picked
}

// Computed is a column of numbers.
func Computed(name string, value func(row int) float64) Column {
	return Column{name, func(w RowWriter, row int) { w.Number(value(row)) }}
}

// Numbers leaves its cells empty if the values are nil, as for a model that does not give them.
func Numbers(name string, values []float64) Column {
	if values == nil {
		return Column{name, func(w RowWriter, _ int) { w.Empty() }}
	}
	return Computed(name, func(row int) float64 { return values[row] })
}

// Texts is a column of text.
func Texts(name string, values []string) Column {
	return Column{name, func(w RowWriter, row int) { w.Text(values[row]) }}
}

// Matrix names each column of m with a prefix and a name.
func Matrix(prefix string, names []string, m mat.Matrix) (columns []Column) {
	for j, name := range names {
		columns = append(columns, matrixColumn(prefix+name, m, j))
	}
	return columns
}

func matrixColumn(name string, m mat.Matrix, j int) Column {
	return Computed(name, func(row int) float64 { return m.At(row, j) })
}

// Inputs writes points as numbers, dates and levels, and leaves their gaps empty.
func Inputs(inputs []dataset.Column, x mat.Matrix) []Column {
	columns := make([]Column, len(inputs))
	for d, input := range inputs {
		columns[d] = Column{input.Name, func(w RowWriter, row int) {
			switch v := x.At(row, d); {
			case math.IsNaN(v):
				w.Empty()
			case input.Calendar != nil || input.Levels != nil:
				w.Text(input.Format(v))
			default:
				w.Number(v)
			}
		}}
	}
	return columns
}

// Times writes the times of a forecast, in several columns if its file had them so. Those of a
// plan are spelt as there, so that they can be matched to it.
func Times(input dataset.Column, times []float64, planned bool) []Column {
	written := notation.Open(input.Notation)
	if planned && input.Calendar != nil && written.Pattern != "" && written.DateParts == nil && written.Series.Every == "" {
		return []Column{{input.Name, func(w RowWriter, row int) { w.Text(written.Write(input.Calendar.Time(times[row]))) }}}
	}
	if input.Calendar == nil || written.DateParts == nil || input.Calendar.Monthly && written.DateParts[0].Unit == "week" {
		return Inputs([]dataset.Column{input}, mat.NewVecDense(len(times), times))
	}
	columns := make([]Column, 1+len(written.DateParts))
	for k := range columns {
		name := input.Name
		if k > 0 {
			name = written.DateParts[k-1].Name
		}
		columns[k] = Column{name, func(w RowWriter, row int) { w.Text(written.Cells(input.Calendar.Time(times[row]))[k]) }}
	}
	return columns
}

// Prediction has the columns of predict. With nothing found, only their names may be used.
func Prediction(classes []string, found *ockham.Prediction) []Column {
	found = cmp.Or(found, &ockham.Prediction{})
	latentSD := Numbers("latent_sd", found.LatentSD)
	if classes == nil {
		return []Column{Numbers("mean", found.Mean), Numbers("sd", found.SD), Numbers("lower", found.Lower), Numbers("upper", found.Upper), latentSD, Numbers("median", found.Median)}
	}
	columns := append([]Column{Texts("class", found.Class)}, Matrix("p_", classes, found.Probabilities)...)
	if len(classes) == 2 {
		columns = append(columns, Numbers("latent_mean", found.LatentMean), latentSD)
	}
	return columns
}

// Tails is as Prediction, for the quantiles and the chances that the options ask for.
func Tails(options ockham.PredictOptions, found *ockham.Prediction) (columns []Column) {
	for k, p := range options.Quantiles {
		name := fmt.Sprintf("q%.15g", p) // so that 99.9% is q0.999
		columns = append(columns, Computed(name, func(row int) float64 { return found.Quantiles[k][row] }))
	}
	if options.Above != nil {
		columns = append(columns, Computed("p_above", func(row int) float64 { return found.Above[row] }))
	}
	if options.Below != nil {
		columns = append(columns, Computed("p_below", func(row int) float64 { return found.Below[row] }))
	}
	return columns
}

// Slopes is as Prediction, for --slopes at the rows of x. A gap has none.
func Slopes(inputs []dataset.Column, x mat.Matrix, found *ockham.Slopes) (columns []Column) {
	found = cmp.Or(found, &ockham.Slopes{})
	for d, input := range inputs {
		// The slope in an input x_sd must not take the name of the sd of that in x.
		name := "slope_" + input.Name
		if slices.ContainsFunc(inputs, func(other dataset.Column) bool { return other.Name+"_sd" == input.Name }) {
			name += "_input"
		}
		column := func(name string, values *mat.Dense) Column {
			return Column{name, func(w RowWriter, row int) {
				if math.IsNaN(x.At(row, d)) {
					w.Empty()
				} else {
					w.Number(values.At(row, d))
				}
			}}
		}
		if input.Levels == nil {
			columns = append(columns, column(name, found.Mean), column(name+"_sd", found.SD))
		}
	}
	return columns
}
