package nearest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

var metrics = map[string][]Axis{
	"one number": {{0, 2, false}},
	"ties":       {{2, 1, false}},
	"a category": {{2, 1, true}},
	"mixed":      {{2, 3, true}, {1, 0.3, false}, {0, 1, false}},
}

func scatter(n int, seed uint64) frame.Points {
	random, x := rand.New(rand.NewPCG(seed, 0)), frame.NewPoints(n, 3)
	for i := range n {
		x[0][i], x[1][i], x[2][i] = 1e9+random.NormFloat64(), random.ExpFloat64(), float64(random.IntN(6))
	}
	return x
}

// squares returns the sorted squared distances from a point to some rows.
func squares(axes []Axis, from frame.Points, i int, x frame.Points, rows []int) []float64 {
	all := make([]float64, len(rows))
	for j, row := range rows {
		for _, axis := range axes {
			difference := math.Abs(from[axis.Column][i] - x[axis.Column][row])
			if axis.Category {
				difference = min(difference, 1)
			}
			all[j] += difference * difference / (axis.Length * axis.Length)
		}
	}
	slices.Sort(all)
	return all
}

func TestNearestEqualsBruteForce(t *testing.T) {
	queries := scatter(20, 2)
	for name, axes := range metrics {
		for _, n := range []int{1, leafSize, leafSize + 1, 700} {
			x := scatter(n, 1)
			s := NewTree(x, axes).NewSearcher()
			for i := range queries.Len() {
				count := 1 + 7*i
				want := squares(axes, queries, i, x, frame.All(n))[:min(n, count)]
				et.Near(t, name, squares(axes, queries, i, x, s.Nearest(queries, i, count)), want, 1e-12)
			}
		}
	}
}

func TestOrderIsMaximinAndEarlierEqualsBruteForce(t *testing.T) {
	const n, count = 400, 9
	x := scatter(n, 1)
	for name, axes := range metrics {
		tree := NewTree(x, axes)
		et.Must(t, tree.Order(t.Context()))
		if !slices.Equal(slices.Sorted(slices.Values(tree.ranks)), frame.All(n)) {
			t.Fatalf("%s: the ranks are no permutation", name)
		}
		s, previous := tree.NewSearcher(), math.Inf(1)
		var earlier []int
		for rank := range n {
			place := slices.Index(tree.ranks, rank)
			row := tree.Rows()[place]
			want := squares(axes, x, row, x, earlier)[:min(rank, count)]
			et.Near(t, name, squares(axes, x, row, x, s.Earlier(place, count)), want, 1e-12)
			// Only the maximin order has distances that never grow.
			if earlier = append(earlier, row); rank > 0 {
				if want[0] > previous*(1+1e-12) {
					t.Fatalf("%s: rank %d is farther out than the one before", name, rank)
				}
				previous = want[0]
			}
		}
	}
}
