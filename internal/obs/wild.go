package obs

import (
	"cmp"
	"math"
	"slices"
)

// wildChance is the chance that a table has a wild value at all.
const wildChance = 0.01

// Wildness is the distribution of a wild value: a Cauchy about the targets.
type Wildness struct{ centre, width, logChance float64 }

// NewWildness takes a table's targets.
func NewWildness(y []float64) Wildness {
	sorted, n := slices.Sorted(slices.Values(y)), len(y)
	width := cmp.Or(sorted[n-1-n/10]-sorted[n/10], sorted[n-1]-sorted[0], 1)
	return Wildness{sorted[n/2], width, math.Log(wildChance / float64(n))}
}

// LogDensity is that of a row's being wild, and y.
func (w Wildness) LogDensity(y float64) float64 {
	return w.logChance - math.Log(math.Pi*w.width) - 2*math.Log(math.Hypot(1, (y-w.centre)/w.width))
}

// Obvious lists the rows that are so far out that a first fit should not see them.
func (w Wildness) Obvious(y []float64) (rows []int) {
	const far = 20
	for i, v := range y {
		if math.Abs(v-w.centre) >= far*w.width {
			rows = append(rows, i)
		}
	}
	return rows
}

// Explains reports whether y is wild, given its prediction by a model of other rows. That
// is worse than a model of all the rows would make, so it must be surer.
func (w Wildness) Explains(c Component, y float64) bool {
	return Mixture{c}.LogDensity(y) < 2*w.logChance+w.LogDensity(y)
}

// Void is a stand-in that teaches nothing to a function of the given spread.
func Void(value, spread float64) StandIn { return StandIn{value, 1e4 * spread * spread} }
