package ockham_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ockham-gp/ockham"
)

func TestAClassThatIsANumberHasAnySpelling(t *testing.T) {
	x := column(1, 2, 8, 9)
	p := fitted(t, ockham.Model{Likelihood: ockham.Logistic}, ockham.Data{X: x, Y: []float64{0, math.Copysign(0, -1), 1.5, 1.5}})
	if !slices.Equal(p.Classes(), []string{"0", "1.5"}) {
		t.Fatalf("the classes are %q", p.Classes())
	}
	scores, err := p.Score(t.Context(), ockham.Data{X: x, Labels: []string{"0.0", "-0", "1.50", "1.5"}})
	if err != nil || scores.ErrorRate != 0 {
		t.Errorf("got %+v, %v", scores, err)
	}
	_, err = p.Score(t.Context(), ockham.Data{X: x, Labels: []string{"0", "0", "1.5", "1.51"}})
	refused(t, err, "training never saw")
}
