package kernel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/kernel"
)

func ExampleKernel_Matrix() {
	k := kernel.Matern12(kernel.Radial{Length: kernel.Fixed(1), Scale: kernel.Fixed(2)})
	covariance, _ := k.Matrix(mat.NewDense(2, 1, []float64{0, math.Ln2}))
	fmt.Printf("%.3g\n", mat.Formatted(covariance))
	// Output:
	// ⎡4  2⎤
	// ⎣2  4⎦
}

func matrixOf(t *testing.T, text string, x mat.Matrix, own ...kernel.Definition) *mat.SymDense {
	t.Helper()
	k, err := kernel.Parse(text, own...)
	if err != nil {
		t.Fatal(err)
	}
	matrix, err := k.Matrix(x)
	if err != nil {
		t.Fatal(err)
	}
	return matrix
}

// eigenvalues are in descending order.
func eigenvalues(t *testing.T, matrix *mat.SymDense) []float64 {
	t.Helper()
	var eigen mat.EigenSym
	if !eigen.Factorize(matrix, false) {
		t.Fatal("no eigenvalues")
	}
	values := eigen.Values(nil)
	slices.Reverse(values)
	return values
}

func TestMercersConditionHoldsForEveryKernel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x := mat.NewDense(60, 3, nil)
	x.Apply(func(int, int, float64) float64 { return 4 * random.NormFloat64() }, x)
	written := map[string]string{"damped": "damped(on=[3])", "before": "before(on=[1])", "after": "after(on=[2])", "basis": "basis(gaussian + fourier + wavelet)"}
	for _, name := range cov.FamilyNames() {
		if name == cov.LoadingsName {
			continue // it needs a category, and is a square by its closed form
		}
		if text, ok := written[name]; ok {
			name = text
		}
		for _, text := range []string{name, name + " * periodic(period=3) + linear"} {
			if values := eigenvalues(t, matrixOf(t, text, x)); values[len(values)-1] < -1e-12*values[0] {
				t.Errorf("%s has the eigenvalue %g", text, values[len(values)-1])
			}
		}
	}
	// With the difference squared inside the sine, the periodic kernel is none.
	squared := kernel.Definition{Name: "squared", Func: func(a, b, _ []float64) float64 {
		return math.Exp(-2 * math.Pow(math.Sin(math.Pi*(a[0]-b[0])*(a[0]-b[0])), 2))
	}}
	if values := eigenvalues(t, matrixOf(t, "own.squared", x, squared)); values[len(values)-1] > -0.1 {
		t.Errorf("the least eigenvalue of an invalid kernel is %g", values[len(values)-1])
	}
}

// Under the density √(2a/π) exp(−2ax²), exp(−b(x−x′)²) has the eigenvalues
// √(2a/A) (b/A)ᵏ, where A = a + b + √(a² + 2ab). Here a = b = ½.
func TestMercersExpansionOfTheRBFIsGeometric(t *testing.T) {
	const n = 60
	nodes, weights := make([]float64, n), make([]float64, n)
	quad.Hermite{}.FixedLocations(nodes, weights, math.Inf(-1), math.Inf(1))
	operator := matrixOf(t, "rbf(length=1, scale=1)", mat.NewDense(n, 1, nodes))
	for i := range n {
		for j := range i + 1 {
			operator.SetSym(i, j, operator.At(i, j)*math.Sqrt(weights[i]*weights[j]/math.Pi))
		}
	}
	a := 1 + math.Sqrt(0.75)
	for k, got := range eigenvalues(t, operator)[:8] {
		if want := math.Pow(0.5/a, float64(k)) / math.Sqrt(a); math.Abs(got/want-1) > 1e-8 {
			t.Errorf("eigenvalue %d is %g, want %g", k, got, want)
		}
	}
}

// Bumps of width w, a step h apart, with weights of variance h/(w√π), sum to the
// RBF kernel of length w√2.
func TestManyGaussianBasesMakeAnRBF(t *testing.T) {
	const width, step = 0.5, 0.25
	var centers []string
	for c := -6.0; c <= 6; c += step {
		centers = append(centers, fmt.Sprint(c))
	}
	x := mat.NewDense(4, 1, []float64{-1, -0.13, 0.4, 1.7})
	bumps := fmt.Sprintf("basis(gaussian(centers=[%s], width=%g, constant=no), scale=%g)", strings.Join(centers, ","), width, math.Sqrt(step/width/math.SqrtPi))
	got, want := matrixOf(t, bumps, x), matrixOf(t, fmt.Sprintf("rbf(length=%g, scale=1)", width*math.Sqrt2), x)
	if !mat.EqualApprox(got, want, 1e-12) {
		t.Errorf("got\n%v\nwant\n%v", mat.Formatted(got), mat.Formatted(want))
	}
}

func TestMatrixRefusals(t *testing.T) {
	rbf, one := kernel.RBF(kernel.Radial{}), mat.NewDense(1, 1, []float64{1e100})
	for words, c := range map[string]struct {
		k kernel.Kernel
		x mat.Matrix
	}{
		"zero Kernel":        {kernel.Kernel{}, one},
		"no rows":            {rbf, &mat.Dense{}},
		"row 2 of x1 is NaN": {rbf, mat.NewDense(2, 1, []float64{0, math.NaN()})},
		"no input":           {kernel.RBF(kernel.Radial{On: []string{"x2"}}), one},
		"not finite":         {kernel.Polynomial(kernel.Power{Degree: 9, Scale: kernel.Fixed(1)}), one},
	} {
		if _, err := c.k.Matrix(c.x); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
