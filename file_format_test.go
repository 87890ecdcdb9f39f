package ockham_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cli"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/kernel"
)

var addFixtures = flag.Bool("add-fixtures", false, "write the model files and predictions that the newest version lacks")

// A fixture's rows are in the folder of the first version that could hold it.
const fixtureFolder, secondFixtureFolder = "testdata/v1", "testdata/v2"

// fixtures has, for each kept model file, the command that once wrote it. They
// stand for the files that users hold, so none may be replaced or removed.
var fixtures = map[string]string{
	"exact":                "fit -x x -y number --engine exact --holdout 15%",
	"weights":              "fit -x x,site -y number --basis polynomial(degree=2) --prior ard",
	"least-squares":        "fit -x x,site -y number --basis linear --prior flat",
	"lasso":                "fit -x x -y number --basis gaussian(count=6) --prior lasso",
	"fourier-wavelet":      "fit -x x -y number --basis fourier+wavelet",
	"statespace":           "fit -x month -y sales --engine statespace --kernel matern32+periodic(period=fixed(0.5y))",
	"sparse":               "fit -x x,site -y number --engine sparse(inducing=8)",
	"vecchia":              "fit -x x,month -y number --engine vecchia(neighbors=3)",
	"laplace":              "fit -x x,site -y answer --engine laplace",
	"laplace-basis":        "fit -x x,site -y answer --basis polynomial(degree=2)",
	"softmax":              "fit -x x -y grade --likelihood softmax",
	"softmax-basis":        "fit -x x -y grade --basis linear",
	"ep":                   "fit -x x,site -y answer --engine ep",
	"sparse-classes":       "fit -x x -y answer --engine sparse(inducing=8)",
	"one-vs-rest":          "fit -x x -y grade --engine one-vs-rest(over=laplace)",
	"calibrated":           "fit -x x,site -y grade",
	"generative":           "fit -x x,site -y grade --engine generative",
	"counts":               "fit -x x,site -y count --likelihood poisson",
	"mixture":              "compare -x x -y number --kernel rbf --kernel matern32 --kernel rq --basis polynomial(degree=3)",
	"nuts":                 "fit -x x -y number --tune nuts --chains 1 --draws 20",
	"moving-average":       "fit -x month -y sales --mean moving-average(window=5)",
	"categories-and-dates": "fit -x month,site,x -y number --mean linear",
	"log-and-known-noise":  "fit -x month -y sales --transform log --noise-column error --kernel linear+rbf*periodic(period=fixed(0.5y))+white",
}

// secondFixtures have the fields that version 2 added.
var secondFixtures = map[string]string{
	"automatic": "fit -x income,x,site -y spend",
	"factor":    "fit -x x -y stray --kernel matern32 --holdout 85% --keep-factor",
	"logarithm": "fit -x x,site -y income",
	"exposure":  "fit -x income,x -y visits --likelihood negbin --exposure hours",
	"targets":   "fit -x income,x,site -y spend,visits",
	"student":   "fit -x x,site -y stray --likelihood student",
}

// stepFixtures have the rest of version 2. Each has the commands that wrote it, and last the one whose
// output is kept. MODEL is its file, and DATA the folder of the rows.
var stepFixtures = map[string][]string{
	"forecast": {"forecast DATA/series/shop.csv --holidays DE --events DATA/series/events.csv --save MODEL", "forecast MODEL"},
	"many":     {"forecast DATA/series/shops.csv --by shop --save MODEL", "forecast MODEL"}, // the newest shop borrows
	"many-holdout": {
		"forecast DATA/series/branches.csv --by shop --noise-column error --horizon 2 --holdout 20% --kernel matern32 --restarts 1 --tune nuts --chains 1 --draws 20 --save MODEL",
		"forecast MODEL --horizon 2",
	},
	"many-updated": {
		"forecast DATA/series/branches.csv --by shop -x month --horizon 2 --save MODEL",
		"update MODEL DATA/series/branches.csv --window 1y -o MODEL", "forecast MODEL --horizon 2",
	},
	"resampled": {
		"forecast DATA/series/months.csv --horizon 2 --every quarter --exclude 2023-05..2023-06 --seed 7 --budget 30 --save MODEL",
		"update MODEL DATA/series/months.csv --window 2y -o MODEL", "forecast MODEL --horizon 2",
	},
	"weeks":            {"forecast DATA/series/weeks.csv --horizon 2 --kernel matern32 --save MODEL", "forecast MODEL --horizon 2"},
	"local-clock":      {"forecast DATA/series/hours.csv --horizon 2 --kernel periodic(period=fixed(1d)) --save MODEL", "forecast MODEL --horizon 2"},
	"units":            {"fit DATA/series/meter.csv -y flow,level --missing -99 --kernel matern32 -o MODEL", "predict MODEL DATA/series/meter.csv"},
	"exposure-holdout": {"fit DATA/training.csv -x x -y visits --likelihood poisson --exposure hours --holdout 80% -o MODEL", "predict MODEL DATA/new.csv"},
	"crowded":          {"fit DATA/sites.csv -x x,site -y number -o MODEL", "predict MODEL --grid x=2 --grid site=k1|k2"},
	"crowded-classes":  {"fit DATA/sites.csv -x x,site -y grade -o MODEL", "predict MODEL --grid x=2 --grid site=k1|k2"},
}

