package pipeline

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/ockham-gp/ockham"
)

func TestParquetGivesWhatCSVDoes(t *testing.T) {
	type record struct {
		A    float64 `parquet:"a"`
		B    float64 `parquet:"b"`
		Site string  `parquet:"site"`
		Y    float64 `parquet:"y"`
	}
	text := header + strings.Join(records(1000, 1), "")
	number := func(cell string) float64 { return must(strconv.ParseFloat(cell, 64)) }
	var rows []record
	for _, cells := range must(csv.NewReader(strings.NewReader(text)).ReadAll())[1:] {
		rows = append(rows, record{number(cells[0]), number(cells[1]), cells[2], number(cells[3])})
	}
	want := must(ockham.Fit(t.Context(), line, dataOf(t, text), ockham.Options{}))
	everywhere(t, func(t *testing.T, folder string) {
		path := folder + "/a.parquet"
		if err := write(t.Context(), path, func(w io.Writer) error { return parquet.Write(w, rows, parquet.MaxRowsPerRowGroup(150)) }); err != nil {
			t.Fatal(err)
		}
		fit, predict := newJob(t, 1000), newJob(t, 1000)
		got, _ := fitted(t, fit, path, line, Tuning{SampleRows: 50})
		agree(t, got, want, text)

		must(Predict(t.Context(), predict, fit.Output, []string{path}, ockham.PredictOptions{}))
		printed, files := joined(shards(predict.Output, "part"))
		whole := save(t, t.TempDir()+"/a.parquet", must(contents(t, path)))
		if printed != ockhamPrints(t, "predict", fit.Output, whole) || files < 2 {
			t.Errorf("%d files differ from the command's predictions", files)
		}
	})
}
