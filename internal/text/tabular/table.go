// Package tabular reads and writes tables. Package table is its public face, and
// documents what the two share; the rest serves the commands alone: reading a
// file in parts, setting bad rows aside, and writing CSV and Parquet.
package tabular

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// blockRows is how many cells of a column share one string.
const blockRows = 1024

// Table is the text of a file, cut into named columns. It takes about as much
// memory as the text, and is safe for concurrent use.
type Table struct {
	*form
	file  string
	notes notes
	lines []int32 // where each row is in the file
	// columns holds blocks of trimmed cells, each preceded by its length.
	columns [][]string
	// lenient takes a cell that does not fit its column for a missing one.
	lenient bool
	// mayBeEmpty takes a header with no rows for a table.
	mayBeEmpty bool
}

// ReadFile reads the file at path, as [Read] does.
func ReadFile(ctx context.Context, path string, o Options) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	case info.Size() > maxTableBytes:
		return nil, tooLarge(path)
	}
	return Read(ctx, f, path, o)
}

func tooLarge(file string) error {
	return fault.TooLarge("%s: the table is past the limit of %d GiB or %d million rows; use fewer rows or columns", file, maxTableBytes>>30, maxRows/1_000_000)
}

// Read is table.Read.
func Read(ctx context.Context, r io.Reader, name string, o Options) (*Table, error) {
	in, err := openRows(ctx, r, name, o, nil)
	if err != nil {
		return nil, err
	}
	if in.parquet != nil && in.parquet.file.NumRows() > maxRows {
		return nil, tooLarge(in.file)
	}
	t := &Table{form: in.form, file: in.file, mayBeEmpty: o.AllowEmpty}
	err = t.fill(func() (record, error) {
		row, err := in.next()
		if err == nil && (in.lines.size > maxTableBytes || row.line > maxRows) {
			err = tooLarge(t.file)
		}
		return row, err
	})
	t.notes = in.notes
	return t, err
}

// fill stores the rows that next gives until io.EOF.
func (t *Table) fill(next func() (record, error)) error {
	t.columns = make([][]string, len(t.names))
	open := make([][]byte, len(t.names))
	seal := func() {
		for j, block := range open {
			t.columns[j], open[j] = append(t.columns[j], string(block)), block[:0]
		}
	}
	for {
		row, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for j, cell := range row.cells {
			cell = trim(cell)
			open[j] = append(binary.AppendUvarint(open[j], uint64(len(cell))), cell...)
		}
		if t.lines = append(t.lines, int32(row.line)); len(t.lines)%blockRows == 0 {
			seal()
		}
	}
	if seal(); len(t.lines) == 0 && !t.mayBeEmpty {
		return fmt.Errorf("%s: the table is empty: no rows of data follow the header %s; add some", t.file, quote(t.headerLine.text))
	}
	return nil
}

// Names returns the names of the columns. One that the file does not name is
// called after its position: column1, column2 and so on.
func (t *Table) Names() []string { return slices.Clone(t.names) }

// Rows returns the number of rows of data, counting those with missing values.
func (t *Table) Rows() int { return len(t.lines) }

// Line returns where a row is in the file.
func (t *Table) Line(row int) int { return int(t.lines[row]) }

// Lenient returns the table as one that takes a cell which does not fit its column for a missing one.
func (t *Table) Lenient() *Table {
	lenient := *t
	lenient.lenient = true
	return &lenient
}

// WithOnes returns the table with a further column, last, that is 1 in every row.
func (t *Table) WithOnes(name string) *Table {
	wider, f := *t, *t.form
	f.names, f.valued = append(slices.Clip(f.names), name), append(slices.Clip(f.valued), true)
	if f.named != nil {
		f.named = append(slices.Clip(f.named), true)
	}
	if f.stored != nil {
		f.stored = append(slices.Clip(f.stored), parquetColumn{})
	}
	var blocks []string
	for left := t.Rows(); left > 0; left -= blockRows {
		blocks = append(blocks, strings.Repeat("\x011", min(left, blockRows)))
	}
	wider.form, wider.columns = &f, append(slices.Clip(t.columns), blocks)
	return &wider
}

// Cell returns the text of a cell without the spaces around it. Rows and
// columns count from 0, and must be in range.
func (t *Table) Cell(row, col int) string {
	block, cell := t.columns[col][row/blockRows], ""
	for range row%blockRows + 1 {
		cell, block = cutCell(block)
	}
	return cell
}

func cutCell(block string) (cell, rest string) {
	size, n := uint64(block[0]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint([]byte(block[:min(len(block), binary.MaxVarintLen32)]))
	}
	return block[n : n+int(size)], block[n+int(size):]
}

// cells yields a column from top to bottom.
func (t *Table) cells(col int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, block := range t.columns[col] {
			for block != "" {
				var cell string
				if cell, block = cutCell(block); !yield(cell) {
					return
				}
			}
		}
	}
}

// each calls f on every cell of a column, and says where it fails. A lenient
// table drops that row's value instead.
func (t *Table) each(col int, drop func(row int), f func(row int, cell string) error) error {
	row := 0
	for cell := range t.cells(col) {
		if err := f(row, cell); err != nil && t.lenient {
			drop(row)
		} else if err != nil {
			return cellFault(int(t.lines[row]), t.names[col], err)
		}
		row++
	}
	return nil
}

// badCell places an error that reads on from the cell's text.
func (t *Table) badCell(row, col int, err error) error {
	return cellFault(int(t.lines[row]), t.names[col], fmt.Errorf("%s %w", quote(t.Cell(row, col)), err))
}
