package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// scaledSum returns alpha·a·b + beta·c. If beta is 0 it spoils c, which must be ignored.
func scaledSum(c Matrix, alpha float64, a, b mat.Matrix, beta float64) *mat.Dense {
	var sum, old mat.Dense
	sum.Mul(a, b)
	sum.Scale(alpha, &sum)
	old.Scale(beta, dense(c, Plain))
	sum.Add(&sum, &old)
	for i := 0; beta == 0 && i < c.Rows; i++ {
		c.Set(i, 0, math.NaN())
	}
	return &sum
}

var scalings = [][2]float64{{1, 0}, {-1, 1}, {0.7, -1.3}}

func TestProductMatchesGonum(t *testing.T) {
	rng := seeded()
	operand := func(rows, cols int, op Op) Matrix {
		if op == Transposed {
			rows, cols = cols, rows
		}
		m, _ := fenced(rng, rows, cols, false)
		return m
	}
	shapes := [][3]int{{150, 170, 250}}
	for _, n := range edgeSizes {
		shapes = append(shapes, [3]int{n, 11, 7}, [3]int{13, n, 5}, [3]int{7, 17, n})
	}
	for _, shape := range shapes {
		for i := range 4 {
			opA, opB, scaling := ops[i/2], ops[i%2], scalings[rng.IntN(len(scalings))]
			a, b := operand(shape[0], shape[2], opA), operand(shape[2], shape[1], opB)
			c, intact := fenced(rng, shape[0], shape[1], false)
			want := scaledSum(c, scaling[0], dense(a, opA), dense(b, opB), scaling[1])
			Product(t.Context(), c, scaling[0], a, opA, b, opB, scaling[1])
			requireClose(t, "Product", c, want, false)
			intact(t)
		}
	}
}

func TestSymmetricProductMatchesGonum(t *testing.T) {
	rng := seeded()
	for i, n := range edgeSizes {
		a, _ := fenced(rng, n, 19, false)
		scaling := scalings[i%len(scalings)]
		for _, op := range ops {
			size, _ := a.shape(op)
			c, intact := fenced(rng, size, size, true)
			want := scaledSum(c, scaling[0], dense(a, op), dense(a, !op), scaling[1])
			SymmetricProduct(t.Context(), c, scaling[0], a, op, scaling[1])
			requireClose(t, "SymmetricProduct", c, want, true)
			intact(t)
		}
	}
}

func TestEmptyProductOnlyScales(t *testing.T) {
	c := column([]float64{1, 2})
	Product(t.Context(), c, 1, New(2, 0), Plain, New(0, 1), Plain, 3)
	requireSameDigits(t, "Product", c.Data, []float64{3, 6})
}

func TestVectorProductsMatchGonum(t *testing.T) {
	rng := seeded()
	for _, n := range []int{1, 2, 15, 16, 17, 100, 600, 901} {
		a, _ := fenced(rng, n, n+3, false)
		l, _ := fenced(rng, n, n, true)
		check := func(name string, m mat.Matrix, multiply func(dst, x []float64)) {
			rows, cols := m.Dims()
			dst, _ := fenced(rng, 1, rows, false)
			x, _ := fenced(rng, 1, cols, false)
			multiply(dst.Data, x.Data)
			var want mat.Dense
			want.Mul(m, dense(x, Transposed))
			requireClose(t, name, column(dst.Data), &want, false)
		}
		check("MulVec", dense(a, Plain), func(dst, x []float64) { MulVec(dst, a, Plain, x) })
		check("MulVec transposed", dense(a, Transposed), func(dst, x []float64) { MulVec(dst, a, Transposed, x) })
		check("SymmetricMulVec", symmetric(l), func(dst, x []float64) { SymmetricMulVec(dst, l, x) })
	}
}

func TestMirrorAndZeroStayInTheirView(t *testing.T) {
	for _, n := range []int{1, 7, 8, 9, 30, 601} {
		a, intact := fenced(seeded(), n, n, false)
		want := symmetric(a)
		a.Mirror()
		requireClose(t, "Mirror", a, want, false)
		a.Zero()
		requireClose(t, "Zero", a, mat.NewDense(n, n, nil), false)
		intact(t)
	}
}
