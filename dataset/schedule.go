package dataset

import (
	"math"
	"slices"
	"time"
)

const (
	microsPerDay = secondsPerDay * 1_000_000
	daysPerMonth = 365.2425 / 12
	// mostTicks bounds the work of learning a rule.
	mostTicks = 40_000
)

// continuation returns a function that gives the dates after the last, in years, one
// for each call.
func (c *Calendar) continuation(sorted []float64) func() float64 {
	steady := c.steady()
	if c.Monthly {
		months := make([]int64, len(sorted))
		for i, v := range sorted {
			months[i] = int64(steady.monthsTo(steady.time(v)))
		}
		next := nextMonths(slices.Compact(months))
		return func() float64 { return steady.Years(steady.month(int(next()))) }
	}
	readings := make([]int64, len(sorted))
	for i, v := range sorted {
		readings[i] = readingIn(steady.time(v), time.UTC).UnixMicro()
	}
	last := readings[len(readings)-1]
	end, next := last+366*microsPerDay*farthestYears, nextReadings(slices.Compact(readings))
	return func() float64 {
		for last < end {
			last = next(last)
			if t := time.UnixMicro(last).UTC(); c.Clock == nil || c.Clock.shows(t, c.Origin) {
				return steady.Years(readingIn(t, steady.Origin.Location()))
			}
		}
		return math.Inf(1)
	}
}

// usualGap is the median gap, and at least 1.
func usualGap(ticks []int64) int64 {
	if len(ticks) < 2 {
		return 1
	}
	return medianGap(ticks)
}

// onGrid reports whether all ticks are a whole number of steps apart.
func onGrid(ticks []int64, step int64) bool {
	return !slices.ContainsFunc(ticks, func(tick int64) bool { return (tick-ticks[0])%step != 0 })
}

// learnWhole learns a rule for months or days, any of which is possible. A cycle of
// one of the given lengths is tried if the series goes round it about twice.
func learnWhole(seen []int64, cycles []cycle, lengths ...int64) rule {
	first, _ := slices.BinarySearch(seen, seen[len(seen)-1]-mostTicks)
	if seen = seen[first:]; len(seen) < 2 {
		return nil
	}
	possible := make([]int64, seen[len(seen)-1]-seen[0]+1)
	for i := range possible {
		possible[i] = seen[0] + int64(i)
	}
	for _, n := range lengths {
		if n > 1 && 4*int64(len(possible)) >= 7*n {
			cycles = append(cycles, every(n))
		}
	}
	return learn(cycles, possible, seen)
}

// after returns the first tick past the given one that has a row.
func (r rule) after(tick int64) int64 {
	for tick++; r != nil && !r(tick); {
		tick++
	}
	return tick
}

func nextMonths(months []int64) func() int64 {
	gap, last := usualGap(months), months[len(months)-1]
	open := learnWhole(months, nil, gap, 12)
	return func() int64 {
		if open == nil {
			last += gap
		} else {
			last = open.after(last)
		}
		return last
	}
}

// openDays returns the rule of the days that have rows, or nil.
func openDays(days []int64) rule {
	gap, cycles := usualGap(days), []cycle{workingWeek}
	for _, n := range slices.Compact([]int64{1, max(1, int64(math.Round(float64(gap)/daysPerMonth)))}) {
		if float64(days[len(days)-1]-days[0]) > 1.75*daysPerMonth*float64(n) {
			dates := everyMonths(n, dayOfMonth)
			cycles = append(cycles, dates, rolled(dates, -1), rolled(dates, 1), everyMonths(n, workingDayOfMonth), everyMonths(n, weekdayOfMonth))
		}
	}
	return learnWhole(days, cycles, gap, 7, 14)
}

func splitDay(reading int64) (day, clock int64) {
	clock = modulo(reading, microsPerDay)
	return (reading - clock) / microsPerDay, clock
}

