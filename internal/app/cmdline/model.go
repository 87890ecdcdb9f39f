package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

// ModelFlags are the flags of every command that fits.
type ModelFlags struct {
	// Models has one for each kernel and basis, or the default one. It and the next
	// three are complete after Read.
	Models    []ockham.Model
	Options   ockham.Options
	Selection table.Selection
	Table     *table.Options
	// EventsFile is for the command to read into the Options.
	EventsFile string

	// A command sets these before Read. Several wants two models or more, Series
	// searches for a kernel by default, and DefaultBasis stands in for --basis.
	Several, Series bool
	DefaultBasis    string

	command *cobra.Command
	names   []string // of the flags that describe a model
	shapes  []shape  // the kernels and bases, in the order given

	prior, mean, noise, likelihood, transform, engine, tune, bounds, holdout, exposure, trials string
	restarts                                                                                   int
}

type shape struct {
	isBasis bool
	text    string
}

// AddModelFlags adds them, and those of a table.
func AddModelFlags(command *cobra.Command) *ModelFlags {
	f, flags := &ModelFlags{command: command}, pflag.NewFlagSet("model", pflag.ContinueOnError)
	flags.SortFlags, command.Flags().SortFlags = false, false
	before := flagNames(command)
	flags.StringVarP(&f.Selection.Target, "target", "y", "", "the `column` to predict (default: the last)")
	flags.StringSliceVarP(&f.Selection.Inputs, "inputs", "x", nil, "the `columns` to predict from (default: the others)")
	flags.StringSliceVar(&f.Selection.Drop, "drop", nil, "`columns` to leave out of the inputs")
	flags.Func("kernel", "a kernel `expression`, or auto to search for one", f.addShape(false))
	flags.Func("basis", "a linear model's `basis`: linear, interactions, polynomial(degree=3), gaussian, fourier, wavelet, or a sum", f.addShape(true))
	flags.StringVar(&f.prior, "prior", "", "the `prior` on basis weights: normal(sd=2), ard, flat, ridge, lasso or lq(q=1.5)")
	flags.StringVar(&f.mean, "mean", "", "the prior `mean`: zero, average, constant, linear or moving-average(window=9)")
	flags.StringVar(&f.noise, "noise", "", "the noise's `sd`: a start, fixed(0), a prior or varying (default: fitted)")
	flags.StringVar(&f.Selection.NoiseColumn, "noise-column", "", "a `column` of known noise standard deviations")
	flags.StringVar(&f.likelihood, "likelihood", "", "the `kind` of observation: "+strings.Join(obs.LikelihoodNames(), ", ")+" (default: by the target)")
	flags.StringVar(&f.exposure, "exposure", "", "a `column` that multiplies each count's rate; the likelihood is then negbin by default")
	flags.StringVar(&f.trials, "trials", "", "a `column` of trials, of which the target counts the successes; the likelihood is then binomial")
	flags.BoolVar(&f.Selection.Classify, "classify", false, "the target's numbers are class labels")
	flags.StringSliceVar(&f.Selection.Categorical, "categorical", nil, "`columns` whose numbers are category labels")
	flags.StringVar(&f.transform, "transform", "", "the `function` of the target to model: auto, "+strings.Join(obs.TransformNames(), ", "))
	flags.StringVar(&f.bounds, "bounds", "", "the target's limits, as `LOW:HIGH`; a side may be blank, and : says that there are none")
	flags.StringVar(&f.engine, "engine", "", "the `method` of inference: "+strings.Join(catalog.Names(), ", "))
	flags.StringVar(&f.tune, "tune", "", "`how` to choose hyperparameters: auto, none, evidence, loo or nuts")
	flags.IntVar(&f.restarts, "restarts", 0, "further `starts` for tuning; 0 for none (default: chosen by the size of the data)")
	flags.IntVar(&f.Options.Budget, "budget", 0, "how many `models` a forecast or a kernel search may tune (default: 160)")
	flags.IntVar(&f.Options.Chains, "chains", 4, "the `number` of chains for --tune nuts")
	flags.IntVar(&f.Options.Draws, "draws", 500, "the `number` of draws in each chain for --tune nuts")
	flags.StringVar(&f.holdout, "holdout", "", "score on this `share` of rows, such as 15%, kept unseen")
	flags.Uint64Var(&f.Options.Seed, "seed", 0, "the `number` that seeds every random choice")
	AllowQuotes(flags.Lookup("inputs"))
	AllowQuotes(flags.Lookup("drop"))
	AllowQuotes(flags.Lookup("categorical"))
	flags.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(withoutFlags[command.Name()].names, flag.Name) {
			command.Flags().AddFlag(flag)
		}
	})
	f.Table = AddTableFlags(command)
	f.names = flagNames(command)[len(before):]
	return f
}

