package encode

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Guesses lists the rows that lack a number whose gaps have no flag, and returns copies
// of those rows in which such gaps run over the column's usual values.
func (e Encoding) Guesses(x frame.Points, columns []frame.Column) (rows []int, guesses []frame.Points) {
	const count = 8
	blind := func(d int, v float64) bool { return math.IsNaN(v) && !e[d].Flagged && !columns[d].IsCategory() }
	for i := range x.Len() {
		for d := range e {
			if blind(d, x[d][i]) {
				rows = append(rows, i)
				break
			}
		}
	}
	for k := 0; k < count && rows != nil; k++ {
		guess := x.Pick(rows)
		for d, c := range columns {
			// An odd stride visits every quantile, in an order of the column's own.
			z := distuv.UnitNormal.Quantile((float64((k*(2*d+1)+d)%count) + 0.5) / count)
			for i, v := range guess[d] {
				if blind(d, v) {
					guess[d][i] = min(max(c.Mean+z*c.Spread, c.Min), c.Max)
				}
			}
		}
		guesses = append(guesses, guess)
	}
	return rows, guesses
}
