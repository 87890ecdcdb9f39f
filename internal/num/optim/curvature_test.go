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

func TestARoughGradientIsSharpenedOnlyIfTheToleranceNeedsIt(t *testing.T) {
	const bias, roughness = 2, 0.04 // the bias leads 0.02 short of the minimum
	hessian := mat.NewSymDense(2, []float64{100, 0, 0, 400})
	for _, tolerance := range []float64{1e-5, 0.1} {
		rough := true
		result, err := Minimize(func(x, grad []float64) (float64, error) {
			copy(grad, multiply(hessian, x))
			value := floats.Dot(x, grad) / 2
			if rough {
				grad[0] += bias
			}
			return value, nil
		}, []float64{1, -2}, nil, nil, Settings{
			Tolerance: tolerance, Curvature: func() *mat.SymDense { return hessian },
			Roughness: roughness, Sharpen: func() { rough = false },
		})
		left := floats.Dot(result.X, multiply(hessian, result.X)) / 2
		if err != nil || !result.Converged || left > tolerance || math.Abs(result.Value-left) > tolerance || rough != (tolerance > roughness) {
			t.Errorf("at tolerance %g: %+v, %v, with %g left and rough %t", tolerance, result, err, left, rough)
		}
	}
}
