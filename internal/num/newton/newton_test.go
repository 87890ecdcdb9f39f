package newton

import (
	"context"
	"math"
	"testing"
)

// hill is −log cosh(x − top), from which whole Newton steps diverge.
type hill struct{ top, last float64 }

func (h *hill) Height(p Point) float64 { return -math.Log(math.Cosh(p.Latent[0] - h.top)) }

func (h *hill) Step(_ context.Context, p, next Point) error {
	h.last = p.Latent[0]
	next.Latent[0] = h.last - math.Sinh(2*(h.last-h.top))/2
	next.Coefficients[0] = 2 * next.Latent[0]
	return nil
}

func TestClimbsWhereWholeStepsDiverge(t *testing.T) {
	for _, start := range []float64{0, 5, 1e9, math.NaN()} {
		h, p := &hill{top: 8}, Point{[]float64{2 * start}, []float64{start}}
		converged, err := Climb(t.Context(), h, p, Tolerance)
		if err != nil || !converged || math.Abs(p.Latent[0]-8) > 1e-9 || p.Coefficients[0] != 2*p.Latent[0] || h.last != p.Latent[0] {
			t.Errorf("from %g: %v, converged %v, error %v, last step from %g", start, p, converged, err, h.last)
		}
	}
}

func TestReportsFailure(t *testing.T) {
	if converged, _ := Climb(t.Context(), &hill{top: math.NaN()}, Origin(1, 1), Tolerance); converged {
		t.Error("converged on a height that is not a number")
	}
}
