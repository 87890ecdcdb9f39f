package cov

import (
	"context"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// The methods here spread over spare cores, give the same digits on any number
// of them, and return early, with garbage, once the context is done.

// Gram fills the lower triangle of dst with k(xᵢ, xⱼ).
func (f *Function) Gram(ctx context.Context, dst linalg.Matrix, x frame.Points) {
	f.fill(ctx, dst, x, x, true)
}

// Cross fills dst with k(aᵢ, bⱼ), where no row of a is an observation in b.
func (f *Function) Cross(ctx context.Context, dst linalg.Matrix, a, b frame.Points) {
	f.fill(ctx, dst, a, b, false)
}

// Line is Cross for the first point of a, with the same digits. It uses one
// core, and allocates nothing.
func (f *Function) Line(dst []float64, a, b frame.Points) {
	t := f.newTile(a, b, false)
	defer t.release()
	t.blocked, t.valuesOnly = true, true
	for column := 0; column < len(dst); column += tileColumns {
		t.move(0, 1, column, min(tileColumns, len(dst)-column))
		simd.Affine(dst[column:column+t.cols], f.top.evaluate(t), 0, f.top.variance)
	}
}

// Diagonal fills dst with k(xᵢ, xᵢ).
func (f *Function) Diagonal(dst []float64, x frame.Points) {
	t := f.newTile(x, x, true)
	defer t.release()
	for i := range dst {
		if i > 0 && f.stationary {
			dst[i] = dst[0]
			continue
		}
		t.move(i, 1, i, 1)
		dst[i] = f.top.variance * f.top.evaluate(t)[0]
	}
}

// Weights writes Wᵢⱼ, for j from column on, into dst. It is called from
// several goroutines at once.
type Weights func(dst []float64, i, column int)

// MatrixWeights reads the weights from a matrix.
func MatrixWeights(w linalg.Matrix) Weights {
	return func(dst []float64, i, column int) { copy(dst, w.Row(i)[column:]) }
}

// ContractGram adds Σᵢⱼ Wᵢⱼ ∂k(xᵢ, xⱼ) to grad, for each slot's coordinate. W is
// symmetric, and only its lower triangle is asked for. No ∂K is ever formed,
// so the memory does not depend on the number of parameters.
func (f *Function) ContractGram(ctx context.Context, grad []float64, x frame.Points, w Weights) {
	f.contract(ctx, grad, x, x, true, w)
}

// ContractCross adds Σᵢⱼ Wᵢⱼ ∂k(aᵢ, bⱼ) to grad.
func (f *Function) ContractCross(ctx context.Context, grad []float64, a, b frame.Points, w Weights) {
	f.contract(ctx, grad, a, b, false, w)
}

// ContractDiagonal adds Σᵢ wᵢ ∂k(xᵢ, xᵢ) to grad.
func (f *Function) ContractDiagonal(grad []float64, x frame.Points, w []float64) {
	if f.stationary && len(w) > 1 {
		w = []float64{simd.Sum(w)}
	}
	t := f.newTile(x, x, true)
	defer t.release()
	for i := range w {
		t.move(i, 1, i, 1)
		f.top.differentiate(t, w[i:i+1], f.top.variance, grad)
	}
}

// ContractRows sets row i of dst to Σⱼ wⱼ ∂k(xᵢ, xⱼ), so that its columns are
// the products ∂K·w. It costs about two calls of ContractGram.
func (f *Function) ContractRows(ctx context.Context, dst linalg.Matrix, x frame.Points, w []float64) {
	const stretch = 4 * tileColumns
	count, height := f.bands(len(w), len(w))
	recalled := f.recall(ctx, x)
	par.For(ctx, count, func(band int) {
		t := f.newTile(x, x, true)
		defer t.release()
		t.recalled = recalled
		for i := band * height; i < min(len(w), (band+1)*height); i++ {
			clear(dst.Row(i))
			for column := 0; column < len(w); column += stretch {
				t.move(i, 1, column, min(stretch, len(w)-column))
				f.top.differentiate(t, w[column:column+t.cols], f.top.variance, dst.Row(i))
			}
		}
	})
}

// bands cuts a matrix's rows into tasks: whole strips of tiles, with enough
// pairs in each to be worth another core's waking up.
func (f *Function) bands(rows, columns int) (count, height int) {
	const leastPairs = 4 * tileRows * tileColumns
	height = f.tileRows() * max(1, leastPairs/(f.tileRows()*max(1, columns)))
	return (rows + height - 1) / height, height
}

func (f *Function) tileRows() int {
	if f.wide {
		return wideTileRows
	}
	return tileRows
}

// sweep visits every tile, or for one set of points every tile that meets the
// lower triangle. The tiles of a band are visited in order.
func (f *Function) sweep(ctx context.Context, a, b frame.Points, same bool, visit func(band int, t *tile)) {
	count, height := f.bands(a.Len(), b.Len())
	var recalled []linalg.Matrix
	if same {
		recalled = f.recall(ctx, a)
	}
	par.For(ctx, count, func(task int) {
		band := count - 1 - task // in a triangle the last is the longest, so it goes first
		t := f.newTile(a, b, same)
		defer t.release()
		t.blocked, t.recalled = true, recalled
		for row := band * height; row < min(a.Len(), (band+1)*height); row += f.tileRows() {
			rows, end := min(f.tileRows(), a.Len()-row), b.Len()
			if same {
				end = row + rows
			}
			for column := 0; column < end; column += tileColumns {
				t.move(row, rows, column, min(tileColumns, end-column))
				visit(band, t)
			}
		}
	})
}

// width is how much of the tile's line i is wanted: all, or up to the diagonal.
func (t *tile) width(i int) int {
	if t.same {
		return min(t.cols, t.row+i+1-t.column)
	}
	return t.cols
}

func (f *Function) fill(ctx context.Context, dst linalg.Matrix, a, b frame.Points, same bool) {
	f.sweep(ctx, a, b, same, func(_ int, t *tile) {
		t.valuesOnly = true
		value := f.top.evaluate(t)
		for i := range t.rows {
			width := t.width(i)
			simd.Affine(dst.Row(t.row + i)[t.column:t.column+width], t.line(value, i)[:width], 0, f.top.variance)
		}
	})
}

func (f *Function) contract(ctx context.Context, grad []float64, a, b frame.Points, same bool, weights Weights) {
	count, _ := f.bands(a.Len(), b.Len())
	partial := linalg.New(count, len(f.Theta))
	factor := f.top.variance
	if same {
		factor *= 2 // each entry below the diagonal stands for its mirror image too
	}
	f.sweep(ctx, a, b, same, func(band int, t *tile) {
		w := t.buffer()
		for i := range t.rows {
			line, width := t.line(w, i), t.width(i)
			weights(line[:width], t.row+i, t.column)
			clear(line[width:])
			if same && t.column+width == t.row+i+1 {
				line[width-1] /= 2
			}
		}
		f.top.differentiate(t, w, factor, partial.Row(band))
	})
	for band := range count {
		simd.Axpy(grad[:len(f.Theta)], 1, partial.Row(band))
	}
}
