// Package nearest finds near neighbours with a k-d tree, and orders points
// from coarse to fine.
package nearest

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Axis is an input's part in the distance between two points: their difference
// over Length or, for a category, 1/Length if they differ at all.
type Axis struct {
	Column   int
	Length   float64
	Category bool
}

// leafSize points are compared at once by vector code.
const leafSize = 64

// Tree holds points for searching. It is safe for concurrent searches.
type Tree struct {
	axes    []Axis // the numbers first
	numbers int
	weights []float64    // 1/Length²
	points  frame.Points // by axis, and leaf by leaf
	rows    []int        // where each came from
	ranks   []int        // see Order
	nodes   []node
	boxes   []float64 // each node's least and greatest value on each axis
}

// node is points [from, to). Its first child follows it; a leaf has no second.
type node struct {
	from, to, second int
	leastRank        int
}

// NewTree indexes the points, in O(n log n). There must be at least one axis.
func NewTree(x frame.Points, axes []Axis) *Tree {
	t := &Tree{rows: frame.All(x.Len())}
	for _, category := range []bool{false, true} {
		t.numbers = len(t.axes)
		for _, axis := range axes {
			if axis.Category == category {
				t.axes, t.weights = append(t.axes, axis), append(t.weights, 1/(axis.Length*axis.Length))
				t.points = append(t.points, slices.Clone(x[axis.Column]))
			}
		}
	}
	t.build(0, x.Len())
	return t
}

// build splits at the median of the axis along which the points vary most.
func (t *Tree) build(from, to int) {
	index := len(t.nodes)
	t.nodes = append(t.nodes, node{from: from, to: to})
	widest, most := 0, -1.0
	for d, axis := range t.axes {
		values := t.points[d][from:to]
		low, high := slices.Min(values), slices.Max(values)
		t.boxes = append(t.boxes, low, high)
		_, spread := frame.Moments(values)
		if axis.Category {
			spread = min(spread, 0.5)
		}
		if spread /= axis.Length; spread > most {
			widest, most = d, spread
		}
	}
	if to-from <= leafSize {
		return
	}
	middle := (from + to) / 2
	t.partition(t.points[widest], from, to-1, middle)
	t.build(from, middle)
	t.nodes[index].second = len(t.nodes)
	t.build(middle, to)
}

