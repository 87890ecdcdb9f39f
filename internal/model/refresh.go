package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/period"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Changes are what Refresh did. The root package documents them.
type Changes struct {
	Added     int      `json:"added"`
	Revised   int      `json:"revised"`
	Unchanged int      `json:"unchanged"`
	Dropped   int      `json:"dropped"`
	Notes     []string `json:"notes,omitempty"`
}

// GoesByTime reports whether the model knows a row by its date, so that it can tell a new
// one from one that it has.
func (p *Posterior) GoesByTime() bool { return p.Series && p.Data.Columns[0].Calendar != nil }

// Refits reports whether an update should fit the model's rows again, by its Recipe.
func (p *Posterior) Refits() bool { return p.Recipe != nil && p.GoesByTime() && p.Complete() }

// Refresh returns the model given a further export, within a window unless that is empty.
// It also returns the rows that were added, and warnings about them.
func (p *Posterior) Refresh(ctx context.Context, data dataset.Data, window string) (next *Posterior, added *checked.Observations, c Changes, warnings []string, err error) {
	m, err := p.Merge(data, window, Resampling(p.Data.Columns[p.Data.TimeColumn(true)].Column), false)
	if err != nil {
		return nil, nil, c, nil, err
	}
	next, warnings, err = m.Update(ctx)
	return next, m.added, m.Changes, warnings, err
}

// Resampling is what a time column remembers of its own.
func Resampling(time dataset.Column) dataset.Resampling {
	own := notation.Open(time.Notation).Series
	return dataset.Resampling{Every: own.Every, Aggregate: dataset.Aggregate(own.Aggregate), Exclude: own.Exclude}
}

// Merged is a model's rows and those of a further export. Update gives them to the model as
// it is, and Rows to a new fit.
type Merged struct {
	Changes
	old     *Posterior
	kept    []int
	added   *checked.Observations
	plan    frame.Points
	skipped []float64
	window  string
}

// Merge resamples an export, and compares it with the model's rows. Only a new fit can take
// new labels.
func (p *Posterior) Merge(data dataset.Data, window string, r dataset.Resampling, newLabels bool) (*Merged, error) {
	if newLabels {
		p = new(*p)
		p.Data = new(*p.Data)
		p.Data.Columns = slices.Clone(p.Data.Columns)
		for d, c := range WithLabels(p.Data.Inputs(), data.Inputs) {
			p.Data.Columns[d].Column = c
		}
	}
	if err := CheckWholeDays(p.Data.Columns[0].Column, data); err != nil && p.GoesByTime() {
		return nil, err
	}
	data, passed := p.withoutGaps(data)
	more, plan, series, notes, err := p.further(data, r)
	if err != nil {
		return nil, err
	}
	inside, err := p.within(window, more)
	if err != nil {
		return nil, err
	}
	old := len(p.Data.Y)
	kept, taken := passing(inside[:old]), passing(inside[old:])
	c := Changes{Dropped: old - len(kept), Added: len(taken), Notes: slices.Concat(passed, notes)}
	if p.GoesByTime() {
		kept, taken = p.compare(more, kept, taken, &c)
	}
	if len(kept) < old && !p.Complete() {
		return nil, fmt.Errorf("engine %s holds only sums of its rows, so it cannot forget any; fit the rows that you want again", p.Best().Engine)
	}
	if plan == nil {
		plan = p.Plan
	}
	return &Merged{c, p, kept, more.Keep(taken), plan, series.Skipped, window}, nil
}

// WithLabels returns the inputs with the further labels of the given ones, which go after the old.
func WithLabels(inputs, given []dataset.Column) []dataset.Column {
	inputs = checked.CloneColumns(inputs)
	for d := range inputs {
		c := &inputs[d]
		if j := slices.IndexFunc(given, func(g dataset.Column) bool { return strings.EqualFold(g.Name, c.Name) }); j >= 0 && c.Levels != nil {
			find := notation.Finder(c.Levels)
			c.Levels = append(c.Levels, slices.DeleteFunc(slices.Clone(given[j].Levels), func(label string) bool { _, old := find(label); return old })...)
		}
	}
	return inputs
}

