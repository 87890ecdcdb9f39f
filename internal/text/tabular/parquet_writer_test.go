package tabular_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func TestParquetColumnsGetTheTypeThatAllTheirCellsFit(t *testing.T) {
	columns := []struct{ name, cells, kind, back string }{
		{"whole", "1|NA|-3", "INT(64,true)", "1||-3"},
		{"late", "1|2|2.5", "DOUBLE", "1.0|2.0|2.5"},
		{"code", "12|007|", "STRING", "12|007|"},
		{"long", "1|2|123456789012345678901", "STRING", "1|2|123456789012345678901"},
		{"text", "=1+1|NA| a", "STRING", "=1+1|NA| a"},
		{"truth", "TRUE|false|", "BOOLEAN", "true|false|"},
		{"day", "1969-12-31|2024-Q2|2024-03-31 00:00:00+02:00", "DATE", "1969-12-31|2024-04-01|2024-03-31"},
		{"doubtful", "01/02/2024||", "STRING", "01/02/2024||"},
		{"reading", "2024-01-31|2024-01-31T18:00:05.25|", "TIMESTAMP(isAdjustedToUTC=false,unit=MICROS)", "2024-01-31 00:00:00|2024-01-31 18:00:05.25|"},
		{"instant", "2024-01-31T18:00:00+01:00||", "TIMESTAMP(isAdjustedToUTC=true,unit=MICROS)", "2024-01-31 17:00:00+00:00||"},
		{"nanoseconds", "2024-01-31 18:00:05.123456789||", "STRING", "2024-01-31 18:00:05.123456789||"},
		{"blank", "||", "DOUBLE", "||"},
	}
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	var out bytes.Buffer
	w := tabular.NewParquetWriter(&out, append(names, "mean"))
	for i := range 3 {
		for _, c := range columns {
			w.Text(strings.Split(c.cells, "|")[i])
		}
		w.Number(float64(i))
		w.EndRow()
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := streamed(t, &out, tabular.Part{})
	if err != nil {
		t.Fatal(err)
	}
	for j, c := range append(columns, struct{ name, cells, kind, back string }{"mean", "", "DOUBLE", "0.0|1.0|2.0"}) {
		kind, back := file.Schema().Fields()[j].Type().String(), rows[1][j]+"|"+rows[2][j]+"|"+rows[3][j]
		if rows[0][j] != c.name || kind != c.kind || back != c.back {
			t.Errorf("got %s %s %q, want %+v", rows[0][j], kind, back, c)
		}
	}
}
