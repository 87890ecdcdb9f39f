package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/period"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Period is some rows that are to be added up.
type Period struct {
	Name string
	Rows []int // in order of time
	// Shortfall is a warning, if the rows cover the period only in part.
	Shortfall string
}

// CheckPeriods reports a length that Periods does not take.
func CheckPeriods(per string) error {
	if _, err := period.Parse(per); err != nil && !strings.EqualFold(per, "all") {
		return fmt.Errorf("cannot make totals by %q; give day, week, month, quarter, year or all", per)
	}
	return nil
}

// Periods sorts the points into periods of a length, or into one for "all".
func (p *Posterior) Periods(x frame.Points, per string) (periods []Period, err error) {
	d := p.Data.TimeColumn(true)
	column, times, order := p.Data.Columns[d], x[d], frame.Ascending(x[d])
	first, last := times[order[0]], times[order[len(order)-1]]
	if err := CheckPeriods(per); err != nil || strings.EqualFold(per, "all") {
		return []Period{{Name: column.Format(first) + ".." + column.Format(last), Rows: order}}, err
	}
	length, _ := period.Parse(per)
	if column.Calendar == nil {
		return nil, fmt.Errorf("%s holds no dates, so it has no %s; ask for the total of all", column.Name, length)
	}
	if !frame.Finite(times...) {
		return nil, fault.Cell(-1, column.Name, "a row has no %s, and so belongs to no %s; give it one", column.Name, length)
	}
	index := func(t float64) int64 { return length.Index(period.Reading(column.Calendar.Time(t))) }
	for k, row := range order {
		if own := index(times[row]); k == 0 || own != index(times[order[k-1]]) {
			name := &dataset.Calendar{Origin: length.Start(own), Precision: length.Precision()}
			periods = append(periods, Period{Name: name.Format(0)})
		}
		periods[len(periods)-1].Rows = append(periods[len(periods)-1].Rows, row)
	}
	// A period is cut if the step before the rows, or the one after them, is in it too.
	cut := func(own *Period) {
		ends := slices.Compact([]string{column.Format(times[own.Rows[0]]), column.Format(times[own.Rows[len(own.Rows)-1]])})
		own.Shortfall = fmt.Sprintf("the forecast covers %s only in part, so its total is of %s alone: %s", own.Name, words.Count(len(own.Rows), "step"), strings.Join(ends, " to "))
	}
	known := p.recentTimes(d)
	if before, _ := slices.BinarySearch(known, first); before > 0 && index(known[before-1]) == index(first) {
		cut(&periods[0])
	}
	known = slices.DeleteFunc(known, func(t float64) bool { return t >= first })
	if next, err := column.Next(append(known, times...), 1); err == nil && index(next[0]) == index(last) {
		cut(&periods[len(periods)-1])
	}
	return periods, nil
}
