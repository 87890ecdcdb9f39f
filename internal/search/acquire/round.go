package acquire

import (
	"math"
	"slices"
	"strconv"
)

// rounded moves each continuous input of x to the roundest value nearby that is good enough, so
// that a person can set it. Round means a multiple of the rows' own unit times a power of ten.
// Unlike a count of decimals, that does not change when a column is rescaled.
func (p *Plan) rounded(x []float64, good func(x []float64) bool) []float64 {
	const coarsest, refinements = 0.006, 6 // a share of the range, and how many times it is divided by ten
	for d, a := range p.axes {
		if a.Whole || x[d] == a.Low || x[d] == a.High {
			continue
		}
		unit, reach := p.unit(d), coarsest*(a.even(a.High)-a.even(a.Low))
		if a.Log {
			reach *= x[d]
		}
		for finer := range refinements {
			step, moved := unit*math.Pow(10, math.Floor(math.Log10(reach/unit))-float64(finer)), slices.Clone(x)
			// Fourteen digits prefer 0.3 to 0.30000000000000004.
			moved[d], _ = strconv.ParseFloat(strconv.FormatFloat(step*math.Round(x[d]/step)+0, 'g', 14, 64), 64)
			if a.Low < moved[d] && moved[d] < a.High && p.untried(moved) && good(moved) {
				x = moved
				break
			}
		}
	}
	return x
}

// unit is the greatest common divisor of input d's ends and rows, by Euclid's algorithm. It
// passes over the values that were not written to a few digits. Halves and fifths are left to
// the powers of ten, or each suggestion would lengthen the digits of the next.
func (p *Plan) unit(d int) float64 {
	const finest, rounding = 1e-5, 1e-10 // as shares of the larger end
	a := p.axes[d]
	size := max(math.Abs(a.Low), math.Abs(a.High))
	values, parts := []float64{a.Low, a.High}, 1.0
	for _, row := range p.X {
		values = append(values, row[d])
	}
	for _, v := range values {
		divisor, rest := 1/parts, math.Abs(math.Remainder(v/size, 1/parts))
		for rest > rounding {
			divisor, rest = rest, math.Abs(math.Remainder(divisor, rest))
		}
		if divisor > finest {
			parts = math.Round(1 / divisor)
		}
	}
	for _, factor := range []float64{2, 5} {
		for math.Mod(parts, factor) == 0 {
			parts /= factor
		}
	}
	return size / parts
}
