package linalg

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// pieces cuts the rows of a lower triangle into bands of equal area, each worth
// another core's waking up. The cut depends on the size alone.
type pieces struct{ rows, count int }

func piecesOf(rows int) pieces {
	const most = 128
	return pieces{rows, max(1, min(most, rows*rows/bandElements))}
}

func (p pieces) edge(i int) int { return int(float64(p.rows) * math.Sqrt(float64(i)/float64(p.count))) }

// EachRow calls visit for every row of an n × n lower triangle, on spare cores.
func EachRow(n int, visit func(i int)) {
	p := piecesOf(n)
	par.For(context.Background(), p.count, func(piece int) {
		for i := p.edge(piece); i < p.edge(piece+1); i++ {
			visit(i)
		}
	})
}

// SumRows sets dst to what the rows of a lower triangle add up to, on spare cores
// and in a fixed order. Each call adds the share of rows [lo, len(sum)) to sum.
func SumRows(dst []float64, add func(sum []float64, lo int)) {
	n, p := len(dst), piecesOf(len(dst))
	w := newWorkspace(p.count * n)
	defer w.release()
	par.For(context.Background(), p.count, func(piece int) {
		sum := w.packed[piece*n:][:p.edge(piece+1)]
		clear(sum)
		add(sum, p.edge(piece))
	})
	clear(dst)
	for piece := range p.count {
		simd.Axpy(dst[:p.edge(piece+1)], 1, w.packed[piece*n:])
	}
}

// SymmetricMulVec sets dst = a·x for a symmetric a, reading its lower triangle
// once. dst must not overlap x.
func SymmetricMulVec(dst []float64, a Matrix, x []float64) {
	mustFit(a.Rows == len(x) && a.Cols == len(x) && len(dst) == len(x))
	if piecesOf(len(x)).count == 1 { // with no allocation
		mirrorRows(dst, 0, a, x)
		return
	}
	SumRows(dst, func(sum []float64, lo int) { mirrorRows(sum, lo, a, x) })
}

// mirrorRows is what the rows from i on, and their mirror image, give to a·x. It
// adds to sum[:i], and sets the rest.
func mirrorRows(sum []float64, i int, a Matrix, x []float64) {
	for ; i+1 < len(sum); i += 2 {
		upper, lower := a.from(i, 0), a.from(i+1, 0)
		first, second := simd.MirrorPair(sum[:i], upper, lower, x, x[i], x[i+1])
		sum[i] = math.FMA(lower[i], x[i+1], math.FMA(upper[i], x[i], first))
		sum[i+1] = math.FMA(lower[i+1], x[i+1], math.FMA(lower[i], x[i], second))
	}
	if i < len(sum) {
		sum[i] = simd.Dot(a.from(i, 0)[:i+1], x)
		simd.Axpy(sum[:i], x[i], a.from(i, 0))
	}
}
