package explain

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/obs"
)

// units writes values of the function, and changes in it, as the user measures the target.
type units struct {
	measured func(float64) float64
	// level is the value of the function from which changes are counted.
	level float64
	// percent has changes written as shares.
	percent bool
	// limited says that the function often lies past a limit, where it only tells how often rows leave it.
	limited bool
	// resolution is the least difference between values of the function that is worth a digit.
	resolution float64
}

// newUnits is for the given transformed targets, and the function's level and noise among them.
func newUnits(m obs.Model, targets []float64, level, noise float64) units {
	u := units{measured: m.Function, level: level, resolution: max(noise, math.Sqrt(variance(targets))/30)}
	reached := slices.DeleteFunc(slices.Clone(targets), func(z float64) bool { return !m.Limits.Reached(m.Transform.Inverse(z)) })
	if u.limited = 10*len(reached) > len(targets) && !flat(targets); u.limited {
		u.measured = func(z float64) float64 { return obs.Normal{Mean: z, Variance: noise * noise}.Average(m.Function) }
	} else {
		u.percent = m.Transform.Multiplies && math.Abs(m.Transform.Shift) < u.measured(u.level)/20
	}
	return u
}

// at counts changes from another level.
func (u units) at(level float64) units {
	u.level = level
	return u
}

// value is a level of the target.
func (u units) value(v float64) string {
	const mostDigits = 8
	y := u.measured(v)
	digits := min(digitsTo(y, (u.measured(v+u.resolution)-u.measured(v-u.resolution))/4), mostDigits)
	if digits < 1 {
		return "0"
	}
	return rounded(y, max(digits, 2))
}

// amount is the signed size of a change.
func (u units) amount(v float64) float64 {
	if u.percent {
		return 100 * math.Expm1(v)
	}
	return u.measured(u.level+v) - u.measured(u.level)
}

func (u units) suffix() string {
	if u.percent {
		return "%"
	}
	return ""
}

// change is the size of a rise or fall.
func (u units) change(v float64) string { return rounded(math.Abs(u.amount(v)), 2) + u.suffix() }

// reach is midway between the rise and the fall of a deviation to either side.
func (u units) reach(centre, v float64) float64 { return (u.amount(centre+v) - u.amount(centre-v)) / 2 }

// size is that of a deviation to either side.
func (u units) size(v float64) string { return rounded(u.reach(0, v), 2) + u.suffix() }

// swing is a part's standard deviation over the rows.
func (u units) swing(mean []float64) string { return "±" + u.size(math.Sqrt(variance(mean))) }

// rate is the change in each of so many equal times between two levels.
func (u units) rate(from, to, times float64) string {
	if first, last := u.measured(from), u.measured(to); u.percent && min(first, last) > 0 {
		return u.change(math.Log(last/first) / times)
	}
	return rounded(math.Abs(u.measured(to)-u.measured(from))/times, 2)
}

// adds writes "adds 88 ± 4", with the 95% interval, and to the digit that is in doubt.
func (u units) adds(e estimate) string {
	size, doubt := math.Abs(u.amount(e.mean)), u.reach(e.mean, 1.96*e.sd)
	digits, doubtDigits := min(digitsTo(size, doubt*1.05), 4), 1 // 0.96 is written as 1
	if digits < 2 {
		digits, doubtDigits = 2, 2
	}
	return bySign(e.mean, "adds ", "takes away ") + rounded(size, digits) + u.suffix() + " ± " + rounded(doubt, doubtDigits) + u.suffix()
}

// digitsTo counts the digits of v down to the first of a smaller number.
func digitsTo(v, small float64) int {
	place := func(v float64) int { return int(math.Floor(math.Log10(min(max(math.Abs(v), 1e-300), 1e300)))) }
	return place(v) - place(small) + 1
}
