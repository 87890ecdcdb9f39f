package checked

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Pick returns some rows, summarised anew so that nothing of the others stays.
func (o *Observations) Pick(rows []int) *Observations {
	picked := *o
	picked.Frame = frame.New(o.X.Pick(rows), o.Inputs())
	picked.Y, picked.NoiseSD, picked.Size = frame.Pick(o.Y, rows), frame.Pick(o.NoiseSD, rows), frame.Pick(o.Size, rows)
	if len(o.lines) == len(o.Y) {
		picked.lines = frame.Pick(o.lines, rows)
	}
	return &picked
}

// Keep is Pick for rows in order, under the summaries that a model was made with.
func (o *Observations) Keep(rows []int) *Observations {
	if len(rows) == len(o.Y) {
		return o
	}
	kept := o.Pick(rows)
	kept.Columns = o.Columns
	return kept
}

// Join keeps the spreads that the model was made with, and widens the ranges.
func (o *Observations) Join(more *Observations) *Observations {
	all := *o
	all.Frame = frame.Frame{X: o.X.Join(more.X), Columns: slices.Clone(o.Columns)}
	for d := range all.Columns {
		c := &all.Columns[d]
		for _, v := range frame.Known(more.X[d]) {
			c.Min, c.Max = min(c.Min, v), max(c.Max, v)
		}
	}
	if all.Y, all.Size = slices.Concat(o.Y, more.Y), slices.Concat(o.Size, more.Size); more.NoiseSD != nil {
		all.NoiseSD = make([]float64, len(all.Y))
		copy(all.NoiseSD, o.NoiseSD)
		copy(all.NoiseSD[len(o.Y):], more.NoiseSD)
	}
	return &all
}

// TimeColumn returns the input along which the rows are a series, or -1.
func (o *Observations) TimeColumn(declared bool) int {
	if d := slices.IndexFunc(o.Columns, func(c frame.Column) bool { return c.Calendar != nil }); d >= 0 {
		return d
	}
	if declared {
		return 0
	}
	if len(o.Columns) > 1 || o.Columns[0].IsCategory() || o.Classes != nil {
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

// Shuffled returns the rows in a seeded order, with each class together, so
// that taking every k-th gives a stratified draw.
func (o *Observations) Shuffled(seed uint64) []int {
	order := rand.New(rand.NewPCG(seed, 1)).Perm(len(o.Y))
	if o.Classes != nil {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(o.Y[a], o.Y[b]) })
	}
	return order
}

// Groups lists the rows that share each label, in a seeded order with the largest
// groups first. With no labels every row is a group.
func (o *Observations) Groups(labels []string, seed uint64) ([][]int, error) {
	order := o.Shuffled(seed)
	if labels == nil {
		return slices.Collect(slices.Chunk(order, 1)), nil
	}
	if len(labels) != len(order) {
		return nil, fault.Data("Groups has %d values for %d rows; give one for each", len(labels), len(order))
	}
	var groups [][]int
	places := map[string]int{}
	for _, row := range order {
		place, seen := places[labels[row]]
		if !seen {
			place, places[labels[row]], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], row)
	}
	if len(groups) < 2 {
		return nil, fault.Data("every row is in the group %q, so none can be held out; group by a column that varies", labels[0])
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	return groups, nil
}

// Originals gives each row's first occurrence, or nil if there are no Copies.
func (o *Observations) Originals() []int {
	copies := o.Copies()
	if copies == nil {
		return nil
	}
	originals, order := frame.All(len(o.Y)), o.sortByInputs(frame.Ascending(o.Y))
	for k, row := range order[1:] {
		if _, copied := slices.BinarySearch(copies, row); copied {
			originals[row] = originals[order[k]]
		}
	}
	return originals
}

// Folds deals whole groups into count folds. Each goes to the fold that has the least
// share of its classes so far, and of equals to the smallest.
func (o *Observations) Folds(groups [][]int, count int) [][]int {
	classes := max(1, len(o.Classes))
	class := func(row int) int {
		if o.Classes == nil {
			return 0
		}
		return int(o.Y[row])
	}
	totals := make([]float64, classes)
	for row := range o.Y {
		totals[class(row)]++
	}
	folds, held := make([][]int, count), make([]float64, count*classes)
	for _, group := range groups {
		best, least := 0, math.Inf(1)
		for fold := range folds {
			var share float64
			for _, row := range group {
				share += held[fold*classes+class(row)] / totals[class(row)]
			}
			if share < least || share == least && len(folds[fold]) < len(folds[best]) {
				best, least = fold, share
			}
		}
		folds[best] = append(folds[best], group...)
		for _, row := range group {
			held[best*classes+class(row)]++
		}
	}
	return folds
}

// Split parts the rows into those not listed and those listed, each in the
// order of the data.
func (o *Observations) Split(listed []int) (rest, taken *Observations) {
	listed = slices.Sorted(slices.Values(listed))
	return o.Pick(frame.Others(len(o.Y), listed)), o.Pick(listed)
}

// HoldOut keeps a share of the rows back: the last of a series, and otherwise a
// stratified draw. HeldOut is nil if the share is zero.
func (o *Observations) HoldOut(share float64, series bool, seed uint64) (training, heldOut *Observations, err error) {
	if share == 0 {
		return o, nil, nil
	}
	n := len(o.Y)
	count := max(1, int(math.Round(share*float64(n))))
	if count >= n {
		return nil, nil, fault.Data("holding out %g%% of %d rows leaves none to fit; hold out less", 100*share, n)
	}
	var held []int
	if d := o.TimeColumn(series); d >= 0 {
		held = frame.Ascending(o.X[d])[n-count:]
	} else {
		order := o.Shuffled(seed)
		for k := range count {
			held = append(held, order[(2*k+1)*n/(2*count)])
		}
	}
	training, heldOut = o.Split(held)
	return training, heldOut, nil
}

// The sizes of a Sample.
const (
	SampledRows = 5000
	RecentRows  = 500 // what a forecast needs to find its step
)

// Sample keeps enough rows for pictures and forecasts, under the summaries of them all.
func (o *Observations) Sample() *Observations {
	if len(o.Y) <= SampledRows {
		return o
	}
	return o.Keep(o.SampleRows())
}

// SampleRows lists the rows of a Sample of many.
func (o *Observations) SampleRows() []int {
	n := len(o.Y)
	rows := frame.Subset(n, SampledRows-RecentRows, 0)
	if len(o.X) == 1 {
		rows = append(rows, frame.Ascending(o.X[0])[n-RecentRows:]...)
		slices.Sort(rows)
	}
	return slices.Compact(rows)
}
