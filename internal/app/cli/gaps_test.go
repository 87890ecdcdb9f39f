package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestEveryCommandKeepsARowWithAGap(t *testing.T) {
	text := "a,b,y\n"
	for i := range 60 {
		a, b := 3*math.Sin(float64(i*i)), math.Cos(float64(7*i))
		cell := map[bool]string{false: fmt.Sprint(a)}[i%10 == 0]
		text += fmt.Sprintf("%s,%g,%g\n", cell, b, math.Sin(a)+b+math.Sin(float64(i*i*i))/10)
	}
	s := newSession(t, map[string]string{"data.csv": text, "new.csv": "a,b\n,0.5\n1,0.5\n\n1,40\n"})
	s.text("fit data.csv -o model")
	for _, line := range []string{"components model new.csv", "sample model new.csv", "predict model new.csv"} {
		if rows := s.csv(line); len(rows) != 4 || rows[1][0] != "" || slices.Contains(rows[1][1:], "") {
			t.Errorf("%s printed %q", line, rows)
		}
		s.json(line)
	}
	rows := s.csv("predict model new.csv --slopes")
	if a, b := slices.Index(rows[0], "slope_a"), slices.Index(rows[0], "slope_b"); rows[1][a] != "" || rows[1][b] == "" || rows[2][a] == "" {
		t.Errorf("the slopes are %q", rows)
	}
	if grid := s.text("sample model --points 3"); strings.Contains(grid, "NaN") || strings.Count(grid, "\n") != 10 {
		t.Errorf("the grid is %s", grid)
	}
	const far = "line 5 is the first with b far outside the training data"
	if _, _, stderr := s.run("", "predict model new.csv"); !strings.Contains(stderr, far) || !strings.Contains(fmt.Sprint(s.json("predict model new.csv")["warnings"]), far) {
		t.Errorf("predict warns %q", stderr)
	}
}
