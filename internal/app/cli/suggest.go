package cli

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/suggest"
	"github.com/ockham-gp/ockham/table"
)

// everyTarget is the value of a direction that names no column.
const everyTarget = "the target"

// suggestFlags say what may be chosen and what is wanted.
type suggestFlags struct {
	target                                 string
	minimize, maximize, aim, require, vary []string
	selection                              table.Selection
}

func (a *app) suggestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "suggest DATA --minimize|--maximize|--aim V",
		Short: "Say which experiment to run next",
		Long: `Print the settings to try next, with what is expected of them. Run them, add
the rows to the table, and ask again: the table is the only state.

A table may start as a header alone. Leave the target blank in a row that is
under way, and write failed in one that gave no result. The best row so far, the
predicted optimum and the chance of an improvement go to standard error.`,
		Example: `  ockham suggest runs.csv --maximize
  ockham suggest runs.csv --minimize --count 3 --vary heat=20:200 --drop cost
  ockham suggest runs.csv --aim 60 --vary 'rate=log(1e-5:1)'
  ockham suggest runs.csv -y yield --maximize --require 'cost<=5'
  ockham suggest runs.csv --maximize=yield --minimize=cost`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 1 && (command.Flags().Changed("minimize") || command.Flags().Changed("maximize")) {
				return cmdline.Usagef("unexpected argument %q; a direction takes its column after an equals sign, as in --maximize=yield", args[1])
			}
			return cmdline.Arguments(1, "DATA")(command, args)
		},
	}
	var f suggestFlags
	var options suggest.Options
	flags := command.Flags()
	flags.StringVarP(&f.target, "target", "y", "", "the measured `column`, or A,B (default: the last)")
	flags.StringSliceVar(&f.minimize, "minimize", nil, "seek the lowest value, of these `columns` if given")
	flags.StringSliceVar(&f.maximize, "maximize", nil, "seek the highest value, of these `columns` if given")
	flags.Lookup("minimize").NoOptDefVal, flags.Lookup("maximize").NoOptDefVal = everyTarget, everyTarget
	flags.StringArrayVar(&f.aim, "aim", nil, "seek this `value`, or COL=V among several targets")
	flags.StringArrayVar(&f.require, "require", nil, "a `limit` on another result, not on a setting: 'COL<=V' or 'COL>=V'")
	flags.StringArrayVar(&f.vary, "vary", nil, "a `range`: NAME=LO:HI, =log(LO:HI), =int(LO:HI), =a|b|c, or =V to hold it (default: as in the rows)")
	count := flags.Int("count", 1, "how many `rows` to run side by side")
	flags.StringSliceVarP(&f.selection.Inputs, "inputs", "x", nil, "the `columns` that the result depends on (default: all the others)")
	flags.StringSliceVar(&f.selection.Drop, "drop", nil, "`columns` to leave out of the inputs")
	flags.StringSliceVar(&f.selection.Categorical, "categorical", nil, "`columns` whose numbers are category labels")
	for _, list := range []string{"minimize", "maximize", "inputs", "drop", "categorical"} {
		cmdline.AllowQuotes(flags.Lookup(list))
	}
	flags.Uint64Var(&options.Seed, "seed", 0, "the `number` that seeds every random choice")
	output := flags.StringP("output", "o", "", "write the suggestions to this `file`")
	level, plot, reading := cmdline.AddLevelFlag(command), addPlotFlag(command), cmdline.AddTableFlags(command)
	command.RunE = action(func(args []string) error {
		interval, err := level()
		if options.Level, reading.AllowEmpty = interval.Level, true; *count < 1 {
			err = cmdline.Usagef("--count is %d; ask for one row or more", *count)
		}
		if err == nil {
			err = a.readStudy(args[0], *reading, f, &options)
		}
		if err != nil {
			return err
		}
		study, err := suggest.New(options)
		if err != nil {
			return err
		}
		advice, err := study.Ask(a.ctx, *count)
		if err != nil {
			return err
		}
		a.Say("", advice.Reasons...)
		if err := a.draw(*plot, func() (*figure.Figure, error) { return figure.Advice(a.ctx, advice, figure.Options{}) }); err != nil {
			return err
		}
		inputs, results, extras := show.Advice(advice)
		return a.writeColumns(*output, len(advice.Next), inputs, results, extras...)
	})
	return command
}