// Update keeps the model's hyperparameters, and returns warnings about the added rows.
func (m *Merged) Update(ctx context.Context) (*Posterior, []string, error) {
	next, warnings, err := m.old.update(ctx, m.kept, m.added)
	if err != nil {
		return nil, nil, err
	}
	m.complete(next)
	return next, warnings, nil
}

// Rows returns all the rows of a Complete model, as SeriesRows does.
func (m *Merged) Rows() dataset.Data {
	next := &Posterior{Data: m.old.Data.Keep(m.kept).Join(m.added)}
	m.complete(next)
	return next.SeriesRows()
}

// complete gives a model of the merged rows all else that a series has.
func (m *Merged) complete(next *Posterior) {
	next.Series, next.Window = m.old.Series, m.window
	if m.skipped != nil {
		d := next.Data.TimeColumn(true)
		written := notation.Open(next.Data.Columns[d].Notation)
		written.Series = written.Series.Skipping(m.skipped)
		next.Data.Columns[d].Notation = notation.Seal(written) // Join has copied the columns
	}
	if m.plan != nil {
		if plan := after(m.plan, slices.Max(next.Data.X[0])); plan.Len() > 0 {
			next.Plan = plan
		}
	}
}

// SeriesRows returns a series' rows in order of time, and then its plan, whose targets are NaN.
func (p *Posterior) SeriesRows() dataset.Data {
	o := p.Data.Pick(frame.Ascending(p.Data.X[0]))
	if p.Plan != nil {
		o = o.Join(&checked.Observations{Frame: frame.Frame{X: p.Plan}, Y: slices.Repeat([]float64{math.NaN()}, p.Plan.Len())})
		if o.NoiseSD != nil {
			o.NoiseSD = slices.Concat(o.NoiseSD, make([]float64, p.Plan.Len()))
		}
	}
	return o.Copy()
}

// CheckWholeDays refuses instants, such as time.Now, for a series of days that is not resampled:
// they would move its forecasts to their hour, and revise nothing.
func CheckWholeDays(own dataset.Column, data dataset.Data) error {
	c := own.Calendar
	if c == nil || c.Zoned || !slices.Contains([]string{"year", "quarter", "month", "day"}, c.Precision) || Resampling(own).Every != "" || len(data.Inputs) == 0 {
		return nil
	}
	if given := data.Inputs[checked.TimeInput(data)]; given.Calendar != nil && given.Calendar.Zoned {
		return fault.Cell(-1, given.Name, "%s has times of day, and the model's series has whole days; give the midnight that starts each day", given.Name)
	}
	return nil
}

// withoutGaps drops the rows of an export that have no target and are no plan, since a later row has one.
func (p *Posterior) withoutGaps(data dataset.Data) (_ dataset.Data, notes []string) {
	if !p.GoesByTime() || !slices.ContainsFunc(data.Y, math.IsNaN) || !checked.IsRectangular(data) {
		return data, nil
	}
	rows, columns := data.X.Dims()
	times, end := mat.Col(nil, checked.TimeInput(data), data.X), math.Inf(-1)
	for i, y := range data.Y {
		if !math.IsNaN(y) {
			end = max(end, times[i])
		}
	}
	kept := slices.DeleteFunc(frame.All(rows), func(i int) bool { return math.IsNaN(data.Y[i]) && times[i] <= end })
	if len(kept) < rows {
		notes = []string{fmt.Sprintf("passed over %s with no %s", words.Count(rows-len(kept), "row"), p.Data.Target)}
	}
	return checked.Part(data, kept, frame.All(columns)), notes
}

