package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

var errPlotTargets = cmdline.Usagef("a picture is of one target; leave --plot out, save the model, and draw each with: ockham plot MODEL -y TARGET -o FILE")

// addTargetFlag lets a command that reads a model choose among its targets. An update is of them all.
func (a *app) addTargetFlag(command *cobra.Command) {
	if strings.Contains(command.Use, "MODEL") && command.Name() != "update" && command.Flags().Lookup("target") == nil {
		command.Flags().StringVarP(&a.target, "target", "y", "", "the `target` to use, of a model that has several")
	}
}

func (a *app) chooseTargets(targets []*ockham.Posterior) ([]*ockham.Posterior, error) {
	if a.target == "" {
		return targets, nil
	}
	names := targetNames(targets)
	t := spelling.Find(a.target, names)
	if t < 0 {
		return nil, cmdline.Usagef("the model has no target %q; %s", a.target, spelling.Hint(a.target, names))
	}
	return targets[t : t+1], nil
}

func targetNames(targets []*ockham.Posterior) (names []string) {
	for _, p := range targets {
		names = append(names, p.Summary().Target)
	}
	return names
}

// measures reports whether some row has a value of the named target.
func measures(data ockham.Data, name string) bool {
	return slices.ContainsFunc(data.Targets, func(t dataset.Target) bool { return t.Name == name && len(frame.Known(t.Y)) > 0 })
}

func (a *app) summarise(targets []*ockham.Posterior) error {
	if len(targets) == 1 {
		return a.Summary(targets[0].Summary())
	}
	var summaries []ockham.Summary
	for _, p := range targets {
		summaries = append(summaries, p.Summary())
	}
	return a.TargetSummaries(targetNames(targets), summaries)
}

func (a *app) validateTargets(data ockham.Data, folds ockham.Folds, flags *cmdline.ModelFlags) error {
	all, err := ockham.CrossValidateTargets(a.ctx, flags.Models[0], data, folds, flags.Options)
	if err != nil {
		return err
	}
	var names []string
	for _, target := range data.Targets {
		names = append(names, target.Name)
	}
	return a.TargetValidations(names, all)
}
