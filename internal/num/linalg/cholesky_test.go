package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestFactorAndInverseMatchGonum(t *testing.T) {
	for _, n := range edgeSizes {
		a, intact := dominant(seeded(), n)
		var want mat.Cholesky
		if !want.Factorize(symmetric(a)) {
			t.Fatalf("n = %d: the test matrix is indefinite", n)
		}
		must(t, Cholesky(t.Context(), a))
		requireClose(t, "Cholesky", a, want.RawU().T(), true)
		if got := LogDet(a); !(math.Abs(got-want.LogDet()) <= 1e-13*math.Abs(got)) {
			t.Errorf("n = %d: LogDet is %v, want %v", n, got, want.LogDet())
		}
		var inverse mat.SymDense
		must(t, want.InverseTo(&inverse))
		InverseFromCholesky(t.Context(), a)
		requireClose(t, "InverseFromCholesky", a, &inverse, true)
		intact(t)
	}
}

func TestSolvesMatchGonum(t *testing.T) {
	rng := seeded()
	for i, n := range edgeSizes {
		l, triangleIntact := dominant(rng, n)
		var inverse mat.TriDense
		must(t, inverse.InverseTri(triangle(l)))
		for op, right := range map[Op]mat.Matrix{Plain: inverse.T(), Transposed: &inverse} {
			b, intact := fenced(seeded(), edgeSizes[(len(edgeSizes)+2-i)%len(edgeSizes)], n, false)
			var want mat.Dense
			want.Mul(dense(b, Plain), right)
			x := b.Clone().Row(0)
			SolveVec(l, op, x)
			requireClose(t, "SolveVec", column(x), want.RowView(0), false)
			SolveRows(t.Context(), l, op, b)
			requireClose(t, "SolveRows", b, &want, false)
			intact(t)
		}
		InvertTriangle(t.Context(), l)
		requireClose(t, "InvertTriangle", l, &inverse, true)
		triangleIntact(t)
	}
}

func TestSolvedRowIgnoresItsBatch(t *testing.T) {
	const n = blockDepth + 13
	l, _ := dominant(seeded(), n)
	for _, op := range ops {
		b, _ := fenced(seeded(), blockWidth+9, n, false)
		b.Set(1, 0, math.NaN())
		batch := b.Clone()
		SolveRows(t.Context(), l, op, batch)
		for _, i := range []int{0, 2, 77, b.Rows - 1} {
			SolveRows(t.Context(), l, op, b.Slice(i, i+1, 0, n))
			requireSameDigits(t, "SolveRows", b.Row(i), batch.Row(i))
		}
		for rows := 2; rows <= tileCols+1; rows++ {
			SolveRows(t.Context(), l, op, b.Slice(rows*rows, rows*rows+rows, 0, n))
			requireSameDigits(t, "SolveRows", b.Row(rows*rows+1), batch.Row(rows*rows+1))
		}
	}
}

func TestDigitsIgnoreStride(t *testing.T) {
	const n = 2*grain + 5
	input := fullDominant(n)
	for _, routine := range routines {
		near, far := input.Clone(), New(2*n, farStride)
		a, b := far.Slice(0, n, 0, n), far.Slice(n, 2*n, 0, n)
		a.CopyFrom(input)
		b.CopyFrom(input)
		routine.run(t.Context(), near, input)
		routine.run(t.Context(), a, b)
		requireSameDigits(t, routine.name, a.Clone().Data, near.Data)
	}
}

func TestCholeskyRefusesBadMatrices(t *testing.T) {
	for _, n := range []int{1, 7, 30, 300} {
		for _, at := range [][2]int{{0, 0}, {n / 2, n / 2}, {n - 1, n - 1}, {n - 1, 0}, {n / 2, n / 3}} {
			for _, v := range []float64{-1e3, math.NaN(), math.Inf(1), math.Inf(-1)} {
				a, _ := dominant(seeded(), n)
				a.Set(at[0], at[1], v)
				if err := Cholesky(t.Context(), a); !errors.Is(err, ErrIndefinite) {
					t.Errorf("n = %d, %v at %v: got %v", n, v, at, err)
				}
			}
		}
		if err := Cholesky(t.Context(), New(n, n)); !errors.Is(err, ErrIndefinite) {
			t.Errorf("n = %d, zeros: got %v", n, err)
		}
	}
}

