package cov

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// bursts has timestamps in two clusters a day apart, and a repeated row.
func bursts(n, width int) frame.Points {
	random := rand.New(rand.NewPCG(1, 0))
	x := frame.NewPoints(n, width)
	for i := range n {
		for d := range width {
			x[d][i] = random.NormFloat64()
			if i == 1 {
				x[d][i] = x[d][0]
			}
		}
		x[0][i] += 1.7e12 + 8.64e7*float64(i/(n/2))
	}
	return x
}

func wideFunction(t testing.TB, name string, x frame.Points) *Function {
	lengths := slices.Repeat([]param.Value{{Kind: param.Start, Number: 7}}, len(x))
	k, err := Compile(Leaf(name).Set("length", lengths...), frame.New(x, nil), 1)
	if err != nil {
		t.Fatal(err)
	}
	return k.Start()
}

func TestWideInputsLoseNoAccuracy(t *testing.T) {
	const n = 2*wideTileRows + 26
	timestamps := bursts(n, wideInputs)
	plain := append(slices.Clone(timestamps[1:]), timestamps[1])
	for _, x := range []frame.Points{timestamps, plain} {
		f, gram := wideFunction(t, "matern12", x), linalg.New(n, n)
		f.Gram(t.Context(), gram, x)
		got, want := make([]float64, len(f.Theta)), make([]float64, len(f.Theta))
		f.ContractGram(t.Context(), got, x, func(w []float64, i, column int) {
			for j := range w {
				w[j] = math.Sin(float64(i * (column + j)))
			}
		})
		for i := range n {
			for j := range i + 1 {
				var r float64
				for d := range x {
					r += sq((x[d][i] - x[d][j]) / 7)
				}
				if r = math.Sqrt(r); !(math.Abs(gram.At(i, j)-math.Exp(-r)) < 1e-13) {
					t.Fatalf("k(%d, %d) = %v, want %v", i, j, gram.At(i, j), math.Exp(-r))
				}
				for d := 0; d < len(x) && r > 0; d++ {
					want[d] += 2 * math.Sin(float64(i*j)) * math.Exp(-r) / r * sq((x[d][i]-x[d][j])/7)
				}
			}
		}
		for d := range x {
			if !f.wide || !(math.Abs(got[d]-want[d]) < 1e-10) {
				t.Fatalf("the slope in length %d is %v, want %v", d, got[d], want[d])
			}
		}
	}
}

func TestALineHasItsDigitsInAnyBatch(t *testing.T) {
	for _, width := range []int{4, wideInputs + 300} {
		x := bursts(300, width)[1:]
		f, cross, line := wideFunction(t, "matern52", x), linalg.New(300, 300), make([]float64, 300)
		f.Cross(t.Context(), cross, x, x)
		if f.Line(line, x.Slice(101, 102), x); !slices.Equal(line, cross.Row(101)) {
			t.Errorf("with %d inputs a line differs from its row", width)
		}
	}
}

func BenchmarkGramAndContraction(b *testing.B) {
	for _, width := range []int{8, wideInputs - 1, wideInputs, 256} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			x := bursts(1000, width+1)[1:]
			f, gram := wideFunction(b, "matern52", x), linalg.New(1000, 1000)
			for b.Loop() {
				f.Gram(b.Context(), gram, x)
				f.ContractGram(b.Context(), make([]float64, len(f.Theta)), x, MatrixWeights(gram))
			}
		})
	}
}