// openHours returns the times of day that a row may have, and the rule of those that do
// on an open day. The rule is nil if the series only keeps its step.
func openHours(readings, days []int64, step int64) (clocks []int64, open rule) {
	for _, reading := range readings {
		clocks = append(clocks, modulo(reading, microsPerDay))
	}
	slices.Sort(clocks)
	if clocks = slices.Compact(clocks); 3*len(clocks) > 2*len(readings) {
		return nil, nil // too few of them recur
	}
	first, last := readings[0], readings[len(readings)-1]
	divides := microsPerDay%step == 0
	if divides && microsPerDay/step*int64(len(days)) < mostTicks {
		for clock := modulo(last, step); clock < microsPerDay; clock += step {
			clocks = append(clocks, clock)
		}
		slices.Sort(clocks)
		clocks = slices.Compact(clocks)
	}
	if len(clocks)*len(days) > 2*mostTicks {
		return nil, nil
	}
	var possible []int64
	for _, day := range days {
		for _, clock := range clocks {
			if tick := day*microsPerDay + clock; tick >= first && tick <= last {
				possible = append(possible, tick)
			}
		}
	}
	// Weekdays before the given one share their hours, and the rest have their own.
	hours := func(shared int) cycle {
		return func(tick int64) []int {
			day, clock := splitDay(tick)
			slot, _ := slices.BinarySearch(clocks, clock)
			return []int{max(shared-1, weekday(day))*len(clocks) + slot}
		}
	}
	cycles := []cycle{hours(7)}
	if last-first > 12*microsPerDay {
		cycles = append(cycles, hours(5), hours(1))
	}
	open, always := learn(cycles, possible, readings), rule(func(int64) bool { return true })
	if open == nil && (!divides || len(possible) == len(readings)) && always.accountsFor(possible, readings) {
		open = always
	}
	return clocks, open
}

// nextReadings returns the function from one reading of the clock, in microseconds,
// to the next.
func nextReadings(readings []int64) func(last int64) int64 {
	step, days := usualGap(readings), make([]int64, len(readings))
	for i, reading := range readings {
		days[i], _ = splitDay(reading)
	}
	days = slices.Compact(days)
	byStep := func(last int64) int64 { return last + step }
	switch even := onGrid(readings, step); {
	case even && readings[len(readings)-1]-readings[0] == step*int64(len(readings)-1):
		return byStep
	case even && step%microsPerDay != 0 && microsPerDay%step != 0: // it keeps to no time of day
		return byStep
	}
	open := openDays(days)
	if 2*len(readings) > 3*len(days) {
		return nextHours(readings, days, step, open)
	}
	if open != nil {
		return func(last int64) int64 {
			day, clock := splitDay(last)
			return open.after(day)*microsPerDay + clock
		}
	}
	// Monthly data whose day wanders by no rule. Every 30 days is told from it by its grid.
	months := max(1, math.Round(float64(step)/microsPerDay/daysPerMonth))
	if math.Abs(float64(step)/microsPerDay-months*daysPerMonth) < 2 && !onGrid(readings, step) {
		from, steps := time.UnixMicro(readings[len(readings)-1]).UTC(), 0
		return func(int64) int64 {
			steps++
			return addMonths(from, steps*int(months), false).UnixMicro()
		}
	}
	return byStep
}

// nextHours is nextReadings for a series with several rows a day.
func nextHours(readings, days []int64, step int64, openDay rule) func(last int64) int64 {
	clocks, open := openHours(readings, days, step)
	return func(last int64) int64 {
		if open == nil {
			day, clock := splitDay(last + step)
			return openDay.after(day-1)*microsPerDay + clock
		}
		today, _ := splitDay(last)
		// The two rules were learnt apart, so it is not certain that they ever agree.
		for day := openDay.after(today - 1); day < today+mostTicks; day = openDay.after(day) {
			i, _ := slices.BinarySearch(clocks, last+1-day*microsPerDay)
			for _, clock := range clocks[i:] {
				if tick := day*microsPerDay + clock; open(tick) {
					return tick
				}
			}
		}
		return last + step
	}
}
