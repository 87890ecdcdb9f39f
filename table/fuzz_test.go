package table_test

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/table"
)

// FuzzTable reads any file in each way that a Table offers.
func FuzzTable(f *testing.F) {
	for _, seed := range []string{
		"shop,day,promo,y\na,2024-01-30,1,3\nb,2024-02-06,0,5\na,2024-02-13,,4\na,2024-02-20,1,\n", "year;month;y\n2023;Dec;1,5\n2024;Jan;2\n",
		"from,to,event\n2024-03-02,2024-03-04,fair\n2024-05-01,,match\n", "run,heat,y\n1,20,failed\n2,30,\n3,40,2\n", "week,y\n202352,1\n202401,2\n",
	} {
		f.Add(seed)
	}
	for _, name := range []string{"polars", "duckdb", "pandas-date-index"} {
		content, err := os.ReadFile("../internal/text/tabular/testdata/parquet/" + name + ".parquet")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content))
	}
	f.Fuzz(func(t *testing.T, content string) {
		check := func(d dataset.Data, err error) {
			if _, kind := errors.AsType[ockham.Error](err); err != nil && (!kind || strings.ContainsAny(err.Error(), "\x00\x1b\r")) {
				t.Errorf("the error %q has no kind, or a control character", err)
			}
			for j := 0; err == nil && j < len(d.Inputs); j++ {
				if x := mat.Col(nil, j, d.X); slices.ContainsFunc(x, func(v float64) bool { return math.IsInf(v, 0) }) || d.Targets == nil && len(x) != len(d.Y)+len(d.Labels) {
					t.Errorf("an input is %v, for the targets %v %v", x, d.Y, d.Labels)
				}
			}
		}
		file, err := table.Read(t.Context(), strings.NewReader(content), "f", table.Options{})
		if check(dataset.Data{}, err); err != nil {
			return
		}
		for _, s := range []table.Selection{{Gaps: true}, {Target: "2,3"}} {
			d, _, err := file.Data(s)
			check(d, err)
		}
		for _, s := range []table.Selection{{Plan: true}, {By: []string{"1"}, Resampling: dataset.Resampling{Every: "month"}}} {
			d, _, _, err := file.Series(s)
			check(d, err)
		}
		_, _, err = file.Events()
		check(dataset.Data{}, err)
		_, _, err = file.Runs(table.Selection{}, []string{""}, nil)
		check(dataset.Data{}, err)
	})
}
