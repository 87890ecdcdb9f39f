package show

import (
	"strings"
	"testing"
)

func TestOnlyATerminalIsShownControlsAsText(t *testing.T) {
	const cell = "\x1b[2J\u009b"
	for want, format := range map[string]Table{
		cell + "\n" + cell + "\n":                                                {},
		`\x1b[2J\u009b` + "\n" + `\x1b[2J\u009b` + "\n":                          {Terminal: true},
		"{\"rows\": [\n  " + `{"\u001b[2J\u009b": "\u001b[2J\u009b"}` + "\n]}\n": {JSON: true},
	} {
		var got strings.Builder
		format.Writer = &got
		rows := format.Begin([]string{cell}, nil)
		rows.Text(cell)
		rows.EndRow()
		if err := rows.Flush(); err != nil || got.String() != want {
			t.Errorf("got %q, %v; want %q", got.String(), err, want)
		}
	}
}

func TestAWeightKeepsTheDigitsThatItsErrorSupports(t *testing.T) {
	for want, got := range map[string]string{
		"1.2345679": toItsError(1.23456789, 3e-6),
		"1.235":     toItsError(1.23456789, 3),
		"0":         toItsError(0, 0),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