// The matrix s·ρ^|i−j| has the factor √s·ρ^(i−j)·√(1−ρ²), without the last term in
// the first column. Its corners underflow, and so does its determinant.
func TestCholeskyAtTheEndsOfTheRange(t *testing.T) {
	const n, rho = 130, 1e-3
	for _, scale := range []float64{1e-300, 1, 1e300} {
		a := New(n, n)
		for i := range n {
			for j := range i + 1 {
				a.Set(i, j, scale*math.Pow(rho, float64(i-j)))
			}
		}
		must(t, Cholesky(t.Context(), a))
		if got, want := a.At(n-1, n-2), math.Sqrt(scale*(1-rho*rho))*rho; !(math.Abs(got/want-1) < 1e-14) {
			t.Errorf("scale %v: got %v, want %v", scale, got, want)
		}
		if got, want := LogDet(a), n*math.Log(scale)+(n-1)*math.Log1p(-rho*rho); !(math.Abs(got-want) < 1e-13*(1+math.Abs(want))) {
			t.Errorf("scale %v: LogDet is %v, want %v", scale, got, want)
		}
	}
}

func TestEmptyMatrixHasUnitDeterminant(t *testing.T) {
	var a Matrix
	must(t, Cholesky(t.Context(), a))
	SolveRows(t.Context(), a, Plain, New(3, 0))
	InverseFromCholesky(t.Context(), a)
	if got := LogDet(a); got != 0 {
		t.Errorf("LogDet is %v", got)
	}
}

// routines lists what runs in parallel. Each overwrites the square a, may read
// its copy b, and takes the given multiple of n³ flops.
var routines = []struct {
	name  string
	flops float64
	run   func(ctx context.Context, a, b Matrix)
}{
	{"Product", 2, func(ctx context.Context, a, b Matrix) { Product(ctx, a, 0.3, b, Plain, b, Plain, 0) }},
	{"SymmetricProduct", 1, func(ctx context.Context, a, b Matrix) { SymmetricProduct(ctx, a, 1, b, Transposed, 1) }},
	{"Cholesky", 1. / 3, func(ctx context.Context, a, _ Matrix) { _ = Cholesky(ctx, a) }},
	{"InvertTriangle", 1. / 3, func(ctx context.Context, a, _ Matrix) { InvertTriangle(ctx, a) }},
	{"InverseFromCholesky", 2. / 3, func(ctx context.Context, a, _ Matrix) { InverseFromCholesky(ctx, a) }},
	{"SolveRows", 1. / 4, func(ctx context.Context, a, b Matrix) { SolveRows(ctx, b, Plain, a.Slice(0, a.Rows/4, 0, a.Cols)) }},
	{"SolveRowsTransposed", 1. / 4, func(ctx context.Context, a, b Matrix) {
		SolveRows(ctx, b, Transposed, a.Slice(0, a.Rows/4, 0, a.Cols))
	}},
}

func fullDominant(n int) Matrix {
	a, _ := dominant(seeded(), n)
	a.Mirror()
	return a.Clone()
}

func TestDigitsIgnoreThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	b := fullDominant(blockDepth + 119)
	for _, routine := range routines {
		var want Matrix
		for _, threads := range []int{1, 2, 5} {
			runtime.GOMAXPROCS(threads)
			a := b.Clone()
			routine.run(t.Context(), a, b)
			if threads == 1 {
				want = a
			}
			requireSameDigits(t, fmt.Sprintf("%s on %d threads", routine.name, threads), a.Data, want.Data)
		}
	}
}

// fuse is a context that is cancelled once it has been asked a few times.
type fuse struct {
	context.Context
	left atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsTheWork(t *testing.T) {
	b := fullDominant(blockDepth + 119)
	for _, routine := range routines {
		ctx := &fuse{Context: t.Context()}
		ctx.left.Store(3)
		stopped, finished := b.Clone(), b.Clone()
		routine.run(ctx, stopped, b)
		routine.run(t.Context(), finished, b)
		if mat.Equal(dense(stopped, Plain), dense(finished, Plain)) {
			t.Errorf("%s ran to the end", routine.name)
		}
	}
	ctx := &fuse{Context: t.Context()}
	ctx.left.Store(9)
	if err := Cholesky(ctx, b); !errors.Is(err, context.Canceled) {
		t.Errorf("Cholesky returned %v", err)
	}
}
