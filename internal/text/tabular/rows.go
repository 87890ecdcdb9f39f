package tabular

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// longestFooter is how many lines of prose may follow a table.
const longestFooter = 200

// rows yields the rows of data in a file, each as wide as the table, and passes
// over what surrounds them.
type rows struct {
	*form
	file  string
	lines *lines
	notes notes
	// parquet gives the rows in place of lines, if it is not nil.
	parquet *parquetRows
	// keepBlank makes an empty row between others a row of missing values.
	keepBlank bool
	// lenient makes a broken row one of empty cells with a fault, not an error.
	lenient bool

	current record
	// held may be a footer, or may turn out to lie between rows of data. Once
	// data follows they are released, and given out in turn.
	held     []heldRow
	released bool
	afterGap bool // a blank line came since the last row of data
	totals   totals
	repeats  int // of the header
	comments int
	joined   lineList // rows of several lines
	finished bool
}

// heldRow is a record, or a run of empty rows.
type heldRow struct {
	record
	blanks int
}

func openRows(ctx context.Context, r io.Reader, name string, o Options, expected []string) (*rows, error) {
	s, err := o.parse(termsOf(ctx))
	if err != nil {
		return nil, err
	}
	in := &rows{file: name}
	if strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && notation.IsInvisible(r) }) {
		in.file = fmt.Sprintf("%q", name)
	}
	if err := in.open(ctx, r, s, expected); err != nil {
		return nil, fmt.Errorf("%s: %w", in.file, err)
	}
	return in, nil
}

// next returns a row whose cells last until the next call, or io.EOF.
func (in *rows) next() (record, error) {
	r, err := in.advance()
	for err == nil && in.totals.skips(r, in.form) {
		r, err = in.advance()
	}
	if err == nil && r.fault == nil && len(r.cells) != len(in.names) {
		if err = in.square(&r); in.lenient {
			r.fault, err = err, nil
		}
	}
	if r.fault != nil {
		r.cells = make([]string, len(in.names))
	}
	return r, inFile(in.file, err)
}

func (in *rows) advance() (record, error) {
	if in.parquet != nil {
		r, err := in.parquet.next(&in.lines.size)
		if errors.Is(err, io.EOF) {
			in.finish()
		}
		return r, err
	}
	for !in.released {
		r := &in.current
		if err := in.lines.scan(in.separator, r); errors.Is(err, io.EOF) {
			in.finish()
			return record{}, io.EOF
		} else if in.lenient && errors.Is(err, errOpenQuote) {
			r.cells, r.fault = append(r.cells[:0], r.text), err
		} else if err != nil {
			return record{}, err
		}
		if in.lines.number > r.line && r.line >= in.start {
			in.joined.add(r.line)
		}
		switch {
		case in.isComment(*r):
			in.comments++
		case r.line < in.start:
		case filledTo(r.cells) == 0 && r.text != `""`:
			in.holdBlank(*r)
		case in.repeatsHeader(*r):
			in.repeats++
		case r.fault == nil && in.mayBeFooter(*r):
			in.hold(*r)
			in.released = len(in.held) > longestFooter
		case len(in.held) == 0:
			in.afterGap = false
			return *r, nil
		default:
			in.hold(*r)
			in.released, in.afterGap = true, false
		}
	}
	first := &in.held[0]
	r := first.record
	if first.blanks--; first.blanks <= 0 {
		in.held = in.held[1:]
		in.released = len(in.held) > 0
	}
	return r, nil
}

func (in *rows) hold(r record) {
	r.cells = slices.Clone(r.cells)
	in.held = append(in.held, heldRow{record: r})
}

func (in *rows) holdBlank(r record) {
	in.afterGap = true
	if !in.keepBlank || len(r.cells) < len(in.names) {
		return
	}
	if len(in.held) == 0 || in.held[len(in.held)-1].blanks == 0 {
		in.hold(record{line: r.line, cells: make([]string, len(in.names))})
	}
	in.held[len(in.held)-1].blanks++
}

