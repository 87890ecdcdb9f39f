package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

const kernelHelp = `
Kernels: rbf, matern12, matern32, matern52, rq, damped, periodic, linear,
polynomial, constant, white, before, after and loadings, joined by + and *.
Values are in the data's units; each is left out, a start, fixed(v), or a prior
such as lognormal(2, 0.5):

  rbf(length=67) + rbf * periodic(period=fixed(1y)) + matern32(on=[a, b])`

func (a *app) fitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fit DATA",
		Short: "Fit a model, print what it found, and save it",
		Long: `Fit a model to a table and print what it found. With no flags, the last column
is predicted from the others: by Gaussian process regression if it holds
numbers, and by a classifier if it holds text.

Rows with gaps are used, and the kernel, any transform, limits and the kind of
noise are chosen from the table. Name any part of the model but --bounds, and
you get the model that you named. A column goes by its name or its number.
Several targets, as in -y A,B, learn from each other, and any may be blank.
` + kernelHelp,
		Example: `  ockham fit experiments.csv -o model.ockham
  ockham fit experiments.csv -y yield -x temperature,pressure --holdout 15%
  ockham fit patients.csv -y stage --classify --drop ward --plot stages.png
  ockham fit co2.csv --kernel "rbf + rbf * periodic(period=fixed(1y))"`,
		Args: cmdline.Arguments(1, "DATA"),
	}
	output := command.Flags().StringP("output", "o", "", "save the model to this `file`")
	addFactorFlag(command)
	picture := addPlotFlag(command)
	flags := a.addModelFlags(command)
	command.RunE = action(func(args []string) error {
		if *output == "" && a.keepFactor != nil {
			return cmdline.Refuse(command, "with no model to save; add -o", "keep-factor")
		}
		data, err := a.trainingData(args[0], flags)
		if err != nil {
			return err
		}
		if data.Targets != nil && *picture != "" {
			return errPlotTargets
		}
		p, err := ockham.Fit(a.ctx, flags.Models[0], data, flags.Options)
		if err != nil {
			return err
		}
		return a.saveAndShow(p, *output, *picture, func(ockham.Summary) error { return a.summarise(p.Targets()) })
	})
	return command
}

// saveAndShow saves, prints and draws a new model.
func (a *app) saveAndShow(p *ockham.Posterior, output, picture string, tell func(ockham.Summary) error) error {
	if err := a.saveModel(output, p); err != nil {
		return err
	}
	if err := tell(p.Summary()); err != nil {
		return err
	}
	return a.drawModel(picture, p, figure.Options{})
}

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show MODEL",
		Short:   "Print a saved model's summary",
		Example: "  ockham show model.ockham\n  ockham show model.ockham --json",
		Args:    cmdline.Arguments(1, "MODEL"),
		RunE: action(func(args []string) error {
			targets, many, err := a.loadAny(args[0])
			if err != nil {
				return err
			}
			if many != nil {
				return a.ManySummary(many.Summary())
			}
			return a.summarise(targets)
		}),
	}
}
