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
