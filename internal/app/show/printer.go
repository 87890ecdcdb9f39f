// Package show writes the results of ockham and ockham-beam: pages for people,
// JSON, and tables of rows.
package show

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// Printer is where a command's results and messages go.
type Printer struct {
	Stdout, Stderr io.Writer
	JSON           bool
	Bar            *ProgressBar
}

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

// Say writes lines to standard error.
func (o *Printer) Say(prefix string, lines ...string) {
	for _, line := range lines {
		o.Bar.Clear()
		fmt.Fprintln(o.Stderr, prefix+plain(line))
	}
}

// Note tells what was skipped or guessed.
func (o *Printer) Note(lines ...string) { o.Say("note: ", lines...) }

// Warn tells what makes a result doubtful.
func (o *Printer) Warn(lines ...string) { o.Say("warning: ", lines...) }

// print writes a result as JSON or for people.
func (o *Printer) print(value any, forPeople func(*page)) error {
	o.Bar.Clear()
	if o.JSON {
		return writeJSON(o.Stdout, value)
	}
	var p page
	forPeople(&p)
	return p.writeTo(o.Stdout)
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
