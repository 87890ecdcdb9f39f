package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestRecoversTheFunctionWithinItsErrorBars(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(out.String()) {
		var x, want, mean, sd float64
		if n, _ := fmt.Sscan(line, &x, &want, &mean, &sd); n < 4 {
			continue
		}
		checked++
		if miss := math.Abs(mean - x*math.Cos(x)); miss > 3*sd+1e-4 || x >= 2 && x <= 8 && miss > 0.05 {
			t.Errorf("at %v the mean is %v ± %v, want %v", x, mean, sd, want)
		}
	}
	if checked != 11 {
		t.Errorf("found %d rows in:\n%s", checked, &out)
	}
}
