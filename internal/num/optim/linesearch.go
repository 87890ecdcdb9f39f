package optim

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// sufficientDecrease is the share of the slope's promise that a step must keep.
	sufficientDecrease = 1e-4
	maxTrials          = 20
)

// A lineResult is the end of a line search.
type lineResult struct {
	point
	// fraction is the share of the step that was taken: zero if none would do.
	fraction float64
	// levelled reports of a failed search that the line held no gain above
	// the tolerance or the rounding noise.
	levelled bool
}

// lineSearch tries the whole step and shortens it until the value falls
// (Armijo's rule) or it promises less than leastGain. It never extrapolates: the
// evaluation is better spent on the next step, which the damped update lengthens.
func (p *problem) lineSearch(from point, step []float64, leastGain float64) (lineResult, error) {
	slope := floats.Dot(from.grad, step)
	fraction := 1.0
	available := -slope // The gain on this line, going by gradients alone.
	levelled := false
	for range maxTrials {
		x := floats.AddScaledTo(make([]float64, len(step)), from.x, fraction, step)
		trial, err := p.evaluate(x)
		if err != nil {
			return lineResult{}, err
		}
		change, before := trial.value-from.value, fraction*slope
		if change < 0 && change <= sufficientDecrease*before {
			return lineResult{point: trial, fraction: fraction}, nil
		}
		shrink := 0.3
		if trial.finite() {
			after := fraction * floats.Dot(trial.grad, step)
			if after > before {
				available = min(-slope, before*before/(2*(after-before)))
			}
			// Over a short step, the trapezoid rule misses only by the noise.
			noise := math.Abs(change - (before+after)/2)
			levelled = available < max(p.Tolerance, 10*noise)
			shrink = clamp(interpolate(change, before, after), 0.02, 0.5)
		}
		fraction *= shrink
		if -fraction*slope < leastGain {
			break
		}
	}
	return lineResult{levelled: levelled}, nil
}

// interpolate estimates where on [0, 1] a function is least, from its change
// over the interval and its slopes at the two ends. It takes the minimum of the
// cubic, moved half way to that of the parabola if that is nearer, because a
// cubic overshoots against a steep wall (Moré and Thuente 1994, case 1).
func interpolate(change, before, after float64) float64 {
	parabola := -before / (2 * (change - before))
	a := before + after - 3*change
	b := math.Sqrt(a*a - before*after)
	cubic := 1 - (after+b-a)/(after-before+2*b)
	switch {
	case !isFinite(parabola):
		return 0
	case !(cubic > 0):
		return parabola
	}
	return min(cubic, (cubic+parabola)/2)
}
