package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

// modelFlags are the flags of every command that fits.
type modelFlags struct {
	command   *cobra.Command
	table     *table.Options
	selection table.Selection
	options   ockham.Options
	// shapes are the kernels and bases in the order given; compare takes several.
	shapes []shape

	prior, mean, noise, likelihood, transform, engine, tune, holdout string
	restarts                                                         int
	backtest                                                         bool     // which searches for a kernel by default, as a forecast does
	names                                                            []string // of the flags that describe a model
}

type shape struct {
	isBasis bool
	text    string
}

const kernelHelp = `
Kernels: rbf, matern12, matern32, matern52, rq, periodic, linear, polynomial,
constant, white, before and after, joined by + and *. Values are in the data's
units; each is left out, a start, fixed(v), or a prior such as lognormal(2, 0.5):

  rbf(length=67) + rbf * periodic(period=fixed(1y)) + matern32(on=[a, b])`

func addModelFlags(command *cobra.Command) *modelFlags {
	f, flags := &modelFlags{command: command}, pflag.NewFlagSet("model", pflag.ContinueOnError)
	flags.SortFlags, command.Flags().SortFlags = false, false
	before := flagNames(command)
	flags.StringVarP(&f.selection.Target, "target", "y", "", "the `column` to predict, by name or number (default: the last)")
	flags.StringSliceVarP(&f.selection.Inputs, "inputs", "x", nil, "the `columns` to predict from (default: all the others)")
	flags.Func("kernel", "a kernel `expression`, or auto to search for one", f.addShape(false))
	flags.Func("basis", "a linear model's `basis`: linear, polynomial(degree=3), gaussian, fourier, wavelet, or a sum", f.addShape(true))
	flags.StringVar(&f.prior, "prior", "", "the `prior` on basis weights: normal(sd=2), ard, flat, ridge, lasso or lq(q=1.5)")
	flags.StringVar(&f.mean, "mean", "", "the prior `mean`: zero, average, constant, linear or moving-average(window=9)")
	flags.StringVar(&f.noise, "noise", "", "the noise's standard deviation: a start, fixed(0) or a prior (default: fitted)")
	flags.StringVar(&f.selection.NoiseColumn, "noise-column", "", "a `column` of known noise standard deviations")
	flags.StringVar(&f.likelihood, "likelihood", "", strings.Join(obs.LikelihoodNames(), ", ")+" (default: by the target)")
	flags.BoolVar(&f.selection.Classify, "classify", false, "the target's numbers are class labels")
	flags.StringSliceVar(&f.selection.Categorical, "categorical", nil, "`columns` whose numbers are category labels")
	flags.StringVar(&f.transform, "transform", "", "what to model in the target's place: auto, "+strings.Join(obs.TransformNames(), ", "))
	flags.StringVar(&f.engine, "engine", "", strings.Join(catalog.Names(), ", "))
	flags.StringVar(&f.tune, "tune", "", "how to choose hyperparameters: auto, none, evidence, loo or nuts")
	flags.IntVar(&f.restarts, "restarts", 0, "further starts for tuning; 0 for none (default: chosen by the size of the data)")
	flags.IntVar(&f.options.Budget, "budget", 0, "how many `kernels` a search may fit (default 160)")
	flags.IntVar(&f.options.Chains, "chains", 4, "chains for --tune nuts")
	flags.IntVar(&f.options.Draws, "draws", 500, "draws in each chain for --tune nuts")
	flags.StringVar(&f.holdout, "holdout", "", "a `share` of the rows, such as 15%, to keep out of the fit and score on")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "the seed of every random choice")
	allowQuotes(flags.Lookup("inputs"))
	allowQuotes(flags.Lookup("categorical"))
	flags.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(withoutFlags[command.Name()].names, flag.Name) {
			command.Flags().AddFlag(flag)
		}
	})
	f.table = addTableFlags(command)
	f.names = flagNames(command)[len(before):]
	for name, choices := range map[string][]string{
		"kernel":     append(cov.FamilyNames(), "auto"),
		"basis":      {"linear", "polynomial", "gaussian", "fourier", "wavelet"},
		"prior":      {"normal", "ard", "flat", "ridge", "lasso", "lq"},
		"mean":       {"zero", "average", "constant", "linear", "moving-average"},
		"likelihood": obs.LikelihoodNames(),
		"transform":  append([]string{"auto"}, obs.TransformNames()...),
		"engine":     catalog.Names(),
		"tune":       {"auto", "none", "evidence", "loo", "nuts"},
	} {
		if slices.Contains(f.names, name) {
			cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
		}
	}
	return f
}