// isComment tells a comment from a row that starts with #N/A or #ff0000.
func (in *rows) isComment(r record) bool {
	if !isComment(r.text) {
		return false
	}
	if r.line < in.start || strings.HasPrefix(r.text, "# ") || !strings.HasPrefix(r.text, "#") || !in.fits(r) {
		return true
	}
	_, texts := in.tally(r.cells)
	return texts > 0
}

func (in *rows) repeatsHeader(r record) bool {
	return in.named != nil && r.text == in.headerLine.text && slices.Contains(in.valued, true)
}

// mayBeFooter recognises prose and totals. A last row with a typo in it must
// not pass for either.
func (in *rows) mayBeFooter(r record) bool {
	lead := r.cells[max(0, slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" }))]
	if isTotal(lead) { // unless it is a category, as it is if it comes again
		return !in.totals.isCategory && !in.isLevel(lead) &&
			!slices.ContainsFunc(in.held, func(h heldRow) bool { return slices.Contains(h.cells, lead) })
	}
	width := len(in.names)
	// Prose with separators in it can fill a row, but starts with several words.
	startsProse := in.valued[0] && lead != "" && isLetter(lead[0]) && strings.Contains(lead, " ")
	if len(r.cells) >= width && width > 1 && r.cells[width-1] != "" && !in.afterGap && !startsProse {
		return false
	}
	if _, plain := parsePlain(r.cells[0]); plain {
		return false
	}
	values, texts := in.tally(r.cells)
	_, leadingWord := in.tally(r.cells[:1])
	isProse := strings.Contains(trim(r.cells[0]), " ") && !isValue(trim(r.cells[0]))
	switch {
	case width == 1:
		return texts > 0 && (in.afterGap || isProse && !isDigit(trim(lead)[0]))
	case values == 0:
		return len(r.cells) < width || texts > 0 && (leadingWord > 0 || in.afterGap) || isProse && in.afterGap
	}
	return leadingWord > 0 && !isDigit(trim(r.cells[0])[0]) && (in.afterGap || len(r.cells) != width || strings.Contains(r.cells[0], ": "))
}

// square brings a row to the table's width, if only blanks are gained or lost.
func (in *rows) square(r *record) error {
	width, have := len(in.names), len(r.cells)
	if have > width && filledTo(r.cells) <= width {
		r.cells = r.cells[:width]
		return nil
	}
	if have < width && in.named != nil && !slices.Contains(in.named[have:], true) {
		r.cells = append(r.cells, make([]string, width-have)...)
		return nil
	}
	expected, cure := fmt.Sprintf("the other rows have %d", width), "complete or remove the line"
	if in.named != nil {
		expected = fmt.Sprintf("the header on line %d has %s", in.headerLine.line, words.Count(width, "name"))
	}
	if have > width {
		cure = "name every column, and quote any value that holds the separator"
	}
	return fmt.Errorf("line %d has %s but %s: %s; %s, or set %s", r.line, words.Count(have, "field"), expected, quote(r.text), cure, in.option.separator)
}

// finish says what was passed over.
func (in *rows) finish() {
	if in.finished {
		return
	}
	in.finished = true
	footer := slices.DeleteFunc(in.held, func(h heldRow) bool { return h.blanks > 0 })
	if in.held = nil; len(footer) > 0 {
		in.notes.add("skipped %s below the table, starting with line %d: %s", words.Count(len(footer), "line"), footer[0].line, quote(footer[0].text))
	}
	if in.totals.skipped != nil {
		in.notes.add("skipped the totals on %s; if they are data, give them another label", in.totals.skipped)
	}
	if in.totals.kept != nil {
		in.notes.add("kept %s as data: labelled as a total, but not found to be the sum of the rows above", in.totals.kept)
	}
	if in.joined != nil {
		in.notes.add("read a quoted cell of several lines, starting on %s", in.joined)
	}
	if in.comments > 0 {
		in.notes.add("skipped %s", words.Count(in.comments, "comment line"))
	}
	if in.repeats > 0 {
		in.notes.add("skipped %s of the header", words.Count(in.repeats, "repeat"))
	}
	if in.lines.recoded {
		in.notes.add("the text is not UTF-8, so read it as Windows-1252")
	}
}
