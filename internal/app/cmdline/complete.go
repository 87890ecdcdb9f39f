package cmdline

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
)

// choices are the words that a flag takes, in whichever command has it.
var choices = map[string][]string{
	"kernel":      append(cov.FamilyNames(), "auto"),
	"basis":       {"linear", "interactions", "polynomial", "gaussian", "fourier", "wavelet"},
	"prior":       {"normal", "ard", "flat", "ridge", "lasso", "lq"},
	"mean":        {"zero", "average", "constant", "linear", "moving-average"},
	"noise":       {"varying"},
	"likelihood":  obs.LikelihoodNames(),
	"transform":   append([]string{"auto"}, obs.TransformNames()...),
	"engine":      catalog.Names(),
	"tune":        {"auto", "none", "evidence", "loo", "nuts"},
	"every":       {"hour", "day", "week", "month", "quarter", "year"},
	"aggregate":   {"sum", "mean", "count", "last"},
	"totals":      {"day", "week", "month", "quarter", "year", "all"},
	"folds":       {"loo"},
	"window":      {"none"},
	"separator":   {"comma", "semicolon", "tab", "pipe", "space", "none"},
	"decimal":     {"point", "comma"},
	"header":      {"yes", "no"},
	"date-format": {"dmy", "mdy", "ymd", "excel", "unix", "unix-ms"},
}

// Complete has the shell offer a flag's choices.
func Complete(command *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// completeValues serves the flags that have no completion yet. Only those that take a file are offered files.
func completeValues(command *cobra.Command) {
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if _, has := command.GetFlagCompletionFunc(f.Name); !has && !slices.Contains([]string{"", "file", "folder"}, strings.ToLower(placeholder(f))) {
			Complete(command, f.Name, choices[f.Name])
		}
	})
}
