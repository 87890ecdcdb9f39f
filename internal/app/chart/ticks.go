package chart

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/internal/text/words"
)

// mostTicks ends the search for finer ticks.
const mostTicks = 24

// choices returns sets of ticks, from coarse to fine.
func (s *scale) choices() [][]tick {
	switch {
	case s.Calendar != nil:
		return s.dateTicks()
	case s.Log && s.high-s.low >= 1:
		return s.logTicks()
	}
	var sets [][]tick
	low, high := s.value(0), s.value(1)
	for step := roundStep(high - low); step*mostTicks > high-low; step = roundStep(step / 1.5) {
		sets = append(sets, s.evenTicks(low, high, step))
	}
	return sets
}

// roundStep returns the largest of 1, 2 and 5 times a power of ten that is no
// more than the limit.
func roundStep(limit float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(limit)))
	for _, factor := range []float64{5, 2} {
		if factor*power <= limit {
			return factor * power
		}
	}
	return power
}

func (s *scale) evenTicks(low, high, step float64) []tick {
	const rounding = 1e-6
	var ticks []tick
	first, size := math.Ceil(low/step-rounding), max(math.Abs(low), math.Abs(high))
	for i := 0.0; first+i <= high/step+rounding && i <= mostTicks; i++ {
		v := (first + i) * step
		ticks = append(ticks, tick{at: v, label: s.number(v, step, size)})
	}
	return ticks
}

// logTicks pass both ends of the axis.
func (s *scale) logTicks() [][]tick {
	decades := func(every int, factors ...float64) []tick {
		var ticks []tick
		if s.Shift > 0 {
			ticks = append(ticks, tick{label: s.number(0, 1, 1)})
		}
		for power := (int(math.Floor(s.low))/every - 1) * every; float64(power) < s.high+float64(every); power += every {
			for _, factor := range factors {
				v := factor * math.Pow10(power)
				if s.Shift > 0 && s.linear(v)-s.linear(0) < 0.55*float64(every)/float64(len(factors)) {
					continue // it is hardly half a step from zero
				}
				size := v
				if s.low < -4 {
					size = 0 // exponents for all, if any needs one
				}
				ticks = append(ticks, tick{at: v, label: s.number(v, v, size)})
			}
		}
		return ticks
	}
	var sets [][]tick
	for _, every := range []int{100, 50, 20, 10, 5, 3, 2, 1} {
		sets = append(sets, decades(every, 1))
	}
	return append(sets, decades(1, 1, 3), decades(1, 1, 2, 5))
}

// number prints v to the digit of the step, in a form that suits an axis whose
// values reach the given size.
func (s *scale) number(v, step, size float64) string {
	if s.Percent {
		return formatNumber(100*v, 100*step, 100*size) + "%"
	}
	return formatNumber(v, step, size)
}

func magnitude(v float64) int { return int(math.Floor(math.Log10(math.Abs(v)) + 1e-9)) }

// largeNames start at 10⁶, and exponents take over where they end.
var largeNames = []string{"million", "billion", "trillion"}

const firstUnnamed = 1e15

// formatNumber writes "1.5 million", unless the step would need over three decimals.
func formatNumber(v, step, size float64) string {
	thousands := magnitude(max(1, math.Abs(v))) / 3
	if thousands < 2 || thousands-2 >= len(largeNames) || size < 1e6 || size >= firstUnnamed || magnitude(step) < max(4, magnitude(size)/3*3-3) {
		return Digits(v, step, size)
	}
	number := strconv.FormatFloat(v/math.Pow10(3*thousands), 'g', 6, 64)
	return strings.Replace(number, "-", "−", 1) + " " + largeNames[thousands-2]
}

// Digits prints v to the digit of the step, in a form that suits values of the given size.
func Digits(v, step, size float64) string {
	if math.Abs(v) < step/1000 {
		return "0"
	}
	text := strconv.FormatFloat(math.Abs(v), 'f', max(0, -magnitude(step)), 64)
	if size < 1e-4 || size >= firstUnnamed && step >= 1e5 {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', max(0, magnitude(v)-magnitude(step)), 64), "e")
		power, _ := strconv.Atoi(exponent)
		text = mantissa + "e" + strconv.Itoa(power)
	} else if size >= 1e4 {
		text = words.Thousands(text)
	}
	if v < 0 {
		text = "-" + text
	}
	return strings.ReplaceAll(text, "-", "−")
}

// dateUnit is a unit of the calendar and the multiples of it that make good ticks.
type dateUnit struct {
	length         float64 // in years, roughly
	multiples      []int
	label, context string // layouts
}

const (
	day    = 1 / 365.2425
	second = day / (24 * 60 * 60)
)

// dateUnits are in the order of time.Date's arguments.
var dateUnits = []dateUnit{
	{1, []int{10000, 5000, 2000, 1000, 500, 200, 100, 50, 20, 10, 5, 2, 1}, "2006", ""},
	{1.0 / 12, []int{6, 3, 2, 1}, "Jan", "2006"},
	{day, []int{14, 7, 2, 1}, "2 Jan", "2006"},
	{day / 24, []int{12, 6, 3, 2, 1}, "15:04", "2 Jan 2006"},
	{60 * second, []int{30, 15, 10, 5, 2, 1}, "15:04", "2 Jan 2006"},
	{second, []int{30, 15, 10, 5, 2, 1}, "15:04:05", "2 Jan 2006"},
	{second / 1000, []int{500, 200, 100, 50, 20, 10, 5, 2, 1}, "15:04:05.000", "2 Jan 2006"},
}

func (s *scale) dateTicks() [][]tick {
	var sets [][]tick
	for u, unit := range dateUnits {
		for _, multiple := range unit.multiples {
			if (s.high-s.low)/(unit.length*float64(multiple)) > mostTicks || u > 1 && s.Calendar.Monthly {
				return sets
			}
			sets = append(sets, s.datesEvery(u, multiple))
		}
	}
	return sets
}

// datesEvery has a tick wherever one unit is a whole multiple and the lesser
// ones are at their start. A tick repeats no context.
func (s *scale) datesEvery(u, multiple int) []tick {
	const years, days = 0, 2
	start := s.Calendar.Time(s.low)
	parts := [...]int{start.Year(), int(start.Month()) - 1, start.Day() - 1, start.Hour(), start.Minute(), start.Second(), start.Nanosecond() / 1e6}
	clear(parts[u+1:])
	parts[u] -= parts[u] % multiple
	var ticks []tick
	for context := ""; len(ticks) <= 2*mostTicks; parts[u] += multiple {
		date := time.Date(parts[0], time.Month(parts[1]+1), parts[2]+1, parts[3], parts[4], parts[5], parts[6]*1e6, start.Location())
		if u == days && multiple > 1 && date.AddDate(0, 0, multiple-1).Month() != date.Month() {
			// Weeks start again with each month, and its odd days join the last.
			parts[1], parts[2] = parts[1]+1, -multiple
			continue
		}
		if u == days {
			parts[0], parts[1], parts[2] = date.Year(), int(date.Month())-1, date.Day()-1
		}
		t := tick{at: s.Calendar.Years(date), label: date.Format(dateUnits[u].label)}
		if t.at > s.high {
			break
		}
		if u == years {
			t.label = strconv.Itoa(date.Year())
		}
		next := date.Format(dateUnits[u].context)
		if next != context {
			t.context = next
		}
		if !s.overflows(t) {
			ticks, context = append(ticks, t), next
		}
	}
	return ticks
}
