package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func (a *app) cvCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cv DATA",
		Short: "Score a model on rows that it has not seen",
		Long: `Cross-validate: fit the model once for each fold without that fold's rows, and
score it on them. Folds are stratified by class. Leave-one-out takes a single
fit for regression.

With --backtest, forecast the end of a series from several origins instead, as
forecast would, beside the seasonal-naive baseline.`,
		Example: `  ockham cv experiments.csv --folds 5
  ockham cv experiments.csv --folds loo --kernel matern32
  ockham cv sales.csv --backtest --horizon 12`,
		Args: arguments(1, "DATA"),
	}
	var origins ockham.Origins
	command.Flags().SortFlags = false
	folds := command.Flags().String("folds", "", "the `number` of folds or origins, or loo (default: 10 folds, or 5 origins)")
	backtest := command.Flags().Bool("backtest", false, "forecast from rolling origins")
	command.Flags().IntVar(&origins.Horizon, "horizon", 0, "how many `rows` each forecast of a backtest predicts")
	command.Flags().IntVar(&origins.Season, "season", 0, "the baseline's season in `steps` (default: detected)")
	flags := addModelFlags(command)
	command.RunE = action(func(args []string) error {
		flags.backtest = *backtest
		model, options, err := flags.one(a)
		if err != nil {
			return err
		}
		cut, err := parseFolds(*folds, *backtest)
		if err != nil {
			return err
		}
		if !*backtest && origins != (ockham.Origins{}) {
			return usagef("--horizon and --season describe a backtest; add --backtest")
		}
		if origins.Horizon < 0 || origins.Season < 0 {
			return usagef("--horizon and --season count steps; give a positive number")
		}
		var v *ockham.Validation
		if origins.Count = cut.Count; *backtest {
			v, err = a.backtest(args[0], flags, model, origins, options)
		} else {
			v, err = a.crossValidate(args[0], flags, model, cut, options)
		}
		if err != nil {
			return err
		}
		defer a.warn(v.Warnings...)
		return a.print(v, func(p *page) { p.validation(v) })
	})
	return command
}

func parseFolds(text string, backtest bool) (ockham.Folds, error) {
	if text == "" {
		return ockham.Folds{}, nil
	}
	if text == "loo" && !backtest {
		return ockham.Folds{LeaveOneOut: true}, nil
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 || count == 1 && !backtest {
		return ockham.Folds{}, usagef("--folds is %q; give 2 or more, or loo; a backtest takes any positive number", text)
	}
	return ockham.Folds{Count: count}, nil
}

func (a *app) crossValidate(path string, flags *modelFlags, model ockham.Model, folds ockham.Folds, options ockham.Options) (*ockham.Validation, error) {
	data, err := a.trainingData(path, flags)
	if err != nil {
		return nil, err
	}
	return ockham.CrossValidate(a.ctx, model, data, folds, options)
}

func (a *app) backtest(path string, flags *modelFlags, model ockham.Model, origins ockham.Origins, options ockham.Options) (*ockham.Validation, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, warnings, err := a.readSeries(file, flags)
	if err != nil {
		return nil, err
	}
	a.warn(warnings...)
	return ockham.Backtest(a.ctx, model, data, origins, options)
}

func (p *page) validation(v *ockham.Validation) {
	switch {
	case v.Baseline != nil:
		p.heading("Backtest: %s of %s each", words.Count(len(v.Folds), "forecast"), words.Count(v.Horizon, "row"))
	case v.Folds != nil:
		p.heading("Cross-validation: %s in %s", words.Count(v.Rows, "row"), words.Count(len(v.Folds), "fold"))
	default:
		p.heading("Leave-one-out on %s", words.Count(v.Rows, "row"))
	}
	p.scores(v.Scores)
	if v.Folds != nil && v.Classes == nil {
		var errors []float64
		for _, fold := range v.Folds {
			errors = append(errors, fold.RMSE)
		}
		p.row("rmse by fold", fmt.Sprintf("%s to %s", words.Number(slices.Min(errors)), words.Number(slices.Max(errors))))
	}
	if b := v.Baseline; b != nil {
		p.heading("Seasonal-naive baseline, with a season of %s", words.Count(b.Season, "step"))
		p.row("rmse", words.Number(b.RMSE))
		p.row("mae", words.Number(b.MAE))
	}
}
