package fit

import (
	"math"
	"testing"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Where each row is explained by one model only, the weights are the shares of
// the rows, with the two votes for the first.
func TestStackingWeightsInClosedForm(t *testing.T) {
	densities := frame.NewPoints(18, 2)
	for i := range 18 {
		if i < 4 {
			densities[1][i] = -800
		} else {
			densities[0][i] = -800
		}
	}
	if w := stackingWeights(densities); math.Abs(w[0]-0.3) > 1e-12 || math.Abs(w[1]-0.7) > 1e-12 {
		t.Errorf("got %v, want [0.3 0.7]", w)
	}
}
