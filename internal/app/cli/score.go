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
		Args:    arguments(2, "MODEL", "DATA"),
	}
	tableOptions := cmdline.AddTableFlags(command)
	command.RunE = action(func(args []string) error {
		p, data, err := a.modelAndRows(args, *tableOptions)
		if err != nil {
			return err
		}
		scores, err := p.Score(a.ctx, data)
		if err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		}
		return a.Scores(scores)
	})
	return command
}

// modelAndRows loads a model, and labelled rows for it.
func (a *app) modelAndRows(args []string, o table.Options) (*ockham.Posterior, ockham.Data, error) {
	p, err := a.loadModel(args[0])
	if err != nil {
		return nil, ockham.Data{}, err
	}
	layout := inputLayout(p)
	layout.Target, layout.Labels = p.Summary().Target, p.Classes() != nil
	data, err := a.readAll(args[1], o, layout)
	return p, data, err
}
