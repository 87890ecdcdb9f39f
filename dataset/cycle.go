package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// A cycle gives the slots that a tick falls in, such as a day's place in its week.
// A tick is a whole number of months, days or microseconds.
type cycle func(tick int64) (slots []int)

// A rule says whether a series has a row at a tick.
type rule func(tick int64) bool

// learn finds the cycle, and the slots of it, that give the shortest description of
// which of the possible ticks were seen. It returns nil unless that is shorter than
// with no cycle, and accounts for the series. Both lists ascend.
func learn(cycles []cycle, possible, seen []int64) rule {
	has, rows := make([]bool, len(possible)), tally{}
	for i, tick := range possible {
		_, has[i] = slices.BinarySearch(seen, tick)
		rows.add(has[i])
	}
	var best rule
	least := rows.cost()
	for _, c := range cycles {
		kept, cost := keptSlots(c, possible, has)
		if cost < least {
			least, best = cost, func(tick int64) bool {
				return slices.ContainsFunc(c(tick), func(slot int) bool { return kept[slot] })
			}
		}
	}
	if best == nil || !best.accountsFor(possible, seen) {
		return nil
	}
	return best
}

// accountsFor reports whether the rule gives the next row at least half the time,
// and has not been given up lately.
func (r rule) accountsFor(possible, seen []int64) bool {
	const lately = 3
	right := 0
	for k, tick := range seen[1:] {
		i, _ := slices.BinarySearch(possible, seen[k]+1)
		if j := slices.IndexFunc(possible[i:], r); j >= 0 && possible[i+j] == tick {
			right++
		}
	}
	return 2*right >= len(seen)-1 && slices.ContainsFunc(seen[max(0, len(seen)-lately):], r)
}

// tally counts ticks with and without a row.
type tally struct{ with, without float64 }

func (t *tally) add(has bool) {
	if has {
		t.with++
	} else {
		t.without++
	}
}

func (t tally) rate() float64 { return t.with / max(1, t.with+t.without) }

// cost is minus the log evidence of the ticks, at one rate under Jeffreys' prior.
func (t tally) cost() float64 {
	a, _ := math.Lgamma(t.with + 0.5)
	b, _ := math.Lgamma(t.without + 0.5)
	both, _ := math.Lgamma(t.with + t.without + 1)
	return both - a - b + math.Log(math.Pi)
}

// keptSlots returns the slots that usually have a row, and the length of the
// description that they give.
func keptSlots(c cycle, possible []int64, has []bool) (kept map[int]bool, cost float64) {
	// Slots are judged against each other, as holidays and outages thin them all.
	const leastShare = 0.4
	members, covered := map[int][]int{}, make([]bool, len(possible))
	for i, tick := range possible {
		for _, slot := range c(tick) {
			members[slot] = append(members[slot], i)
		}
	}
	uncovered := func(slot int) (t tally) {
		for _, i := range members[slot] {
			if !covered[i] {
				t.add(has[i])
			}
		}
		return t
	}
	slots, worth, usual, rows := slices.Sorted(maps.Keys(members)), map[int]float64{}, 0.0, 0.0
	for _, slot := range slots {
		t := uncovered(slot)
		worth[slot] = t.with * t.rate()
		usual, rows = usual+worth[slot], rows+t.with
	}
	kept = map[int]bool{}
	keep := func(slot int) {
		kept[slot] = true
		for _, i := range members[slot] {
			covered[i] = true
		}
	}
	// Slots may overlap, as the 31st and the last day do, so the best go first.
	for _, slot := range slices.SortedStableFunc(slices.Values(slots), func(a, b int) int { return cmp.Compare(worth[b], worth[a]) }) {
		if uncovered(slot).rate()*rows > leastShare*usual {
			keep(slot)
		}
	}
	// Kept slots come in runs, and the description names each end of one. A few rows
	// lost by chance are not worth breaking a run for.
	end, lost := math.Log(float64(len(slots))), -math.Log(max(0, 1-usual/rows))
	for k := 1; k < len(slots)-1; k++ {
		if slot := slots[k]; !kept[slot] && kept[slots[k-1]] && kept[slots[k+1]] && uncovered(slot).without*lost < 2*end {
			keep(slot)
		}
	}
	var open, closed tally
	for i := range possible {
		if covered[i] {
			open.add(has[i])
		} else {
			closed.add(has[i])
		}
	}
	for k := 1; k < len(slots); k++ {
		if kept[slots[k]] != kept[slots[k-1]] {
			cost += end
		}
	}
	return kept, cost + open.cost() + closed.cost()
}

func modulo(a, n int64) int64 { return (a%n + n) % n }

func every(n int64) cycle {
	return func(tick int64) []int { return []int{int(modulo(tick, n))} }
}

// dateOf takes a count of days from 1970.
func dateOf(day int64) time.Time { return time.Unix(day*secondsPerDay, 0).UTC() }

// weekday is 0 for Monday.
func weekday(day int64) int { return int(modulo(day+3, 7)) }

func isWeekend(day int64) bool { return weekday(day) >= 5 }

func workingWeek(day int64) []int { return []int{weekday(day) / 5} }

// A monthPlace gives a day's slots in its month, from the numbers of days before and
// after it there. Those counted from the end are negative, and none is beyond ±50.
type monthPlace func(day int64, before, after int) []int

func dayOfMonth(_ int64, before, after int) []int {
	slots := []int{before}
	if after < 7 {
		slots = append(slots, -1-after)
	}
	for lacking := before + 1; after == 0 && lacking < 30; lacking++ {
		slots = append(slots, lacking) // the 30th of February is its last day
	}
	return slots
}

func workingDayOfMonth(day int64, before, after int) []int {
	if isWeekend(day) {
		return nil
	}
	working := func(from int64, days int) (n int) {
		for k := range int64(days) {
			if !isWeekend(from + k) {
				n++
			}
		}
		return n
	}
	return []int{working(day-int64(before), before), -1 - working(day+1, after)}
}

// weekdayOfMonth has slots such as the second Tuesday and the last Friday.
func weekdayOfMonth(day int64, before, after int) []int {
	return []int{5*weekday(day) + before/7, -1 - 5*weekday(day) - after/7}
}

// everyMonths is the cycle of n months.
func everyMonths(n int64, place monthPlace) cycle {
	return func(day int64) []int {
		year, month, date := dateOf(day).Date()
		length := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
		slots := place(day, date-1, length-date)
		for i := range slots {
			slots[i] += 100 * int(modulo(12*int64(year)+int64(month), n))
		}
		return slots
	}
}

// rolled moves a weekend's slots to the working day before (-1) or after (1).
func rolled(c cycle, direction int64) cycle {
	return func(day int64) []int {
		if isWeekend(day) {
			return nil
		}
		slots := c(day)
		for from := day - direction; isWeekend(from); from -= direction {
			slots = append(slots, c(from)...)
		}
		return slices.Compact(slices.Sorted(slices.Values(slots)))
	}
}
