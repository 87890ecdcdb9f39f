package cli

import (
	"os"
	"strings"
	"testing"
)

func TestTablesAreWrittenAsParquetByName(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "day,y\n2024-01-01,1.5\n2024-01-02,2.25\n2024-01-03,2.75\n2024-01-04,4.5\n"})
	s.text("fit t.csv --basis linear -o m")
	for _, line := range []string{"predict m t.csv", "forecast m --horizon 3", "sample m t.csv"} {
		s.text(line + " -o out.csv")
		s.text(line + " -o out.Parquet")
		if written, _ := os.ReadFile("out.Parquet"); !strings.HasPrefix(string(written), "PAR1") {
			t.Errorf("%s wrote %q", line, written)
		}
		if got, want := s.text("predict m out.Parquet"), s.text("predict m out.csv"); got != want {
			t.Errorf("%s reads back as\n%s\nwant\n%s", line, got, want)
		}
	}
}

func TestOnlyATerminalIsShownControlsAsText(t *testing.T) {
	const cell = "\x1b[2J\u009b"
	for want, format := range map[string]tableOutput{
		cell + "\n" + cell + "\n":                                                {},
		`\x1b[2J\u009b` + "\n" + `\x1b[2J\u009b` + "\n":                          {terminal: true},
		"{\"rows\": [\n  " + `{"\u001b[2J\u009b": "\u001b[2J\u009b"}` + "\n]}\n": {json: true},
	} {
		var got strings.Builder
		format.Writer = &got
		rows := format.begin([]string{cell}, nil)
		rows.Text(cell)
		rows.EndRow()
		if err := rows.Flush(); err != nil || got.String() != want {
			t.Errorf("got %q, %v; want %q", got.String(), err, want)
		}
	}
}
