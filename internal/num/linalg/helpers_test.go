package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// edgeSizes lie on both sides of the tile, the grain and the blocks.
var edgeSizes = []int{1, 2, 5, 6, 7, 8, 9, 12, 13, 23, 24, 25, 31, 47, 48, 49, blockWidth - 1, blockWidth, blockWidth + 1, blockDepth - 1, blockDepth, blockDepth + 1, 2*blockDepth + 7}

var ops = []Op{Plain, Transposed}

// fence surrounds every view and fills unused triangles. It is a NaN, so that
// reading it spoils the answer, and a signalling one, so that arithmetic changes it.
var fence = math.Float64frombits(0x7ff0000000000123)

// fenced returns a strided view of a random matrix, and a check that nothing
// around it, nor above its diagonal if lower is set, has been written.
func fenced(rng *rand.Rand, rows, cols int, lower bool) (Matrix, func(*testing.T)) {
	whole := New(rows+2, cols+3)
	outside := func(i, j int) bool { return i < 1 || i > rows || j < 2 || j > cols+1 || lower && j-2 > i-1 }
	for i := range whole.Rows {
		for j := range whole.Cols {
			whole.Set(i, j, 2*rng.Float64()-1)
			if outside(i, j) {
				whole.Set(i, j, fence)
			}
		}
	}
	return whole.Slice(1, rows+1, 2, cols+2), func(t *testing.T) {
		t.Helper()
		for i := range whole.Rows {
			for j := range whole.Cols {
				if outside(i, j) && math.Float64bits(whole.At(i, j)) != math.Float64bits(fence) {
					t.Fatalf("%d × %d: wrote outside, at (%d, %d)", rows, cols, i-1, j-2)
				}
			}
		}
	}
}

// dominant is fenced for a lower triangle that is well conditioned, both as
// it is and as half of a symmetric matrix.
func dominant(rng *rand.Rand, n int) (Matrix, func(*testing.T)) {
	a, intact := fenced(rng, n, n, true)
	for i := range n {
		a.Set(i, i, a.At(i, i)+2+2*math.Sqrt(float64(n)))
	}
	return a, intact
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func dense(m Matrix, op Op) *mat.Dense {
	d := mat.NewDense(m.Rows, m.Cols, m.Clone().Data)
	if op == Transposed {
		return mat.DenseCopyOf(d.T())
	}
	return d
}

func triangle(m Matrix) *mat.TriDense { return mat.NewTriDense(m.Rows, mat.Lower, m.Clone().Data) }

func symmetric(m Matrix) *mat.SymDense {
	return mat.NewSymDense(m.Rows, dense(m, Transposed).RawMatrix().Data)
}

func column(x []float64) Matrix { return Matrix{Rows: len(x), Cols: 1, Stride: 1, Data: x} }

// requireClose compares got, or its lower triangle, with want.
func requireClose(t *testing.T, name string, got Matrix, want mat.Matrix, lower bool) {
	t.Helper()
	for i := range got.Rows {
		for j := range got.Cols {
			if lower && j > i {
				break
			}
			if g, w := got.At(i, j), want.At(i, j); !(math.Abs(g-w) <= 2e-13*(1+math.Abs(w))) {
				t.Fatalf("%s, %d × %d: (%d, %d) is %v, want %v", name, got.Rows, got.Cols, i, j, g, w)
			}
		}
	}
}

func requireSameDigits(t *testing.T, name string, got, want []float64) {
	t.Helper()
	for i := range want {
		if math.Float64bits(got[i]) != math.Float64bits(want[i]) {
			t.Fatalf("%s: element %d is %v, want %v", name, i, got[i], want[i])
		}
	}
}
