package cmdline

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham/table"
)

// AddTableFlags adds the flags that settle how a file is read.
func AddTableFlags(command *cobra.Command) *table.Options {
	o, flags := new(table.Options), command.Flags()
	flags.StringArrayVar(&o.Missing, "missing", nil, "a further `marker` of a missing value, such as -99.99")
	flags.StringVar(&o.Separator, "separator", "", "the `character` between fields, or tab or space (default: detected)")
	flags.StringVar(&o.Decimal, "decimal", "", "the decimal `mark`, . or , (default: detected)")
	flags.StringVar(&o.Header, "header", "", "whether the first row is names: `yes|no` (default: detected)")
	flags.IntVar(&o.Skip, "skip", 0, "ignore this many `lines` at the top")
	flags.StringVar(&o.Sheet, "sheet", "", "the workbook's sheet, by `name` or number")
	flags.StringVar(&o.DateFormat, "date-format", "", "the dates' `format`, such as dmy or mdy (default: detected)")
	return o
}

// ParseShare reads 0.15 or 15%.
func ParseShare(flag, text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(number, 64)
	if percent {
		share /= 100
	}
	if err != nil || !(share > 0 && share < 1) {
		return 0, Usagef("--%s is %q; give a share between 0 and 1, or a percentage with its %% sign", flag, text)
	}
	return share, nil
}

// InFlag names the flag in an error of usage, if there is one.
func InFlag(name string, err error) error {
	if err == nil {
		return nil
	}
	return Usagef("--%s: %w", name, err)
}

// nameList is a list in which a name may hold a quote, as pipe 5" does.
type nameList struct {
	pflag.Value
	pflag.SliceValue
}

// AllowQuotes lets the names in a list hold quotes.
func AllowQuotes(list *pflag.Flag) {
	list.Value = nameList{list.Value, list.Value.(pflag.SliceValue)}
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