// nameList is a list in which a name may hold a quote, as pipe 5" does.
type nameList struct {
	pflag.Value
	pflag.SliceValue
}

func allowQuotes(list *pflag.Flag) {
	list.Value, list.DefValue = nameList{list.Value, list.Value.(pflag.SliceValue)}, "" // or the help would add "(default [])"
}

// Set takes text that is not CSV for names between commas.
func (c nameList) Set(text string) error {
	if c.Value.Set(text) == nil {
		return nil
	}
	return c.Value.Set(`"` + strings.NewReplacer(`"`, `""`, ",", `","`).Replace(text) + `"`)
}

func flagNames(command *cobra.Command) []string {
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return names
}

func (f *modelFlags) addShape(isBasis bool) func(string) error {
	return func(text string) error {
		f.shapes = append(f.shapes, shape{isBasis, text})
		return nil
	}
}

// one returns the model of a command that fits one.
func (f *modelFlags) one(a *app) (ockham.Model, ockham.Options, error) {
	if len(f.shapes) > 1 {
		return ockham.Model{}, ockham.Options{}, usagef("give one --kernel or --basis; add them as in \"rbf + basis(linear)\", or weigh them with ockham compare")
	}
	models, options, err := f.all(a)
	if err != nil {
		return ockham.Model{}, options, err
	}
	return models[0], options, nil
}

// all returns a model for each kernel and basis, or the default one.
func (f *modelFlags) all(a *app) ([]ockham.Model, ockham.Options, error) {
	common := ockham.Model{
		Mean: ockham.Mean(f.mean), Engine: ockham.Engine(f.engine), Likelihood: ockham.Likelihood(strings.ToLower(f.likelihood)),
		Transform: ockham.Transform(strings.ToLower(f.transform)), Tune: ockham.Tuning(strings.ToLower(f.tune)),
	}
	var noiseErr, priorErr error
	if f.noise != "" {
		common.Noise, noiseErr = kernel.ParseParam(f.noise)
	}
	if f.prior != "" {
		common.Prior, priorErr = basis.ParsePrior(f.prior)
	}
	options, optionsErr := f.runOptions(a)
	if err := errors.Join(inFlag("noise", noiseErr), inFlag("prior", priorErr), optionsErr); err != nil {
		return nil, options, misuse(err)
	}
	models, err := f.shaped(common)
	for i := 0; i < len(models) && err == nil; i++ {
		err = models[i].Validate()
	}
	if err == nil {
		err = f.refuseIdle(models)
	}
	f.selection.Classify = f.selection.Classify || common.Likelihood.Classifies()
	return models, options, misuse(err)
}

func (f *modelFlags) shaped(common ockham.Model) ([]ockham.Model, error) {
	if len(f.shapes) == 0 {
		return []ockham.Model{common}, nil
	}
	someBasis := slices.ContainsFunc(f.shapes, func(s shape) bool { return s.isBasis })
	models := slices.Repeat([]ockham.Model{common}, len(f.shapes))
	for i, s := range f.shapes {
		var err error
		if s.isBasis {
			models[i].Basis, err = basis.Parse(s.text)
			err = inFlag("basis", err)
		} else {
			models[i].Kernel, err = kernel.Parse(s.text)
			err = inFlag("kernel", err)
		}
		if err != nil {
			return nil, err
		}
		if someBasis && !s.isBasis {
			models[i].Prior = basis.Prior{} // it is meant for the bases
		}
	}
	return models, nil
}

func (f *modelFlags) runOptions(a *app) (ockham.Options, error) {
	options := f.options
	options.Progress = a.bar.show
	given := f.command.Flags().Changed
	switch {
	case f.restarts < 0:
		return options, fmt.Errorf("--restarts is %d; give 0 for none, or leave it out for the default", f.restarts)
	case given("budget") && options.Budget < 1, options.Chains < 1, options.Draws < 1:
		return options, errors.New("--budget, --chains and --draws are counts; give a positive number, or leave the flag out for the default")
	case given("restarts"):
		// The library's zero value chooses, while on a command line 0 means none.
		options.Restarts = cmp.Or(f.restarts, -1)
	}
	if f.holdout != "" {
		var err error
		if options.Holdout, err = parseShare("holdout", f.holdout); err != nil {
			return options, err
		}
	}
	return options, options.Validate()
}

// parseShare reads 0.15 or 15%.
func parseShare(flag, text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(number, 64)
	if percent {
		share /= 100
	}
	if err != nil || !(share > 0 && share < 1) {
		return 0, usagef("--%s is %q; give a share between 0 and 1, or a percentage with its %% sign", flag, text)
	}
	return share, nil
}

func inFlag(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--%s: %w", name, err)
}
