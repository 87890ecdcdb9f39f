package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

// pictureFlags are those that plot and report share.
type pictureFlags struct {
	command *cobra.Command
	options figure.Options
	output  string
	horizon *cmdline.Horizon
	series  []string
	level   func() (ockham.PredictOptions, error)
	table   *table.Options
}

func (f *pictureFlags) addTo(command *cobra.Command, outputHelp string) {
	flags := command.Flags()
	f.command = command
	flags.StringVarP(&f.output, "output", "o", "", outputHelp)
	flags.StringVar(&f.options.Title, "title", "", "a `title` in place of the usual one")
	f.horizon = cmdline.AddHorizonFlag(command, "continue a series by this many `steps`")
	flags.StringSliceVar(&f.series, "series", nil, "of many series, show the one with these `labels`")
	cmdline.AllowQuotes(flags.Lookup("series"))
	f.level, f.table = cmdline.AddLevelFlag(command), cmdline.AddTableFlags(command)
	// This hides every command's --json from the help.
	flags.Bool("json", false, "")
	cobra.CheckErr(flags.MarkHidden("json"))
}

// check needs no model, and so comes before one is loaded.
func (f *pictureFlags) check(args []string) error {
	if f.command.Flags().Changed("json") {
		return cmdline.Usagef("a picture or a report has no JSON form; leave --json out, or use ockham show")
	}
	predict, err := f.level()
	f.options.Level = predict.Level
	f.options.Horizon, _ = strconv.Atoi(f.horizon.OrPlan()) // a length of time waits for the model
	return cmp.Or(err, cmdline.Misuse(f.options.Validate()), cmdline.RefuseTableFlags(f.command, args))
}

// load reads the model and any test rows, or else many series, and counts the horizon in their steps.
func (f *pictureFlags) load(a *app, args []string) (*ockham.Posterior, *ockham.Many, error) {
	p, many, err := f.read(a, args)
	if err != nil || *f.horizon == "" || f.options.Horizon > 0 {
		return p, many, err
	}
	steps := p.Steps
	if many != nil {
		steps = many.Steps
	}
	f.options.Horizon, err = steps(f.horizon.String())
	return p, many, cmdline.InFlag("horizon", err)
}

func (f *pictureFlags) read(a *app, args []string) (*ockham.Posterior, *ockham.Many, error) {
	if len(args) > 1 && f.series != nil {
		return nil, nil, cmdline.Usagef("--series takes no DATA; leave one of them out")
	}
	if len(args) > 1 {
		p, data, err := a.modelAndRows(args, *f.table)
		f.options.Test = &data
		return p, nil, err
	}
	targets, many, err := a.loadAny(args[0])
	switch {
	case err != nil || many != nil && f.series == nil:
		return nil, many, err
	case many != nil:
		p, err := many.Series(a.ctx, f.series...)
		return p, nil, cmdline.InFlag("series", err)
	}
	p, err := onlyTarget(args[0], targets)
	return p, nil, cmp.Or(err, cmdline.Refuse(f.command, "on one model; give that of a forecast with --by", "series"))
}

const kindHelp = `
  auto         a curve for one input, a map for two, and for more, predicted,
               relevance and effects together
  curve        the prediction along one input, with its bands and the data
  map          mean and uncertainty over two inputs, or the classes' regions
  effects      a curve for each input
  relevance    the inputs, ranked
  predicted    predicted against observed, or a confusion matrix
  residuals    the errors, in standard deviations
  calibration  stated probabilities against how often they came true
  components   trend, cycles and other additive parts
  draws        random functions from the posterior
  evidence     the log evidence over two hyperparameters
  weights      the posterior of a linear model's weights`

type plotFlags struct {
	pictureFlags
	kernel               string
	from, to, parameters []string
}

