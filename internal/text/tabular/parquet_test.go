package tabular_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "parquet", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// streamed returns the names and then the rows.
func streamed(t *testing.T, r io.Reader, part tabular.Part) (rows [][]string, err error) {
	s, err := tabular.NewStream(t.Context(), r, "f", tabular.Options{}, tabular.Layout{})
	if err == nil {
		rows, err = append(rows, s.Names()), s.Narrow(part, nil)
	}
	for err == nil {
		var b *tabular.Block
		if b, err = s.Next(3); err == nil {
			rows = append(rows, b.Cells...)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, err
}

func selected(t *testing.T, content []byte, o tabular.Options, s tabular.Selection) (dataset.Data, []string, error) {
	t.Helper()
	table, err := tabular.Read(t.Context(), bytes.NewReader(content), "f", o)
	if err != nil {
		t.Fatal(err)
	}
	return table.Data(s)
}

func TestParquetHasTheCellsOfItsMakersCSV(t *testing.T) {
	names, _ := filepath.Glob("testdata/parquet/*.csv")
	if len(names) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, name := range names {
		name = strings.TrimSuffix(filepath.Base(name), ".csv")
		want, err := csv.NewReader(bytes.NewReader(fixture(t, name+".csv"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		if want[0][0] == "" {
			want[0][0] = "column1"
		}
		content := fixture(t, name+".parquet")
		for way, r := range map[string]io.Reader{"file": bytes.NewReader(content), "pipe": bytes.NewBuffer(content), "gzip": strings.NewReader(packed(string(content)))} {
			if got, err := streamed(t, r, tabular.Part{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s as a %s: %v\n got %q\nwant %q", name, way, err, got, want)
			}
		}
	}
}

func TestParquetGivesTheDataOfItsCSVWhateverTheDecimalMark(t *testing.T) {
	for _, name := range []string{"pandas-date-index", "pandas-periods", "pandas-range", "pandas-row-numbers", "pandas-two-levels", "polars"} {
		want, _, _ := selected(t, fixture(t, name+".csv"), tabular.Options{}, tabular.Selection{})
		got, _, err := selected(t, fixture(t, name+".parquet"), tabular.Options{Decimal: "comma"}, tabular.Selection{})
		if err != nil || !reflect.DeepEqual(got, want) || got.Y[0] != 1.234 {
			t.Errorf("%s: %v\n got %+v\nwant %+v", name, err, got, want)
		}
	}
}

func TestANestedColumnMattersOnlyIfNeeded(t *testing.T) {
	content := fixture(t, "nested.parquet")
	data, notes, err := selected(t, content, tabular.Options{}, tabular.Selection{})
	if err != nil || data.Target != "y" || len(data.Inputs) != 1 || data.Y[7] != 8.912 || len(notes) != 3 {
		t.Errorf("got %+v, %q, %v", data, notes, err)
	}
	for name, what := range map[string]string{"point": "nested", "tags": "nested", "wait": "durations"} {
		_, _, inTable := selected(t, content, tabular.Options{}, tabular.Selection{Inputs: []string{name}})
		_, inStream := tabular.NewStream(t.Context(), bytes.NewReader(content), "f", tabular.Options{}, tabular.Layout{Target: name})
		for _, err := range []error{inTable, inStream} {
			if !strings.Contains(fmt.Sprint(err), fmt.Sprintf("%q holds %s", name, what)) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestDamagedParquetIsRefusedOrWhole(t *testing.T) {
	content := fixture(t, "polars.parquet")
	for size := 4; size < len(content); size += 37 {
		if _, err := streamed(t, bytes.NewReader(content[:size]), tabular.Part{}); !strings.Contains(fmt.Sprint(err), "damaged or cut short") {
			t.Errorf("cut to %d bytes: got %v", size, err)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"pandas-types.parquet", "duckdb.parquet", "polars.parquet"} {
		for range 300 {
			content := fixture(t, name)
			at := 5 + random.IntN(len(content)-5)
			content[at] ^= 1 << random.IntN(8)
			if rows, err := streamed(t, bytes.NewReader(content), tabular.Part{}); err == nil && len(rows) != 9 {
				t.Errorf("%s changed at byte %d gives %d rows", name, at, len(rows)-1)
			}
		}
	}
}

func TestParquetIsCutBetweenRowGroups(t *testing.T) {
	content := fixture(t, "pandas-types.parquet")
	want, _ := streamed(t, bytes.NewReader(content), tabular.Part{})
	parts, err := tabular.Cut(t.Context(), bytes.NewReader(content), "f", tabular.Options{}, 1)
	if err != nil || !slices.Equal(parts, []tabular.Part{{Size: 3, Line: 1}, {Size: 3, Line: 4}, {Size: 2, Line: 7}}) {
		t.Fatalf("got %v, %v", parts, err)
	}
	for _, part := range parts {
		got, err := streamed(t, bytes.NewReader(content), part)
		if err != nil || !reflect.DeepEqual(got[1:], want[part.Line:][:part.Size]) {
			t.Errorf("%v: got %q, %v", part, got, err)
		}
	}
	if _, err := streamed(t, bytes.NewReader(fixture(t, "polars.parquet")), parts[1]); err == nil {
		t.Error("a part of another file was read")
	}
}

func TestGzipMayBePaddedWithZeros(t *testing.T) {
	members := []byte(packed("x,y\n1,2\n") + packed("3,4\n") + strings.Repeat("\x00", 10240))
	if rows, err := streamed(t, bytes.NewReader(members), tabular.Part{}); err != nil || fmt.Sprint(rows) != "[[x y] [1 2] [3 4]]" {
		t.Errorf("got %v, %v", rows, err)
	}
	for _, damaged := range [][]byte{append(members, 'x'), members[:len(members)-10240-6], members[:5]} {
		if _, err := streamed(t, bytes.NewReader(damaged), tabular.Part{}); !strings.Contains(fmt.Sprint(err), "gzip data is damaged") {
			t.Errorf("got %v", err)
		}
	}
}
