package cli

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/table"
)

// columnFlags are those that take a column, each with what may follow its name: a comma and
// further names, or the start of a setting.
var columnFlags = map[string]string{
	"target": ",", "inputs": ",", "drop": ",", "categorical": ",", "by": ",", "minimize": ",", "maximize": ",",
	"noise-column": "", "exposure": "", "trials": "", "group": "",
	"vary": "=", "grid": "=", "aim": "=", "require": "<",
}

// completeColumns has the shell offer the columns of the file that is already on the line.
func (a *app) completeColumns(command *cobra.Command) {
	for flag, follower := range columnFlags {
		if command.Flags().Lookup(flag) == nil {
			continue
		}
		cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			var columns []offeredColumn
			if len(args) > 0 {
				columns = a.offeredColumns(command, args[0], flag == "target")
			}
			found, directive := offer(candidates(columns, follower, typed), typed)
			if follower == "=" && !strings.Contains(typed, "=") || follower == "<" {
				directive |= cobra.ShellCompDirectiveNoSpace
			}
			return found, directive
		}))
	}
}

type offeredColumn struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels"`
}

// savedColumns is the part of a model file that names columns.
type savedColumns struct {
	Inputs     []offeredColumn `json:"inputs"`
	Target     string          `json:"target"`
	SizeColumn string          `json:"size_column"`
	Family     struct {
		Targets []savedColumns `json:"targets"`
	} `json:"family"`
}

// offeredColumns reads the top of a table, or the description of a model, of which it gives the
// targets or the inputs. It leaves alone a pipe, whose rows would be lost, and is silent on any fault.
func (a *app) offeredColumns(command *cobra.Command, path string, targets bool) (columns []offeredColumn) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || path == "-" || isOpenAs(path, a.stdin) {
		return nil
	}
	file, err := a.open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if modelfile.Sniff(file.Reader) {
		var saved savedColumns
		if modelfile.ReadDescription(file.Reader, &saved) != nil {
			return nil
		}
		return saved.columns(targets)
	}
	const patience = 3 * time.Second // a workbook's sheet is read whole
	ctx, cancel := context.WithTimeout(a.ctx, patience)
	defer cancel()
	o := table.Options{Separator: flagValue(command, "separator"), Header: flagValue(command, "header"), Sheet: flagValue(command, "sheet")}
	o.Skip, _ = strconv.Atoi(flagValue(command, "skip"))
	if stream, err := table.NewStream(ctx, file.rewound(), path, o, table.Layout{}); err == nil {
		for _, name := range stream.Names() {
			columns = append(columns, offeredColumn{Name: name})
		}
	}
	return columns
}

func (s savedColumns) columns(targets bool) (columns []offeredColumn) {
	for _, member := range s.Family.Targets {
		columns = append(columns, member.columns(targets)...)
	}
	if targets {
		return append(columns, offeredColumn{Name: s.Target})
	}
	return append(append(columns, s.Inputs...), offeredColumn{Name: s.SizeColumn})
}

// candidates are the words that the typed one could become, were it to start as they do.
func candidates(columns []offeredColumn, follower, typed string) (words []string) {
	listed := typed[:strings.LastIndex(typed, ",")+1]
	for _, c := range columns {
		switch {
		case c.Name == "":
		case follower == "=" && strings.HasPrefix(typed, c.Name+"="):
			for _, level := range c.Levels {
				words = append(words, typed[:max(len(c.Name), strings.LastIndex(typed, "|"))+1]+level)
			}
		case follower == "=":
			words = append(words, c.Name+"=")
		case follower != ",":
			words = append(words, c.Name)
		case !strings.Contains(","+listed, ","+c.Name+","):
			words = append(words, listed+c.Name)
		}
	}
	return words
}

// offer gives a shell the words that start as typed. Words that could steer a terminal are left out.
//
// Bash quotes a lone word, but puts what several have in common on the line as it is, where the
// next Tab would run a name such as $(command). So a common start that needs quotes is offered
// alone, and once it has been typed the words are only shown.
func offer(words []string, typed string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp
	steers := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, typed) || strings.ContainsFunc(word, steers) })
	if words = slices.Compact(slices.Sorted(slices.Values(words))); len(words) < 2 {
		return words, directive
	}
	common := commonStart(words)
	needsQuotes := func(r rune) bool {
		return r <= unicode.MaxASCII && !unicode.In(r, unicode.Letter, unicode.Digit) && !strings.ContainsRune("_-.,/=+%@", r)
	}
	switch start := strings.TrimSpace(common); {
	case !strings.ContainsFunc(common, needsQuotes):
		return words, directive
	case len(start) > len(typed):
		return []string{start}, directive | cobra.ShellCompDirectiveNoSpace
	}
	var shown []string
	for _, word := range words {
		shown = cobra.AppendActiveHelp(shown, word)
	}
	return shown, directive
}

// commonStart ignores case, as a shell may be set to.
func commonStart(words []string) string {
	common := []rune(words[0])
	for _, word := range words[1:] {
		same, runes := 0, []rune(word)
		for same < min(len(common), len(runes)) && unicode.ToLower(common[same]) == unicode.ToLower(runes[same]) {
			same++
		}
		common = common[:same]
	}
	return string(common)
}
