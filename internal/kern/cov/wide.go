package cov

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// With many inputs, distances come from the matrix product, at one fused
// multiply-add per pair and input in place of three operations:
//
//	q = Σ weight·(a − b)² = ‖a‖² + ‖b‖² − 2 a·b, for centred a and b.
//
// The error is then ε(‖a‖² + ‖b‖²) and not ε·q, which ruins pairs that are much
// closer to each other than to the centre: timestamps, repeats, the diagonal.
// Those pairs alone are done again by subtracting.
const (
	wideInputs   = 48
	wideTileRows = 128 // pays for centring and packing the other side, and divides tileColumns
	closeShare   = 0x1p-10
)

// centredSide is one side of a tile less the columns' means, with a row for
// each input. Scaled is that times the weights, and norms are Σ weight·x².
type centredSide struct {
	centred, scaled linalg.Matrix
	norms           []float64
}

func (x *axes) centre(t *tile, columns [][]float64, keepScaled bool) centredSide {
	d, n := len(columns), len(columns[0])
	side := centredSide{centred: linalg.View(t.vector(d*n), d, n), norms: t.vector(n)}
	scaled := t.vector(n)
	if keepScaled {
		side.scaled = linalg.View(t.vector(d*n), d, n)
	}
	clear(side.norms)
	for k, column := range columns {
		if keepScaled {
			scaled = side.scaled.Row(k)
		}
		simd.Affine(side.centred.Row(k), column, -x.means[k], 1)
		simd.Affine(scaled, side.centred.Row(k), 0, x.weights[k])
		simd.MulAdd(side.norms, scaled, side.centred.Row(k))
	}
	return side
}

// wideDistances fills q, and leaves what wideSquares needs.
func (x *axes) wideDistances(t *tile, k *kept, q []float64) {
	a, b := t.inputs(x.columns)
	k.left, k.right, k.close = x.centre(t, a, true), x.centre(t, b, false), k.close[:0]
	linalg.Product(context.Background(), linalg.View(q, t.rows, t.cols), -2, k.left.scaled, linalg.Transposed, k.right.centred, linalg.Plain, 0)
	for i, left := range k.left.norms {
		line := t.line(q, i)
		for j, right := range k.right.norms {
			norms := left + right
			if line[j] += norms; math.Abs(line[j]) > closeShare*math.Abs(norms) {
				continue
			}
			line[j], k.close = 0, append(k.close, i*t.cols+j)
			for d, weight := range x.weights {
				gap := a[d][i] - b[d][j]
				line[j] = math.FMA(weight*gap, gap, line[j])
			}
		}
	}
}

// wideSquares adds Σᵢⱼ gᵢⱼ (aᵢ − bⱼ)² to each input's sum, spoiling g.
func (x *axes) wideSquares(t *tile, k *kept, sums, g []float64) {
	a, b := t.inputs(x.columns)
	for _, pair := range k.close {
		for d := range sums {
			gap := a[d][pair/t.cols] - b[d][pair%t.cols]
			sums[d] += g[pair] * gap * gap
		}
		g[pair] = 0
	}
	byLeft, byRight, squares := t.vector(t.rows), t.vector(t.cols), t.vector(t.cols)
	clear(byRight)
	for i := range byLeft {
		byLeft[i] = simd.Sum(t.line(g, i))
		simd.Axpy(byRight, 1, t.line(g, i))
	}
	cross := linalg.View(t.vector(len(sums)*t.rows), len(sums), t.rows)
	linalg.Product(context.Background(), cross, -2, k.right.centred, linalg.Plain, linalg.View(g, t.rows, t.cols), linalg.Transposed, 0)
	for d := range sums {
		left, right := k.left.centred.Row(d), k.right.centred.Row(d)
		simd.MulAdd(cross.Row(d), byLeft, left)
		simd.Mul(squares, right, right)
		sums[d] += simd.Dot(cross.Row(d), left) + simd.Dot(squares, byRight)
	}
}
