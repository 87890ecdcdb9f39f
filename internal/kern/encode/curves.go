package encode

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Curve is a function of one encoded input. For a number it is straight between the
// Knots and level beyond them. For a category it has no knots, a value for each
// level, and Other for the rest.
type Curve struct {
	Column int       `json:"column"`
	Knots  []float64 `json:"knots,omitempty"`
	Values []float64 `json:"values"`
	Other  float64   `json:"other,omitempty"`
}

// Locate returns the value that applies at v, and the share that the next one takes
// from it. The index is −1 for Other.
func (c *Curve) Locate(v float64) (index int, share float64) {
	if c.Knots == nil {
		if v >= 0 && v < float64(len(c.Values)) {
			return int(v), 0
		}
		return -1, 0
	}
	above, _ := slices.BinarySearch(c.Knots, v)
	if above == 0 || above == len(c.Knots) {
		return max(0, above-1), 0
	}
	return above - 1, (v - c.Knots[above-1]) / (c.Knots[above] - c.Knots[above-1])
}

// Curves are a sum.
type Curves []Curve

// At returns the sum at row i.
func (cs Curves) At(x frame.Points, i int) (sum float64) {
	for k := range cs {
		switch j, share := cs[k].Locate(x[cs[k].Column][i]); {
		case j < 0:
			sum += cs[k].Other
		case share == 0:
			sum += cs[k].Values[j]
		default:
			sum += (1-share)*cs[k].Values[j] + share*cs[k].Values[j+1]
		}
	}
	return sum
}

// All returns the sum at every row.
func (cs Curves) All(x frame.Points) []float64 {
	sums := make([]float64, x.Len())
	for i := range sums {
		sums[i] = cs.At(x, i)
	}
	return sums
}

// Valid reports whether curves from a file suit so many columns.
func (cs Curves) Valid(columns int) bool {
	return !slices.ContainsFunc(cs, func(c Curve) bool {
		return c.Column < 0 || c.Column >= columns || c.Knots != nil && (len(c.Knots) == 0 || len(c.Knots) != len(c.Values) || !slices.IsSorted(c.Knots))
	})
}

// Plus returns curves that are higher by a constant. There must be one at least.
func (cs Curves) Plus(constant float64) Curves {
	cs = slices.Clone(cs)
	cs[0].Values, cs[0].Other = slices.Clone(cs[0].Values), cs[0].Other+constant
	floats.AddConst(constant, cs[0].Values)
	return cs
}