func (f *ModelFlags) addShape(isBasis bool) func(string) error {
	return func(text string) error {
		f.shapes = append(f.shapes, shape{isBasis, text})
		return nil
	}
}

// Read turns the flags into models and options.
func (f *ModelFlags) Read() error {
	if slices.Contains(f.Selection.By, "") || len(f.Selection.By) == 0 && f.command.Flags().Changed("by") {
		return Usagef("--by has a blank name; list the columns that tell the series apart, as in --by store,product")
	}
	if len(f.shapes) > 1 && !f.Several {
		return Usagef("give one --kernel or --basis; add them as in \"rbf + basis(linear)\", or weigh them with ockham compare")
	}
	if f.shapes == nil && f.DefaultBasis != "" {
		f.shapes = []shape{{isBasis: true, text: f.DefaultBasis}}
	}
	common := ockham.Model{
		Mean: ockham.Mean(f.mean), Engine: ockham.Engine(f.engine), Likelihood: ockham.Likelihood(strings.ToLower(f.likelihood)),
		Transform: ockham.Transform(strings.ToLower(f.transform)), Tune: ockham.Tuning(strings.ToLower(f.tune)),
		Bounds: f.bounds, VaryingNoise: strings.EqualFold(f.noise, "varying"),
	}
	var noiseErr, priorErr error
	if f.noise != "" && !common.VaryingNoise {
		common.Noise, noiseErr = kernel.ParseParam(f.noise)
	}
	if f.prior != "" {
		common.Prior, priorErr = basis.ParsePrior(f.prior)
	}
	if err := errors.Join(InFlag("noise", noiseErr), InFlag("prior", priorErr), f.readSize(&common), f.readOptions(), f.Selection.Resampling.Validate()); err != nil {
		return Misuse(err)
	}
	models, err := f.shaped(common)
	for i := 0; i < len(models) && err == nil; i++ {
		err = models[i].Validate()
	}
	if err == nil {
		err = f.refuseUnused(models)
	}
	if err == nil && f.Several && len(models) < 2 {
		err = errors.New("give at least two models, each with --kernel or --basis")
	}
	f.Models = models
	f.Selection.Classify = f.Selection.Classify || common.Likelihood.Classifies()
	f.Selection.Gaps = f.Selection.NoiseColumn == "" && !slices.ContainsFunc(models, func(m ockham.Model) bool { return !m.IsAutomatic() })
	return Misuse(err)
}

// readSize lets --exposure or --trials imply a likelihood, and refuses one that would
// take the column for the other.
func (f *ModelFlags) readSize(m *ockham.Model) error {
	kind, implied := obs.Exposure, ockham.NegativeBinomial
	switch f.Selection.SizeColumn = cmp.Or(f.trials, f.exposure); {
	case f.Selection.SizeColumn == "":
		return nil
	case f.trials != "" && f.exposure != "":
		return errors.New("a count has --exposure or --trials, not both; keep --trials if the count cannot pass that column")
	case f.Selection.Classify:
		return errors.New("--exposure and --trials are for counts, not for classes; leave out --classify")
	case f.trials != "":
		kind, implied = obs.Trials, ockham.Binomial
	}
	m.Likelihood = cmp.Or(m.Likelihood, implied)
	if l := obs.FindLikelihood(string(m.Likelihood)); l != nil && l.Traits().Size != kind {
		return fmt.Errorf("the %s likelihood has no %s; use %s, or leave out --%s", m.Likelihood, kind, implied, kind)
	}
	return nil
}

func (f *ModelFlags) shaped(common ockham.Model) ([]ockham.Model, error) {
	if len(f.shapes) == 0 {
		return []ockham.Model{common}, nil
	}
	someBasis := slices.ContainsFunc(f.shapes, func(s shape) bool { return s.isBasis })
	models := slices.Repeat([]ockham.Model{common}, len(f.shapes))
	for i, s := range f.shapes {
		var err error
		if s.isBasis {
			models[i].Basis, err = basis.Parse(s.text)
			err = InFlag("basis", err)
		} else {
			models[i].Kernel, err = kernel.Parse(s.text)
			err = InFlag("kernel", err)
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

func (f *ModelFlags) readOptions() error {
	options, given := &f.Options, f.command.Flags().Changed
	switch {
	case f.restarts < 0:
		return fmt.Errorf("--restarts is %d; give 0 for none, or leave it out for the default", f.restarts)
	case given("budget") && options.Budget < 1, options.Chains < 1, options.Draws < 1:
		return errors.New("--budget, --chains and --draws are counts; give a positive number, or leave the flag out for the default")
	case given("restarts"):
		// The library's zero value chooses, while on a command line 0 means none.
		options.Restarts = cmp.Or(f.restarts, -1)
	}
	if f.holdout != "" {
		var err error
		if options.Holdout, err = ParseShare("holdout", f.holdout); err != nil {
			return err
		}
	}
	return options.Validate()
}
