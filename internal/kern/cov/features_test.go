package cov

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

func designMatrix(t *testing.T, f *Function, x frame.Points) (*Features, *mat.Dense) {
	t.Helper()
	features, finite := f.Features()
	if !finite {
		t.Fatalf("%s has no features", f.Tree())
	}
	phi := frame.NewPoints(x.Len(), len(features.SD))
	features.Fill(phi, x)
	return features, phi.Matrix()
}

func gram(t *testing.T, f *Function, x frame.Points) []float64 {
	k := linalg.New(x.Len(), x.Len())
	f.Gram(t.Context(), k, x)
	k.Mirror()
	return k.Data
}

func TestFeaturesGiveTheKernel(t *testing.T) {
	x := points(20, 1)
	x[2][3], x[2][4] = 3, 3 // a level never seen
	f := compile(t, "basis(gaussian + polynomial(degree=3), scale=ard) + constant(scale=2) + linear(offset=3, center=fixed(1), scale=0.5)", x)
	features, phi := designMatrix(t, f, x)
	var scaled, got mat.Dense
	scaled.Mul(phi, mat.NewDiagDense(len(features.SD), features.SD))
	got.Mul(&scaled, scaled.T())
	if !floats.EqualApprox(got.RawMatrix().Data, gram(t, f, x), 1e-12) {
		t.Error("Σ SD² φφ is not the kernel")
	}
	for _, text := range []string{"rbf", "linear(center=1)", "basis(linear) + white", "basis(linear) * constant"} {
		if _, finite := compile(t, text, x).Features(); finite {
			t.Errorf("%s has features", text)
		}
	}
}

func TestWrittenWeightsGiveTheSameFunction(t *testing.T) {
	x := points(20, 1)
	features, phi := designMatrix(t, compile(t, "basis(polynomial(degree=2)) + constant + linear(center=fixed(5), on=[a])", x), x)
	_, plain := designMatrix(t, compile(t, "basis(polynomial(degree=2), scale=1)", x), x)
	w := linalg.New(len(features.SD), 1)
	floats.Span(w.Data, -1, 2)
	names, written := features.Written(w)
	if want := "1, a, t, the kind=p, the kind=q, the kind=r, a^2, a*t, t^2"; strings.Join(names, ", ") != want {
		t.Fatalf("the names are %q, want %s", names, want)
	}
	var got, want mat.VecDense
	want.MulVec(phi, mat.NewVecDense(w.Rows, w.Data))
	got.MulVec(plain, mat.NewVecDense(10, slices.Insert(written.Data, 6, 0)))
	if !mat.EqualApprox(&got, &want, 1e-12) {
		t.Error("the weights as written give another function")
	}
}

func TestAFittedBasisCompilesOnOtherRows(t *testing.T) {
	x := points(20, 1)
	for _, text := range []string{
		"basis(linear + gaussian + fourier + wavelet)", "basis(polynomial(degree=3), scale=ard)", "rbf * basis(linear)",
		"rbf * basis(linear, scale=ard)", "basis(linear, standardize=yes, scale=fixed(2))",
	} {
		f := compile(t, text, x)
		if !slices.Equal(gram(t, compile(t, f.Tree().String(), points(5, 2)), x), gram(t, f, x)) {
			t.Errorf("%s changes as %s", text, f.Tree())
		}
		compile(t, f.Tree().Format(3), x)
	}
}
