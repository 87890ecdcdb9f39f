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
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Series is [Table.Data] for a forecast. Unless the selection names its inputs, a lone
// date column is the only one, beside the drivers of any Plan, so that gaps in other columns
// cost no rows. With no date column, a year and its quarter, month, week, or month and day
// make one. The rows then go through [dataset.Resample]. A warning says if they seem to be
// transactions that want adding up, or several series.
//
//	data, notes, warnings, err := t.Series(table.Selection{Resampling: dataset.Resampling{Every: "week"}})
func (t *Table) Series(s Selection) (data dataset.Data, notes, warnings []string, err error) {
	s.Gaps = false // a row with no time has no place in a series
	s.By = slices.DeleteFunc(slices.Clone(s.By), func(name string) bool { return name == "" })
	r := s.Resampling
	counts := strings.EqualFold(string(r.Aggregate), string(dataset.Count))
	if counts && s.Target == "" {
		t, s.Target = hold(t.inner().WithOnes(notation.CountTarget)), strconv.Itoa(len(t.Names())+1)
	} else if counts {
		s.Classify = true // any text can be counted
	}
	data, unused, notes, err := t.alongTime(s)
	if err != nil {
		return data, notes, nil, err
	}
	if r.Every == "" && r.Aggregate == "" {
		warnings = t.averagingWarnings(data, len(s.By), unused)
	}
	if len(s.By) > 0 {
		data.Groups = frame.Keys(data.X, frame.All(len(s.By)))
	}
	data, more, err := dataset.Resample(data, r)
	return data, append(notes, more...), warnings, err
}

// alongTime reads the series' columns, and names the inputs that it does without. A first
// reading shows what the columns and the blanks are, and often no other is needed.
func (t *Table) alongTime(s Selection) (data dataset.Data, unused, notes []string, err error) {
	planned := func(int) bool { return s.Plan }
	data, notes, err = t.series(s, planned)
	fault := err
	if err != nil && s.Inputs == nil { // the fault may be in a column that is of no use
		loose := s
		loose.Gaps = true
		data, _, err = hold(t.inner().Lenient()).series(loose, planned)
	}
	if err != nil {
		return data, nil, notes, fault
	}
	keys, time := len(s.By), timeOf(data, len(s.By))
	addsUp, lone := s.Resampling.Every != "" || s.Resampling.Aggregate != "", time >= 0
	if !lone && addsUp && s.Inputs == nil { // an order's date comes before that of its delivery
		time = slices.IndexFunc(data.Inputs, isDate)
	}
	if time < 0 {
		data, notes, err = t.series(s, nil)
		return data, nil, notes, err
	}
	p := findPlan(data, frame.Keys(data.X, frame.All(keys)), time)
	clock := data.Inputs[time]
	var drivers []string
	for d, c := range data.Inputs {
		switch {
		case d < keys || d == time:
		case s.Inputs != nil || p.fills(data, d) || !isDate(clock) && p.ahead == nil:
			drivers = append(drivers, c.Name)
		default:
			unused = append(unused, c.Name)
		}
	}
	var more []string
	if unused != nil {
		var choices string
		if s.Inputs = []string{clock.Name}; s.Target == "" {
			s.Target, choices = data.Target, "; "+t.inner().TargetOption()+" picks another column"
		}
		if !lone {
			choices += "; " + t.inner().InputsOption() + " picks another date"
		}
		for _, part := range notation.Open(clock.Notation).DateParts {
			s.Inputs = append(s.Inputs, part.Name)
		}
		if drivers == nil {
			more = append(more, fmt.Sprintf("forecasting %s from %s alone%s", data.Target, strings.Join(s.Inputs, " and "), choices))
		}
		if hours := notation.Open(clock.Notation).TimeColumn; hours != "" {
			s.Inputs = append(s.Inputs, hours)
		}
		s.Inputs, s.Categorical = append(s.Inputs, drivers...), nil
		for _, c := range data.Inputs[keys:] {
			if c.Levels != nil && slices.Contains(drivers, c.Name) {
				s.Categorical = append(s.Categorical, c.Name)
			}
		}
		if s.Plan && !addsUp {
			more = append(more, fmt.Sprintf("to use %s too, end the file with the rows to forecast, with that filled in and %s blank", words.List(unused), data.Target))
		}
	}
	if unused != nil || len(p.lines) < p.blanks || fault != nil {
		data, notes, err = t.series(s, func(line int) bool { return p.lines[line] })
	}
	return data, unused, append(notes, more...), err
}

func isDate(c dataset.Column) bool { return c.Calendar != nil }

func (t *Table) series(s Selection, planned func(line int) bool) (dataset.Data, []string, error) {
	data, notes, err := t.inner().Series(tabular.Selection(s), planned)
	return data, notes, failed(err)
}

// averagingWarnings notices several rows for one date, of which a model learns the average.
func (t *Table) averagingWarnings(data dataset.Data, keys int, unused []string) []string {
	d := slices.IndexFunc(data.Inputs, isDate)
	if d < 0 || data.Labels != nil {
		return nil
	}
	times := slices.Sorted(slices.Values(mat.Col(nil, d, data.X)))
	rows, times := len(times), slices.Compact(times)
	dates := len(times)
	if keys > 0 {
		dates = len(slices.Compact(slices.Sorted(slices.Values(frame.Keys(data.X, append(frame.All(keys), d))))))
	}
	var found string
	switch {
	case dates < rows:
		found = fmt.Sprintf("the dates repeat (%d rows on %d dates)", rows, dates)
	case areEvents(times):
		found = "the rows come at uneven times of day, as orders do"
	default:
		return nil
	}
	found += fmt.Sprintf(", so they are averaged and the forecast is of one row's %s; for their total give %s, week or month", data.Target, t.inner().SumOptions())
	for _, c := range data.Inputs[keys:] {
		if c.Levels != nil {
			unused = append(unused, c.Name)
		}
	}
	if unused != nil && 3*dates <= 2*rows { // half the dates have a second row
		found += fmt.Sprintf("; if %s tells several series apart, name it with %s", strings.Join(unused, " or "), t.inner().ByOption())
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