// planned checks further rows, and parts those of a dated series from their plan.
func (p *Posterior) planned(data dataset.Data) (more *checked.Observations, plan frame.Points, err error) {
	blank := slices.DeleteFunc(frame.All(len(data.Y)), func(i int) bool { return !p.GoesByTime() || !math.IsNaN(data.Y[i]) })
	data.Y, data.NoiseSD = slices.Clone(data.Y), slices.Clone(data.NoiseSD)
	for _, i := range blank { // so that their inputs are checked with the others'
		if data.Y[i] = 0; i < len(data.NoiseSD) {
			data.NoiseSD[i] = 0
		}
	}
	if more, err = p.Data.Further(data, p.Crowded()...); err != nil || len(blank) == 0 {
		return more, nil, err
	}
	plan = more.X.Pick(blank)
	return more.Keep(frame.Others(len(data.Y), blank)), plan.Pick(frame.Ascending(plan[0])), nil
}

func passing(flags []bool) []int {
	return slices.DeleteFunc(frame.All(len(flags)), func(i int) bool { return !flags[i] })
}

// further checks rows that the model is to learn from, and resamples them,
// unless they have been. The series has what was left out, on the model's calendar.
func (p *Posterior) further(data dataset.Data, r dataset.Resampling) (more *checked.Observations, plan frame.Points, series notation.Series, notes []string, err error) {
	d := p.Data.TimeColumn(true)
	column := p.Data.Columns[d]
	if r.IsZero() {
		more, plan, err = p.planned(data)
		return more, plan, series, nil, err
	}
	if data.Inputs == nil {
		data.Inputs = p.Data.Inputs()
	} else if isResampled(data, r.Every) {
		r.Every, r.Aggregate = "", ""
	}
	data.Target, data.Groups = p.Data.Target, nil
	if data, notes, err = dataset.Resample(data, r); err != nil {
		return nil, nil, series, nil, err
	}
	for _, c := range data.Inputs {
		for _, t := range notation.Open(c.Notation).Series.Skipped {
			if c.Calendar != nil && column.Calendar != nil {
				t = column.Calendar.Years(c.Calendar.Time(t))
			}
			series.Skipped = append(series.Skipped, t)
		}
	}
	more, plan, err = p.planned(data)
	return more, plan, series, notes, err
}

// isResampled tells the result of dataset.Resample from an export that was only read in its
// terms, by whether each row is the start of a period of its own.
func isResampled(data dataset.Data, every string) bool {
	d := slices.IndexFunc(data.Inputs, func(c dataset.Column) bool { return notation.Open(c.Notation).Series.Every == every })
	length, err := period.Parse(every)
	rows, columns := frame.Dims(data.X)
	if d < 0 || d >= columns || err != nil || data.Inputs[d].Calendar == nil {
		return false
	}
	seen := map[int64]bool{}
	for i := range rows {
		reading := period.Reading(data.Inputs[d].Calendar.Time(data.X.At(i, d)))
		index := length.Index(reading)
		if seen[index] || !length.Start(index).Equal(reading) {
			return false
		}
		seen[index] = true
	}
	return true
}

// CheckWindow reports a window that is neither a number of rows, a length of time nor empty.
func CheckWindow(window string) error {
	if count, err := strconv.Atoi(window); window == "" || err == nil && count >= 2 {
		return nil
	}
	if _, err := period.Parse(window); err != nil {
		return fmt.Errorf("the window is %q; give a number of rows from 2, a length of time such as 3y or 90d, or none", window)
	}
	return nil
}

