package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare DATA --kernel A --kernel B",
		Short: "Weigh kernels and bases against each other by their evidence",
		Long: `Fit each --kernel and --basis, and print its evidence and its posterior
probability. The saved model predicts with their weighted average.`,
		Example: `  ockham compare data.csv --kernel rbf --kernel matern32 --basis linear
  ockham compare data.csv --basis "polynomial(degree=1)" --basis "polynomial(degree=2)" -o average.ockham`,
		Args: arguments(1, "DATA"),
	}
	command.Flags().SortFlags = false
	output := command.Flags().StringP("output", "o", "", "save the averaged model to this `file`")
	picture := addPlotFlag(command)
	flags := addModelFlags(command)
	command.RunE = action(func(args []string) error {
		models, options, err := flags.all(a)
		if err == nil && len(models) < 2 {
			err = usagef("give at least two models, each with --kernel or --basis")
		}
		if err != nil {
			return err
		}
		data, err := a.trainingData(args[0], flags)
		if err != nil {
			return err
		}
		p, err := ockham.Compare(a.ctx, models, data, options)
		if err != nil {
			return err
		}
		return a.deliver(p, *output, picture, a.printComparison)
	})
	return command
}

func (a *app) printComparison(p *ockham.Posterior) error {
	s := p.Summary()
	defer a.warn(s.Warnings...)
	return a.print(s, func(page *page) {
		page.candidates(s.Candidates, true)
		if s.Holdout != nil {
			page.heading("Their average, on %s", words.Count(s.Holdout.Rows, "held-out row"))
			page.scores(*s.Holdout)
		}
	})
}
