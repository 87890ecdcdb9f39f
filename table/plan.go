package table

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
)

// timeOf returns which input is the time of series whose first inputs are so many keys: the
// only date, or with no date the first. It is -1 if there are several dates.
func timeOf(data dataset.Data, keys int) int {
	d := slices.IndexFunc(data.Inputs, isDate)
	if d >= 0 && slices.ContainsFunc(data.Inputs[d+1:], isDate) {
		return -1
	}
	return max(d, keys)
}

// plan is what the rows with a blank target turn out to be.
type plan struct {
	// lines are those of the rows to keep, of all the blanks.
	lines  map[int]bool
	blanks int
	// ahead lists the rows that come after every known value in the file.
	ahead []int
}

// findPlan keeps each series' rows after its last value, if the file plans beyond its end. It
// always keeps a series that has no values, so that it can be named.
func findPlan(data dataset.Data, groups []string, time int) plan {
	p := plan{lines: map[int]bool{}}
	if !slices.ContainsFunc(data.Y, math.IsNaN) {
		return p
	}
	if groups == nil {
		groups = make([]string, len(data.Y))
	}
	ends, end := map[string]float64{}, math.Inf(-1)
	for i, y := range data.Y {
		if t := data.X.At(i, time); !math.IsNaN(y) {
			if own, seen := ends[groups[i]]; !seen || t > own {
				ends[groups[i]], end = t, max(end, t)
			}
		}
	}
	for i, y := range data.Y {
		if math.IsNaN(y) && data.X.At(i, time) > end {
			p.ahead = append(p.ahead, i)
		}
	}
	for i, y := range data.Y {
		if math.IsNaN(y) {
			t := data.X.At(i, time)
			own, valued := ends[groups[i]]
			complete := !slices.ContainsFunc(mat.Row(nil, i, data.X), math.IsNaN)
			if p.blanks++; t > end || !valued && !math.IsNaN(t) || p.ahead != nil && t > own && complete {
				p.lines[data.Lines[i]] = true
			}
		}
	}
	return p
}

// fills reports whether the plan has any value of input d.
func (p plan) fills(data dataset.Data, d int) bool {
	return slices.ContainsFunc(p.ahead, func(i int) bool { return !math.IsNaN(data.X.At(i, d)) })
}
