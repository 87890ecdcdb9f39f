package feature

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// polynomial adds every product of at most degree numeric inputs, the lowest
// degree first, and each category's indicators. It skips those that an earlier
// term added.
func (b *builder) polynomial(columns []int, degree int) error {
	if degree == 0 {
		return nil
	}
	for _, d := range columns {
		b.indicators(d)
		if err := b.input(d); err != nil {
			return err
		}
	}
	numeric := b.numeric(columns)
	slices.Sort(numeric)
	products := slices.Collect(slices.Chunk(numeric, 1))
	for range degree - 1 {
		var higher [][]int
		for _, product := range products {
			for _, d := range numeric[slices.Index(numeric, product[len(product)-1]):] {
				higher = append(higher, append(slices.Clone(product), d))
				if b.product(higher[len(higher)-1]); len(b.Features) > MaxFeatures {
					return errTooLarge
				}
			}
		}
		products = higher
	}
	return nil
}

// powerName names the product of some columns, which are in order.
func (b *builder) powerName(factors []int) string {
	var parts []string
	for len(factors) > 0 {
		name, power := b.frame.Columns[factors[0]].Name, count(factors, factors[0])
		if power > 1 {
			name += "^" + strconv.Itoa(power)
		}
		parts, factors = append(parts, name), factors[power:]
	}
	return strings.Join(parts, "*")
}

func count(factors []int, d int) (n int) {
	for _, factor := range factors {
		if factor == d {
			n++
		}
	}
	return n
}

// key identifies a product of columns, which are in order. Its name would not
// do, since a column may be called "a*b".
func key(factors ...int) string {
	var text []byte
	for _, d := range factors {
		text = append(strconv.AppendInt(text, int64(d), 10), ' ')
	}
	return string(text)
}

// addPower adds a product of columns, unless the basis has it already.
func (b *builder) addPower(factors []int) (j int, added bool) {
	if j, exists := b.powers[key(factors...)]; exists {
		return j, false
	}
	j = b.add(b.powerName(factors), Power)
	b.powers[key(factors...)], b.factors[j] = j, factors
	return j, true
}

// input adds the first power of a numeric column.
func (b *builder) input(d int) error {
	c := b.frame.Columns[d]
	if c.IsCategory() {
		return nil
	}
	j, added := b.addPower([]int{d})
	if !added {
		return nil
	}
	a, err := b.nextScaling(c.Mean, c.Spread)
	b.expansions[j] = scaledExpansion(j, a)
	b.steps = append(b.steps, func(dst, x frame.Points) { a.apply(dst[j], x[d]) })
	return err
}

// product adds a product of several columns, as its last one times the rest.
func (b *builder) product(factors []int) {
	j, added := b.addPower(factors)
	if !added {
		return
	}
	d := factors[len(factors)-1]
	rest, last, shrink := b.powers[key(factors[:len(factors)-1]...)], b.powers[key(d)], 1.0
	if b.scaled() {
		shrink = 1 / math.Sqrt(float64(count(factors, d)))
	}
	b.steps = append(b.steps, func(dst, _ frame.Points) {
		simd.Mul(dst[j], dst[rest], dst[last])
		simd.Affine(dst[j], dst[j], 0, shrink)
	})
	amounts := map[int]float64{}
	for _, left := range b.expansions[rest] {
		for _, right := range b.expansions[last] {
			both := slices.Concat(b.factors[left.Index], b.factors[right.Index])
			slices.Sort(both)
			amounts[b.powers[key(both...)]] += shrink * left.Amount * right.Amount
		}
	}
	b.expansions[j] = nil
	for _, i := range slices.Sorted(maps.Keys(amounts)) {
		b.expansions[j] = append(b.expansions[j], Share{i, amounts[i]})
	}
}