// within marks the model's rows, and then the further ones, that are among the last so many,
// or in the last length of time. With no date to go by, the latest rows are those last given.
func (p *Posterior) within(window string, more *checked.Observations) ([]bool, error) {
	old, d := len(p.Data.Y), p.Data.TimeColumn(true)
	inside := slices.Repeat([]bool{true}, old+len(more.Y))
	if err := CheckWindow(window); err != nil || window == "" {
		return inside, err
	}
	calendar, times := p.Data.Columns[d].Calendar, slices.Concat(p.Data.X[d], more.X[d])
	count, err := strconv.Atoi(window)
	var keeps func(i int) bool
	switch {
	case err == nil && p.GoesByTime():
		ticks := make([]int64, len(times))
		for i, t := range times {
			ticks[i] = tick(calendar, t)
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(ticks)))
		keeps = func(i int) bool { return ticks[i] >= distinct[max(0, len(distinct)-count)] }
	case err == nil:
		keeps = func(i int) bool { return i >= len(inside)-count }
	case calendar == nil:
		return nil, fmt.Errorf("the model has no dates, so a window of %s has no meaning for it; give a number of rows", window)
	default:
		length, _ := period.Parse(window)
		end := period.Reading(calendar.Time(slices.Max(frame.Known(times))))
		start := length.Add(end, -1)
		if calendar.MonthEnd && length.Monthly() {
			start = period.Month.Start(period.Month.Index(start) + 1).Add(-1)
		}
		keeps = func(i int) bool { return !math.IsNaN(times[i]) && period.Reading(calendar.Time(times[i])).After(start) }
	}
	for i := range inside {
		inside[i] = keeps(i)
	}
	if !slices.Contains(inside, true) {
		return nil, fault.Data("no row is inside the window of %s; give a longer one", window)
	}
	return inside, nil
}

// tick is a time without the rounding that another calendar may have left in it.
func tick(c *dataset.Calendar, t float64) int64 { return period.Reading(c.Time(t)).UnixMicro() }

// compare takes the model's rows to keep and the further rows to take, and removes from the first
// the times that have been revised, and from the second those that have not.
func (p *Posterior) compare(more *checked.Observations, kept, taken []int, c *Changes) (_, _ []int) {
	calendar := p.Data.Columns[0].Calendar
	byTime := func(o *checked.Observations, rows []int) map[int64][]int {
		found := map[int64][]int{}
		for _, i := range rows {
			key := tick(calendar, o.X[0][i])
			found[key] = append(found[key], i)
		}
		return found
	}
	known, given, last := byTime(p.Data, kept), byTime(more, taken), tick(calendar, p.Data.Columns[0].Max)
	stale, repeated := map[int64]bool{}, map[int64]bool{}
	c.Added = 0
	for key, rows := range given {
		switch {
		case !p.Complete() && key <= last, known[key] != nil && sameRows(p.Data, known[key], more, rows):
			c.Unchanged, repeated[key] = c.Unchanged+1, true
		case known[key] != nil:
			c.Revised, stale[key] = c.Revised+1, true
		default:
			c.Added++
		}
	}
	if !p.Complete() && c.Unchanged > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("engine %s holds only sums of its rows, so it cannot notice revised values; to take them, fit the series again", p.Best().Engine))
	}
	return slices.DeleteFunc(kept, func(i int) bool { return stale[tick(calendar, p.Data.X[0][i])] }),
		slices.DeleteFunc(taken, func(i int) bool { return repeated[tick(calendar, more.X[0][i])] })
}

// sameRows reports whether the rows of one time agree in all else, in any order, and but for
// the rounding of a sum.
func sameRows(a *checked.Observations, rowsA []int, b *checked.Observations, rowsB []int) bool {
	const rounding = 1e-12
	columnsOf := func(o *checked.Observations) [][]float64 {
		return append([][]float64{o.Y, o.NoiseSD, o.Size}, o.X[1:]...)
	}
	return slices.EqualFunc(columnsOf(a), columnsOf(b), func(u, v []float64) bool {
		u, v = frame.Pick(u, rowsA), frame.Pick(v, rowsB)
		slices.Sort(u)
		slices.Sort(v)
		return slices.EqualFunc(u, v, func(s, t float64) bool { return cmp.Compare(s, t) == 0 || math.Abs(s-t) <= rounding*math.Abs(s) })
	})
}
