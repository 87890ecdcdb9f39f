package ockham

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// timeColumn returns the input along which the rows are a series, or -1.
func (o *observations) timeColumn(declared bool) int {
	if d := slices.IndexFunc(o.Columns, func(c frame.Column) bool { return c.Calendar != nil }); d >= 0 {
		return d
	}
	if declared {
		return 0
	}
	if len(o.Columns) > 1 || o.Columns[0].IsCategory() || o.classes != nil {
		return -1
	}
	// Months written as fractions of a year are even only to a tenth.
	const slack, mostly = 0.12, 0.9
	times, step, even := slices.Sorted(slices.Values(o.X[0])), o.Step(0), 0.0
	for i := 1; i < len(times); i++ {
		if math.Abs(times[i]-times[i-1]-step) <= slack*step {
			even++
		}
	}
	if even < mostly*float64(len(times)-1) {
		return -1
	}
	return 0
}

// shuffled returns the rows in a seeded order, with each class together, so
// that taking every k-th gives a stratified draw.
func (o *observations) shuffled(seed uint64) []int {
	order := rand.New(rand.NewPCG(seed, 1)).Perm(len(o.y))
	if o.classes != nil {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(o.y[a], o.y[b]) })
	}
	return order
}

// split parts the rows into those not listed and those listed, each in the
// order of the data.
func (o *observations) split(listed []int) (rest, taken *observations) {
	listed = slices.Sorted(slices.Values(listed))
	others := slices.DeleteFunc(frame.Spaced(len(o.y), len(o.y)), func(row int) bool {
		_, found := slices.BinarySearch(listed, row)
		return found
	})
	return o.pick(others), o.pick(listed)
}

// holdOut applies Options.Holdout. HeldOut is nil if that is zero.
func holdOut(all *observations, options Options) (training, heldOut *observations, err error) {
	if options.Holdout == 0 {
		return all, nil, nil
	}
	n := len(all.y)
	count := max(1, int(math.Round(options.Holdout*float64(n))))
	if count >= n {
		return nil, nil, fmt.Errorf("holding out %g%% of %d rows leaves none to fit; hold out less", 100*options.Holdout, n)
	}
	var held []int
	if d := all.timeColumn(options.Series); d >= 0 {
		held = all.orderBy(d)[n-count:]
	} else {
		order := all.shuffled(options.Seed)
		for k := range count {
			held = append(held, order[(2*k+1)*n/(2*count)])
		}
	}
	training, heldOut = all.split(held)
	return training, heldOut, nil
}
