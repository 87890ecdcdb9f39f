package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestAGridIsTheTableOfItsRows(t *testing.T) {
	s := newSession(t, map[string]string{
		"t.csv":    "day,a=b,site,n,y\n2024-01-01,1,north,5,1\n2024-01-09,2,south,6,3\n2024-01-20,0,north,7,2\n2024-02-02,3,south,8,7\n",
		"ends.csv": "when,y\n2024-01-31,1\n2024-02-29,2\n2024-03-31,4\n", "hours.csv": "when,y\n2024-01-01 10:00,1\n2024-01-01 11:00,2\n2024-01-01 13:00,4\n",
	})
	s.text("fit t.csv --kernel rbf --exposure n -o m")
	s.text("fit ends.csv --kernel rbf -o ends")
	s.text("fit hours.csv --kernel rbf -o hours")
	for line, want := range map[string]string{
		"m --grid SITE --grid a=b=-0.1:0.2:4 --grid day=2024-03-01 --grid n=10":            "north,-0.1 north,0 north,0.1 north,0.2 south,-0.1 south,0 south,0.1 south,0.2",
		"m --grid day=2024-01-01:2024-01-04:3 --grid site=south --grid a=b=1 --grid n=2|3": "2024-01-01,south 2024-01-01,south 2024-01-03,south 2024-01-03,south 2024-01-04,south 2024-01-04,south",
		"ends --grid when=2024-04:2024-06:3":                                               "2024-04-30 2024-05-31 2024-06-30",
		"hours --grid when=2024-01-01T10:00:2024-01-01T11:00:3":                            "2024-01-01T10:00:00 2024-01-01T10:30:00 2024-01-01T11:00:00",
	} {
		rows, table := s.csv("predict "+line), ""
		inputs, starts := slices.Index(rows[0], "mean"), []string{}
		for _, row := range rows {
			table, starts = table+strings.Join(row[:inputs], ",")+"\n", append(starts, strings.Join(row[:min(2, inputs)], ","))
		}
		if got := strings.Join(starts[1:], "\n"); strings.ReplaceAll(got, " ", "T") != strings.ReplaceAll(want, " ", "\n") {
			t.Errorf("%s starts its rows with\n%s\nwant %s", line, got, want)
		}
		if _, fromFile, said := s.run(table, "predict "+strings.Fields(line)[0]+" -"); fromFile != s.text("predict "+line) {
			t.Errorf("%s differs from its table's predictions:\n%s%s", line, fromFile, said)
		}
	}
	for flags, want := range map[string]string{
		"--grid site=north":                     "also needs day, a=b and n; for usual values, add --grid day=2024-01-20 --grid a=b=2 --grid n=7",
		"--grid n=1":                            "--grid site=north",
		"--grid sight=north":                    "no input",
		"--grid site=east":                      "no level",
		"--grid n=1:2":                          "LOW:HIGH:COUNT",
		"--grid n=1:2:0.1":                      "no count",
		"--grid n=NaN":                          "cannot read",
		"--grid day=1/2/24":                     "such as 2024-03",
		"--grid n=1 --grid n=2":                 "twice",
		"--grid n=1:2:2000 --grid a=b=1:2:2000": "1,000,000 rows",
		"t.csv --grid n=1":                      "one of them",
		"":                                      "DATA is missing",
	} {
		if status, _, said := s.run("", "predict m "+flags); status != 2 || !strings.Contains(said, want) {
			t.Errorf("%s exited %d with %q, want 2 and %q", flags, status, said, want)
		}
	}
}
