package tabular

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// The top of a file, from which its form is worked out, ends at the first of
// these limits. Blank lines and comments count only towards the last two.
const (
	headRecords  = 1000
	headBytes    = 1 << 20 // unless that is fewer than fewestLines
	fewestLines  = 20
	mostLines    = 100_000
	mostBytes    = 32 << 20
	sniffRecords = 200 // of those, how many choose the separator
	sniffCells   = 40  // and how many cells of each
)

// form is how a file is laid out. Its separator is always set.
type form struct {
	settings
	names []string
	// named says which names come from the file; it is nil with no header.
	named []bool
	// valued says which columns hold mostly numbers, dates or times.
	valued []bool
	// usualMark is the decimal mark that the file's numbers show, if they do.
	usualMark byte
	// headerLine is the record that names the columns, if one does.
	headerLine record
	// start is the first line that may hold data.
	start int
	// ignored counts the lines at the very top that are not read as records.
	ignored int
	// trained holds the inputs of the model that the file is for, if any.
	trained []dataset.Column
	// stored describes the columns of a Parquet file, and is nil for text.
	stored []parquetColumn
}

// readHead returns the lines at the top of the file, and leaves them to be read again.
func readHead(l *lines, s *settings) ([]string, error) {
	var head []string
	for records, size := 0, 0; records < headRecords && (size < headBytes || records < fewestLines) && size < mostBytes; {
		line, err := l.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if l.number <= s.skip {
			continue
		}
		declared, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, `" `)), "sep=")
		if ok && len(head) == 0 && declared != "" && !isLetter(declared[0]) {
			if s.separator == 0 {
				s.separator = declared[0]
			}
			continue
		}
		if head, size = append(head, line), size+len(line); !isComment(line) && trim(line) != "" {
			records++
		}
		if len(head) == mostLines {
			break
		}
	}
	l.replay, l.number = head, l.number-len(head)
	return head, nil
}

// sample cuts the head into records, without blank ones, until one is at fault.
func sample(head []string, before int, separator byte, most int) (records, comments []record, err error) {
	l := lines{replay: head, number: before}
	for len(records) < most {
		var r record
		if err := l.scan(separator, &r); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return records, comments, err
		}
		for j, cell := range r.cells {
			r.cells[j] = trim(cell)
		}
		if isComment(r.text) {
			comments = append(comments, r)
		} else if filledTo(r.cells) > 0 {
			records = append(records, r)
		}
	}
	return records, comments, nil
}

// valueShare returns the share of a record's filled cells that are values.
func valueShare(r record) float64 {
	cells := r.cells[:min(len(r.cells), sniffCells)]
	return float64(countFunc(cells, isValue)) / float64(max(1, len(cells)-countFunc(cells, isBlank)))
}

// usualWidth returns the commonest number of cells. A row with values outweighs
// several lines of prose.
func usualWidth(records []record) int {
	weights, best := map[int]int{}, 0
	for _, r := range records[:min(len(records), sniffRecords)] {
		width := len(r.cells)
		if weights[width]++; valueShare(r) > 0 {
			weights[width] += 3
		}
		if weights[width] > weights[best] {
			best = width
		}
	}
	return best
}

// sniffSeparator picks the separator that gives the most rows of one width,
// and the most cells that are values. A tie goes to the earlier: a file with
// semicolons is likely to have commas in its numbers, and not the reverse.
func sniffSeparator(head []string) byte {
	best, highest := byte(oneColumn), 0.0
	for _, separator := range []byte{'\t', ';', '|', ',', oneColumn, anyBlanks, wideBlanks} {
		if separator != oneColumn && !mayPart(head, separator) {
			continue
		}
		records, _, err := sample(head, 0, separator, sniffRecords) // any other fault just ends the sample
		if errors.Is(err, errManyColumns) && best == oneColumn {
			return separator // reading will report it
		}
		width := usualWidth(records)
		if width < 2 && separator != oneColumn {
			continue
		}
		fit, values := 0.0, 0.0
		for i, r := range records {
			share := valueShare(r)
			if separator == oneColumn {
				cell := r.cells[0]
				if share == 0 && strings.ContainsAny(r.text, "\t;|,") && cell == trim(r.text) {
					fit = 0
					break
				}
				if share == 0 && i > 0 || strings.Contains(cell, " ") && isNumber(cell) && i == 0 {
					fit-- // 100 200 is two numbers, unless a name stands above it
				}
			}
			if len(r.cells) == width {
				fit, values = fit+1, values+share
			}
		}
		if values == 0 && (separator == anyBlanks || separator == wideBlanks) || fit <= 0 {
			continue
		}
		if score := (fit + values/2) / float64(len(records)); score > highest+1e-9 {
			best, highest = separator, score
		}
	}
	return best
}

