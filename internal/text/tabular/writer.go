package tabular

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"
)

// Writer writes CSV as in RFC 4180, with \n between rows. It buffers: the
// output is complete, and any error is known, only after [Writer.Flush].
type Writer struct {
	w     *bufio.Writer
	cells int  // in the current row
	blank bool // the last cell was empty
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer { return &Writer{w: bufio.NewWriterSize(w, 64<<10)} }

// begin returns the writer's spare buffer, holding the separator if one is due.
func (w *Writer) begin(blank bool) []byte {
	w.blank = blank
	if w.cells++; w.cells > 1 {
		return append(w.w.AvailableBuffer(), ',')
	}
	return w.w.AvailableBuffer()
}

// write leaves any error with the bufio.Writer, which keeps it for Flush.
func (w *Writer) write(b []byte) { _, _ = w.w.Write(b) }

// Text adds a cell. Text that a spreadsheet would run as a formula, such as
// =1+1 or @x, gets a leading apostrophe. Numbers such as -3,5 stay as they are.
func (w *Writer) Text(s string) {
	if isFormula(s) {
		s = "'" + s
	}
	w.write(append(w.begin(s == ""), quoteCell(s)...))
}

// Number adds a cell with the fewest digits that read back as v.
func (w *Writer) Number(v float64) {
	format := byte('f')
	if size := math.Abs(v); size != 0 && (size < 1e-5 || size >= 1e21) {
		format = 'e'
	}
	w.write(strconv.AppendFloat(w.begin(false), v, format, -1, 64))
}

// Empty adds an empty cell.
func (w *Writer) Empty() { w.Text("") }

// EndRow ends the row.
func (w *Writer) EndRow() {
	end := w.w.AvailableBuffer()
	if w.cells == 1 && w.blank { // other readers drop a blank line
		end = append(end, `""`...)
	}
	w.write(append(end, '\n'))
	w.cells = 0
}

// Flush writes what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error { return w.w.Flush() }

func isFormula(s string) bool {
	s = strings.TrimLeft(s, " \t\r\n")
	if s == "" || strings.IndexByte("=@+-", s[0]) < 0 {
		return false
	}
	return strings.Trim(s, "+-") != "" && !isNumber(trim(s))
}

// quoteCell also quotes semicolons and tabs, at which a spreadsheet in another
// locale would start a new cell, and perhaps a formula.
func quoteCell(s string) string {
	for i := range len(s) {
		switch s[i] {
		case ',', '"', '\n', '\r', ';', '\t':
			return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
		}
	}
	return s
}
