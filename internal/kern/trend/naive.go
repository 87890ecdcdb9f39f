package trend

import (
	"math"
	"slices"
)

// Repeat is the seasonal-naive forecast for time t: the latest value observed a
// whole number of seasons before it, to within half a step, or failing that
// the last value of all. Times are sorted.
func Repeat(times, y []float64, t, season, step float64) float64 {
	last := len(times) - 1
	first := max(1, math.Ceil((t-times[last]-step/2)/season))
	for back := first; back < first+float64(len(y)) && t-back*season > times[0]-step/2; back++ {
		if i, found := near(times, t-back*season, step); found {
			return y[i]
		}
	}
	return y[last]
}

// RepeatError is the mean absolute error of Repeat within the series, one season ahead. It is
// NaN if no value has another a season before it.
func RepeatError(times, y []float64, season, step float64) float64 {
	var sum, count float64
	for i, t := range times {
		if k, found := near(times, t-season, step); found {
			sum, count = sum+math.Abs(y[i]-y[k]), count+1
		}
	}
	return sum / count
}

func near(times []float64, t, step float64) (int, bool) {
	i, _ := slices.BinarySearch(times, t-step/2)
	return i, i < len(times) && times[i] < t+step/2
}

// Season returns the lag, in steps, at which the series best repeats itself,
// or 1 if it does not. Changes are compared rather than levels, so that a trend
// does not hide the season. Times are sorted.
func Season(times, y []float64, step float64) int {
	const longest, recent, leastCorrelation = 400, 4000, 0.3
	times, y = times[max(0, len(y)-recent):], y[max(0, len(y)-recent):]
	if len(y) < 2 {
		return 1
	}
	drift := (y[len(y)-1] - y[0]) / float64(len(y)-1)
	best, bar, turned := 1, max(leastCorrelation, 3/math.Sqrt(float64(len(y)))), false
	for lag := 1; lag <= min(longest, len(y)/2); lag++ {
		var product, squares float64
		for i := 1; i < len(y); i++ {
			if k, found := near(times, times[i]-float64(lag)*step, step); found && k > 0 {
				now, before := y[i]-y[i-1]-drift, y[k]-y[k-1]-drift
				product, squares = product+now*before, squares+(now*now+before*before)/2
			}
		}
		// A smooth series resembles itself at short lags without repeating, and a
		// multiple of the season must do clearly better to displace it.
		correlation := product / squares
		if turned = turned || correlation < 0; turned && correlation > bar {
			best, bar = lag, correlation+0.1
		} else if lag == best+1 && best > 1 && correlation > bar-0.1 {
			best, bar = lag, correlation+0.1
		}
	}
	return best
}
