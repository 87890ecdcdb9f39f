package design

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

func featuresOf(t *testing.T, kernel string, x frame.Points) *cov.Features {
	features, _ := enginetest.Hyper(t, kernel, x, 0).Kernel.Features()
	return features
}

func TestSummaryKeepsEveryInnerProduct(t *testing.T) {
	for _, n := range []int{1, 2, blockRows - 1, blockRows + 1, chunkRows + 1, waveChunks*chunkRows + 1} {
		rows := enginetest.Rows(n, 3, 1)
		copy(rows.X[2], rows.X[0]) // rank must not matter
		s, err := Summarize(t.Context(), featuresOf(t, "basis(linear(constant=no), scale=1)", rows.X), rows, func(int) float64 { return 4 })
		enginetest.Must(t, err)
		var got, want mat.Dense
		all, l := append(rows.X, rows.Y).Matrix(), mat.NewDense(4, 4, s.Data)
		want.Mul(all.T(), all)
		want.Scale(0.25, &want)
		got.Mul(l, l.T())
		enginetest.Near(t, "LLᵀ", got.RawMatrix().Data, want.RawMatrix().Data, 1e-12)
		enginetest.Near(t, "totals", []float64{float64(s.Count), s.LogVariance}, []float64{float64(n), float64(n) * math.Log(4)}, 1e-12)
	}
}

// The normal equations lose every digit of these weights.
func TestIllConditionedPolynomial(t *testing.T) {
	rows := engine.Rows{X: frame.Points{floats.Span(make([]float64, 33), 4, 8)}, Y: make([]float64, 33)}
	want := []float64{1, -1, 1, -1, 1, -1, 1, -1}
	for i, x := range rows.X[0] {
		rows.Y[i] = (1 - math.Pow(x, 8)) / (1 + x)
	}
	for _, kernel := range []string{"basis(polynomial(degree=7))", "basis(polynomial(degree=7), scale=1)"} {
		features := featuresOf(t, kernel, rows.X)
		s, err := Summarize(t.Context(), features, rows, nil)
		enginetest.Must(t, err)
		_, w := features.Written(linalg.Matrix{Rows: 8, Cols: 1, Stride: 1, Data: s.Solve()})
		enginetest.Near(t, kernel, w.Data, want, 1e-4)
	}
}

func TestOverflowAndCancellationAreErrors(t *testing.T) {
	rows := engine.Rows{X: frame.Points{{1e30, 2e30}}, Y: []float64{1, 2}}
	features := featuresOf(t, "basis(polynomial(degree=9), scale=1)", rows.X)
	if _, err := Summarize(t.Context(), features, rows, nil); err == nil || !strings.Contains(err.Error(), "x1^6 is too large") {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Summarize(ctx, features, rows, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
