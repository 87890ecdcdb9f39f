package tabular

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ockham-gp/ockham/internal/text/words"
)

// Part is a run of whole rows of a file, which can be read without the others.
type Part struct {
	// Offset and Size are in bytes. A Size of 0 stands for the whole file.
	// In Parquet, Size counts rows and Line alone says where they start.
	Offset, Size int64
	// Line is how many lines come before.
	Line int
}

// Cut reads r once, several times faster than a [Stream] would, and divides it
// into parts of at least size bytes, the last excepted. No cut falls inside a
// quoted cell or a footer. A small file is one part, and so is one that cannot be
// entered midway: gzip, UTF-16 or a workbook. Parquet is cut between row groups.
func Cut(ctx context.Context, r io.Reader, name string, o Options, size int64) ([]Part, error) {
	buffered := bufio.NewReader(r)
	start, err := peek(buffered)
	if file, seeks := r.(io.Seeker); seeks && err == nil && isParquet(start) {
		_, err = file.Seek(0, io.SeekStart) // to read it in place
	} else {
		r = buffered
	}
	if err != nil {
		return nil, inFile(name, err)
	}
	if isGzip(start) || isWorkbook(start) || isUTF16(start) {
		return []Part{{}}, nil
	}
	in, err := openRows(ctx, r, name, o, nil)
	if err != nil {
		return nil, err
	}
	if in.parquet != nil {
		return in.parquet.cut(size), nil
	}
	in.lenient = true
	mark := int64(len(start) - len(strings.TrimPrefix(start, "\ufeff"))) // which the lines never see
	var parts []Part
	for open := (Part{Offset: mark}); ; {
		err := in.passTo(open.Offset - mark + min(max(1, size), math.MaxInt64/2))
		open.Size = mark + in.lines.offset() - open.Offset
		switch {
		case err == nil:
			parts, open = append(parts, open), Part{Offset: open.Offset + open.Size, Line: in.lines.number}
		case !errors.Is(err, io.EOF):
			return nil, inFile(in.file, err)
		case len(parts) == 0:
			return []Part{{}}, nil
		case open.Size > 0:
			return append(parts, open), nil
		default:
			return parts, nil
		}
	}
}

// passTo reads on to the end of a row of data at or past the offset.
func (in *rows) passTo(offset int64) error {
	l := in.lines
	for {
		for len(l.replay) == 0 && len(in.held) == 0 && l.offset() < offset {
			line, err := l.next()
			if err == nil && strings.Contains(line, `"`) { // only a quote can make a row of several lines
				err = l.cut(line, in.separator, &in.current)
			}
			if err != nil && !errors.Is(err, errOpenQuote) {
				return err
			}
		}
		if _, err := in.advance(); err != nil || len(l.replay) == 0 && len(in.held) == 0 && l.offset() >= offset {
			return err
		}
	}
}

// Narrow confines a new stream to one part of its file, which it then reads from
// r, starting at the part's Offset. The top of the file has already settled how
// rows are read, so the parts together give what the whole file would.
func (s *Stream) Narrow(part Part, r io.Reader) error {
	if part.Size == 0 {
		return nil
	}
	whole := s.in
	if whole.parquet != nil {
		if err := whole.parquet.narrow(part); err != nil {
			return fmt.Errorf("%s: %w", whole.file, err)
		}
	}
	l := &lines{ctx: whole.lines.ctx, r: io.LimitReader(r, part.Size), promised: part.Size, number: part.Line}
	for l.number < whole.ignored {
		if _, err := l.next(); err != nil {
			return fmt.Errorf("%s: %w", whole.file, err)
		}
	}
	*whole = rows{form: whole.form, file: whole.file, lines: l, parquet: whole.parquet, notes: whole.notes, keepBlank: true, lenient: whole.lenient}
	s.ahead, s.failed = nil, nil
	return nil
}

// Table returns a table of the given rows, such as a sample of those in the
// stream's blocks, under the file's names and manner of writing. If the layout is
// Lenient, [Table.Data] leaves out a row with a cell that does not fit its column.
func (s *Stream) Table(rows [][]string) (*Table, error) {
	return s.NamedTable("a sample of "+s.in.file, rows)
}

// Column returns the place of one, given its name or its number.
func (s *Stream) Column(name string) (int, error) { return choose(s.in.names, name, "column") }

// NamedTable is Table with a name for messages.
func (s *Stream) NamedTable(name string, rows [][]string) (*Table, error) {
	t := &Table{form: s.in.form, file: name, notes: s.Notes(), lenient: s.layout.Lenient}
	return t, t.fill(func() (record, error) {
		i := len(t.lines)
		if i == len(rows) {
			return record{}, io.EOF
		}
		if len(rows[i]) != len(t.names) {
			return record{}, fmt.Errorf("%s: row %d has %s; give it %d", t.file, i+1, words.Count(len(rows[i]), "cell"), len(t.names))
		}
		return record{line: i + 1, cells: rows[i]}, nil
	})
}
