package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Finish gives a root that has all its commands the help, the completion and the errors of
// usage, in place of cobra's own.
func Finish(root *cobra.Command) {
	root.SilenceErrors, root.SilenceUsage, root.Args = true, true, unknownCommand
	if !root.Runnable() { // or its arguments would not be checked
		root.RunE = func(*cobra.Command, []string) error { return root.Help() }
	}
	root.SetFlagErrorFunc(explainFlag)
	root.SetHelpCommand(helpCommand(root))
	root.SetCompletionCommandGroupID(lastJob(root))
	root.SetHelpFunc(func(command *cobra.Command, _ []string) { fmt.Fprint(command.OutOrStdout(), help(command, false)) })
	for _, command := range root.Commands() {
		command.Flags().SortFlags = false
		completeValues(command)
		keepValues(command)
		command.PreRunE = func(*cobra.Command, []string) error { return cmp.Or(refuseRepeats(command), requireOutput(command)) }
	}
}

// Execute runs a command line, and returns the command that it names.
func Execute(root *cobra.Command, args []string) (*cobra.Command, error) {
	// The parser would take -output=x for -o with the value "utput=x".
	command, _, _ := root.Find(args)
	command.InitDefaultHelpFlag()
	for _, arg := range args {
		flag, _, _ := strings.Cut(arg, "=")
		if flag == "--" {
			break
		}
		if name, dashed := strings.CutPrefix(flag, "-"); dashed && command.Flags().Lookup(name) != nil {
			return command, unknownFlag(command, "-", name)
		}
	}
	root.SetArgs(append([]string{}, args...)) // never nil, which would mean os.Args
	return root.ExecuteC()
}

// Arguments wants the named files, of which the last few may be optional. A last name that
// ends in "..." stands for any number.
func Arguments(required int, names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < required:
			return fmt.Errorf("%s is missing; the form is: %s", strings.TrimSuffix(names[len(args)], "..."), command.UseLine())
		case len(args) > len(names) && !strings.HasSuffix(names[len(names)-1], "..."):
			return fmt.Errorf("unexpected argument %q; the form is: %s, with quotes around any value that has spaces", args[len(names)], command.UseLine())
		case len(args) == 2 && args[0] == "-" && args[1] == "-":
			return errors.New("only one file can be standard input; name the other")
		}
		return nil
	}
}

// requireOutput holds a command to its form. Cobra's required flags would be offered by the
// shell in place of all files and other flags.
func requireOutput(command *cobra.Command) error {
	if strings.Contains(command.Use, " -o ") && !command.Flags().Changed("output") {
		return Usagef("-o is missing; the form is: %s", command.UseLine())
	}
	return nil
}

func commandNames(root *cobra.Command) (names []string) {
	for _, command := range root.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	return names
}

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	meant, ok := spelling.Nearest(args[0], append(commandNames(root), "--version"))
	for _, command := range root.Commands() {
		if slices.Contains(command.SuggestFor, strings.ToLower(args[0])) {
			meant, ok = command.Name(), true
		}
	}
	if ok {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], meant)
	}
	return fmt.Errorf("unknown command %q; start with one such as %s", args[0], strings.Join(commandNames(root)[:3], ", "))
}

// explainFlag words what the parser of flags has refused.
func explainFlag(command *cobra.Command, err error) error {
	if args := command.Flags().Args(); !command.HasParent() && len(args) > 0 {
		return unknownCommand(command, args)
	}
	if e, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if letters := e.GetSpecifiedShortnames(); letters != "" {
			return unknownFlag(command, "-", letters)
		}
		return unknownFlag(command, "--", e.GetSpecifiedName())
	}
	if e, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return unknownFlag(command, "", e.GetSpecifiedFlag())
	}
	if e, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		_, usage := pflag.UnquoteUsage(e.GetFlag())
		return fmt.Errorf("--%s needs a value: %s", e.GetFlag().Name, usage)
	}
	if e, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s is %q; %s", e.GetFlag().Name, e.GetValue(), cureForValue(e.GetFlag(), e.Unwrap()))
	}
	return err
}

func cureForValue(f *pflag.Flag, cause error) string {
	if _, ours := errors.AsType[UsageError](cause); ours {
		return cause.Error()
	}
	if errors.Is(cause, strconv.ErrRange) {
		return "give a smaller number"
	}
	return cmp.Or(map[string]string{
		"bool":         "it takes no value, so give the flag alone",
		"int":          "give a whole number",
		"uint64":       "give a whole number, 0 or more",
		"float64":      "give a number, such as 2.5",
		"float64Slice": "give numbers between commas, as in 0.5,2",
		"stringSlice":  "give values between commas, and close any quotes",
	}[f.Value.Type()], "give another value")
}

func unknownFlag(command *cobra.Command, dashes, name string) error {
	unknown := "unknown flag: " + dashes + name
	if lacks := withoutFlags[command.Name()]; slices.Contains(lacks.names, name) {
		return fmt.Errorf("%s; %s %s, so leave the flag out", unknown, command.Name(), lacks.reason)
	}
	names := []string{"help"}
	for _, f := range visibleFlags(command) {
		names = append(names, f.Name)
		if strings.EqualFold(f.Shorthand, name) && dashes+name != "-"+f.Shorthand {
			return fmt.Errorf("%s; did you mean %q?", unknown, "-"+f.Shorthand)
		}
	}
	if _, err := strconv.ParseFloat(name, 64); err == nil && dashes == "-" {
		return fmt.Errorf("%s; a negative number belongs straight after its flag", unknown)
	}
	var owners []string
	for _, other := range command.Root().Commands() {
		if slices.ContainsFunc(visibleFlags(other), func(f *pflag.Flag) bool { return f.Name == name || f.Shorthand == name }) {
			owners = append(owners, other.Name())
		}
	}
	if owners != nil && !slices.Contains(names, name) {
		return fmt.Errorf("%s; it is for %s", unknown, words.List(owners))
	}
	if meant, ok := spelling.Nearest(strings.Trim(name, "-"), names); ok {
		return fmt.Errorf("%s; did you mean %q?", unknown, "--"+meant)
	}
	return fmt.Errorf("%s; the help lists those that there are", unknown)
}

// Lines is an error as a command prints it.
func Lines(err error) (lines []string) {
	text := err.Error()
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		text = strings.Replace(text, e.Error(), fmt.Sprintf("cannot %s %s: %v", e.Op, e.Path, e.Err), 1)
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
