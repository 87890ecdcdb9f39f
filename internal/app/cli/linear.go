package cli

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/text/expr"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func (a *app) linearCommands() []*cobra.Command {
	return []*cobra.Command{a.weightsCommand(), a.pathCommand()}
}

func (a *app) weightsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "weights MODEL",
		Short: "Print a linear model's weights with their covariance, or draw from them",
		Long: `Print a row for each weight: its name, mean and standard deviation, and then its
covariance with every weight. With --count, print a row for each random draw from
their posterior instead.`,
		Example: "  ockham weights calibration.ockham\n  ockham weights calibration.ockham --count 1000",
		Args:    arguments(1, "MODEL"),
	}
	output := command.Flags().StringP("output", "o", "", "write the table to this `file`")
	count := command.Flags().Int("count", 0, "how many sets of weights to draw")
	seed := command.Flags().Uint64("seed", 0, "the seed of the draws")
	command.RunE = action(func(args []string) error {
		const mostNumbers = 100_000_000
		var idle error
		if *count == 0 {
			idle = refuse(command, "with nothing to draw; give a positive --count", "seed", "count")
		}
		if idle != nil {
			return idle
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
			return usagef("--count is %d; give from 1 to %d", *count, most)
		}
		weights := p.Summary().Weights
		names := make([]string, len(weights))
		for j, weight := range weights {
			names[j] = weight.Name
		}
		if *count == 0 {
			covariance := posterior.Covariance()
			return a.writeTable(*output, func(w tableOutput) error {
				rows := w.begin(nil, slices.Concat([]string{"name", "mean", "sd"}, prefixed("cov_", names)))
				for j, weight := range weights {
					rows.Text(weight.Name)
					writeNumbers(rows, slices.Concat([]float64{weight.Mean, weight.SD}, mat.Row(nil, j, covariance)))
				}
				return rows.Flush()
			})
		}
		draws, err := posterior.Draw(*count, *seed)
		if err != nil {
			return err
		}
		return a.writeTable(*output, func(w tableOutput) error {
			rows := w.begin(nil, prefixed("w_", names))
			for i := range *count {
				writeNumbers(rows, draws.RawRowView(i))
			}
			return rows.Flush()
		})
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
		Args: arguments(1, "DATA"),
	}
	command.Flags().SortFlags = false
	output := command.Flags().StringP("output", "o", "", "write the table to this `file`")
	lambdas := command.Flags().Float64Slice("lambdas", nil, "the `values` of lambda (default: all that matter)")
	command.Flags().Lookup("lambdas").DefValue = "" // or the help would add "(default [])"
	picture := addPlotFlag(command)
	flags := addModelFlags(command)
	command.Flags().Lookup("prior").Usage = "the `penalty`: ridge, lasso or lq(q=1.5)"
	command.RunE = action(func(args []string) error {
		if flags.shapes == nil {
			flags.shapes = []shape{{isBasis: true, text: "linear"}}
		}
		if flags.prior == "" {
			return usagef("say which penalty, with --prior ridge, lasso or lq(q=…)")
		}
		model, options, err := flags.one(a)
		if err != nil {
			return err
		}
		data, err := a.trainingData(args[0], flags)
		if err != nil {
			return err
		}
		path, err := ockham.RegularizationPath(a.ctx, model, data, *lambdas, options)
		if err != nil {
			return err
		}
		defer a.note("lambda " + words.Number(path.Steps[path.Best].Lambda) + " validates best")
		if err := picture.drawPath(a, path); err != nil {
			return err
		}
		return a.writeTable(*output, func(w tableOutput) error {
			rows := w.begin(nil, slices.Concat([]string{"lambda", "training_rmse", "validation_rmse", "best"}, prefixed("w_", path.Names)))
			for i, step := range path.Steps {
				var best float64
				if i == path.Best {
					best = 1
				}
				writeNumbers(rows, slices.Concat([]float64{step.Lambda, step.TrainingRMSE, step.ValidationRMSE, best}, step.Weights))
			}
			return rows.Flush()
		})
	})
	return command
}

func prefixed(prefix string, names []string) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = prefix + name
	}
	return all
}

// writeNumbers ends a row with them.
func writeNumbers(rows rowWriter, numbers []float64) {
	for _, v := range numbers {
		rows.Number(v)
	}
	rows.EndRow()
}

// weights prints a linear model's, after a point estimate's basis and prior, which
// no kernel has shown.
func (p *page) weights(s ockham.Summary) {
	const mostShown = 60
	if len(s.Weights) == 0 {
		return
	}
	if b, err := basis.Parse(s.Basis); err == nil && s.Kernel == "" {
		p.row("basis", b.Rounded(words.Digits))
		p.row("prior", s.Prior)
		if last := s.Parameters[len(s.Parameters)-1]; last.Name == "lambda" {
			p.row("lambda", words.Number(last.Value))
		}
	}
	p.heading("Weights")
	for _, w := range s.Weights[:min(len(s.Weights), mostShown)] {
		cells := []string{w.Name, toItsError(w.Mean, w.SD), "± " + expr.FormatNumber(w.SD, 2)}
		if w.Relevance != nil {
			cells = append(cells, fmt.Sprintf("relevance %.2f", *w.Relevance))
		}
		p.row(cells...)
	}
	if len(s.Weights) > mostShown {
		p.row(fmt.Sprintf("and %d more (all with --json)", len(s.Weights)-mostShown))
	}
}

// toItsError rounds a value no more coarsely than the second digit of its error,
// so that a precise calibration can be copied from the page.
func toItsError(value, sd float64) string {
	const mostDigits = 12
	if value == 0 || sd == 0 {
		return expr.FormatNumber(value, mostDigits)
	}
	digits := math.Floor(math.Log10(math.Abs(value))) - math.Floor(math.Log10(sd)) + 2
	return expr.FormatNumber(value, int(min(max(digits, words.Digits), mostDigits)))
}
