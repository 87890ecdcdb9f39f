package show

import (
	"io"
	"slices"
	_ "time/tzdata" // Parquet names its zones, and not every system knows them

	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// RowWriter writes a table of results a cell at a time.
type RowWriter interface {
	Text(string)
	Number(float64)
	Empty()
	EndRow()
	Flush() error
}

// Table is where a table goes, and in what format. The default is CSV.
type Table struct {
	io.Writer
	Parquet, JSON, Terminal bool
}

// terminalRows shows the control characters in cells as text.
type terminalRows struct{ RowWriter }

func (t terminalRows) Text(text string) { t.RowWriter.Text(plain(text)) }

// Begin starts a table of the echoed input columns and then our fields.
func (w Table) Begin(echoed, fields []string) RowWriter {
	names := slices.Concat(echoed, fields)
	for i := range echoed {
		if slices.Contains(fields, names[i]) {
			for slices.Contains(names[:i], names[i]) || slices.Contains(names[i+1:], names[i]) {
				names[i] += "_input"
			}
		}
	}
	var csv RowWriter = tabular.NewWriter(w)
	switch {
	case w.Parquet:
		return tabular.NewParquetWriter(w, names)
	case w.JSON:
		return newJSONRows(w, names)
	case w.Terminal:
		csv = terminalRows{csv}
	}
	for _, name := range names {
		csv.Text(name)
	}
	csv.EndRow()
	return csv
}

// WriteAll writes a whole table.
func (w Table) WriteAll(count int, inputs, results []Column, extras ...Extra) error {
	rows, columns := w.Begin(Names(inputs), Names(results)), slices.Concat(inputs, results)
	for i := range count {
		for _, c := range columns {
			c.Write(rows, i)
		}
		rows.EndRow()
	}
	return End(rows, extras...)
}

// WriteBlock echoes rows of cells. The results have a row for each that is complete.
func WriteBlock(w RowWriter, cells [][]string, complete []bool, results []Column) {
	answered := 0
	for i, row := range cells {
		for _, cell := range row {
			w.Text(cell)
		}
		for _, c := range results {
			if complete[i] {
				c.Write(w, answered)
			} else {
				w.Empty()
			}
		}
		if w.EndRow(); complete[i] {
			answered++
		}
	}
}

// Extra is something that JSON carries beside the rows.
type Extra struct {
	Name  string
	Value any
}

// Warnings is a list even when there are none.
func Warnings(list []string) Extra { return Extra{"warnings", append([]string{}, list...)} }

// End flushes the rows, followed by the extras if they are JSON.
func End(w RowWriter, extras ...Extra) error {
	if j, ok := w.(*jsonRows); ok {
		j.after = extras
	}
	return w.Flush()
}
