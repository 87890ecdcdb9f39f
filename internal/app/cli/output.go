package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	_ "time/tzdata" // Parquet names its zones, and not every system knows them
	"unicode"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// plain keeps users' text from steering the terminal.
func plain(text string) string {
	return escapeControls(text, 0, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

func escapeControls(text string, from rune, escape func(rune) string) string {
	var b strings.Builder
	for _, r := range text {
		if r >= from && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(escape(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// say writes lines to standard error.
func (a *app) say(prefix string, lines ...string) {
	for _, line := range lines {
		a.bar.clear()
		fmt.Fprintln(a.stderr, prefix+plain(line))
	}
}

func (a *app) note(lines ...string) { a.say("note: ", lines...) }
func (a *app) warn(lines ...string) { a.say("warning: ", lines...) }

// print writes a result as JSON or for people.
func (a *app) print(value any, forPeople func(*page)) error {
	a.bar.clear()
	if a.json {
		return writeJSON(a.stdout, value)
	}
	var p page
	forPeople(&p)
	return p.writeTo(a.stdout)
}

func writeJSON(w io.Writer, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, plainJSON(encoded.String()))
	return err
}

// plainJSON escapes the controls that the encoder leaves, which changes no value.
func plainJSON(encoded string) string {
	return escapeControls(encoded, '\x7f', func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

// rowWriter writes a table of results a cell at a time.
type rowWriter interface {
	Text(string)
	Number(float64)
	Empty()
	EndRow()
	Flush() error
}

// tableOutput is where a table goes, and in what format. The default is CSV.
type tableOutput struct {
	io.Writer
	parquet, json, terminal bool
}

// writeTable is write for a table, whose format the path or --json settles.
func (a *app) writeTable(path string, fill func(tableOutput) error) error {
	info, err := os.Stat(path)
	if file, ok := a.stdout.(*os.File); ok && (path == "" || path == "-") {
		info, err = file.Stat()
	}
	terminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	return a.write(path, func(w io.Writer) error {
		return fill(tableOutput{w, strings.EqualFold(filepath.Ext(path), ".parquet"), a.json, terminal})
	})
}

// terminalRows shows the control characters in cells as text.
type terminalRows struct{ rowWriter }

func (t terminalRows) Text(text string) { t.rowWriter.Text(plain(text)) }

// begin starts a table of the echoed input columns and then our fields.
func (w tableOutput) begin(echoed, fields []string) rowWriter {
	names := slices.Concat(echoed, fields)
	for i := range echoed {
		if slices.Contains(fields, names[i]) {
			for slices.Contains(names[:i], names[i]) || slices.Contains(names[i+1:], names[i]) {
				names[i] += "_input"
			}
		}
	}
	var csv rowWriter = tabular.NewWriter(w)
	switch {
	case w.parquet:
		return tabular.NewParquetWriter(w, names)
	case w.json:
		return newJSONRows(w, names)
	case w.terminal:
		csv = terminalRows{csv}
	}
	for _, name := range names {
		csv.Text(name)
	}
	csv.EndRow()
	return csv
}

// writeInput writes a value of a model's input: a number, a date or a level.
func writeInput(w rowWriter, column dataset.Column, value float64) {
	if column.Calendar == nil && column.Levels == nil {
		w.Number(value)
	} else {
		w.Text(column.Format(value))
	}
}

func columnNames(columns []dataset.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// jsonField is something that JSON carries beside the rows.
type jsonField struct {
	name  string
	value any
}

// endRows flushes the rows, followed by the fields if they are JSON.
func endRows(w rowWriter, fields ...jsonField) error {
	if j, ok := w.(*jsonRows); ok {
		j.after = fields
	}
	return w.Flush()
}

type jsonRows struct {
	out        *bufio.Writer // keeps its first error for Flush
	keys       []string
	rows, cell int
	after      []jsonField
}

func newJSONRows(w io.Writer, names []string) *jsonRows {
	j := &jsonRows{out: bufio.NewWriter(w)}
	for _, name := range names {
		j.keys = append(j.keys, jsonString(name))
	}
	fmt.Fprint(j.out, `{"rows": [`)
	return j
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return plainJSON(string(encoded))
}

func (j *jsonRows) value(encoded string) {
	lead := ", "
	if j.cell == 0 {
		if lead = ",\n  {"; j.rows == 0 {
			lead = lead[1:]
		}
	}
	fmt.Fprint(j.out, lead, j.keys[j.cell], ": ", encoded)
	j.cell++
}

func (j *jsonRows) Text(text string) { j.value(jsonString(text)) }
func (j *jsonRows) Number(v float64) { j.value(strconv.FormatFloat(v, 'g', -1, 64)) }
func (j *jsonRows) Empty()           { j.value("null") }

func (j *jsonRows) EndRow() {
	fmt.Fprint(j.out, "}")
	j.rows, j.cell = j.rows+1, 0
}

// Flush ends the object.
func (j *jsonRows) Flush() error {
	fmt.Fprint(j.out, "\n]")
	for _, field := range j.after {
		var encoded strings.Builder
		if err := writeJSON(&encoded, field.value); err != nil {
			return err
		}
		fmt.Fprint(j.out, ",\n", jsonString(field.name), ": ", strings.TrimSpace(encoded.String()))
	}
	fmt.Fprint(j.out, "}\n")
	return j.out.Flush()
}
