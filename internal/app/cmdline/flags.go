package cmdline

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham/internal/text/spelling"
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

// SuggestFlag adds the cure to the error for an unknown flag.
func SuggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	if lacks := withoutFlags[command.Name()]; slices.Contains(lacks.names, unknown.GetSpecifiedName()) {
		return fmt.Errorf("%w; %s %s, so leave the flag out", err, command.Name(), lacks.reason)
	}
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return fmt.Errorf("%w; %s", err, spelling.Hint("--"+unknown.GetSpecifiedName(), names))
}

// Complete has the shell offer a flag's choices.
func Complete(command *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