// partition moves the points so that none before k has a greater key, and none
// after it a lesser: Hoare's selection.
func (t *Tree) partition(keys []float64, low, high, k int) {
	for low < high {
		pivot, i, j := keys[k], low, high
		for i <= j {
			for keys[i] < pivot {
				i++
			}
			for pivot < keys[j] {
				j--
			}
			if i <= j {
				t.swap(i, j)
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
}

func (t *Tree) swap(i, j int) {
	t.rows[i], t.rows[j] = t.rows[j], t.rows[i]
	for _, values := range t.points {
		values[i], values[j] = values[j], values[i]
	}
}

// Rows lists the rows so that those close in the list are close in space. The
// caller must not change it.
func (t *Tree) Rows() []int { return t.rows }

// Cells cuts Rows into the largest nodes that hold at most size points, or into leaves.
func (t *Tree) Cells(size int) (cells [][]int) {
	end := 0
	for _, n := range t.nodes {
		if n.from == end && (n.to-n.from <= size || n.second == 0) {
			cells, end = append(cells, t.rows[n.from:n.to]), n.to
		}
	}
	return cells
}

// Searcher is one goroutine's workspace for searching a tree.
type Searcher struct {
	*Tree
	query        []float64
	point, leaf  [][]float64 // views, as vector code wants them
	squares      [leafSize]float64
	count, below int
	found        []neighbour // a heap with the farthest on top
	reach        float64     // the square of its distance, once there are enough; till then NaN, which bars nothing
	result       []int
}

type neighbour struct {
	square float64 // of the distance
	place  int     // in the tree
}

// NewSearcher returns a workspace.
func (t *Tree) NewSearcher() *Searcher {
	s := &Searcher{Tree: t, query: make([]float64, len(t.axes)), leaf: make([][]float64, len(t.axes))}
	for d := range t.axes {
		s.point = append(s.point, s.query[d:d+1])
	}
	return s
}

// Nearest returns the count rows nearest to point i of x, in no special order.
// The result lasts until the next search.
func (s *Searcher) Nearest(x frame.Points, i, count int) []int {
	for d, axis := range s.axes {
		s.query[d] = x[axis.Column][i]
	}
	return s.search(count, math.MaxInt)
}

// Earlier is Nearest for row Rows()[place], among the rows that Order put
// before it.
func (s *Searcher) Earlier(place, count int) []int {
	s.aim(place)
	return s.search(count, s.ranks[place])
}

func (s *Searcher) aim(place int) {
	for d, values := range s.points {
		s.query[d] = values[place]
	}
}

func (s *Searcher) search(count, below int) []int {
	s.count, s.below, s.found, s.result = count, below, s.found[:0], s.result[:0]
	s.reach = math.NaN()
	s.descend(0, 0)
	for _, n := range s.found {
		s.result = append(s.result, s.rows[n.place])
	}
	return s.result
}

// wants reports whether a point so far away would be among those found.
func (s *Searcher) wants(square float64) bool { return !(square >= s.reach) }

func (s *Searcher) descend(index int, gap float64) {
	n := &s.nodes[index]
	if n.leastRank >= s.below || !s.wants(gap) {
		return
	}
	if n.second == 0 {
		for i, square := range s.measure(n) {
			if s.wants(square) && (s.ranks == nil || s.ranks[n.from+i] < s.below) {
				s.keep(neighbour{square, n.from + i})
			}
		}
		return
	}
	near, far := index+1, n.second
	nearGap, farGap := s.gap(near), s.gap(far)
	if farGap < nearGap {
		near, far, nearGap, farGap = far, near, farGap, nearGap
	}
	s.descend(near, nearGap)
	s.descend(far, farGap)
}

// gap is the squared distance from the query to a node's box.
func (s *Searcher) gap(index int) (square float64) {
	box := s.boxes[2*index*len(s.query):][:2*len(s.query)]
	for d, v := range s.query {
		below, above := box[2*d]-v, v-box[2*d+1]
		outside := (below + math.Abs(below) + (above + math.Abs(above))) / 2 // no branch to mispredict
		if d >= s.numbers && outside > 0 {
			outside = 1
		}
		square += s.weights[d] * outside * outside
	}
	return square
}

// measure returns the squared distances from the query to a leaf's points.
func (s *Searcher) measure(n *node) []float64 {
	squares, k := s.squares[:n.to-n.from], s.numbers
	for d := range s.leaf {
		s.leaf[d] = s.points[d][n.from:n.to]
	}
	if k > 0 {
		simd.SquaredDistances(squares, s.point[:k], s.leaf[:k], s.weights[:k])
	} else {
		clear(squares)
	}
	if k < len(s.axes) {
		simd.AddUnlike(squares, s.point[k:], s.leaf[k:], s.weights[k:])
	}
	return squares
}

// keep adds a neighbour, in place of the farthest once there are enough.
func (s *Searcher) keep(n neighbour) {
	i := len(s.found)
	if i < s.count {
		s.found = append(s.found, n)
		for ; i > 0 && s.found[(i-1)/2].square < n.square; i = (i - 1) / 2 {
			s.found[i] = s.found[(i-1)/2]
		}
	} else {
		i = 0
		for child := 1; child < len(s.found); i, child = child, 2*child+1 {
			if child+1 < len(s.found) && s.found[child+1].square > s.found[child].square {
				child++
			}
			if s.found[child].square <= n.square {
				break
			}
			s.found[i] = s.found[child]
		}
	}
	if s.found[i] = n; len(s.found) == s.count {
		s.reach = s.found[0].square
	}
}
