package cov

import (
	"math"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// everything lists a function's matrix on x, and both of its contractions.
func everything(t *testing.T, f *Function, x frame.Points) []float64 {
	n := x.Len()
	gram, rows, grad := linalg.New(n, n), linalg.New(n, len(f.Theta)), make([]float64, len(f.Theta))
	f.Gram(t.Context(), gram, x)
	f.ContractGram(t.Context(), grad, x, MatrixWeights(gram))
	f.ContractRows(t.Context(), rows, x, x[1])
	return slices.Concat(gram.Data, grad, rows.Data)
}

func TestRememberedDistancesChangeOnlyRounding(t *testing.T) {
	const n, width = wideTileRows + 9, wideInputs + 1
	x, other := bursts(n, width), bursts(n, width)
	slices.Reverse(other[2])
	columns := make([]dataset.Column, width)
	columns[width-1].Levels = []string{"a", "b", "c"}
	for i := range n {
		x[width-1][i], other[width-1][i] = float64(i%3), float64(i%2)
	}
	one, shared := param.Value{Kind: param.Start, Number: 7}, param.Value{Kind: param.Shared}
	tree := Sum(Leaf("rbf").Set("length", one), Leaf("matern32"), Leaf("rq").Set("length", shared))
	plain, err := Compile(tree, frame.New(x, columns), 1)
	if err != nil {
		t.Fatal(err)
	}
	k, theta := plain.Remembering(x), param.Starts(plain.Slots)
	for _, points := range []frame.Points{x, x, other, x.Slice(0, 20)} {
		for i := range theta {
			theta[i] *= 1.3
		}
		want := everything(t, plain.At(theta), points)
		for i, got := range everything(t, k.At(theta), points) {
			if !(math.Abs(got-want[i]) <= 1e-11*(1+math.Abs(want[i]))) {
				t.Fatalf("number %d is %v, want %v", i, got, want[i])
			}
		}
	}
	if len(k.memo.terms) != 2 {
		t.Errorf("it keeps the distances of %d terms, and two have one length", len(k.memo.terms))
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(16 * 8 * n * n))
	if plain.Remembering(x).memo != nil {
		t.Error("it would keep distances that take an eighth of the memory")
	}
}
