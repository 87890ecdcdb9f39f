package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare DATA --kernel A --kernel B",
		Short: "Weigh kernels and bases against each other by their evidence",
		Long: `Fit each --kernel and --basis, and print its evidence and its posterior
probability. The saved model predicts with their weighted average.`,
		Example: `  ockham compare data.csv --kernel rbf --kernel matern32 --basis linear
  ockham compare data.csv --basis "polynomial(degree=1)" --basis "polynomial(degree=2)" -o average.ockham`,
		Args: cmdline.Arguments(1, "DATA"),
	}
	output := command.Flags().StringP("output", "o", "", "save the averaged model to this `file`")
	picture := addPlotFlag(command)
	flags := a.addModelFlags(command)
	flags.Several = true
	command.RunE = action(func(args []string) error {
		data, err := a.trainingData(args[0], flags)
		if err != nil {
			return err
		}
		p, err := ockham.Compare(a.ctx, flags.Models, data, flags.Options)
		if err != nil {
			return err
		}
		return a.saveAndShow(p, *output, *picture, a.Comparison)
	})
	return command
}
