package tabular

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetColumn is a column of a Parquet file as the same table in CSV has it.
type parquetColumn struct {
	name string
	leaf int // among the file's column chunks, or rowNumber
	// spell writes a value that is not null. If it is nil, unreadable says what
	// the column holds.
	spell      func(parquet.Value) string
	unreadable string
	text       bool
}

// rowNumber is the leaf of a column that is worked out from the row's position.
const rowNumber = -1

// pandasNotes is what pandas stores about its data frame.
type pandasNotes struct {
	// Index holds the names of stored columns, or a range, which is not stored.
	Index   []json.RawMessage `json:"index_columns"`
	Columns []struct {
		Field string `json:"field_name"`
		Type  string `json:"numpy_type"`
	}
}

// parquetColumns lists the columns, with a pandas index first as to_csv has it.
func parquetColumns(file *parquet.File) []parquetColumn {
	var pandas pandasNotes
	notes, _ := file.Lookup("pandas")
	fromPandas := json.Unmarshal([]byte(notes), &pandas) == nil
	periods := map[string]string{}
	for _, c := range pandas.Columns {
		if step, ok := strings.CutPrefix(c.Type, "period"); ok {
			periods[c.Field] = step
		}
	}
	arrow := arrowTypes(file)
	var columns, index []parquetColumn
	var counters []int // the leaves of unnamed levels of whole numbers
	for _, stored := range file.Root().Columns() {
		c := parquetColumn{name: stored.Name(), leaf: stored.Index()}
		switch {
		case !stored.Leaf() || stored.Repeated():
			c.unreadable = "nested values"
		case arrow[c.name].duration:
			c.unreadable = "durations"
		case periods[c.name] != "":
			c.spell, c.unreadable = periodSpelling(periods[c.name])
		default:
			c.spell, c.unreadable = rendering(file, stored, arrow[c.name].zone, fromPandas)
			kind, logical := stored.Type().Kind(), logicalType(stored)
			_, isDecimal := logical.(*format.DecimalType)
			_, isInt := logical.(*format.IntType)
			c.text = kind == parquet.ByteArray && !isDecimal
			if isUnnamedLevel(c.name) && (isInt || logical == nil && (kind == parquet.Int32 || kind == parquet.Int64)) {
				counters = append(counters, c.leaf)
			}
		}
		columns = append(columns, c)
	}
	for _, level := range pandas.Index {
		var name string
		var span struct {
			Name              string
			Start, Stop, Step int64
		}
		if json.Unmarshal(level, &name) == nil {
			if j := slices.IndexFunc(columns, func(c parquetColumn) bool { return c.name == name }); j >= 0 {
				index = append(index, columns[j])
				columns = slices.Delete(columns, j, j+1)
			}
		} else if json.Unmarshal(level, &span) == nil && span.Name != "" && math.Ceil(float64(span.Stop-span.Start)/float64(span.Step)) == float64(file.NumRows()) {
			spell := func(row parquet.Value) string { return strconv.FormatInt(span.Start+span.Step*row.Int64(), 10) }
			index = append(index, parquetColumn{name: span.Name, leaf: rowNumber, spell: spell})
		}
	}
	// Polars and DuckDB pass an unnamed level on as a column, without the notes.
	for _, c := range columns {
		if isUnnamedLevel(c.name) {
			index = append(index, c)
		}
	}
	columns = append(index, slices.DeleteFunc(columns, func(c parquetColumn) bool { return isUnnamedLevel(c.name) })...)
	if len(columns) > 2 { // else the index is all that a series has for a clock
		columns = slices.DeleteFunc(columns, func(c parquetColumn) bool { return slices.Contains(counters, c.leaf) })
	}
	for j, c := range columns {
		if isUnnamedLevel(c.name) {
			columns[j].name = ""
		}
	}
	return columns
}

func isUnnamedLevel(name string) bool { return strings.HasPrefix(name, "__index_level_") }
