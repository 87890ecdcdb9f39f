package feature

import (
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// interactions adds each input, and then the product of each pair.
func (b *builder) interactions(columns []int) error {
	if err := b.polynomial(columns, 1); err != nil {
		return err
	}
	columns = slices.Compact(slices.Sorted(slices.Values(columns)))
	for k, d := range columns {
		for _, e := range columns[k+1:] {
			left, right := b.frame.Columns[d], b.frame.Columns[e]
			switch {
			case max(len(b.Features), len(left.Levels)*len(right.Levels)) > MaxFeatures:
				return errTooLarge
			case left.IsCategory() && right.IsCategory():
				b.cells(d, e)
			case left.IsCategory():
				b.slopes(d, e)
			case right.IsCategory():
				b.slopes(e, d)
			default:
				b.product([]int{d, e})
			}
		}
	}
	return nil
}

// slopes adds each level's indicator times a number.
func (b *builder) slopes(category, number int) {
	c, suffix := b.frame.Columns[category], "*"+b.frame.Columns[number].Name
	first, last, added := b.levels(c.Name+suffix, levelNames(c, suffix), category, number)
	if !added {
		return
	}
	indicators, input := b.levelled[key(category)], b.powers[key(number)]
	for j := first; j <= last; j++ {
		indicator := indicators + j - first
		b.steps = append(b.steps, func(dst, _ frame.Points) { simd.Mul(dst[j], dst[indicator], dst[input]) })
		// A centred number is itself and a constant, which here is the indicator.
		b.expansions[j] = slices.Clone(b.expansions[input])
		for k, index := range []int{j, indicator}[:len(b.expansions[j])] {
			b.expansions[j][k].Index = index
		}
	}
}

// cells adds an indicator for each pair of levels of two categories.
func (b *builder) cells(d, e int) {
	left, right := b.frame.Columns[d], b.frame.Columns[e]
	var names []string
	for _, name := range levelNames(left, "*") {
		for _, other := range levelNames(right, "") {
			names = append(names, name+other)
		}
	}
	first, last, added := b.levels(left.Name+"*"+right.Name, names, d, e)
	if !added {
		return
	}
	height, width := len(left.Levels), len(right.Levels)
	for k := range names {
		b.Features[first+k].Cell = [2]int{1 + k/width, 1 + k%width}
	}
	b.steps = append(b.steps, indicate(first, last, func(x frame.Points, row int) int {
		if i, j := LevelOf(x[d][row], height), LevelOf(x[e][row], width); i < height && j < width {
			return i*width + j
		}
		return height * width
	}))
}
