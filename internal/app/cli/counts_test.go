package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

// The size is the last column, so that the target has to be found before it.
func countsTable() string {
	text := "dose,hits,n\n"
	for i := range 24 {
		n := 10 + 7*(i%5)
		text += fmt.Sprintf("%g,%d,%d\n", float64(i*i)/8, n*(i+3)/30, n)
	}
	return text
}

func TestEveryCommandTakesASize(t *testing.T) {
	for flag, likelihood := range map[string]string{"--exposure n": "negbin", "--trials n": "binomial", "--exposure 3 --likelihood poisson": "poisson"} {
		s := newSession(t, map[string]string{"all.csv": countsTable(), "new.csv": "N,dose\n10,20\n,\n1000,20\n", "bare.csv": "20,10\n"})
		flag += " --restarts 0"
		if got := s.json("fit all.csv -o m " + flag); fmt.Sprint(got["likelihood"], got["size_column"], got["target"], got["inputs"]) != likelihood+"nhits[dose]" {
			t.Errorf("%s fitted %v", flag, got)
		}
		rows := s.csv("predict m new.csv")
		small, _ := strconv.ParseFloat(rows[1][2], 64)
		s.near(rows[3][2], 100*small)
		if s.near(s.csv("predict m bare.csv")[1][2], small); rows[2][2] != "" || small < 4 || small > 6.5 {
			t.Errorf("%s predicted %v", flag, rows)
		}
		for _, line := range []string{"score m all.csv", "cv all.csv --folds 3 " + flag} {
			if got := s.json(line); got["rmse"].(float64) > got["baseline"].(map[string]any)["rmse"].(float64)/2 {
				t.Errorf("%s gave %v", line, got)
			}
		}
		s.near(s.json("update m all.csv -o more")["rows"], 48)
		s.text("compare all.csv --kernel rbf --basis linear -o both " + flag)
		s.text("plot m all.csv -o curve.svg")
		s.text("report both -o report.html")
		for line, want := range map[string]string{"show both": " n\n", "sample m new.csv": "dose"} {
			if got := s.text(line); !strings.Contains(got, want) {
				t.Errorf("%s lacks %q: %s", line, want, got)
			}
		}
		if picture, _ := os.ReadFile("curve.svg"); !strings.Contains(string(picture), "hits / n") {
			t.Errorf("%s drew no rate", flag)
		}
	}
}

func TestBadCountsAreNamedByLine(t *testing.T) {
	s := newSession(t, map[string]string{"all.csv": countsTable()})
	s.text("fit all.csv --trials n --basis linear -o m")
	const start = "x,n,y\n1,5,2\n2,6,\n" // the last row is left out, so rows and lines differ by two
	for _, c := range []struct {
		line, stdin string
		status      int
		words       string
	}{
		{"fit - --likelihood negbin", start + "3,5,-1", 1, "line 4 of y is -1, and a count is a whole number"},
		{"fit - --trials n", start + "3,5,0.4", 1, "multiply it by n"},
		{"fit - --trials n", start + "3,5,6", 1, "line 4 of y is 6, more than its 5 trials in n"},
		{"fit - --trials n", start + "3,5.5,1", 1, "line 4 of n is 5.5, and trials are a whole number"},
		{"fit - --likelihood binomial", start + "3,5,1", 1, "line 2 of y is 2, and each row is taken for one trial"},
		{"fit - --exposure n", start + "3,0,1", 1, "line 4 of n is 0, and an exposure must be above 0"},
		{"cv - --exposure n", start + "3,-2,1", 1, "line 4 of n is -2"},
		{"fit - --exposure n", start + "3,NA,1", 1, "line 4 of n is missing"},
		{"fit - --exposure n", start + "3,long,1", 1, "line 4"},
		{"fit - --exposure m", start, 1, "--exposure"},
		{"fit - --exposure n -x x,n", start, 1, "given twice"},
		{"fit - --exposure n --trials n", start, 2, "not both"},
		{"fit - --trials n --classify", start, 2, "leave out --classify"},
		{"fit - --trials n --likelihood poisson", start, 2, "has no trials; use binomial"},
		{"fit - --exposure n --likelihood binomial", start, 2, "has no exposure; use negbin"},
		{"predict m -", "dose\n1\n", 1, `no column "n"`},
		{"predict m -", "dose,n\n1,2\n1,\n", 1, "line 3 of n is missing"},
		{"predict m -", "dose,n\n" + strings.Repeat("1,2\n", blockRows) + "1,0\n", 1, fmt.Sprintf("input: line %d of n is 0", blockRows+2)},
		{"score m -", "dose,hits,n\n1,,2\n1,3,2\n", 1, "line 3 of hits is 3"},
		{"update m - -o more", "dose,hits,n\n1,3,2\n", 1, "line 2 of hits is 3"},
		{"forecast m --horizon 1", "", 1, "predict from rows that have that column"},
	} {
		if status, _, stderr := s.run(c.stdin, c.line); status != c.status || !strings.Contains(stderr, c.words) {
			t.Errorf("%s exited %d with %q, want %d with %q", c.line, status, stderr, c.status, c.words)
		}
	}
}
