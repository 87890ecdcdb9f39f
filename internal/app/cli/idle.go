package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/kernel"
)

// A flag that is given and then ignored misleads its user. This file refuses them.

// withoutFlags lists the model flags that a command has no use for, and so lacks.
var withoutFlags = map[string]struct {
	reason string
	names  []string
}{
	"cv":       {"holds out every row in its turn", []string{"holdout"}},
	"forecast": {"has time as its only input", []string{"categorical"}},
	"path": {
		"makes point estimates on a basis, and validates each itself",
		[]string{"kernel", "likelihood", "classify", "engine", "tune", "restarts", "budget", "chains", "draws", "holdout"},
	},
}

// refuse fails if one of the named flags was given. The reason ends in its cure.
func refuse(command *cobra.Command, reason string, names ...string) error {
	if i := slices.IndexFunc(names, command.Flags().Changed); i >= 0 {
		return usagef("--%s has no effect %s, or leave the flag out", names[i], reason)
	}
	return nil
}

// refuseTableFlags is for a command whose DATA, the second argument, is optional.
func refuseTableFlags(command *cobra.Command, args []string) error {
	if len(args) > 1 {
		return nil
	}
	var reading cobra.Command
	addTableFlags(&reading)
	return refuse(command, "with no table to read; give DATA", flagNames(&reading)...)
}

// refuseIdle checks the flags of tuning against the models that they would tune.
func (f *modelFlags) refuseIdle(models []ockham.Model) error {
	var restarts, sampling, search error
	if f.restarts > 0 && !slices.ContainsFunc(models, f.climbs) {
		restarts = refuse(f.command, "with --tune none, a kernel search, a point estimate or the generative engine; name a kernel to tune", "restarts")
	}
	if models[0].Tune != ockham.TuneNUTS {
		sampling = refuse(f.command, "without sampling; add --tune nuts", "chains", "draws")
	}
	if !slices.ContainsFunc(models, f.searches) {
		search = refuse(f.command, "without a kernel search; give --kernel auto", "budget")
	}
	return errors.Join(restarts, sampling, search)
}

// climbs reports whether the model is tuned from starts that --restarts can add to.
func (f *modelFlags) climbs(model ockham.Model) bool {
	if f.searches(model) {
		return model.Tune != "" && model.Tune != ockham.TuneAuto
	}
	prior, _, _ := strings.Cut(model.Prior.String(), "(")
	generative := strings.HasPrefix(strings.ToLower(string(model.Engine)), string(ockham.EngineGenerative))
	return model.Tune != ockham.TuneNone && (prior == "normal" || prior == "ard") && !generative
}

func (f *modelFlags) searches(model ockham.Model) bool {
	if f.shapes == nil && (f.command.Name() == "forecast" || f.backtest) {
		model.Kernel = kernel.Auto()
		return model.Validate() == nil
	}
	return model.Kernel.String() == kernel.Auto().String()
}

// remembered is a flag of one value, which keeps each that it was given. It cannot
// refuse a second itself, because shell completion parses a line twice.
type remembered struct {
	pflag.Value
	given []string
}

func (r *remembered) Set(text string) error {
	if !slices.Contains(r.given, text) {
		r.given = append(r.given, text)
	}
	return r.Value.Set(text)
}

// refuseRepeats makes two values for a flag of one an error. The last would win.
func refuseRepeats(command *cobra.Command) {
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if _, list := f.Value.(pflag.SliceValue); !list && f.Value.Type() != "func" && f.Value.Type() != "bool" {
			f.Value = &remembered{Value: f.Value}
		}
	})
	command.PreRunE = func(*cobra.Command, []string) (err error) {
		command.Flags().Visit(func(f *pflag.Flag) {
			if r, ok := f.Value.(*remembered); ok && len(r.given) > 1 {
				err = errors.Join(err, usagef("--%s takes one value, and was given %q and %q; keep one", f.Name, r.given[0], r.given[1]))
			}
		})
		return err
	}
}
