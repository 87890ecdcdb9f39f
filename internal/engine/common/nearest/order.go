package nearest

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Order ranks the points so that each is as far as can be from all before it:
// the maximin ordering (Guinness, 2018). Early points then span the whole
// region, and a later one has earlier neighbours on every side. It readies
// Searcher.Earlier, and takes O(n log n) in few dimensions.
func (t *Tree) Order(ctx context.Context) error {
	n := len(t.rows)
	o := orderer{
		Searcher:  t.NewSearcher(),
		distances: slices.Repeat([]float64{math.Inf(1)}, n), farthest: make([]neighbour, len(t.nodes)),
	}
	for i, node := range t.nodes {
		o.farthest[i] = neighbour{math.Inf(1), node.from}
	}
	t.ranks = make([]int, n)
	for rank := range n {
		if rank%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		place := o.farthest[0].place
		t.ranks[place], o.distances[place] = rank, ranked
		o.aim(place)
		o.update(0, place)
	}
	t.rankNodes()
	return nil
}

// Impose is Order with each row's rank given.
func (t *Tree) Impose(ranks []int) {
	t.ranks = frame.Pick(ranks, t.rows)
	t.rankNodes()
}

func (t *Tree) rankNodes() {
	for i := len(t.nodes) - 1; i >= 0; i-- {
		if node := &t.nodes[i]; node.second == 0 {
			node.leastRank = slices.Min(t.ranks[node.from:node.to])
		} else {
			node.leastRank = min(t.nodes[i+1].leastRank, t.nodes[node.second].leastRank)
		}
	}
}

// ranked is less than any squared distance.
const ranked = -1

// orderer uses the tree itself as the priority queue.
type orderer struct {
	*Searcher
	distances []float64   // each point's squared distance from those ranked
	farthest  []neighbour // the greatest of these under each node
}

// update accounts for a newly ranked point under one node.
func (o *orderer) update(index, place int) {
	n, best := &o.nodes[index], &o.farthest[index]
	if (place < n.from || place >= n.to) && o.gap(index) >= best.square {
		return
	}
	if n.second != 0 {
		o.update(index+1, place)
		o.update(n.second, place)
		if *best = o.farthest[index+1]; o.farthest[n.second].square > best.square {
			*best = o.farthest[n.second]
		}
		return
	}
	distances, top := o.distances[n.from:n.to], neighbour{ranked, n.from}
	for i, square := range o.measure(n) {
		if square < distances[i] {
			distances[i] = square
		}
		if distances[i] > top.square {
			top = neighbour{distances[i], n.from + i}
		}
	}
	*best = top
}
