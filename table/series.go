package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// Series is [Table.Data] for a forecast. Unless the selection names its inputs, a lone
// date column is the only one, so that gaps in other columns cost no rows. With no date
// column, a year and its quarter, month, week, or month and day make one. The rows then go
// through [dataset.Resample]. A warning says if they seem to be transactions that want
// adding up, or several series.
func (t *Table) Series(s Selection) (data dataset.Data, notes, warnings []string, err error) {
	s.Gaps = false // a row with no time has no place in a series
	r := s.Resampling
	counts := strings.EqualFold(string(r.Aggregate), string(dataset.Count))
	if counts && s.Target == "" {
		t, s.Target = &Table{t.inner.WithOnes(notation.CountTarget)}, strconv.Itoa(len(t.Names())+1)
	} else if counts {
		s.Classify = true // any text can be counted
	}
	data, unused, notes, err := t.alongTime(s)
	if err != nil {
		return data, notes, nil, err
	}
	if r.Every == "" && r.Aggregate == "" {
		warnings = t.averagingWarnings(data, unused)
	}
	data, more, err := dataset.Resample(data, r)
	return data, append(notes, more...), warnings, err
}

// alongTime reads the series' columns, and names the inputs that it does without.
func (t *Table) alongTime(s Selection) (data dataset.Data, unused, notes []string, err error) {
	data, notes, err = t.series(s)
	dates := slices.DeleteFunc(slices.Clone(data.Inputs), func(c dataset.Column) bool { return !isDate(c) })
	if err != nil || s.Inputs != nil || len(data.Inputs) == 1 || len(dates) != 1 {
		return data, nil, notes, err
	}
	unused = frame.Names(slices.DeleteFunc(data.Inputs, isDate))
	if s.Inputs, s.Categorical = frame.Names(dates), nil; s.Target == "" {
		s.Target = data.Target
	}
	for _, part := range notation.Open(dates[0].Notation).DateParts {
		s.Inputs = append(s.Inputs, part.Name)
	}
	from := strings.Join(s.Inputs, " and ")
	if clock := notation.Open(dates[0].Notation).TimeColumn; clock != "" {
		s.Inputs = append(s.Inputs, clock)
	}
	data, notes, err = t.series(s)
	return data, unused, append(notes, fmt.Sprintf("forecasting %s from %s alone; %s picks another column", data.Target, from, t.inner.TargetOption())), err
}

func isDate(c dataset.Column) bool { return c.Calendar != nil }

func (t *Table) series(s Selection) (dataset.Data, []string, error) {
	data, notes, err := t.inner.Series(tabular.Selection(s))
	return data, notes, failed(err)
}

// averagingWarnings notices several rows for one date, of which a model learns the average.
func (t *Table) averagingWarnings(data dataset.Data, unused []string) []string {
	d := slices.IndexFunc(data.Inputs, isDate)
	if d < 0 || data.Labels != nil {
		return nil
	}
	times := slices.Sorted(slices.Values(mat.Col(nil, d, data.X)))
	rows := len(times)
	var found string
	switch times = slices.Compact(times); {
	case len(times) < rows:
		found = fmt.Sprintf("the dates repeat (%d rows on %d dates)", rows, len(times))
	case areEvents(times):
		found = "the rows come at uneven times of day, as orders do"
	default:
		return nil
	}
	found += fmt.Sprintf(", so they are averaged and the forecast is of one row's %s; for their total give %s, week or month", data.Target, t.inner.SumOptions())
	if unused != nil && 3*len(times) <= 2*rows { // half the dates have a second row
		found += fmt.Sprintf("; if %s tells several series apart, forecast each on its own", strings.Join(unused, " or "))
	}
	return []string{found}
}

// areEvents reports whether distinct times in order come several to a day, and keep to no step.
func areEvents(times []float64) bool {
	const leastRows = 20
	if len(times) < leastRows {
		return false
	}
	gaps := floats.SubTo(make([]float64, len(times)-1), times[1:], times[:len(times)-1])
	slices.Sort(gaps)
	median := gaps[len(gaps)/2]
	return median < 0.9*param.Day && gaps[len(gaps)/5] < 0.6*median && gaps[len(gaps)/20] < 0.2*median
}
