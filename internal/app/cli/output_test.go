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

func TestAnUpdateKeepsTheFactorUnlessToldNotTo(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "x,y\n1,1.5\n2,3.1\n3,2.2\n4,7.4\n"})
	s.text("fit t.csv --kernel rbf --keep-factor -o m")
	for flag, want := range map[string]bool{"": true, "--keep-factor": true, "--keep-factor=false": false} {
		s.text("update m t.csv -o next " + flag)
		if file, _ := os.ReadFile("next"); strings.Contains(string(file), "state/factor") != want {
			t.Errorf("after an update with %q, that the file has a factor is %v", flag, !want)
		}
	}
}

func TestATableNamedForAnotherFormatGetsAWarning(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "x,y\n1,1.5\n2,3.1\n3,2.2\n4,7.4\n"})
	s.text("fit t.csv --kernel rbf -o m")
	s.says("", "predict m t.csv -o p.xlsx", 0, "p.xlsx will not hold")
	s.says("", "predict m t.csv -o p.json", 0, "p.json will not hold")
	s.neverSays("predict m t.csv -o p.json --json", "will not hold")
}
