package tabular

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// batchCells is about how many values are decoded at a time.
const batchCells = 1 << 14

// isParquet tells the format's mark from a header that starts with PAR1.
func isParquet(start string) bool {
	return strings.HasPrefix(start, "PAR1") && (len(start) == 4 || start[4] < ' ' && !strings.Contains("\t\n\r", start[4:5]))
}

// parquetRows gives the rows of a Parquet file as the cells of the same table in
// CSV, holding one page of each column. The schema takes the place of all that is
// guessed about text: the header, the separator, comments and footers.
type parquetRows struct {
	ctx     context.Context
	file    *parquet.File
	columns []parquetColumn

	groups    []parquet.RowGroup // those not yet begun
	readers   []parquet.ColumnChunkValueReader
	done, end int64 // rows: given so far, and up to the end of the open group
	values    []parquet.Value
	cells     []string // decoded and not yet given, row after row
}

// openParquet reads the file in place if original allows that. The index is at
// the end of the file, so anything else is first copied from stream.
func (in *rows) openParquet(ctx context.Context, original, stream io.Reader, s settings) (err error) {
	whole, err := seekable(original, stream)
	if err != nil {
		return err
	}
	defer recoverDamage(&err)
	p := &parquetRows{ctx: ctx}
	if p.file, err = parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return errDamagedParquet
	}
	p.groups = p.file.RowGroups()
	var rows int64
	for _, group := range p.groups {
		rows += max(0, group.NumRows())
	}
	if rows != p.file.NumRows() {
		return errDamagedParquet
	}
	if p.columns = parquetColumns(p.file); len(p.columns) == 0 {
		return errors.New("the file has no columns; save the table again")
	} else if len(p.columns) > maxColumns {
		return fmt.Errorf("the file %w", errManyColumns)
	}
	s.separator = ','
	f := &form{settings: s, usualMark: '.', valued: make([]bool, len(p.columns)), stored: p.columns, headerLine: record{line: 1}}
	for _, c := range p.columns {
		f.headerLine.cells = append(f.headerLine.cells, c.name)
	}
	f.headerLine.text = strings.Join(f.headerLine.cells, ",")
	f.nameColumns([]record{{cells: slices.Repeat([]string{"0"}, len(p.columns))}}, &in.notes) // a full row keeps every column
	in.form, in.parquet, in.lines = f, p, &lines{ctx: ctx}
	return nil
}

func seekable(original, stream io.Reader) (*io.SectionReader, error) {
	if file, ok := original.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		if size, err := file.Seek(0, io.SeekEnd); err == nil {
			return io.NewSectionReader(file, 0, size), nil
		}
	}
	file, err := scratchFile()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(file, io.LimitReader(stream, maxTableBytes+1))
	if size > maxTableBytes {
		err = fault.TooLarge("piped or packed Parquet is past the limit of %d GiB; give it as a plain file", maxTableBytes>>30)
	}
	return io.NewSectionReader(file, 0, size), err
}

// scratchFile returns a file with no name, which is gone once it is closed or
// collected, however the program ends. Through a Root that holds on Windows too.
func scratchFile() (file *os.File, err error) {
	folder, err := os.OpenRoot(os.TempDir())
	if err == nil {
		defer folder.Close()
		name := "ockham-" + rand.Text()
		if file, err = folder.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			return file, folder.Remove(name)
		}
	}
	return nil, fmt.Errorf("cannot make a temporary file for Parquet (%w); set TMPDIR to a folder that can be written", err)
}

var errDamagedParquet = errors.New("the Parquet file is damaged or cut short; copy or write it again")

// recoverDamage is deferred around decoding, which trusts the offsets in a file.
func recoverDamage(err *error) {
	if recover() != nil {
		*err = errDamagedParquet
	}
}

// next returns a row, numbered as its line would be below a header, and adds
// the length of that line to size.
func (p *parquetRows) next(size *int64) (record, error) {
	if len(p.cells) == 0 {
		if err := p.decode(); err != nil {
			return record{}, err
		}
	}
	width := len(p.columns)
	p.done++
	r := record{line: int(p.done) + 1, cells: p.cells[:width:width]}
	p.cells = p.cells[width:]
	for _, cell := range r.cells {
		*size += int64(len(cell)) + 1
	}
	return r, nil
}