func command(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := cli.Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); status != 0 {
		t.Fatalf("%v exited %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

// fitAndPredict puts fixtures of one command in the form of stepFixtures.
func fitAndPredict(commands map[string]string) map[string][]string {
	steps := map[string][]string{}
	for name, line := range commands {
		steps[name] = []string{line + " DATA/training.csv -o MODEL", "predict MODEL DATA/new.csv"}
	}
	return steps
}

func TestSavedFilesPredictAsTheyDid(t *testing.T) {
	for version := 1; version <= modelfile.Version; version++ {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			if checkFixtures(t, version, fitAndPredict(fixtures), fixtureFolder); version >= 2 {
				checkFixtures(t, version, fitAndPredict(secondFixtures), secondFixtureFolder)
				checkFixtures(t, version, stepFixtures, secondFixtureFolder)
			}
		})
	}
}

func toAdd(path string) bool {
	_, err := os.Stat(path)
	return *addFixtures && strings.Contains(path, fmt.Sprint("v", modelfile.Version)) && os.IsNotExist(err)
}

func checkFixtures(t *testing.T, version int, commands map[string][]string, rows string) {
	folder := fmt.Sprint("testdata/v", version)
	for name, lines := range commands {
		t.Run(name, func(t *testing.T) {
			model, kept := filepath.Join(folder, name+".ockham"), filepath.Join(folder, name+".csv")
			steps, last := strings.NewReplacer("MODEL", model, "DATA", rows), len(lines)-1
			if toAdd(model) {
				for _, line := range lines[:last] {
					command(t, strings.Fields(steps.Replace(line))...)
				}
			}
			predict := strings.Fields(steps.Replace(lines[last]))
			if toAdd(kept) {
				command(t, append(predict, "-o", kept)...)
			}
			if !strings.HasPrefix(string(must(os.ReadFile(model))), fmt.Sprintln("ockham-model", version)) {
				t.Error("the file is of another version")
			}
			var corrected []string
			if version == 1 && name == "least-squares" {
				corrected = []string{"lower", "upper"} // they were normal, and are Student's
			}
			samePredictions(t, command(t, predict...), string(must(os.ReadFile(kept))), corrected...)
		})
	}
}

// samePredictions allows for further columns, and for another processor's rounding.
func samePredictions(t *testing.T, gotText, wantText string, skipped ...string) {
	t.Helper()
	got, want := must(csv.NewReader(strings.NewReader(gotText)).ReadAll()), must(csv.NewReader(strings.NewReader(wantText)).ReadAll())
	if len(got) != len(want) || len(want) < 2 {
		t.Fatalf("there are %d rows, want %d", len(got), len(want))
	}
	for k, name := range want[0] {
		d := slices.Index(got[0], name)
		if d < 0 {
			t.Fatalf("the column %s is gone", name)
		}
		for i := 1; i < len(want) && !slices.Contains(skipped, name); i++ {
			if number, err := strconv.ParseFloat(want[i][k], 64); err == nil {
				near(t, name, []float64{must(strconv.ParseFloat(got[i][d], 64))}, []float64{number}, 1e-7)
			} else if got[i][d] != want[i][k] {
				t.Errorf("%s is %q in row %d, want %q", name, got[i][d], i, want[i][k])
			}
		}
	}
}

// The command cannot write a kernel of your own, nor load one.
func TestSavedFilesWithAKernelOfYourOwn(t *testing.T) {
	path := filepath.Join(secondFixtureFolder, "own.ockham")
	bell := kernel.Definition{Name: "bell", Func: func(a, b, _ []float64) float64 { return math.Exp(-(a[0] - b[0]) * (a[0] - b[0]) / 2) }}
	data, model := ockham.Data{X: column(1, 2, 3, 4, 5), Y: []float64{1, 3, 2, 2, 0}, NoiseSD: []float64{1, 2, 1, 2, 1}}, asGiven("rbf(length=1, scale=2)", 0.5, ockham.MeanZero)
	if own := model; toAdd(path) {
		own.Kernel = kernel.Custom(bell, kernel.Own{Scale: kernel.Fixed(2)})
		if err := must(ockham.Fit(t.Context(), own, data, ockham.Options{Holdout: 0.2})).Save(path); err != nil {
			t.Fatal(err)
		}
	}
	loaded := must(ockham.Load(t.Context(), path, ockham.LoadOptions{Kernels: []kernel.Definition{bell}}))
	near(t, "upper", predicted(t, loaded, data.X).Upper, predicted(t, fitted(t, model, loaded.Training()), data.X).Upper, 1e-9)
}

func TestEveryEngineHasASavedFile(t *testing.T) {
	paths, have := must(filepath.Glob(filepath.Join(fixtureFolder, "*.ockham"))), []string{"auto"}
	if len(paths) != len(fixtures) {
		t.Errorf("there are %d model files for %d fixtures", len(paths), len(fixtures))
	}
	for _, path := range paths {
		name, _, _ := strings.Cut(string(must(ockham.Load(t.Context(), path, ockham.LoadOptions{})).Summary().Engine), "(")
		have = append(have, name)
	}
	_, known, _ := strings.Cut(ockham.Model{Engine: "qqqqqq"}.Validate().Error(), "choose from: ")
	known, _, _ = strings.Cut(known, "\n")
	for name := range strings.SplitSeq(known, ", ") {
		if !slices.Contains(have, name) {
			t.Errorf("engine %q has no model file; add it to the fixtures, and run the tests with -add-fixtures", name)
		}
	}
}