// mayPart is false where a separator is surely absent, which is quick to see.
func mayPart(lines []string, separator byte) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		if separator == anyBlanks || separator == wideBlanks {
			return strings.Contains(line, " ") || strings.Contains(line, "\t")
		}
		return strings.IndexByte(line, separator) >= 0
	})
}

// newForm works out the layout from the top of the file. A row that holds one
// of the expected names is taken for the header.
func newForm(l *lines, s settings, expected []string, n *notes) (*form, error) {
	head, err := readHead(l, &s)
	if err != nil {
		return nil, err
	}
	if s.separator == 0 {
		s.separator = sniffSeparator(head)
	}
	records, comments, err := sample(head, l.number, s.separator, headRecords)
	if len(records) == 0 {
		if err == nil {
			err = errors.New("the file is empty, or holds only comments; it needs a row for each observation")
		}
		return nil, err
	}
	f := &form{settings: s, ignored: l.number}
	f.findValued(records, usualWidth(records))
	body, err := f.findHeader(records, comments, expected, n)
	if err != nil {
		return nil, err
	}
	f.nameColumns(body, n)
	f.usualMark, _ = voteOnMark(func(yield func(string) bool) {
		for _, r := range body {
			for j, cell := range r.cells[:min(len(r.cells), len(f.valued))] {
				if f.valued[j] && !yield(cell) {
					return
				}
			}
		}
	})
	return f, nil
}

func (f *form) findValued(records []record, width int) {
	// Words near the top count for little: they may be titles, names or units.
	records = records[:min(len(records), sniffRecords)]
	lead := make([]int, width)
	for i, r := range records {
		if len(r.cells) != width {
			continue
		}
		for j, cell := range r.cells {
			if isValue(cell) {
				lead[j] += 4
			} else if !f.missing.noValue(cell) && !isBlank(cell) && i > 0 {
				lead[j] -= 1 + 3*min(1, i/10)
			}
		}
	}
	f.valued = make([]bool, width)
	for j := range lead {
		f.valued[j] = lead[j] > 0
	}
}

// tally counts a row's values, and the texts that stand where values belong.
func (f *form) tally(cells []string) (values, texts int) {
	for j, cell := range cells[:min(len(cells), len(f.valued))] {
		switch cell = trim(cell); {
		case !f.valued[j] || f.missing.noValue(cell) || isBlank(cell):
		case isValue(cell):
			values++
		default:
			texts++
		}
	}
	return values, texts
}

// nameColumns drops the empty columns at the right, and gives the rest names
// that differ.
func (f *form) nameColumns(body []record, n *notes) {
	given := f.headerLine.cells
	limit := len(f.valued)
	if given != nil {
		if limit = len(given); limit+1 == len(f.valued) && hasRowNames(body) {
			given, limit = append([]string{""}, given...), limit+1
		}
	}
	width := max(1, filledTo(given))
	for _, r := range body {
		if len(r.cells) <= limit {
			width = max(width, filledTo(r.cells))
		}
	}
	f.valued = append(f.valued, make([]bool, width)...)[:width]
	f.names = make([]string, width)
	if given != nil {
		f.named = make([]bool, width)
	}
	taken := map[string]int{}
	for j := range f.names {
		name := positionName(j)
		if j < len(given) && !isBlank(given[j]) {
			name, f.named[j] = notation.Tidy(given[j]), true
		}
		for f.names[j] = name; taken[f.names[j]] > 0; {
			taken[name]++
			f.names[j] = fmt.Sprintf("%s_%d", name, taken[name])
		}
		if taken[f.names[j]]++; f.names[j] != name && taken[name] == 2 {
			n.add("the name %s is repeated; column %d is called %s", quote(name), j+1, quote(f.names[j]))
		}
	}
}

func positionName(j int) string { return fmt.Sprint("column", j+1) }

// hasRowNames recognises R's write.table, which numbers the rows in quotes and
// puts nothing above the numbers.
func hasRowNames(body []record) bool {
	return len(body) > 0 && !slices.ContainsFunc(body, func(r record) bool {
		return !strings.HasPrefix(r.text, `"`) || !allDigits(r.cells[0]) || strings.Count(r.text, `"`) == 2*len(r.cells)
	})
}
