package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
)

func (a *app) componentsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "components MODEL [DATA]",
		Short: "Split a regression into its trend, cycles and other parts",
		Long: `Print each additive part of the model, and its standard deviation as NAME_sd, at
the training rows or at those of a table. Standard error says what each part is.

The parts add up to the function of the best model, or to its logarithm if the
model has the log transform.`,
		Example: `  ockham components sales.ockham -o parts.csv
  ockham components sales.ockham next-year.csv`,
		Args: cmdline.Arguments(1, "MODEL", "DATA"),
	}
	output := command.Flags().StringP("output", "o", "", "write the parts to this `file`")
	tableOptions := cmdline.AddTableFlags(command)
	command.RunE = action(func(args []string) error {
		if err := cmdline.RefuseTableFlags(command, args); err != nil {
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
		var columns []show.Column
		for _, c := range components {
			columns = append(columns, show.Numbers(c.Name, c.Mean), show.Numbers(c.Name+"_sd", c.SD))
		}
		err = a.writeColumns(*output, len(components[0].Mean), show.Inputs(p.Inputs(), data.X), columns)
		return cmp.Or(err, a.Legend(p.Summary(), components))
	})
	return command
}
