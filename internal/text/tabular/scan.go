package tabular

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// chunkBytes is how much text becomes one string. Lines and cells are slices
// of it, so reading allocates nothing for each.
const chunkBytes = 256 << 10

// Separators that are not a character of the file.
const (
	anyBlanks  = ' ' // any run of spaces and tabs
	wideBlanks = 1   // a tab, or two or more spaces
	oneColumn  = '\n'
)

// lines cuts text at \n, \r\n or \r, and turns Windows-1252 into UTF-8.
type lines struct {
	ctx    context.Context
	r      io.Reader // nil once exhausted
	replay []string  // lines to give again before reading on
	number int       // of the last line given
	later  []string  // the lines of the current record after its first

	buffer  []byte
	rest    string
	valid   bool // rest is all UTF-8
	size    int64
	recoded bool
	// promised is the size of a part, which must all be there.
	promised int64
}

func (l *lines) next() (string, error) {
	if len(l.replay) > 0 {
		line := l.replay[0]
		l.replay, l.number = l.replay[1:], l.number+1
		return line, nil
	}
	end := lineEnd(l.rest)
	for end >= len(l.rest)-1 && l.r != nil && end <= maxLineBytes { // a final \r may be half of \r\n
		if err := l.fill(); err != nil {
			return "", err
		}
		end = lineEnd(l.rest)
	}
	if l.rest == "" {
		return "", io.EOF
	}
	if l.number++; end > maxLineBytes {
		return "", fault.TooLarge("line %d is longer than the limit of %d MiB; a table has one row on each line", l.number, maxLineBytes>>20)
	}
	line := l.rest[:end]
	if strings.HasPrefix(l.rest[end:], "\r\n") {
		end++
	}
	l.rest = l.rest[min(end+1, len(l.rest)):]
	if !l.valid && !utf8.ValidString(line) {
		l.recoded = true
		return charmap.Windows1252.NewDecoder().String(line)
	}
	return line, nil
}

// offset counts the bytes of the lines given so far, once none is to be replayed.
func (l *lines) offset() int64 { return l.size - int64(len(l.rest)) }

func lineEnd(s string) int {
	const stretch = 1 << 10 // so that the search for one ending does not run far past the other
	for from := 0; from < len(s); from += stretch {
		part := s[from:min(from+stretch, len(s))]
		line, _, _ := strings.Cut(part, "\n")
		if line, _, _ = strings.Cut(line, "\r"); len(line) < len(part) {
			return from + len(line)
		}
	}
	return len(s)
}

func (l *lines) fill() error {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	text := bytes.NewBuffer(append(l.buffer[:0], l.rest...))
	n, err := io.CopyN(text, l.r, chunkBytes)
	if errors.Is(err, io.EOF) {
		if l.r = nil; l.size+n < l.promised {
			return errors.New("the file is shorter than when it was cut into parts; leave it unchanged while it is read")
		}
	} else if err != nil {
		return err
	}
	l.buffer, l.rest, l.size = text.Bytes(), text.String(), l.size+n
	l.valid = utf8.ValidString(l.rest)
	return nil
}

// record is one row of text, cut into cells.
type record struct {
	line  int    // where it starts
	text  string // its first line
	cells []string
	fault error // why a lenient reader could make no cells of it
}

// isComment reports whether a line starts as a comment or a code fence does.
func isComment(line string) bool {
	line = strings.TrimLeft(line, " ")
	return line != "" && (line[0] == '#' || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "```"))
}

// scan reads a record into r, whose cells it reuses. It follows RFC 4180, which
// encoding/csv cannot do with aligned columns or a lone \r, and allows spaces
// around quotes.
func (l *lines) scan(separator byte, r *record) error {
	line, err := l.next()
	if err != nil {
		return err
	}
	return l.cut(line, separator, r)
}

