package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

const sixRows = "x,y\n1,1\n2,3\n3,2\n4,5\n5,4\n6,7\n"

func TestAFlagThatCannotApplyIsRefused(t *testing.T) {
	s := newSession(t, map[string]string{"n.csv": sixRows})
	s.text("fit n.csv --basis linear -o m")
	for line, words := range map[string]string{
		"cv n.csv --holdout 20%":                             "cv holds out every row",
		"cv n.csv --folds 1":                                 "2 or more",
		"cv n.csv --backtest --horizon -1":                   "positive",
		"cv n.csv --backtest --group x":                      "give one of them",
		"cv n.csv --budget 5":                                "--kernel auto",
		"path n.csv --prior lasso --kernel rbf":              "unknown flag: --kernel",
		"path n.csv --prior lasso --holdout 20%":             "unknown flag: --holdout",
		"fit n.csv --chains 2":                               "--tune nuts",
		"fit n.csv --tune nuts --draws 0":                    "positive",
		"fit n.csv --budget 5":                               "--kernel auto",
		"forecast n.csv --horizon 1 --kernel rbf --budget 5": "--kernel auto",
		"fit n.csv --restarts -1":                            "0 for none",
		"fit n.csv --restarts 2 --tune none":                 "--restarts has no effect",
		"fit n.csv --restarts 2 --basis linear --prior flat": "--restarts has no effect",
		"forecast n.csv --horizon 1 --restarts 2":            "--restarts has no effect",
		"fit n.csv -y x --target y":                          `"x" and "y"`,
		"predict m n.csv --level 50% --level 80%":            "keep one",
		"weights m --seed 2":                                 "--count",
		"sample m --separator ;":                             "give DATA",
		"components m --skip 1":                              "give DATA",
		"report m -o r.html --header no":                     "give DATA",
		"plot --kernel rbf -o p.svg --kind map":              "give a MODEL",
		"--json plot m -o p.svg":                             "no JSON form",
	} {
		if status, stdout, stderr := s.run("", line); status != cmdline.ExitUsage || !strings.Contains(stderr, words) || stdout != "" {
			t.Errorf("%s exited %d with %q, want %d with %q", line, status, stderr, cmdline.ExitUsage, words)
		}
	}
	for _, line := range []string{
		"fit n.csv -y y -y y --missing a --missing b --restarts 0 --tune none", "forecast n.csv --horizon 1 --budget 2",
		"cv n.csv --backtest --folds 1 --budget 2", "compare n.csv --kernel auto --kernel rbf --budget 2 --restarts 1",
	} {
		s.text(line)
	}
	for line, absent := range map[string]string{"cv": "--holdout", "path": "--chains", "plot": "--json", "fit": "(default 0)"} {
		if strings.Contains(s.text(line+" --help"), absent) {
			t.Errorf("the help of %s has %s", line, absent)
		}
	}
	if help := s.text("path --help") + s.text("plot --help"); strings.Contains(help, "default []") {
		t.Errorf("an empty list is shown as a default in:\n%s", help)
	}
	if got := s.text("__complete fit -y y --engine sta"); !strings.Contains(got, "statespace") {
		t.Errorf("completion gave %q", got)
	}
}

func TestRestartsInTheLibrarysTerms(t *testing.T) {
	for line, want := range map[string]int{"": 0, "--restarts 0": -1, "--restarts 3": 3} {
		command := &cobra.Command{}
		flags := cmdline.AddModelFlags(command)
		if err := command.ParseFlags(strings.Fields(line)); err != nil {
			t.Fatal(err)
		}
		if err := flags.Read(); err != nil || flags.Options.Restarts != want {
			t.Errorf("%q gave %d (%v), want %d", line, flags.Options.Restarts, err, want)
		}
	}
}

func TestSlopesHaveDistinctNames(t *testing.T) {
	s := newSession(t, map[string]string{"d.csv": "x,x_sd,y\n1,2,1\n2,1,3\n3,4,2\n"})
	s.text("fit d.csv --basis linear -o m")
	want := strings.Fields("slope_x slope_x_sd slope_x_sd_input slope_x_sd_input_sd")
	if names := s.csv("predict m d.csv --slopes")[0]; !slices.Equal(names[len(names)-4:], want) {
		t.Errorf("got %q, want them to end in %q", names, want)
	}
}

func TestPathMarksItsBestStep(t *testing.T) {
	rows := newSession(t, map[string]string{"n.csv": sixRows}).json("path n.csv --prior ridge --lambdas 1000,0.1,100")["rows"].([]any)
	for _, row := range rows {
		if step := row.(map[string]any); (step["best"] == 1.0) != (step["lambda"] == 0.1) || len(rows) != 3 {
			t.Errorf("got %v", rows)
		}
	}
}
