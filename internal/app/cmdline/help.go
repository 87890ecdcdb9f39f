package cmdline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A command's --help fits a screen: its first paragraph, its first examples, its common
// flags and the names of the others. "help COMMAND" has everything.
const helpWidth, briefExamples = 80, 2

// topic is a purpose that flags share.
type topic struct {
	heading, flags string
	// common flags are always described. Others are if the command's form or an example has them.
	common bool
}

// topics are in the order of the help. The first takes any flag that no other lists.
var topics = []topic{
	{"Flags", "", true},
	{"Columns", "target inputs drop by categorical classify noise-column exposure trials", false},
	{"Time", "every aggregate exclude holidays events", false},
	{"Model", "kernel basis prior mean noise likelihood transform bounds engine", false},
	{"Fitting", "holdout tune restarts budget chains draws seed keep-factor", false},
	{"Uncertainty", "level quantiles above below", false},
	{"Reading a table", "missing separator decimal header skip sheet date-format", false},
	{"Output", "output save plot json version", true},
}

func topicOf(f *pflag.Flag) int {
	return max(0, slices.IndexFunc(topics, func(t topic) bool { return slices.Contains(strings.Fields(t.flags), f.Name) }))
}

func init() { cobra.EnableCommandSorting = false } // the help has them in order of use

// AddJob adds commands that the help lists under one heading.
func AddJob(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading})
	for _, command := range commands {
		command.GroupID = heading
	}
	root.AddCommand(commands...)
}

// lastJob is the heading that cobra's own commands join.
func lastJob(root *cobra.Command) string {
	if groups := root.Groups(); len(groups) > 0 {
		return groups[len(groups)-1].ID
	}
	return ""
}

func helpCommand(root *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use:       "help [COMMAND]",
		GroupID:   lastJob(root),
		Short:     "Explain a command and all its flags",
		ValidArgs: commandNames(root),
		RunE: func(_ *cobra.Command, args []string) error {
			command, rest, _ := root.Find(args)
			if command == root && len(rest) > 0 {
				return unknownCommand(root, rest)
			}
			_, err := fmt.Fprint(root.OutOrStdout(), help(command, true))
			return err
		},
	}
}

func help(command *cobra.Command, whole bool) string {
	about, examples := strings.TrimSpace(cmp.Or(command.Long, command.Short+".")), slices.Collect(strings.Lines(command.Example+"\n"))
	var described []*pflag.Flag
	var named []string
	for _, f := range visibleFlags(command) {
		if whole || isCommon(command, f) {
			described = append(described, f)
		} else {
			named = append(named, "--"+f.Name)
		}
	}
	if named != nil {
		about, examples = firstParagraph(about), examples[:min(len(examples), briefExamples)]
	}
	sections := []string{about + "\n", "Usage: " + command.UseLine() + "\n"}
	if command.Example != "" {
		sections[1] += "Examples:\n" + strings.Join(examples, "")
	}
	sections = append(sections, listCommands(command), listFlags(described))
	if named != nil {
		full := strings.Replace(command.CommandPath(), " ", " help ", 1)
		sections = append(sections, fmt.Sprintf("'%s' says more, and explains the other flags:\n%s", full, wrap("  ", strings.Join(named, " "))))
	}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
}

// firstParagraph includes any list that it introduces.
func firstParagraph(text string) string {
	first, rest, _ := strings.Cut(text, "\n\n")
	if strings.HasSuffix(first, ":") {
		return first + "\n\n" + firstParagraph(rest)
	}
	return first
}

// visibleFlags are in order of topic. A reader of the help needs no word on --help.
func visibleFlags(command *cobra.Command) (flags []*pflag.Flag) {
	command.InitDefaultVersionFlag()
	add := func(f *pflag.Flag) {
		if !f.Hidden && f.Name != "help" {
			flags = append(flags, f)
		}
	}
	command.LocalFlags().VisitAll(add)
	command.InheritedFlags().VisitAll(add)
	slices.SortStableFunc(flags, func(a, b *pflag.Flag) int { return topicOf(a) - topicOf(b) })
	return flags
}

func isCommon(command *cobra.Command, f *pflag.Flag) bool {
	shown := strings.Fields(command.Use + " " + command.Example)
	return topics[topicOf(f)].common || slices.Contains(shown, "--"+f.Name) || f.Shorthand != "" && slices.Contains(shown, "-"+f.Shorthand)
}

func listCommands(parent *cobra.Command) string {
	var b strings.Builder
	var heading string
	for _, command := range parent.Commands() {
		if command.Hidden {
			continue
		}
		if own := cmp.Or(command.GroupID, "Commands"); own != heading {
			heading = own
			b.WriteString(heading + ":\n")
		}
		b.WriteString(wrap(fmt.Sprintf("  %-12s", command.Name()), command.Short))
	}
	return b.String()
}

func listFlags(flags []*pflag.Flag) string {
	var width int
	for _, f := range flags {
		width = max(width, len(form(f)))
	}
	var b strings.Builder
	for i, f := range flags {
		if i == 0 || topicOf(f) != topicOf(flags[i-1]) {
			b.WriteString(topics[topicOf(f)].heading + ":\n")
		}
		_, usage := pflag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
			usage += " (default: " + f.DefValue + ")"
		}
		b.WriteString(wrap(fmt.Sprintf("  %-*s  ", width, form(f)), usage))
	}
	return b.String()
}

// form is a flag as it is typed, such as "-y, --target COLUMN".
func form(f *pflag.Flag) string {
	text := "--" + f.Name
	if f.Shorthand != "" {
		text = "-" + f.Shorthand + ", " + text
	}
	switch value := strings.ToUpper(placeholder(f)); {
	case value == "":
		return text
	case f.NoOptDefVal != "":
		return text + "[=" + value + "]"
	default:
		return text + " " + value
	}
}

// placeholder is the word in backquotes that stands for a flag's value. A switch has none.
func placeholder(f *pflag.Flag) string {
	name, usage := pflag.UnquoteUsage(f)
	if name != "" && usage == f.Usage { // it is the name of a type
		return "value"
	}
	return name
}

// wrap breaks text into lines that follow the start, and are indented as far.
func wrap(start, text string) string {
	var done string
	line, indent := start, strings.Repeat(" ", len(start))
	for word := range strings.FieldsSeq(text) {
		if len(line) > len(indent) && utf8.RuneCountInString(line+word) > helpWidth {
			done, line = done+strings.TrimRight(line, " ")+"\n", indent
		}
		line += word + " "
	}
	return done + strings.TrimRight(line, " ") + "\n"
}
