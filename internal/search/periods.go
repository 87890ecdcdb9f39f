package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

// axis is a numeric input along which cycles are sought.
type axis struct {
	periodogram.Sampling
	column frame.Column
	rows   int
	on     []string // names the column, where there are others
}

func newAxis(column frame.Column, ascending []float64) axis {
	return axis{Sampling: periodogram.SamplingOf(ascending), column: column, rows: len(ascending)}
}

// cycle is a period worth trying.
type cycle struct {
	name      string
	period    float64
	exact     bool // customary, and so not tuned
	reading   int  // of the steps, under which it is customary
	surcharge float64

	// From its axis:
	on                    []string
	first, span, shortest float64
	long                  bool
}

// customary returns a cycle that needs no tuning.
func (a axis) customary(period float64) cycle {
	return cycle{
		name: fmt.Sprintf("%s %.6g", a.column.Name, period/a.Step), period: period, exact: true,
		on: a.on, first: a.column.Min, span: a.Span, shortest: 2 * a.Step, long: a.rows > longRows,
	}
}

// found returns a cycle that the periodogram chose. It is charged the logarithm
// of the number of frequencies that it was chosen from, under a prior that is
// uniform in log period.
func (a axis) found(period float64) cycle {
	c, turns := a.customary(period), a.Span/period
	c.name, c.exact = fmt.Sprintf("%s ~%.0f", a.column.Name, 2*turns), false
	c.surcharge = cycleSurcharge + math.Log(max(1, 2*turns*math.Log(a.Span/a.Step)))
	return c
}

// excludes reports whether a model with c has no room for the other cycle: it is
// the same one, or customary only if the steps were something else.
func (c cycle) excludes(other cycle) bool {
	return periodogram.Alike(c.period, other.period, c.span) || c.exact && other.exact && c.reading != other.reading
}

// hasHarmonic reports whether the other cycle fits a whole number of times in c.
func (c cycle) hasHarmonic(other cycle) bool {
	multiple := math.Round(c.period / other.period)
	return multiple >= 2 && multiple <= 6 && periodogram.Alike(c.period/multiple, other.period, c.span)
}

// days in a year.
const days = 1 / param.Day

// readings are what the steps of a grid of plain numbers may be, whatever their
// units, each with its seasons in steps. The surcharge is for having guessed.
var readings = []struct {
	surcharge float64
	seasons   []float64
}{
	{1, []float64{12}},                    // months
	{1, []float64{4}},                     // quarters
	{2, []float64{7, days}},               // days
	{2, []float64{24, 24 * 7, 24 * days}}, // hours
	{2, []float64{2}},                     // half years
	{3, []float64{5}},                     // working days
	{3, []float64{days / 7}},              // weeks
	{3, []float64{48, 48 * 7, 48 * days}}, // half hours
}

// customaryCycles are the year, week and day of a date column, or the seasons of
// each reading of a grid, as far as the points can show them.
func (a axis) customaryCycles() (cycles []cycle) {
	switch {
	case a.column.Calendar != nil:
		cycles = []cycle{a.customary(1), a.customary(7 * param.Day), a.customary(param.Day)}
	case a.Grid:
		for i, reading := range readings {
			for _, steps := range reading.seasons {
				c := a.customary(steps * a.Step)
				c.reading, c.surcharge = i, reading.surcharge
				cycles = append(cycles, c)
			}
		}
	}
	return slices.DeleteFunc(cycles, func(c cycle) bool { return c.period < 1.99*a.Step || 1.5*c.period > a.Span })
}

// suggest returns at most count cycles, the most promising first. A customary
// period stands in for a weaker peak beside it. Any period stands in for its
// harmonics, which on a grid can be aliases: a sharp cycle of 12/5 months visits
// the same twelve phases as one of 12. The likeliest customary periods are worth
// trying however faint, for a short series has no spectrum to speak of.
func (a axis) suggest(spectrum periodogram.Spectrum, count int) []cycle {
	type suggestion struct {
		cycle
		promise float64
	}
	const favour, bonus = 1.2, 3 // of a customary period's strength
	var suggestions []suggestion
	for _, c := range a.customaryCycles() {
		if strength := spectrum.Strength(c.period); c.surcharge <= 1 || strength > c.surcharge {
			suggestions = append(suggestions, suggestion{c, favour*strength + bonus - c.surcharge})
		}
	}
	for _, peak := range spectrum.Peaks(count) {
		c := a.found(peak.Period)
		promise := peak.Strength - c.surcharge + cycleSurcharge
		covered := slices.ContainsFunc(suggestions, func(s suggestion) bool {
			return (periodogram.Alike(s.period, c.period, a.Span) || s.hasHarmonic(c)) && s.promise >= promise
		})
		if promise > 0 && !covered {
			suggestions = append(suggestions, suggestion{c, promise})
		}
	}
	slices.SortStableFunc(suggestions, func(a, b suggestion) int { return cmp.Compare(b.promise, a.promise) })
	cycles := make([]cycle, min(count, len(suggestions)))
	for i := range cycles {
		cycles[i] = suggestions[i].cycle
	}
	return cycles
}

// PeriodStarts returns values of a kernel's θ, the most promising first, in
// which each period that the user left out comes from the periodogram of y or
// from the calendar. Periods on one column are given different values. It
// returns nil if no period was left out, or if nothing suggests one.
func PeriodStarts(k *cov.Kernel, f frame.Frame, y []float64) [][]float64 {
	const suggested = 5
	open := map[int][]int{} // slots by column
	for i, slot := range k.Slots {
		if slot.Role == param.Period && !slot.Given && !slot.Fixed && slot.Column >= 0 {
			open[slot.Column] = append(open[slot.Column], i)
		}
	}
	var starts [][]float64
	for d, column := range f.Columns {
		if open[d] == nil {
			continue
		}
		order := frame.Ascending(f.X[d])
		x := frame.Pick(f.X[d], order)
		cycles := newAxis(column, x).suggest(periodogram.New(x, frame.Pick(y, order)), suggested)
		if len(cycles) == 0 {
			continue
		}
		for starts == nil || len(starts) < len(cycles) {
			starts = append(starts, param.Starts(k.Slots))
		}
		for rank, theta := range starts {
			for j, i := range open[d] {
				// All but the last keep the best cycles, and the last tries the rest.
				if j == len(open[d])-1 {
					j += rank
				}
				theta[i] = min(max(cycles[j%len(cycles)].period, k.Slots[i].Lower), k.Slots[i].Upper)
			}
		}
	}
	return starts
}
