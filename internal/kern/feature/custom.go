package feature

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// custom adds a user's functions, scaled by their values on a sample of rows.
func (b *builder) custom(c *Custom, columns []int) error {
	const sampled = 2000
	sample := b.frame.X.Pick(frame.Spaced(b.frame.X.Len(), sampled))
	values := frame.NewPoints(sample.Len(), len(c.Names))
	c.fill(values, sample, columns)
	first, scalings := len(b.Features), make([]affine, len(c.Names))
	for k, name := range c.Names {
		if !finite(values[k]) {
			return fmt.Errorf("its function %q is not a finite number on some training row; make it one", name)
		}
		mean, sd := frame.Moments(values[k])
		var err error
		if scalings[k], err = b.nextScaling(mean, cmp.Or(sd, math.Abs(mean), 1)); err != nil {
			return err
		}
		j := b.add(name, Other)
		b.expansions[j] = scaledExpansion(j, scalings[k])
	}
	b.steps = append(b.steps, func(dst, x frame.Points) {
		c.fill(dst[first:], x, columns)
		for k, a := range scalings {
			a.apply(dst[first+k], dst[first+k])
		}
	})
	return nil
}

func (c *Custom) fill(dst, x frame.Points, columns []int) {
	point, values := make([]float64, len(columns)), make([]float64, len(c.Names))
	for i := range x.Len() {
		for k, d := range columns {
			point[k] = x[d][i]
		}
		clear(values)
		c.Func(values, point)
		for k, v := range values {
			dst[k][i] = v
		}
	}
}
