package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) scoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "score MODEL DATA",
		Short:   "Score a model on rows whose targets are known",
		Example: "  ockham score model.ockham test.csv\n  ockham score model.ockham test.csv --json",
		Args:    cmdline.Arguments(2, "MODEL", "DATA"),
	}
	tableOptions := cmdline.AddTableFlags(command)
	command.RunE = action(func(args []string) error {
		targets, err := a.loadTargets(args[0])
		if err != nil {
			return err
		}
		data, err := a.readAll(args[1], *tableOptions, labelledLayout(targets...))
		if err != nil {
			return err
		}
		var names []string
		var all []*ockham.Scores
		for _, p := range targets {
			name := p.Summary().Target
			if data.Targets != nil && !measures(data, name) {
				a.Note(fmt.Sprintf("%s has no values of %s, which is not scored", args[1], name))
				continue
			}
			scores, err := p.Score(a.ctx, data)
			if err != nil {
				return fmt.Errorf("%s: %w", args[1], err)
			}
			names, all = append(names, name), append(all, scores)
		}
		if len(targets) == 1 {
			return a.Scores(all[0])
		}
		return a.TargetScores(names, all)
	})
	return command
}

// modelAndRows loads a model, and labelled rows for it.
func (a *app) modelAndRows(args []string, o table.Options) (*ockham.Posterior, ockham.Data, error) {
	p, err := a.loadModel(args[0])
	if err != nil {
		return nil, ockham.Data{}, err
	}
	data, err := a.readAll(args[1], o, labelledLayout(p))
	return p, data, err
}

// labelledLayout is inputLayout with the targets.
func labelledLayout(targets ...*ockham.Posterior) table.Layout {
	layout := inputLayout(targets[0])
	if len(targets) > 1 {
		layout.Targets = targetNames(targets)
	} else {
		layout.Target, layout.Labels = targets[0].Summary().Target, targets[0].Classes() != nil
	}
	return layout
}
