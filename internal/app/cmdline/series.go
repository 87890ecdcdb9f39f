package cmdline

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/internal/text/period"
)

// ResamplingFlags are those that make a series of a table's rows.
var ResamplingFlags = []string{"every", "aggregate", "exclude"}

// AddResampling adds the ResamplingFlags.
func (f *ModelFlags) AddResampling() {
	r, flags := &f.Selection.Resampling, f.command.Flags()
	flags.StringVar(&r.Every, "every", "", "add up the rows of each `period`: hour, day, week, month, quarter, year, or as in 15min")
	flags.StringVar((*string)(&r.Aggregate), "aggregate", "", "`how` a period's rows become one: sum, mean, count or last (default with --every: sum)")
	flags.StringArrayVar(&r.Exclude, "exclude", nil, "leave out the times `FROM..TO`, both included, as in 2020-03..2020-06; may be repeated")
	f.names = append(f.names, ResamplingFlags...)
}

// OccasionFlags are those that name a series' special days.
var OccasionFlags = []string{"holidays", "events"}

// AddOccasions adds the OccasionFlags. The command reads the EventsFile.
func (f *ModelFlags) AddOccasions() {
	flags := f.command.Flags()
	flags.StringVar(&f.Options.Holidays, "holidays", "", "learn the holidays of this `country`, as US or DE-BY")
	flags.StringVar(&f.EventsFile, "events", "", "a `file` of your own occasions, past and future, as date,event or from,to,event")
	f.names = append(f.names, OccasionFlags...)
}

// AddBy adds --by.
func (f *ModelFlags) AddBy() {
	flags := f.command.Flags()
	flags.StringSliceVar(&f.Selection.By, "by", nil, "make a series for each value of these `columns`")
	AllowQuotes(flags.Lookup("by"))
	f.names = append(f.names, "by")
}

// Horizon is the text of a number of steps, or of a length of time. It is empty for none.
type Horizon string

// AddHorizonFlag adds --horizon.
func AddHorizonFlag(command *cobra.Command, usage string) *Horizon {
	h := new(Horizon)
	command.Flags().Var(h, "horizon", usage+", or 1y, 3mo, 6w, 30d")
	return h
}

// Set implements pflag.Value.
func (h *Horizon) Set(text string) error {
	text = strings.TrimSpace(text)
	steps, err := strconv.Atoi(text)
	switch {
	case err != nil:
		if _, err := period.Parse(text); err != nil {
			return Usagef("give a whole number of steps, or a length of time such as 1y, 2q, 3mo, 6w, 30d, 12h or 90min")
		}
	case steps < 0:
		return Usagef("give a positive number of steps, as in --horizon 12")
	case steps == 0:
		text = ""
	}
	*h = Horizon(text)
	return nil
}

// OrPlan is the text for a model's Steps, where 0 stands for the plan.
func (h *Horizon) OrPlan() string { return cmp.Or(string(*h), "0") }

func (h *Horizon) String() string { return string(*h) }

// Type implements pflag.Value, with the name that was promised when it took only steps.
func (*Horizon) Type() string { return "int" }
