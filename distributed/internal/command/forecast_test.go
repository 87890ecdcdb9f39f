package command

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/table"
)

// forecasts returns the rows of a folder's parts in order of key, and counts the parts.
func forecasts(t *testing.T, folder string) (rows [][]string, parts int) {
	paths, _ := filepath.Glob(folder + "/part-*")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		own, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, own[1:]...)
	}
	slices.SortFunc(rows, slices.Compare)
	return rows, len(paths)
}

func TestForecastByKey(t *testing.T) {
	const header, shops = "shop,date,sales\n", 6
	t.Chdir(t.TempDir())
	var years [2]string // so that every series is in both files
	for month := range 24 {
		for shop := range shops {
			years[month/12] += fmt.Sprintf("s%d,%d-%02d,%.2f\n", shop, 2022+month/12, 1+month%12, float64(100*(shop+1))+math.Sin(float64(month*month+shop)))
		}
	}
	write := func(name, rows string) error { return os.WriteFile(name, []byte(header+rows), 0o600) }
	if err := cmp.Or(write("y1.csv", years[0]), write("y2.csv", years[1]), write("bad.csv", "s1,2021-11,7\ns1,2021-12,1o\n")); err != nil {
		t.Fatal(err)
	}
	whole, _ := table.Read(t.Context(), strings.NewReader(header+years[0]+years[1]), "all", table.Options{})
	data, _, _, _ := whole.Series(table.Selection{By: []string{"shop"}})
	m, err := ockham.FitMany(t.Context(), ockham.Model{}, data, []string{"shop"}, ockham.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want, _ := m.Forecast(t.Context(), 1, ockham.PredictOptions{})
	// One group is the library's own fit. Several share less, and a month's total is its one step.
	for folder, c := range map[string]struct {
		flags     string
		tolerance float64
	}{"one": {"", 0}, "several": {" --part-mb 0.001 --totals month", 0.01}} {
		if status, _, stderr := run(t, "forecast y*.csv --by shop --horizon 1 -o "+folder+c.flags); status != cmdline.ExitDone || !strings.Contains(stderr, "rows used: 144") {
			t.Fatal(status, stderr)
		}
		rows, parts := forecasts(t, folder)
		if len(rows) != shops || (parts > 1) != (folder == "several") {
			t.Fatalf("%s: got %v in %d parts", folder, rows, parts)
		}
		for i, row := range rows {
			if mean, _ := strconv.ParseFloat(row[2], 64); row[1] != "2024-01" || math.Abs(mean/want.Mean[i]-1) > c.tolerance {
				t.Errorf("%s: got %v; want %g", folder, row, want.Mean[i])
			}
		}
	}
	if status, _, stderr := run(t, "forecast *.csv --by shop --horizon 1 -o bad"); status != cmdline.ExitFailed || !strings.Contains(stderr, "line 3 of bad.csv") {
		t.Error(status, stderr)
	}
	if status, _, stderr := run(t, "forecast y1.csv --horizon 1 -o none"); status != cmdline.ExitUsage || !strings.Contains(stderr, "--by") {
		t.Error(status, stderr)
	}
}
