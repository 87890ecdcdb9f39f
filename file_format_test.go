package ockham_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cli"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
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
	"exposure":  "fit -x income,x -y visits --likelihood negbin --exposure hours",
	"targets":   "fit -x income,x,site -y spend,visits",
	"student":   "fit -x x,site -y stray --likelihood student",
}

// seriesFixtures are forecasters: one with a closure, holidays and drivers, and many, of which the
// newest borrows its weights.
var seriesFixtures = map[string]string{
	"forecast": "forecast testdata/v2/series/shop.csv --holidays DE",
	"many":     "forecast testdata/v2/series/shops.csv --by shop",
}

func command(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := cli.Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); status != 0 {
		t.Fatalf("%v exited %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

func TestSavedFilesPredictAsTheyDid(t *testing.T) {
	for version := 1; version <= modelfile.Version; version++ {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			if checkFixtures(t, version, fixtures, fixtureFolder); version >= 2 {
				checkFixtures(t, version, secondFixtures, secondFixtureFolder)
				checkFixtures(t, version, seriesFixtures, secondFixtureFolder)
			}
		})
	}
}

func checkFixtures(t *testing.T, version int, commands map[string]string, rows string) {
	folder := fmt.Sprint("testdata/v", version)
	toAdd := func(path string) bool {
		_, err := os.Stat(path)
		return *addFixtures && version == modelfile.Version && os.IsNotExist(err)
	}
	for name, line := range commands {
		t.Run(name, func(t *testing.T) {
			model, kept := filepath.Join(folder, name+".ockham"), filepath.Join(folder, name+".csv")
			predict := []string{"predict", model, filepath.Join(rows, "new.csv")}
			save := []string{filepath.Join(rows, "training.csv"), "-o", model}
			if strings.HasPrefix(line, "forecast") { // it keeps its plan
				save, predict = []string{"--save", model}, []string{"forecast", model}
			}
			if toAdd(model) {
				command(t, append(strings.Fields(line), save...)...)
			}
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

func TestTheSecondVersionsFieldsAreInSavedFiles(t *testing.T) {
	var files string
	for name := range secondFixtures {
		files += string(must(os.ReadFile(filepath.Join(secondFixtureFolder, name+".ockham"))))
	}
	shops := must(ockham.LoadMany(t.Context(), filepath.Join(secondFixtureFolder, "many.ockham"), ockham.LoadOptions{}))
	files += string(fileOf(t, shops)) + string(written(t, must(shops.Series(t.Context(), "new")))) + string(must(os.ReadFile(filepath.Join(secondFixtureFolder, "forecast.ockham"))))
	for field := range strings.FieldsSeq("series trimmed plan/x/1 parts recipe timeline member/0/weight_means member/0/stand_ins shift limits low high encoding width flagged hidden log_noise log_ratio widening member/1/stand_ins size_column dispersion freedom family borrows kernels target/1/row_numbers") {
		if !strings.Contains(files, strconv.Quote(field)) {
			t.Errorf("no file has %s", field)
		}
	}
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
