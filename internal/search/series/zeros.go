package series

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// setAsideObvious marks what a first fit should not see: zeros from when the series did not exist,
// and values that are far beyond all others.
func (c *chooser) setAsideObvious() {
	const leastStop = 0.04 // years, since shops close for a fortnight
	n := len(c.y)
	c.aside, c.stop = make([]bool, n), n
	if first := slices.IndexFunc(c.y, func(y float64) bool { return y != 0 }); first >= 0 && c.Limits.Reached(0) && !c.Noise.Given() {
		last := n
		for c.y[last-1] == 0 {
			last--
		}
		if c.isAbsence(first, c.y[first:last]) {
			c.launch = first
		}
		if c.isAbsence(n-last, c.y[first:last]) && (!c.axis.Dated || c.X[0][n-1]-c.X[0][last-1] > min(leastStop, c.axis.Span/4)) {
			c.stop = last
		}
	}
	for t := range c.aside {
		c.aside[t] = t < c.launch || t >= c.stop
	}
	if living := c.y[c.launch:c.stop]; !c.Noise.Given() && len(living) >= leastJudged && !slices.ContainsFunc(living, c.Limits.Reached) {
		for _, t := range obs.NewWildness(living).Obvious(living) {
			c.aside[c.launch+t] = true
		}
		c.restoreExplained()
	}
}

// restoreExplained takes back the far values that are most of the rows of a holiday, an event
// or a driver's rare setting. Those are its effect.
func (c *chooser) restoreExplained() {
	if c.runs() == nil {
		return
	}
	far := slices.Clone(c.aside)
	for _, b := range c.plain().blocks {
		for _, feature := range b.features {
			usual := slices.Sorted(slices.Values(feature))[len(feature)/2]
			rows := slices.DeleteFunc(frame.All(c.stop)[c.launch:], func(t int) bool { return feature[t] == usual })
			if odd := slices.DeleteFunc(slices.Clone(rows), func(t int) bool { return !far[t] }); 2*len(odd) > len(rows) {
				for _, t := range odd {
					c.aside[t] = false
				}
			}
		}
	}
}

// isAbsence reports whether so many zeros in a row are too many to be chance, among rows like these.
func (c *chooser) isAbsence(zeros int, living []float64) bool {
	const least, chance = 3, 1e-3
	var count, run, longest int
	for _, y := range living {
		if run++; y != 0 {
			run = 0
		}
		count, longest = count+min(run, 1), max(longest, run)
	}
	return zeros >= max(least, 2*longest) && len(living) >= least && math.Pow((float64(count)+1)/(float64(len(living))+2), float64(zeros)) < chance
}
