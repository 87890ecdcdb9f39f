package cov

import (
	"sync"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// A tile is small enough that all its intermediate values stay in cache. Its
// rows divide its columns, so that a strip meets the diagonal in one tile.
const (
	tileRows    = 16
	tileColumns = 256
)

// tile is one block of a covariance matrix, a[rows] against b[columns], with
// the scratch space to evaluate it. Values on it are row-major and contiguous.
type tile struct {
	a, b        frame.Points
	row, column int  // where the tile starts in a and in b
	rows, cols  int  // its size
	same        bool // a and b are the same observations, not just equal places
	blocked     bool // it is one of many rows and columns, so a matrix product can pay
	valuesOnly  bool // no backward pass follows, so terms may share their buffers

	recalled []linalg.Matrix // by node, or nil; see memo.go

	kept    []kept // by node
	buffers [][]float64
	used    int
	views   [2][][]float64
}

// kept is what a node's forward pass leaves for its backward pass.
type kept struct {
	value []float64
	more  [][]float64

	left, right centredSide // see wide.go
	close       []int
}

var tiles = sync.Pool{New: func() any { return new(tile) }}

func (f *Function) newTile(a, b frame.Points, same bool) *tile {
	t := tiles.Get().(*tile)
	t.a, t.b, t.same, t.blocked, t.valuesOnly = a, b, same, false, false
	for len(t.kept) < f.nodes {
		t.kept = append(t.kept, kept{})
	}
	return t
}

func (t *tile) release() {
	t.a, t.b, t.recalled = nil, nil, nil
	tiles.Put(t)
}

// move places the tile, and frees its buffers for reuse.
func (t *tile) move(row, rows, column, cols int) {
	t.row, t.rows, t.column, t.cols, t.used = row, rows, column, cols, 0
}

// vector returns scratch space, with stale contents, that lasts until move.
func (t *tile) vector(size int) []float64 {
	if t.used == len(t.buffers) {
		t.buffers = append(t.buffers, nil)
	}
	if cap(t.buffers[t.used]) < size {
		t.buffers[t.used] = make([]float64, size)
	}
	t.used++
	return t.buffers[t.used-1][:size]
}

// buffer returns scratch space for one value per pair.
func (t *tile) buffer() []float64 { return t.vector(t.rows * t.cols) }

// line returns row i of a buffer.
func (t *tile) line(buffer []float64, i int) []float64 { return buffer[i*t.cols : (i+1)*t.cols] }

// input returns the tile's values of one input, on each side.
func (t *tile) input(d int) (a, b []float64) {
	return t.a[d][t.row : t.row+t.rows], t.b[d][t.column : t.column+t.cols]
}

// inputs is input for several. The result lasts until the next call.
func (t *tile) inputs(columns []int) (a, b [][]float64) {
	a, b = t.views[0][:0], t.views[1][:0]
	for _, d := range columns {
		left, right := t.input(d)
		a, b = append(a, left), append(b, right)
	}
	t.views = [2][][]float64{a, b}
	return a, b
}

// shape is a kernel without its variance, differentiated in reverse mode.
type shape interface {
	// forward returns the values on the tile, and may append to k.more.
	forward(t *tile, k *kept) []float64
	// backward adds factor·Σ w∘∂value to grad, leaving w as it is.
	backward(t *tile, k *kept, w []float64, factor float64, grad []float64)
}

// node is variance × shape. The variance travels as a scalar, which saves a
// pass over the tile at every node.
type node struct {
	shape
	id, scaleSlot int
	variance      float64
}

// evaluate returns the node's values divided by its variance.
func (n *node) evaluate(t *tile) []float64 {
	k := &t.kept[n.id]
	k.more = k.more[:0]
	k.value = n.forward(t, k)
	return k.value
}

// contract follows evaluate. Factor includes the node's own variance.
func (n *node) contract(t *tile, w []float64, factor float64, grad []float64) {
	k, used := &t.kept[n.id], t.used
	if n.scaleSlot >= 0 {
		grad[n.scaleSlot] += 2 * factor * simd.Dot(w, k.value)
	}
	n.backward(t, k, w, factor, grad)
	t.used = used
}

// differentiate is evaluate and then contract. The terms of a sum take their turns, so
// that each finds its values in cache, and their total is never formed.
func (n *node) differentiate(t *tile, w []float64, factor float64, grad []float64) {
	if terms, ok := n.shape.(sum); ok {
		for _, term := range terms {
			term.differentiate(t, w, factor*term.variance, grad)
		}
		return
	}
	used := t.used
	n.evaluate(t)
	n.contract(t, w, factor, grad)
	t.used = used
}

type sum []*node

func (s sum) forward(t *tile, _ *kept) []float64 {
	value := t.buffer()
	clear(value)
	for _, term := range s {
		used := t.used
		if simd.Axpy(value, term.variance, term.evaluate(t)); t.valuesOnly {
			t.used = used
		}
	}
	return value
}

func (s sum) backward(t *tile, _ *kept, w []float64, factor float64, grad []float64) {
	for _, term := range s {
		term.contract(t, w, factor*term.variance, grad)
	}
}

type product []*node

func (p product) forward(t *tile, _ *kept) []float64 {
	value, partial := t.buffer(), p[0].evaluate(t)
	for _, factor := range p[1:] {
		simd.Mul(value, partial, factor.evaluate(t))
		partial = value
	}
	return value
}

// backward passes each factor w times all the others.
func (p product) backward(t *tile, _ *kept, w []float64, factor float64, grad []float64) {
	passed := t.buffer()
	for _, receiver := range p {
		partial := w
		for _, other := range p {
			if other != receiver {
				simd.Mul(passed, partial, t.kept[other.id].value)
				partial = passed
			}
		}
		receiver.contract(t, passed, factor, grad)
	}
}
