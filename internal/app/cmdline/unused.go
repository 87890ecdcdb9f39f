package cmdline

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/kernel"
)

// A flag that is given and then ignored misleads its user. This file refuses them.

// withoutFlags lists the model flags that a command has no use for, and so lacks.
var withoutFlags = map[string]struct {
	reason string
	names  []string
}{
	"anomalies": {"judges the numbers in every row", []string{"holdout", "classify"}},
	"cv":        {"holds out every row in its turn", []string{"holdout"}},
	"forecast":  {"predicts the target itself", []string{"exposure", "trials"}},
	"path": {
		"makes point estimates on a basis, and validates each itself",
		[]string{"kernel", "likelihood", "exposure", "trials", "classify", "engine", "tune", "restarts", "budget", "chains", "draws", "holdout"},
	},
}

// Refuse fails if one of the named flags was given. The reason ends in its cure.
func Refuse(command *cobra.Command, reason string, names ...string) error {
	if i := slices.IndexFunc(names, command.Flags().Changed); i >= 0 {
		return Usagef("--%s has no effect %s, or leave the flag out", names[i], reason)
	}
	return nil
}

// RefuseTableFlags is for a command whose DATA, the second argument, is optional.
func RefuseTableFlags(command *cobra.Command, args []string) error {
	if len(args) > 1 {
		return nil
	}
	var reading cobra.Command
	AddTableFlags(&reading)
	return Refuse(command, "with no table to read; give DATA", flagNames(&reading)...)
}

// refuseUnused checks the flags of tuning against the models that they would tune.
func (f *ModelFlags) refuseUnused(models []ockham.Model) error {
	var restarts, sampling, search error
	if f.restarts > 0 && !slices.ContainsFunc(models, f.hasRestarts) {
		restarts = Refuse(f.command, "with --tune none, a kernel search, a point estimate or the generative engine; name a kernel to tune", "restarts")
	}
	if models[0].Tune != ockham.TuneNUTS {
		sampling = Refuse(f.command, "without sampling; add --tune nuts", "chains", "draws")
	}
	if !slices.ContainsFunc(models, f.searches) {
		search = Refuse(f.command, "without a kernel search; give --kernel auto", "budget")
	}
	return errors.Join(restarts, sampling, search)
}

// hasRestarts reports whether the model is tuned from starts that --restarts can add to.
func (f *ModelFlags) hasRestarts(model ockham.Model) bool {
	if f.searches(model) {
		return model.Tune != "" && model.Tune != ockham.TuneAuto
	}
	generative := strings.HasPrefix(strings.ToLower(string(model.Engine)), string(ockham.EngineGenerative))
	return model.Tune != ockham.TuneNone && !opaque.Box[linear.Prior](model.Prior).Open().IsPoint() && !generative
}

func (f *ModelFlags) searches(model ockham.Model) bool {
	if f.shapes == nil && f.Series {
		model.Kernel = kernel.Auto()
		return model.Validate() == nil
	}
	return model.Kernel.String() == kernel.Auto().String()
}

// singleValue is a flag of one value, which keeps each that it was given. It cannot
// refuse a second itself, because shell completion parses a line twice.
type singleValue struct {
	pflag.Value
	given []string
}

func (r *singleValue) Set(text string) error {
	if !slices.Contains(r.given, text) {
		r.given = append(r.given, text)
	}
	return r.Value.Set(text)
}

// keepValues prepares a command for refuseRepeats.
func keepValues(command *cobra.Command) {
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if _, list := f.Value.(pflag.SliceValue); !list && f.Value.Type() != "func" && f.Value.Type() != "bool" {
			f.Value = &singleValue{Value: f.Value}
		}
	})
}

// refuseRepeats makes two values for a flag of one an error. The last would win.
func refuseRepeats(command *cobra.Command) (err error) {
	command.Flags().Visit(func(f *pflag.Flag) {
		if r, ok := f.Value.(*singleValue); ok && len(r.given) > 1 {
			err = errors.Join(err, Usagef("--%s takes one value, and was given %q and %q; keep one", f.Name, r.given[0], r.given[1]))
		}
	})
	return err
}

// RefuseAll is for a model that has already been fitted.
func (f *ModelFlags) RefuseAll(file string) error {
	if i := slices.IndexFunc(f.names, f.command.Flags().Changed); i >= 0 {
		return Usagef("%s is already fitted, so --%s has no effect; leave it out, or give the data", file, f.names[i])
	}
	return nil
}
