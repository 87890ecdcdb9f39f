package cli

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

func (a *app) cvCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cv DATA",
		Short: "Score a model on rows that it has not seen",
		Long: `Cross-validate: fit the model once for each fold without that fold's rows, and
score it on them. Folds are stratified by class. Leave-one-out takes a single
fit for regression. With --group, rows that belong together, such as those of
one patient, stay in one fold, and loo leaves out each group.

With --backtest, forecast the end of a series from several origins instead, as
forecast would, beside the seasonal-naive baseline, and score each step ahead.`,
		Example: `  ockham cv experiments.csv -y yield --folds 5
  ockham cv experiments.csv --folds loo --kernel matern32
  ockham cv visits.csv --group patient
  ockham cv sales.csv --backtest --horizon 12`,
		Args: cmdline.Arguments(1, "DATA"),
	}
	var origins ockham.Origins
	folds := command.Flags().String("folds", "", "the `number` of folds or origins, or loo (default: 10 folds, or 5 origins)")
	group := command.Flags().String("group", "", "a `column` whose rows of one value stay in one fold; it is no input")
	backtest := command.Flags().Bool("backtest", false, "forecast from rolling origins")
	horizon := cmdline.AddHorizonFlag(command, "how many `rows` each forecast of a backtest predicts")
	command.Flags().IntVar(&origins.Season, "season", 0, "the baseline's season in `steps` (default: detected)")
	flags := a.addModelFlags(command)
	flags.AddBy()
	flags.AddResampling()
	flags.AddOccasions()
	command.RunE = action(func(args []string) error {
		flags.Series, flags.Selection.Group = *backtest, *group
		cut, err := parseFolds(*folds, *backtest)
		if err != nil {
			return err
		}
		if !*backtest && (*horizon != "" || origins.Season != 0 || flags.Selection.By != nil || !flags.Selection.Resampling.IsZero() || slices.ContainsFunc(cmdline.OccasionFlags, command.Flags().Changed)) {
			return cmdline.Usagef("--horizon, --season, --by, --every, --aggregate, --exclude, --holidays and --events describe a backtest; add --backtest")
		}
		if *backtest && *group != "" {
			return cmdline.Usagef("a backtest cuts the rows by time, and --group by a column; give one of them")
		}
		if origins.Season < 0 {
			return cmdline.Usagef("--season counts steps; give a positive number")
		}
		data, err := a.trainingData(args[0], flags)
		if err != nil {
			return err
		}
		reader := flags.SeriesReader(*horizon)
		if *horizon != "" {
			if origins.Horizon, err = reader.Steps(data); err != nil {
				return err
			}
		}
		if data.Targets != nil {
			return a.validateTargets(data, cut, flags)
		}
		var v *ockham.Validation
		if origins.Count = cut.Count; flags.Selection.By != nil {
			v, err = ockham.BacktestMany(a.ctx, flags.Models[0], data, reader.Keys(data), origins, flags.Options)
		} else if *backtest {
			v, err = ockham.Backtest(a.ctx, flags.Models[0], data, origins, flags.Options)
		} else {
			v, err = ockham.CrossValidate(a.ctx, flags.Models[0], data, cut, flags.Options)
		}
		if err != nil {
			return err
		}
		return a.Validation(v)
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
		return ockham.Folds{}, cmdline.Usagef("--folds is %q; give 2 or more, or loo; a backtest takes any positive number", text)
	}
	return ockham.Folds{Count: count}, nil
}