// decode fills cells with the next few rows.
func (p *parquetRows) decode() (err error) {
	defer recoverDamage(&err)
	for p.done >= p.end {
		if err := p.nextGroup(); err != nil {
			return err
		}
	}
	width := len(p.columns)
	rows := int(min(p.end-p.done, int64(max(1, batchCells/width))))
	p.values = slices.Grow(p.values[:0], rows)
	cells := make([]string, rows*width)
	for j, c := range p.columns {
		for i := 0; i < rows && c.spell != nil; {
			values := append(p.values, parquet.Int64Value(p.done+int64(i)))
			if c.leaf != rowNumber {
				n, err := p.readers[c.leaf].ReadValues(values[:rows-i])
				if err != nil {
					return fmt.Errorf("column %s: %w", quote(c.name), errDamagedParquet)
				}
				values = values[:n]
			}
			for _, v := range values { // at once, since the next read may release their page
				if !v.IsNull() {
					cells[i*width+j] = c.spell(v)
				}
				if len(cells[i*width+j]) > maxLineBytes {
					return fault.TooLarge("column %s has a cell longer than the limit of %d MiB; save the table without it", quote(c.name), maxLineBytes>>20)
				}
				i++
			}
		}
	}
	p.cells = cells
	return p.ctx.Err()
}

// nextGroup checks that the open row group is used up, and opens another.
func (p *parquetRows) nextGroup() error {
	for _, c := range p.columns {
		if p.readers == nil || c.spell == nil || c.leaf == rowNumber {
			continue
		}
		if _, err := p.readers[c.leaf].ReadValues(make([]parquet.Value, 1)); !errors.Is(err, io.EOF) {
			return fmt.Errorf("column %s: %w", quote(c.name), errDamagedParquet)
		}
	}
	for _, r := range p.readers {
		r.Close()
	}
	if p.readers = nil; len(p.groups) == 0 {
		return io.EOF
	}
	for _, chunk := range p.groups[0].ColumnChunks() {
		p.readers = append(p.readers, parquet.NewColumnChunkValueReader(chunk))
	}
	p.end, p.groups = p.end+p.groups[0].NumRows(), p.groups[1:]
	return nil
}

// cut divides the file between its row groups.
func (p *parquetRows) cut(size int64) (parts []Part) {
	bytes, rows := size, 0
	for _, group := range p.file.Metadata().RowGroups {
		if bytes >= size && group.NumRows > 0 {
			parts, bytes = append(parts, Part{Line: rows + 1}), 0
		}
		if group.NumRows > 0 {
			parts[len(parts)-1].Size += group.NumRows
			bytes, rows = bytes+group.TotalByteSize, rows+int(group.NumRows)
		}
	}
	if len(parts) < 2 {
		return []Part{{}}
	}
	return parts
}

// narrow starts again, on the row groups of a part.
func (p *parquetRows) narrow(part Part) error {
	first := int64(part.Line - 1)
	*p = parquetRows{ctx: p.ctx, file: p.file, columns: p.columns, done: first, end: first}
	var before, kept int64
	for _, group := range p.file.RowGroups() {
		if before == first+kept && kept < part.Size {
			p.groups, kept = append(p.groups, group), kept+group.NumRows()
		}
		before += group.NumRows()
	}
	if kept != part.Size {
		return errors.New("the file is not as it was when it was cut into parts; leave it unchanged while it is read")
	}
	return nil
}

// unreadable says what a column holds, if that is nothing a cell can show.
func (f *form) unreadable(j int) string {
	if f.stored == nil {
		return ""
	}
	return f.stored[j].unreadable
}

// need refuses a column that is unreadable.
func (f *form) need(j int) error {
	if what := f.unreadable(j); what != "" {
		return fault.Cell(-1, f.names[j], "column %s holds %s, which cannot be read; save it as plain columns of numbers, dates or text", quote(f.names[j]), what)
	}
	return nil
}
