package linalg

import (
	"context"
	"iter"
	"sync"

	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

const (
	tileRows = simd.TileRows
	tileCols = simd.TileCols

	// grain is the least width that is a whole number of tiles either way.
	grain = 24

	// A sliver of blockDepth columns stays in the first-level cache, while a
	// packed block of blockDepth × blockWidth stays in the second.
	blockDepth = 16 * grain
	blockWidth = 4 * grain

	// Rows closer than farStride can be read down a column straight from the caches.
	farStride = 1024

	// flopsPerCore is the least work that repays waking a core.
	flopsPerCore = 4e6

	// bandElements is the same for a pass that is bound by memory.
	bandElements = 1 << 18
)

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, unit int) int { return ceilDiv(a, unit) * unit }

// blocks yields the bounds of consecutive pieces of [lo, hi).
func blocks(lo, hi, size int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := lo; i < hi; i += size {
			if !yield(i, min(i+size, hi)) {
				return
			}
		}
	}
}

// coresFor returns how many cores to cut a job of a·b·c flops for. Busy cores do
// not count, since small pieces run slower. The cut affects only speed.
func coresFor(a, b, c int) int {
	useful := float64(a) * float64(b) * float64(c) / flopsPerCore
	if useful < 2 {
		return 1
	}
	return int(min(useful, float64(par.Available())))
}

// inBands covers [0, n) with calls to body, in parallel if the n items, of the
// given number of elements each, repay waking another core. If they do not,
// nothing is allocated, as with par.With.
func inBands[State any](n, elements int, state State, body func(state State, lo, hi int)) {
	size := max(1, bandElements/max(elements, 1))
	if n <= size {
		body(state, 0, n)
		return
	}
	// A band of columns is read faster the wider it is, while every core has a few.
	const wide, bandsPerCore = 1024, 2
	width := roundUp(max(size, min(wide, n/(bandsPerCore*par.Available()))), tileCols)
	shared := state
	par.For(context.Background(), ceilDiv(n, width), func(i int) { body(shared, i*width, min(n, (i+1)*width)) })
}

// A workspace is the packing space of one task.
type workspace struct {
	packed []float64
	sliver [tileRows * blockDepth]float64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// newWorkspace returns a workspace with size elements of garbage in packed.
func newWorkspace(size int) *workspace {
	w := workspaces.Get().(*workspace)
	if cap(w.packed) < size {
		// A multiple of this size is allocated on a cache line boundary.
		w.packed = make([]float64, roundUp(size, 1024))
	}
	w.packed = w.packed[:size]
	return w
}

func (w *workspace) release() { workspaces.Put(w) }

// sliverOf returns rows [i0, i1) and columns [k0, k1) of op(a), where they lie if
// that is quick to read, and otherwise as a copy that lasts until the next call.
func (w *workspace) sliverOf(a *Matrix, op Op, i0, i1, k0, k1 int) simd.Sliver {
	if op == Plain {
		return simd.Sliver{Data: a.from(i0, k0), Rows: i1 - i0, Cols: k1 - k0, RowStride: a.Stride, ColStride: 1}
	}
	if a.Stride < farStride {
		return simd.Sliver{Data: a.from(k0, i0), Rows: i1 - i0, Cols: k1 - k0, RowStride: 1, ColStride: a.Stride}
	}
	simd.Copy(w.sliver[:], tileRows, a.from(k0, i0), a.Stride, k1-k0, i1-i0)
	return simd.Sliver{Data: w.sliver[:], Rows: i1 - i0, Cols: k1 - k0, RowStride: 1, ColStride: tileRows}
}

// pack copies rows [k0, k1) and columns [j0, j1) of op(b) into panels that start
// stride apart, and fills out the last panel with zeros.
func pack(dst []float64, stride int, b *Matrix, op Op, k0, k1, j0, j1 int) {
	for lo, hi := range blocks(j0, j1, tileCols) {
		panel := dst[(lo-j0)/tileCols*stride:][:(k1-k0)*tileCols]
		if hi-lo < tileCols {
			clear(panel)
		}
		if op == Plain {
			simd.Copy(panel, tileCols, b.from(k0, lo), b.Stride, k1-k0, hi-lo)
		} else {
			simd.Transpose(panel, tileCols, b.from(lo, k0), b.Stride, hi-lo, k1-k0)
		}
	}
}
