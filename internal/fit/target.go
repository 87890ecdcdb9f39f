package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// checkBounds refuses a row outside the bounds that the caller stated.
func (j job) checkBounds() error {
	limits, _ := j.bounds()
	if i := slices.IndexFunc(j.Data.Y, limits.Exceeded); i >= 0 {
		return fault.Cell(i, j.Data.Target, "%s has %s = %g, outside the bounds %s; correct it, or widen them", j.Data.Place(i), j.Data.Target, j.Data.Y[i], j.Bounds)
	}
	return nil
}

// findLimits returns the limits that the targets show, or nil: zero if none is
// negative, and an end on which they pile up.
func findLimits(y []float64) *obs.Limits {
	const mostCounted = 30 // a median, past which rounding is lost in the noise
	const fewRows = 30     // among which one zero is likelier a line's origin than a floor
	sorted := slices.Sorted(slices.Values(y))
	limits := obs.Limits{Low: math.Inf(-1), High: math.Inf(1)}
	if sorted[0] > 0 || sorted[0] == 0 && len(y) > 1 && (sorted[1] == 0 || len(y) >= fewRows) {
		limits.Low = 0
		limits.Whole = sorted[len(y)/2] <= mostCounted && !slices.ContainsFunc(y, func(v float64) bool { return v != math.Trunc(v) })
	}
	if pilesUp(sorted, limits.Whole) {
		limits.Low = sorted[0]
	}
	if slices.Reverse(sorted); pilesUp(sorted, limits.Whole) {
		limits.High = sorted[0]
	}
	if sorted[0] == sorted[len(y)-1] || !frame.Finite(limits.Low) && !frame.Finite(limits.High) {
		return nil
	}
	return &limits
}

// pilesUp reports whether the first of some sorted values is far commoner than the next
// few or, on a scale of whole numbers, so common that there should have been rows beyond it.
func pilesUp(sorted []float64, whole bool) bool {
	const neighbours, leastRows, leastShare, leastRatio, leastAbsent = 6, 4, 0.02, 4, 8
	var counts []float64
	for i := 0; i < len(sorted) && len(counts) <= neighbours+1; i++ {
		if i == 0 || sorted[i] != sorted[i-1] {
			counts = append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	if whole && len(counts) > 1 && counts[0]*min(1, counts[0]/counts[1]) >= leastAbsent {
		return true
	}
	return len(counts) > neighbours && counts[0] >= max(leastRows, leastShare*float64(len(sorted)), leastRatio*slices.Max(counts[1:neighbours+1]))
}

// powers lists the transforms that are worth trying, those first that leave the targets
// most nearly normal. The ends, where a wild value would be, have no say in that.
func powers(y []float64) []*obs.Transform {
	const leastRatio = 2 // over a narrower range any of them is nearly straight
	sorted := slices.Sorted(slices.Values(y))
	middle := sorted[len(y)/25 : len(y)-len(y)/25]
	if len(y) < leastChoosingRows || sorted[0] < 0 || middle[len(middle)-1] <= leastRatio*middle[0] {
		return []*obs.Transform{obs.None}
	}
	normality := func(t *obs.Transform) float64 {
		z, _ := t.Apply(middle, "")
		_, spread := frame.Moments(z)
		return t.LogJacobian(middle) - float64(len(z))*math.Log(spread)
	}
	all := obs.Powers(y)
	slices.SortStableFunc(all, func(a, b *obs.Transform) int { return cmp.Compare(normality(b), normality(a)) })
	return all
}
