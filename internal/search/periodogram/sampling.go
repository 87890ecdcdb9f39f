package periodogram

import (
	"math"
	"slices"
)

// Sampling describes how points are spaced along an axis.
type Sampling struct {
	// Span is the distance from the first point to the last.
	Span float64
	// Step is half the shortest period that the points can tell from its
	// aliases. It is 0 where there is only one place.
	Step float64
	// Grid reports that the points lie, gaps allowed, on a grid of that step.
	Grid bool
}

// SamplingOf measures ascending points, which may repeat. Days of which most
// are missing still have a step of one day, and months of unequal length have
// their average as a step. Points on no grid have no aliases, and are credited
// with half their mean gap.
func SamplingOf(x []float64) Sampling {
	var gaps []float64
	for i := 1; i < len(x); i++ {
		if x[i] > x[i-1] {
			gaps = append(gaps, x[i]-x[i-1])
		}
	}
	if gaps == nil {
		return Sampling{}
	}
	slices.Sort(gaps)
	span := x[len(x)-1] - x[0]
	// A low quantile, and not the least gap, so that a stray point is harmless.
	step := gaps[len(gaps)/20]
	for _, longest := range []float64{1, 4, math.Inf(1)} {
		step = refineStep(gaps, step, longest)
	}
	const slack = 0.15 // February is 8% short
	strays := 0
	for _, gap := range gaps {
		if math.Abs(gap/step-math.Round(gap/step)) > slack {
			strays++
		}
	}
	if strays <= len(gaps)/10 {
		return Sampling{span, step, true}
	}
	return Sampling{span, span / float64(2*len(gaps)), false}
}

// refineStep averages over the ascending gaps of at most longest steps.
func refineStep(gaps []float64, step, longest float64) float64 {
	var distance, steps float64
	for _, gap := range gaps {
		count := math.Round(gap / step)
		if count > longest {
			break
		}
		distance, steps = distance+gap, steps+count
	}
	if steps == 0 {
		return step
	}
	return distance / steps
}
