package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func (a *app) weightsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "weights MODEL",
		Short: "Print a linear model's weights and their covariance, or draws",
		Long: `Print a row for each weight: its name, mean and standard deviation, and then its
covariance with every weight. With --count, print a row for each random draw from
their posterior instead.`,
		Example: "  ockham weights calibration.ockham\n  ockham weights calibration.ockham --count 1000",
		Args:    cmdline.Arguments(1, "MODEL"),
	}
	output := command.Flags().StringP("output", "o", "", "write the table to this `file`")
	count := command.Flags().Int("count", 0, "how many `sets` of weights to draw")
	seed := command.Flags().Uint64("seed", 0, "the `number` that seeds the draws")
	command.RunE = action(func(args []string) error {
		const mostNumbers = 100_000_000
		if err := cmdline.Refuse(command, "with nothing to draw; give a positive --count", "seed", "count"); err != nil && *count == 0 {
			return err
		}
		p, err := a.loadModel(args[0])
		if err != nil {
			return err
		}
		posterior, err := p.Weights(a.ctx)
		if err != nil {
			return err
		}
		if most := mostNumbers / posterior.Dim(); *count < 0 || *count > most {
			return cmdline.Usagef("--count is %d; give from 1 to %d", *count, most)
		}
		var names []string
		var means, sds []float64
		for _, weight := range p.Summary().Weights {
			names, means, sds = append(names, weight.Name), append(means, weight.Mean), append(sds, weight.SD)
		}
		if *count == 0 {
			columns := []show.Column{show.Texts("name", names), show.Numbers("mean", means), show.Numbers("sd", sds)}
			return a.writeColumns(*output, len(names), nil, append(columns, show.Matrix("cov_", names, posterior.Covariance())...))
		}
		draws, err := posterior.Draw(*count, *seed)
		if err != nil {
			return err
		}
		return a.writeColumns(*output, *count, nil, show.Matrix("w_", names, draws))
	})
	return command
}

func (a *app) pathCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "path DATA --prior lasso",
		Short: "Print a penalized model's weights and errors as lambda varies",
		Long: `Print a row for each lambda: the error on the rows fitted, the cross-validated
error, best, which is 1 where that is least and otherwise 0, and the weights. The
basis is linear unless given.

As in fit, the penalty is on the standardized basis unless the prior has a
lambda. With one, of any value, it is on the basis as written.`,
		Example: `  ockham path data.csv --prior lasso
  ockham path curve.csv --basis "polynomial(degree=9)" --prior "ridge(lambda=1)" --lambdas 1e-8,1e-4,1`,
		Args: cmdline.Arguments(1, "DATA"),
	}
	output := command.Flags().StringP("output", "o", "", "write the table to this `file`")
	lambdas := command.Flags().Float64Slice("lambdas", nil, "the `values` of lambda (default: all that matter)")
	picture := addPlotFlag(command)
	flags := a.addModelFlags(command)
	flags.DefaultBasis = "linear"
	command.Flags().Lookup("prior").Usage = "the `penalty`: ridge, lasso or lq(q=1.5)"
	command.RunE = action(func(args []string) error {
		if flagValue(command, "prior") == "" {
			return cmdline.Usagef("say which penalty, with --prior ridge, lasso or lq(q=…)")
		}
		data, err := a.trainingData(args[0], flags)
		if err != nil {
			return err
		}
		path, err := ockham.RegularizationPath(a.ctx, flags.Models[0], data, *lambdas, flags.Options)
		if err != nil {
			return err
		}
		defer a.Note("lambda " + words.Number(path.Steps[path.Best].Lambda) + " validates best")
		if err := a.draw(*picture, func() (*figure.Figure, error) { return figure.Path(path, figure.Options{}) }); err != nil {
			return err
		}
		return a.writeColumns(*output, len(path.Steps), nil, pathColumns(path))
	})
	return command
}

func pathColumns(path *ockham.Path) []show.Column {
	best := make([]float64, len(path.Steps))
	best[path.Best] = 1
	columns := []show.Column{
		show.Computed("lambda", func(i int) float64 { return path.Steps[i].Lambda }),
		show.Computed("training_rmse", func(i int) float64 { return path.Steps[i].TrainingRMSE }),
		show.Computed("validation_rmse", func(i int) float64 { return path.Steps[i].ValidationRMSE }),
		show.Numbers("best", best),
	}
	for j, name := range path.Names {
		columns = append(columns, show.Computed("w_"+name, func(i int) float64 { return path.Steps[i].Weights[j] }))
	}
	return columns
}