// readStudy fills in the ranges, the goals and the runs.
func (a *app) readStudy(path string, reading table.Options, f suggestFlags, o *suggest.Options) error {
	directions, limits, err := f.goals()
	if err != nil {
		return err
	}
	var measured, varied []string
	for _, text := range f.vary {
		r, err := suggest.ParseRange(text)
		if err != nil {
			return cmdline.InFlag("vary", err)
		}
		if o.Vary, varied = append(o.Vary, r), append(varied, r.Name); len(r.Levels) > 1 && slices.ContainsFunc(r.Levels, isLabel) {
			f.selection.Categorical = append(f.selection.Categorical, r.Name)
		}
	}
	t, err := a.readTable(path, reading)
	if err != nil {
		return err
	}
	if o.Goals, err = f.direct(directions, t.Names()); err != nil {
		return err
	}
	o.Goals = append(o.Goals, limits...)
	for _, g := range o.Goals {
		measured = append(measured, g.Name)
	}
	var notes []string
	o.Runs, notes, err = t.Runs(f.selection, measured, varied)
	for k, name := range o.Runs.Measured {
		o.Goals[k].Name = name
	}
	a.Note(notes...)
	return err
}

func isLabel(level string) bool {
	_, err := strconv.ParseFloat(level, 64)
	return err != nil
}

var limitForm = regexp.MustCompile(`^\s*(.*?\S)\s*([<>])=?([^<>=]*)$`)

// goals reads the flags that say what is wanted.
func (f suggestFlags) goals() (directions, limits []suggest.Goal, err error) {
	number := func(flag, whole, text, form string) float64 {
		v, failure := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if failure != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			err = cmdline.Usagef("--%s is %q; write %s", flag, whole, form)
		}
		return v
	}
	for _, name := range f.minimize {
		directions = append(directions, suggest.Lowest(name))
	}
	for _, name := range f.maximize {
		directions = append(directions, suggest.Highest(name))
	}
	for _, text := range f.aim {
		at := strings.LastIndex(text, "=")
		name := cmp.Or(strings.TrimSpace(text[:max(0, at)]), everyTarget)
		directions = append(directions, suggest.Near(name, number("aim", text, text[at+1:], "a number, or COL=V")))
	}
	for _, text := range f.require {
		parts, limit := append(limitForm.FindStringSubmatch(text), "", "", "", ""), suggest.AtMost
		if parts[2] == ">" {
			limit = suggest.AtLeast
		}
		limits = append(limits, limit(parts[1], number("require", text, parts[3], "'COL<=V' or 'COL>=V', in quotes")))
	}
	if directions == nil {
		err = cmdline.Usagef("say which way is better, with --minimize, --maximize or --aim V")
	}
	return directions, limits, err
}

// direct gives each target one direction: that which names it, or else the one that names none.
func (f suggestFlags) direct(directions []suggest.Goal, columns []string) (goals []suggest.Goal, err error) {
	const cure = "name the column of each, as in --maximize=yield --minimize=cost"
	isGeneral := func(g suggest.Goal) bool { return g.Name == everyTarget }
	general, named := slices.IndexFunc(directions, isGeneral), slices.DeleteFunc(slices.Clone(directions), isGeneral)
	if len(directions) > len(named)+1 {
		return nil, cmdline.Usagef("two directions are for the same target; keep one, or %s", cure)
	}
	targets := strings.Split(f.target, ",")
	if slices.Contains(columns, f.target) {
		targets = []string{f.target}
	}
	for _, target := range targets {
		target = strings.TrimSpace(target)
		switch k := slices.IndexFunc(named, func(g suggest.Goal) bool { return strings.EqualFold(g.Name, target) }); {
		case k >= 0:
			goals, named = append(goals, named[k]), slices.Delete(named, k, k+1)
		case general >= 0:
			goals = append(goals, suggest.Near(target, directions[general].Low))
		case target != "":
			return nil, cmdline.Usagef("the target %q has no direction; %s", target, cure)
		}
	}
	slices.SortStableFunc(named, func(a, b suggest.Goal) int { return slices.Index(columns, a.Name) - slices.Index(columns, b.Name) })
	return append(goals, named...), nil
}
