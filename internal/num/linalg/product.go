package linalg

import (
	"context"

	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Product sets c = alpha·opA(a)·opB(b) + beta·c. If beta is 0, c may hold
// anything. It takes 2mnk flops for an m × n result with inner size k.
func Product(ctx context.Context, c Matrix, alpha float64, a Matrix, opA Op, b Matrix, opB Op, beta float64) {
	p := product{c: c, a: a, b: b, opA: opA, opB: opB, alpha: alpha, beta: beta}
	p.run(ctx)
}

// SymmetricProduct sets the lower triangle of c to that of
// alpha·op(a)·op(a)ᵀ + beta·c, in half the flops of Product.
func SymmetricProduct(ctx context.Context, c Matrix, alpha float64, a Matrix, op Op, beta float64) {
	p := product{c: c, a: a, b: a, opA: op, opB: !op, alpha: alpha, beta: beta, lowerOnly: true}
	p.run(ctx)
}

type product struct {
	c, a, b     Matrix
	opA, opB    Op
	alpha, beta float64
	lowerOnly   bool
}

// run cuts c into blocks that share nothing but their inputs.
func (p *product) run(ctx context.Context) {
	rows, depth := p.a.shape(p.opA)
	inner, cols := p.b.shape(p.opB)
	mustFit(rows == p.c.Rows && cols == p.c.Cols && depth == inner)
	if rows == 0 || cols == 0 {
		return
	}
	width := roundUp(ceilDiv(cols, ceilDiv(cols, blockWidth)), grain)
	across := ceilDiv(cols, width)

	// Tall blocks repay packing; several for each core even out the load.
	const tallest, blocksPerCore = 100 * grain, 3
	down := ceilDiv(rows, tallest)
	if cores := coresFor(rows, cols, 2*depth); cores > 1 {
		down = max(down, ceilDiv(blocksPerCore*cores, across))
	}
	height := roundUp(ceilDiv(rows, down), grain)
	down = ceilDiv(rows, height)

	if down*across == 1 {
		p.block(ctx, 0, rows, 0, cols)
		return
	}
	shared := *p // a copy, so that a small product allocates nothing
	par.For(ctx, down*across, func(task int) {
		i, j := task%down*height, task/down*width
		shared.block(ctx, i, min(i+height, rows), j, min(j+width, cols))
	})
}

// block computes rows [i0, i1) and columns [j0, j1) of c.
func (p *product) block(ctx context.Context, i0, i1, j0, j1 int) {
	if p.lowerOnly {
		i0, j1 = max(i0, j0), min(j1, i1)
		if i0 >= i1 {
			return
		}
	}
	_, depth := p.a.shape(p.opA)
	if depth == 0 {
		p.scale(i0, i1, j0, j1)
		return
	}
	panels := ceilDiv(j1-j0, tileCols)
	w := newWorkspace(panels * tileCols * min(depth, blockDepth))
	defer w.release()
	for k0, k1 := range blocks(0, depth, ceilDiv(depth, ceilDiv(depth, blockDepth))) {
		if ctx.Err() != nil {
			return
		}
		stride := (k1 - k0) * tileCols
		b := w.packed[:panels*stride]
		pack(b, stride, &p.b, p.opB, k0, k1, j0, j1)
		if p.alpha != -1 {
			simd.Affine(b, b, 0, -p.alpha)
		}
		for lo, hi := range blocks(i0, i1, tileRows) {
			if k0 == 0 {
				p.scale(lo, hi, j0, j1)
			}
			a := w.sliverOf(&p.a, p.opA, lo, hi, k0, k1)
			p.subtract(lo, j0, j1, &a, b)
		}
	}
}

// end returns the first column of row i that is not to be written, at most limit.
func (p *product) end(i, limit int) int {
	if p.lowerOnly {
		return min(i+1, limit)
	}
	return limit
}

// scale multiplies a block of c by beta.
func (p *product) scale(i0, i1, j0, j1 int) {
	if p.beta == 1 {
		return
	}
	for i := i0; i < i1; i++ {
		row := p.c.Row(i)[j0:p.end(i, j1)]
		if p.beta == 0 {
			clear(row)
		} else {
			simd.Affine(row, row, 0, p.beta)
		}
	}
}

// subtract takes a·b from columns [j0, j1) of the rows of c that start at i.
func (p *product) subtract(i, j0, j1 int, a *simd.Sliver, b []float64) {
	stride := a.Cols * tileCols
	whole := (p.end(i, j1) - j0) / tileCols
	simd.SubtractProduct(&simd.Panels{Data: p.c.from(i, j0), Count: whole, RowStride: p.c.Stride, PanelStride: tileCols}, a, b, stride)

	// What the edge or the diagonal cuts lies within two tiles, and goes through a copy.
	j := j0 + whole*tileCols
	cut := ceilDiv(p.end(i+a.Rows-1, j1)-j, tileCols)
	if cut == 0 {
		return
	}
	var edge [tileRows * 2 * tileCols]float64
	for r := range a.Rows {
		copy(edge[r*2*tileCols:], p.c.Row(i + r)[j:p.end(i+r, j1)])
	}
	simd.SubtractProduct(&simd.Panels{Data: edge[:], Count: cut, RowStride: 2 * tileCols, PanelStride: tileCols}, a, b[whole*stride:], stride)
	for r := range a.Rows {
		copy(p.c.Row(i + r)[j:p.end(i+r, j1)], edge[r*2*tileCols:])
	}
}