func (a *app) plotCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plot [MODEL [DATA]] -o FILE",
		Short: "Draw a model as PNG, SVG or PDF",
		Long: `Draw a model, in the format that FILE's name ends in. DATA is rows that the model
has not seen, to draw and to judge it by. The kinds of picture are:
` + kindHelp,
		Example: `  ockham plot model.ockham -o model.png
  ockham plot sales.ockham --kind components --horizon 24 -o parts.svg
  ockham plot model.ockham test.csv --kind calibration -o calibration.pdf
  ockham plot model.ockham -x temperature,pressure -o map.png
  ockham plot --kernel "rbf * periodic(period=2)" -o prior.png`,
		Args: cmdline.Arguments(0, "MODEL", "DATA"),
	}
	flags := command.Flags()
	flags.SortFlags = false
	f := &plotFlags{}
	o := &f.options
	flags.StringVar((*string)(&o.Kind), "kind", string(figure.Auto), "the `kind` of picture")
	flags.StringSliceVarP(&o.Inputs, "inputs", "x", nil, "the `inputs` to draw along (default: those that matter most)")
	cmdline.AllowQuotes(flags.Lookup("inputs"))
	flags.StringSliceVar(&f.from, "from", nil, "where the picture starts, with a number or date `value` for each input drawn")
	flags.StringSliceVar(&f.to, "to", nil, "where the picture ends, with a number or date `value` for each input drawn")
	yRange := flags.Float64Slice("y-range", nil, "the `bottom,top` of the vertical axis")
	flags.StringArrayVar(&f.parameters, "parameter", nil, "twice, the `NAME` or NAME=LOW:HIGH of each axis of evidence or weights")
	flags.IntVar(&o.Count, "count", 0, "how many `functions` to draw (default: 5 curves or 3 maps)")
	flags.Uint64Var(&o.Seed, "seed", 0, "the `number` that seeds the draws")
	flags.StringVar(&f.kernel, "kernel", "", "draw from this `kernel`'s prior, in place of a model")
	f.addTo(command, "the picture's `file`, ending in .png, .svg or .pdf")
	var kinds []string
	for _, k := range figure.Kinds() {
		kinds = append(kinds, string(k))
	}
	cmdline.Complete(command, "kind", kinds)
	command.RunE = action(func(args []string) error {
		switch {
		case (f.kernel == "") == (len(args) == 0):
			return cmdline.Usagef("give either a MODEL, or --kernel for draws from a prior")
		case len(*yRange) == 2:
			o.Bottom, o.Top = (*yRange)[0], (*yRange)[1]
		case *yRange != nil:
			return cmdline.Usagef("--y-range needs two numbers, as in --y-range 0,100")
		}
		if err := cmp.Or(f.readParameters(), checkPicture(f.output), f.check(args)); err != nil {
			return err
		}
		return a.draw(f.output, func() (*figure.Figure, error) { return f.draw(a, args) })
	})
	return command
}

func (f *plotFlags) readParameters() error {
	for _, text := range f.parameters {
		axis, err := parseAxis(text)
		if err != nil {
			return err
		}
		f.options.Parameters = append(f.options.Parameters, axis)
	}
	return nil
}

func (f *plotFlags) draw(a *app, args []string) (*figure.Figure, error) {
	kind := f.options.Kind
	if f.kernel != "" {
		if kind != figure.Auto && kind != figure.Draws {
			return nil, cmdline.Usagef("cannot draw %s: a kernel's prior has only draws; give a MODEL", kind)
		}
		k, err := kernel.Parse(f.kernel)
		if err := cmp.Or(cmdline.InFlag("kernel", err), f.readEnds(nil), cmdline.Refuse(f.command, "on draws from a prior; give a MODEL", "series", "target")); err != nil {
			return nil, err
		}
		if *f.horizon != "" {
			f.options.Horizon = 1 // for the warning that it is unused
		}
		return figure.Prior(a.ctx, k, f.options)
	}
	p, many, err := f.load(a, args)
	if err != nil {
		return nil, err
	}
	if many != nil {
		if kind != figure.Auto {
			return nil, cmdline.Usagef("cannot draw %s: many series have only the kind auto; pick one with --series for the others", kind)
		}
		f.options.From, f.options.To = make([]float64, len(f.from)), make([]float64, len(f.to)) // for the warning that they are unused
		return figure.Many(a.ctx, many, f.options)
	}
	along := p.Inputs()
	if names := f.options.Inputs; names != nil {
		along = make([]dataset.Column, len(names))
		for k, name := range names {
			if d := spelling.Find(name, p.Summary().Inputs); d >= 0 {
				along[k] = p.Inputs()[d]
			}
		}
	} else if len(f.from)+len(f.to) > 0 && choosesInputs(p, kind) {
		return nil, cmdline.Usagef("--from and --to need to know their inputs; name them with -x")
	}
	if err := f.readEnds(along); err != nil {
		return nil, err
	}
	return figure.New(a.ctx, p, f.options)
}

// choosesInputs reports whether a picture runs along inputs that are not simply the model's first.
func choosesInputs(p *ockham.Posterior, kind figure.Kind) bool {
	if model.Of(p).HasDrivers() {
		return kind == figure.Map
	}
	return len(p.Inputs()) > 2 && slices.Contains([]figure.Kind{figure.Auto, figure.Curve, figure.Map, figure.Effects, figure.Components, figure.Draws}, kind)
}

// readEnds reads --from and --to, as dates where the inputs are.
func (f *plotFlags) readEnds(along []dataset.Column) error {
	for _, end := range []struct {
		texts  []string
		values *[]float64
	}{{f.from, &f.options.From}, {f.to, &f.options.To}} {
		for k, text := range end.texts {
			var input dataset.Column
			if k < len(along) {
				input = along[k]
			}
			value, err := parseEnd(text, input.Calendar)
			if err != nil {
				return cmdline.Misuse(err)
			}
			*end.values = append(*end.values, value)
		}
	}
	return cmdline.Misuse(f.options.Validate())
}

func parseEnd(text string, calendar *dataset.Calendar) (float64, error) {
	if calendar == nil {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return 0, fmt.Errorf("%q is no number; give --from and --to in the input's own units", text)
		}
		return value, nil
	}
	for _, layout := range []string{"2006", "2006-01", time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if date, err := time.ParseInLocation(layout, text, calendar.Origin.Location()); err == nil {
			return calendar.Years(date), nil
		}
	}
	return 0, fmt.Errorf("%q is no date; write --from and --to as in 2024, 2024-03, 2024-03-31 or 2024-03-31T18:00", text)
}
