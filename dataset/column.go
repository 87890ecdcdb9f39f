package dataset

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/period"
)

// Format prints a value of the column as a date, as the name of a level, or as
// the shortest number that reads back the same.
func (c Column) Format(v float64) string {
	size, digits := math.Abs(v), notation.Open(c.Notation).Digits
	switch {
	case c.Calendar != nil && size <= farthestYears && notation.IsWeeks(digits) && !c.Calendar.Monthly:
		return notation.FormatWeek(c.Calendar.Time(v), digits)
	case c.Calendar != nil && size <= farthestYears:
		return c.Calendar.Format(v)
	case c.Levels != nil && v >= 0 && v < float64(len(c.Levels)):
		return c.Levels[int(v)]
	case c.Levels != nil:
		return "(unseen)"
	case size != 0 && (size < 1e-5 || size >= 1e21):
		return strconv.FormatFloat(v, 'e', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// Next returns the count values that follow the largest of the given ones,
// which may be unsorted, tied or have gaps. The step is the median gap. Dates
// keep to the hours of the day, the days of the week or month, and the months of
// the year that the series keeps to. It fails for a category, and with fewer than two
// distinct values.
func (c Column) Next(values []float64, count int) ([]float64, error) {
	sorted := slices.Compact(slices.Sorted(slices.Values(values)))
	switch {
	case c.Levels != nil:
		return nil, fmt.Errorf("column %q is a category, which has no next value; choose a date or a number as the input", c.Name)
	case count < 0:
		return nil, fmt.Errorf("cannot continue column %q by %d steps; give a positive number", c.Name, count)
	case len(sorted) < 2:
		return nil, fmt.Errorf("column %q needs two different values to show its step; add rows", c.Name)
	case math.IsNaN(sorted[0]) || math.IsInf(sorted[len(sorted)-1]-sorted[0], 0):
		return nil, fmt.Errorf("column %q has values that are not finite; remove them", c.Name)
	}
	var after func() float64
	if c.Calendar != nil {
		after = c.Calendar.continuation(sorted)
	} else {
		after = continuation(sorted)
	}
	next := make([]float64, count)
	previous := sorted[len(sorted)-1]
	for i := range next {
		next[i] = after()
		if next[i] <= previous || math.IsInf(next[i], 0) {
			return nil, fmt.Errorf("column %q cannot be continued for %d steps; ask for fewer", c.Name, count)
		}
		previous = next[i]
	}
	return next, nil
}

// Steps returns how many of the values that [Column.Next] gives make up a length of time,
// such as "1y", "3mo", "6w", "30d" or "48h". A step counts if most of it lies inside.
// A whole number, such as "12", is that many steps.
func (c Column) Steps(values []float64, length string) (int, error) {
	const mostSteps = 1 << 23
	if steps, err := strconv.Atoi(length); err == nil {
		return steps, nil
	}
	span, err := period.Parse(length)
	if err != nil {
		return 0, err
	}
	if c.Calendar == nil {
		return 0, fmt.Errorf("column %q holds no dates, so %s has no meaning for it; give a number of steps", c.Name, length)
	}
	tick := func(v float64) int64 { return period.Reading(c.Calendar.Time(v)).UnixMicro() }
	for count := 64; count <= mostSteps; count *= 2 {
		next, err := c.Next(values, count)
		if err != nil {
			return 0, err
		}
		step := int64(medianGap(next) * secondsPerYear * 1e6)
		if span.Monthly() && step < 3599e6 && strings.HasSuffix(length, "m") {
			return 0, fmt.Errorf("%s could be minutes or months; write %[1]sin or %[1]so", length)
		}
		end := span.Add(time.UnixMicro(tick(next[0])).UTC(), 1).UnixMicro()
		switch steps := sort.Search(count, func(i int) bool { return tick(next[i])+step/2 > end }); steps {
		case 0:
			return 0, fmt.Errorf("%s is less than a step of column %q; give a longer time, or a number of steps", length, c.Name)
		case count:
		default:
			return steps, nil
		}
	}
	return 0, fmt.Errorf("%s is over %d steps of column %q; give a shorter time", length, mostSteps, c.Name)
}

// medianGap takes the lower median, so that the result is a gap that occurs.
func medianGap[T int64 | float64](sorted []T) T {
	gaps := make([]T, len(sorted)-1)
	for i := range gaps {
		gaps[i] = sorted[i+1] - sorted[i]
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

// continuation returns a function that gives the numbers after the last, one for each call.
func continuation(sorted []float64) func() float64 {
	// Decimal years are rounded, and months differ in length, so one gap is a
	// poor step. The mean of the gaps near the median has no drift.
	median, sum, n := medianGap(sorted), 0.0, 0.0
	for i, v := range sorted[1:] {
		if gap := v - sorted[i]; math.Abs(gap-median) <= median/4 {
			sum, n = sum+gap, n+1
		}
	}
	step, last, steps := sum/n, sorted[len(sorted)-1], 0.0
	return func() float64 {
		steps++
		v := last + steps*step
		// Prefer 0.3 to 0.30000000000000004.
		short, err := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 12, 64), 64)
		if err == nil && math.Abs(short-v) < 1e-6*step {
			return short
		}
		return v
	}
}
