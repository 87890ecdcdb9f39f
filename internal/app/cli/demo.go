package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/examples/data"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// demo is a command to show on one of the embedded data sets.
type demo struct {
	name, about, command, file, flags string
}

var demos = []demo{
	{"forecast", "Monthly airline passengers, 1949 to 1960 (Box and Jenkins, 1976)", "forecast", "airline.csv", "--horizon 12"},
	{"regression", "Diabetes a year on, in 442 patients (Efron and others, 2004)", "fit", "diabetes.csv", "--holdout 20%"},
	{"classification", "Three species of iris (Anderson; Fisher, 1936)", "fit", "iris.csv", "--holdout 30%"},
}

func (a *app) demoCommand() *cobra.Command {
	var names []string
	for _, d := range demos {
		names = append(names, d.name)
	}
	command := &cobra.Command{
		Use:       "demo [" + strings.Join(names, "|") + "]",
		Short:     "See a result on built-in data, before you have a file",
		Example:   "  ockham demo\n  ockham demo regression --plot diabetes.png",
		Args:      cmdline.Arguments(0, "the demo's name"),
		ValidArgs: names,
	}
	plot := command.Flags().String("plot", "", "draw the result in this PNG, SVG or PDF `file`")
	command.RunE = func(_ *cobra.Command, args []string) error {
		name := append(args, names[0])[0]
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no demo %q; %s", name, spelling.Hint(name, names))
		}
		return a.runDemo(demos[slices.Index(names, name)], *plot)
	}
	return command
}

// runDemo runs the real command, with the data set as its standard input.
func (a *app) runDemo(d demo, plot string) error {
	file, err := data.Open(d.file)
	if err != nil {
		return failure{err}
	}
	defer file.Close()
	a.stdin = file
	args := append([]string{d.command, "-", fmt.Sprint("--json=", a.JSON)}, strings.Fields(d.flags)...)
	if plot != "" {
		args = append(args, "--plot", plot)
	}
	a.Say("", d.about+". With the data in a file, this is:", "", fmt.Sprintf("  ockham %s %s %s", d.command, d.file, d.flags), "")
	root := a.rootCommand()
	root.SetArgs(args)
	return root.Execute()
}
