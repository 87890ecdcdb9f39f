package cli

import (
	"cmp"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

func (a *app) explainCommands() []*cobra.Command {
	command := &cobra.Command{
		Use:   "components MODEL [DATA]",
		Short: "Split a regression into its trend, cycles and other parts",
		Long: `Print each additive part of the model, and its standard deviation as NAME_sd, at
the training rows or at those of a table. Standard error says what each part is.

The parts add up to the function of the best model, or to its logarithm if the
model has the log transform.`,
		Example: `  ockham components sales.ockham -o parts.csv
  ockham components sales.ockham next-year.csv`,
		Args: arguments(1, "MODEL", "DATA"),
	}
	output := command.Flags().StringP("output", "o", "", "write the parts to this `file`")
	tableOptions := addTableFlags(command)
	command.RunE = action(func(args []string) error {
		if err := refuseTableFlags(command, args); err != nil {
			return err
		}
		p, err := a.loadModel(args[0])
		if err != nil {
			return err
		}
		data := p.Training()
		if len(args) > 1 {
			if data, err = a.readAll(args[1], *tableOptions, inputLayout(p)); err != nil {
				return err
			}
		}
		components, err := p.Components(a.ctx, data.X)
		if err != nil {
			return err
		}
		err = a.writeTable(*output, func(w tableOutput) error { return writeComponents(w, p, data.X, components) })
		return cmp.Or(err, a.tellComponents(p.Summary(), components))
	})
	return []*cobra.Command{command}
}

func writeComponents(w tableOutput, p *ockham.Posterior, x mat.Matrix, components []ockham.Component) error {
	var names []string
	for _, c := range components {
		names = append(names, c.Name, c.Name+"_sd")
	}
	inputs := p.Inputs()
	rows := w.begin(columnNames(inputs), names)
	for i := range components[0].Mean {
		for d, input := range inputs {
			writeInput(rows, input, x.At(i, d))
		}
		for _, c := range components {
			rows.Number(c.Mean[i])
			rows.Number(c.SD[i])
		}
		rows.EndRow()
	}
	return rows.Flush()
}

func (a *app) tellComponents(s ockham.Summary, components []ockham.Component) error {
	var legend page
	legend.heading("Parts of %s", modelled(s))
	for _, c := range components {
		legend.row(c.Name, c.Description)
	}
	return legend.writeTo(a.stderr)
}
