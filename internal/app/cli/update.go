package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/base/atomicfile"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) updateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "update MODEL DATA -o MODEL2",
		Short: "Bring a saved model up to date with new rows",
		Long: `Bring a saved model up to date. One that forecast saved, whose times are dates,
takes a fresh export and is fitted again, unless its kernel was named. Any other
adds every row, and keeps its hyperparameters.

From an export it adds only the new times, takes revised values, and keeps to
its --every, --aggregate and --exclude. Last rows whose target is blank are its
new plan.`,
		Example: `  ockham update model.ockham this-week.csv -o model.ockham
  ockham update sales.ockham export.csv -o sales.ockham --window 5y`,
		Args: cmdline.Arguments(2, "MODEL", "DATA"),
	}
	var options ockham.UpdateOptions
	output := command.Flags().StringP("output", "o", "", "save the updated model to this `file`, which may be MODEL")
	command.Flags().StringVar(&options.Window, "window", "", "from now on keep only the latest rows: a `count`, a length of time such as 3y, or none")
	addFactorFlag(command)
	picture := addPlotFlag(command)
	tableOptions := cmdline.AddTableFlags(command)
	command.RunE = action(func(args []string) error {
		if err := model.CheckWindow(options.Window); err != nil && !strings.EqualFold(options.Window, "none") {
			return cmdline.InFlag("window", err)
		}
		return a.update(args, *tableOptions, options, *output, *picture)
	})
	return command
}

// update takes turns with other updates of the same file, so that none saves
// over another's rows.
func (a *app) update(args []string, o table.Options, options ockham.UpdateOptions, output, picture string) error {
	if atomicfile.Same(args[0], output) {
		unlock, err := atomicfile.Lock(a.ctx, output)
		if err != nil {
			return err
		}
		defer unlock()
	}
	targets, many, err := a.loadAny(args[0])
	switch {
	case err != nil:
		return err
	case many != nil:
		return a.updateMany(many, args[1], o, options, output, picture)
	case len(targets) > 1 && picture != "":
		return errPlotTargets
	}
	layout := labelledLayout(targets...)
	layout.Plan, layout.NewLevels = model.Of(targets[0]).GoesByTime(), model.Of(targets[0]).Refits()
	data, err := a.readExport(args[1], o, layout)
	if err != nil {
		return err
	}
	p, err := targets[0].UpdateWith(a.ctx, data, options)
	if err != nil {
		return err
	}
	if err := a.saveModel(output, p); err != nil {
		return err
	}
	if len(p.Targets()) > 1 {
		return a.summarise(p.Targets())
	}
	a.Changes(*p.Summary().Update, layout.Plan)
	return a.saveAndShow(p, "", picture, a.Summary)
}

// readExport is readAll for a model to learn from, whose rows may be only counted.
func (a *app) readExport(path string, o table.Options, layout table.Layout) (ockham.Data, error) {
	for _, input := range layout.Inputs {
		if notation.Open(input.Notation).Series.Aggregate != string(dataset.Count) {
			continue
		}
		if layout.Labels = true; layout.Target == notation.CountTarget {
			layout.Target, layout.Labels = "", false
		}
	}
	data, err := a.readAll(path, o, layout)
	if data.Y == nil && data.Labels == nil && data.Targets == nil {
		data.Y = make([]float64, len(data.Lines))
	}
	return data, err
}
