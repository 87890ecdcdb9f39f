package command

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/distributed/internal/pipeline"
	"github.com/ockham-gp/ockham/distributed/internal/prismtest"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/base/promise"
)

func TestMain(m *testing.M) {
	ServeIfWorker(os.Args[1:])
	os.Exit(prismtest.Main(m))
}

func run(t *testing.T, line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = Run(t.Context(), strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

// enterFolder moves to a folder whose a.csv has a line of slope 2 and one bad row.
func enterFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "y,x\n"
	for i := range 1500 {
		text += fmt.Sprintf("%d,%d\n", 2*i+i%3, i)
	}
	if err := os.WriteFile("a.csv", []byte(text+"1,1o\n3,1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFitThenPredict(t *testing.T) {
	enterFolder(t)
	status, stdout, stderr := run(t, "fit *.csv -y y --basis linear --sample 100 --part-mb 0.005 -o m --json --job_name=mine")
	var summary ockham.Summary
	if err := json.Unmarshal([]byte(stdout), &summary); status != cmdline.ExitDone || err != nil {
		t.Fatal(status, err, stderr)
	}
	if slope := summary.Weights[1].Mean; summary.Rows != 1501 || slope < 1.999 || slope > 2.001 || !strings.Contains(stderr, "a.csv: line 1502") {
		t.Errorf("got a slope of %g from %d rows, and %s", slope, summary.Rows, stderr)
	}
	named := false
	if flag.Visit(func(f *flag.Flag) { named = named || f.Name == "job_name" && f.Value.String() == "mine" }); !named {
		t.Error("Beam was not told of its flag")
	}
	status, stdout, stderr = run(t, "predict m a.csv -o out --json")
	var report pipeline.Report
	if err := json.Unmarshal([]byte(stdout), &report); status != cmdline.ExitDone || err != nil || report.Used != 1501 || report.Bad != 1 {
		t.Error(status, err, stdout, stderr)
	}
	if status, _, stderr = run(t, "predict m a.csv -o strict --max-bad 0"); status != cmdline.ExitFailed || !strings.Contains(stderr, "1 of 1502 rows are bad") {
		t.Error(status, stderr)
	}
}

func TestPredictCountsOfTheirOwnSize(t *testing.T) {
	t.Chdir(t.TempDir())
	data := ockham.Data{X: mat.NewVecDense(3, []float64{1, 2, 3}), Y: []float64{3000, 6000, 3000}, Size: []float64{1000, 2000, 1000}}
	p, err := ockham.Fit(t.Context(), ockham.Model{Likelihood: ockham.Poisson}, data, ockham.Options{})
	if err == nil {
		err = cmp.Or(p.Save("m"), os.WriteFile("a.csv", []byte("x1,size\n2,0\n2,100\n"), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	status, _, stderr := run(t, "predict m a.csv -o out --max-bad 60%")
	parts, _ := filepath.Glob("out/part*")
	if status != cmdline.ExitDone || len(parts) != 1 || !strings.Contains(stderr, "line 2") {
		t.Fatal(status, parts, stderr)
	}
	if text, _ := os.ReadFile(parts[0]); !regexp.MustCompile(`\n2,100,(29\d|30\d)\.`).Match(text) {
		t.Errorf("a rate of 3 gives %s", text)
	}
}

// On a cluster a worker shares no memory with the command. The script stands in
// for the boot program of Beam's container.
func TestWorkerInAnotherProcess(t *testing.T) {
	enterFolder(t)
	self, err := os.Executable()
	script := fmt.Sprintf(`#!/bin/sh
touch started
exec '%s' --worker=true "$(echo "$1" | tr -d "'")" --logging_endpoint="${2#*=}" --control_endpoint="${2#*=}" >/dev/null 2>&1
`, self)
	if err := cmp.Or(err, os.WriteFile("boot", []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	const fit = "fit a.csv -y y --engine sparse(inducing=10) --restarts 0 --sample 50 --part-mb 0.005 -o m "
	_, want, _ := run(t, fit)
	defer func() {
		*jobopts.EnvironmentType, *jobopts.EnvironmentConfig, *jobopts.WorkerBinary = "loopback", "", ""
	}()
	status, got, stderr := run(t, fit+`--environment_type=process --environment_config={"command":"./boot"} --worker_binary=boot`)
	if _, err := os.Stat("started"); err != nil || status != cmdline.ExitDone || got != want {
		t.Errorf("got status %d, %v, %s%s, want %s", status, err, stderr, got, want)
	}
}

// The predictions' fields and the summary are the ockham command's, and are
// recorded with it.
func TestTheCommandIsAsPromised(t *testing.T) {
	current := []string{"bad rows have " + strings.Join(pipeline.BadRowFields, ",")}
	for _, command := range new(app).rootCommand().Commands() {
		current = append(current, command.Name())
		record := func(f *pflag.Flag) {
			if f.Hidden { // Beam's own, or refused
				return
			}
			if current = append(current, fmt.Sprintf("%s --%s %s", command.Name(), f.Name, f.Value.Type())); f.Shorthand != "" {
				current = append(current, fmt.Sprintf("%s -%s is --%s", command.Name(), f.Shorthand, f.Name))
			}
		}
		command.LocalFlags().VisitAll(record)
		command.InheritedFlags().VisitAll(record)
	}
	for _, object := range []reflect.Type{reflect.TypeFor[pipeline.Report](), reflect.TypeFor[pipeline.Remark]()} {
		for field := range object.Fields() {
			current = append(current, fmt.Sprintf("report.json: a %s has %s", strings.ToLower(object.Name()), field.Tag.Get("json")))
		}
	}
	promise.Check(t, "../../../api/beam.txt", current)
}

func TestTheEmbeddedRunnerMustBeWaitedFor(t *testing.T) {
	defer func(started string) { *jobopts.Endpoint, *jobopts.Async = started, false }(*jobopts.Endpoint)
	if status, _, stderr := run(t, "fit a -o m --async --endpoint="); status != cmdline.ExitUsage || !strings.Contains(stderr, "--async") {
		t.Error(status, stderr)
	}
}

func TestMisuse(t *testing.T) {
	for line, words := range map[string]string{
		"fit a":                                   "-o is missing",
		"fit a -o -":                              "standard output",
		"fit a -o m --engine exact":               "weights and sparse",
		"fit a -o m --likelihood poisson":         "only regression",
		"fit a -o m --basis linear --prior lasso": "penalties",
		"fit a -o m --kernel auto":                "search",
		"fit a -o m --tune nuts":                  "--tune",
		"fit a -o m --mean moving-average":        "moving average",
		"fit a -o m --holdout 0.1":                "--holdout",
		"fit a -o m --sample 0":                   "--sample",
		"predict m a -o p --max-bad 7":            "--max-bad",
		"predict m a -o p --part-mb NaN":          "--part-mb",
		"predict m a -o p --decimal x":            "--decimal",
		"fti":                                     "fit",
	} {
		if status, _, stderr := run(t, line); status != cmdline.ExitUsage || !strings.Contains(stderr, words) {
			t.Errorf("%s: got status %d and %q, want a mention of %q", line, status, stderr, words)
		}
	}
}
