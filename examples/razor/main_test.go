package main

import (
	"io"
	"testing"
)

func TestMorePointsJustifyTheCurve(t *testing.T) {
	averages, err := run(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	for points, degree := range map[int]int{5: 1, 30: 2} {
		if candidates := averages[points].Summary().Candidates; candidates[degree-1].Probability < 0.5 {
			t.Errorf("%d points should favour degree %d: %+v", points, degree, candidates)
		}
	}
}
