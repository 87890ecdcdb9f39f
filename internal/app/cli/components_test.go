package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestComponentsAddUpToThePrediction(t *testing.T) {
	sales := "month,sales\n"
	for i := range 36 {
		sales += fmt.Sprintf("%d-%02d,%g\n", 2020+i/12, 1+i%12, float64(i+10*(i%12/11))+math.Sin(float64(i*i))/3)
	}
	s := newSession(t, map[string]string{"sales.csv": sales, "later.csv": "month\n2023-06\n2023-12\n"})
	s.text("fit sales.csv --kernel linear+periodic(period=fixed(1y)) -o model")
	parts, predictions := s.csv("components model later.csv"), s.csv("predict model later.csv")
	if !slices.Equal(parts[0], []string{"month", "trend", "trend_sd", "cycle", "cycle_sd"}) || len(parts) != 3 {
		t.Fatalf("got %v", parts)
	}
	number := func(cell string) float64 {
		v, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	for i := 1; i < len(parts); i++ {
		if row := parts[i]; row[0] != predictions[i][0] || math.Abs(number(row[1])+number(row[3])-number(predictions[i][1])) > 1e-6 {
			t.Errorf("the parts %v do not add up to %v", row, predictions[i])
		}
	}
	if status, table, legend := s.run("", "components model"); status != 0 || strings.Count(table, "\n") != 37 || !strings.Contains(legend, "peaks in December") {
		t.Errorf("exited %d with:\n%s%s", status, table, legend)
	}
	s.text("fit sales.csv --basis linear -o line")
	if status, _, refusal := s.run("", "components line"); status != 1 || !strings.Contains(refusal, "weights") {
		t.Errorf("exited %d with: %s", status, refusal)
	}
}
