package cli

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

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
	names := columnNames(p.Inputs())
	for d, input := range p.Inputs() {
		// The slope in an input x_sd must not take the name of the sd of that in x.
		if stem, cut := strings.CutSuffix(input.Name, "_sd"); cut && slices.Contains(names, stem) {
			input.Name += "_input"
		}
		if input.Levels == nil {
			fields = append(fields,
				matrixField("slope_"+input.Name, d, func(a answers) *mat.Dense { return a.slopes.Mean }),
				matrixField("slope_"+input.Name+"_sd", d, func(a answers) *mat.Dense { return a.slopes.SD }))
		}
	}
	return fields
}
