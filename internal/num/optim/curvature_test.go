package optim

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestKnownCurvatureSavesEvaluationsAndAWrongOneDoesNoHarm(t *testing.T) {
	const n = 12
	hessian := func(scale float64) *mat.SymDense {
		h := mat.NewSymDense(n, nil)
		for i := range n {
			for j := i; j < n; j++ {
				h.SetSym(i, j, scale*100*math.Pow(0.95, float64(j-i))*float64((i+1)*(j+1)))
			}
		}
		return h
	}
	evaluations := func(s Settings) int {
		start := make([]float64, n)
		for i := range start {
			start[i] = 0.4 * math.Sin(float64(3*i+1))
		}
		result, err := Minimize(func(x, grad []float64) (float64, error) {
			copy(grad, multiply(hessian(1), x))
			return floats.Dot(x, grad) / 2, nil
		}, start, nil, nil, s)
		if err != nil || !result.Converged || result.Value > 1e-3 {
			t.Fatalf("got %+v, %v", result, err)
		}
		return result.Evaluations
	}
	blind := evaluations(Settings{})
	guessed, informed := evaluations(Settings{Guess: hessian(1)}), evaluations(Settings{Curvature: func() *mat.SymDense { return hessian(1) }})
	if 2*guessed > blind || 2*informed > blind {
		t.Errorf("it took %d evaluations blind, %d with a guess and %d informed", blind, guessed, informed)
	}
	evaluations(Settings{Guess: hessian(1e-3)})
}
