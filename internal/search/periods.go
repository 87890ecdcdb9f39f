package search

import (
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

func newAxis(column frame.Column, ascending []float64) periodogram.Axis {
	return periodogram.Axis{Sampling: periodogram.SamplingOf(ascending), Dated: column.Calendar != nil}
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
		cycles := newAxis(column, x).Suggest(periodogram.New(x, frame.Pick(y, order)), suggested)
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
				theta[i] = min(max(cycles[j%len(cycles)].Period, k.Slots[i].Lower), k.Slots[i].Upper)
			}
		}
	}
	return starts
}
