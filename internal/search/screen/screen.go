// Package screen finds the few inputs of a wide table that matter, where a length for each
// would cost much and fit the noise.
//
// It takes turns with a model of the inputs found so far. Whatever that model's errors
// depend on, by more than chance would show among so many, joins it. The tests are of ranks,
// so no unit or long tail sways them.
package screen

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Few is the most inputs after which the search goes on. With more, a table's signal is
// spread, as over pixels.
const Few = 24

const (
	// chance is the most that a test may have of finding anything in noise.
	chance = 0.02
	// In standard deviations, the score from which inputs matter together, though none does alone.
	// Under it they could teach less than their lengths would overfit.
	leastJointScore = 3
)

// Errors fits a model of some inputs, and returns by how much it misses each row: one list
// for a number, and one for each class of a label. With no inputs it is the average.
type Errors func(inputs []int) ([][]float64, error)

// Inputs returns the columns that stand out, in order, and whether they are all that matter.
func Inputs(ctx context.Context, f frame.Frame, errorsOf Errors) (found []int, complete bool, err error) {
	t := newTable(ctx, f)
	for {
		misses, err := errorsOf(found)
		if err != nil {
			return nil, false, err
		}
		more, singles := t.standOut(ctx, misses, found)
		if more == nil {
			complete = found != nil && t.jointScore(ctx, misses, found) < leastJointScore
			if f.X.Len() >= len(f.X) { // so many rows can bear the one idle input that this admits
				found = union(found, below(singles, 1/float64(len(singles))))
			}
			return found, complete, ctx.Err()
		}
		if found = union(found, more); len(found) > Few {
			return found, false, ctx.Err()
		}
	}
}

// Telling returns the columns on which some errors depend, the clearest first.
func Telling(ctx context.Context, f frame.Frame, misses []float64) []int {
	columns, _ := newTable(ctx, f).standOut(ctx, [][]float64{NormalScores(misses)}, nil)
	return columns
}

// standOut returns further columns on which the errors depend, and each one's chance alone.
func (t table) standOut(ctx context.Context, misses [][]float64, found []int) (more []int, singles []float64) {
	singles = t.singles(ctx, misses, found)
	if more = below(singles, chance/float64(len(singles))); more == nil {
		more = t.pairs(ctx, misses, singles, found)
	}
	if more == nil { // an interaction of curves shows only in the errors' size
		more = below(t.singles(ctx, sizes(misses), found), chance/float64(len(singles)))
	}
	return more, singles
}

// below lists the columns whose chances are under a limit, the least first.
func below(chances []float64, limit float64) (columns []int) {
	for _, d := range frame.Ascending(chances) {
		if chances[d] < limit {
			columns = append(columns, d)
		}
	}
	return columns
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func sizes(misses [][]float64) [][]float64 {
	total := make([]float64, len(misses[0]))
	for _, own := range misses {
		for i, miss := range own {
			total[i] += math.Abs(miss)
		}
	}
	return [][]float64{NormalScores(total)}
}