// cut is scan for a record whose first line has just been read.
// After a stray quote, the lines that it took in are left to be read again.
func (l *lines) cut(line string, separator byte, r *record) error {
	l.later = nil
	err := l.split(line, separator, r)
	if err == nil && l.later != nil && areRows(append([]string{line}, l.later...), separator, r.cells) {
		err = fmt.Errorf("line %d %w before line %d, and the lines between look like rows; close it or remove it", r.line, errOpenQuote, l.number)
	}
	if err != nil && errors.Is(err, errOpenQuote) {
		l.replay, l.number = append(l.later, l.replay...), r.line
	}
	return err
}

// areRows tells rows that two stray quotes have joined from one row with a line
// break in a cell. Read without quotes, most of them have as many cells and
// values as the joined row. Rows with no values must also agree in width.
func areRows(text []string, separator byte, joined []string) bool {
	holdsValue := func(cell string) bool { return isValue(trim(cell)) }
	isGap := func(cell string) bool { return markers{}.noValue(trim(cell)) }
	wanted, lead, previous := countFunc(joined, holdsValue), 0, 0
	for _, line := range text {
		var r record
		if trim(line) == "" || new(lines).split(strings.ReplaceAll(line, `"`, ""), separator, &r) != nil {
			continue
		}
		width, values := len(r.cells), countFunc(r.cells, holdsValue)
		if width >= max(2, len(joined)) && values+countFunc(r.cells, isGap) >= wanted && (values > 0 || width == previous) {
			lead++
		} else {
			lead--
		}
		previous = width
	}
	return lead >= 2
}

func (l *lines) split(line string, separator byte, r *record) (err error) {
	r.line, r.text, r.cells, r.fault = l.number, line, r.cells[:0], nil
	aligned := separator == anyBlanks || separator == wideBlanks
	quoted := strings.IndexByte(line, '"') >= 0 && !strings.HasPrefix(line, "# ")
	if !aligned && !quoted && len(line) < maxColumns { // the common case, in one pass
		start := 0
		for i := range len(line) {
			if line[i] == separator {
				r.cells, start = append(r.cells, line[start:i]), i+1
			}
		}
		r.cells = append(r.cells, line[start:])
		return nil
	}
	for {
		if aligned {
			if line = strings.TrimLeft(line, " \t"); line == "" && len(r.cells) > 0 {
				return nil
			}
		}
		inside := ""
		if quoted {
			if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " "), `"`); ok {
				if inside, line, err = l.unquote(rest, separator); err != nil {
					return err
				}
			}
		}
		end := cellEnd(line, separator)
		if r.cells = append(r.cells, inside+line[:end]); len(r.cells) > maxColumns {
			return fmt.Errorf("line %d %w", r.line, errManyColumns)
		}
		if end == len(line) {
			return nil
		}
		line = line[end+1:]
	}
}

func cellEnd(s string, separator byte) int {
	if separator != anyBlanks && separator != wideBlanks {
		if i := strings.IndexByte(s, separator); i >= 0 {
			return i
		}
		return len(s)
	}
	for i := range len(s) {
		if s[i] == '\t' || s[i] == ' ' && (separator == anyBlanks || strings.HasPrefix(s[i+1:], " ")) {
			return i
		}
	}
	return len(s)
}

var (
	errOpenQuote   = errors.New(`opens a quote (") that is not closed`)
	errManyColumns = fault.TooLarge("has more than the limit of %d columns; a table has one row for each observation", maxColumns)
)

// unquote reads from just after an opening quote to the closing one, which may
// be on a later line, and returns what is left of that line.
func (l *lines) unquote(line string, separator byte) (inside, rest string, err error) {
	opened := l.number
	var text []byte
	for len(text) <= maxLineBytes {
		before, after, found := strings.Cut(line, `"`)
		if found && strings.HasPrefix(after, `"`) {
			text, line = append(append(text, before...), '"'), after[1:]
			continue
		}
		if found {
			// Text after the closing quote shows that it really opens a later
			// cell, and that the rows between were swallowed.
			if l.number > opened && strings.TrimSpace(after[:cellEnd(after, separator)]) != "" {
				break
			}
			return string(text) + before, after, nil
		}
		text = append(append(text, line...), '\n')
		if line, err = l.next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", "", err
		}
		l.later = append(l.later, line)
	}
	return "", "", fmt.Errorf("line %d %w; close it or remove it", opened, errOpenQuote)
}
