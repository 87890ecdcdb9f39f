package table

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// Series is [Table.Data] for a forecast. Unless the selection names its inputs, a lone
// date column is the only one, so that gaps in other columns cost no rows. With no date
// column, a year and its quarter, month, week, or month and day make one. A warning
// says if the table seems to hold several series.
func (t *Table) Series(s Selection) (data dataset.Data, notes, warnings []string, err error) {
	s.Gaps = false // a row with no time has no place in a series
	data, notes, err = t.series(s)
	dates := slices.DeleteFunc(slices.Clone(data.Inputs), func(c dataset.Column) bool { return c.Calendar == nil })
	if err != nil || s.Inputs != nil || len(data.Inputs) == 1 || len(dates) != 1 {
		return data, notes, nil, err
	}
	warnings = poolingWarnings(data)
	s.Inputs, s.Target, s.Categorical = frame.Names(dates), data.Target, nil
	for _, part := range notation.Open(dates[0].Notation).DateParts {
		s.Inputs = append(s.Inputs, part.Name)
	}
	from := strings.Join(s.Inputs, " and ")
	if clock := notation.Open(dates[0].Notation).TimeColumn; clock != "" {
		s.Inputs = append(s.Inputs, clock)
	}
	data, notes, err = t.series(s)
	return data, append(notes, fmt.Sprintf("forecasting %s from %s alone; %s picks another column", s.Target, from, t.inner.TargetOption())), warnings, err
}

func (t *Table) series(s Selection) (dataset.Data, []string, error) {
	data, notes, err := t.inner.Series(tabular.Selection(s))
	return data, notes, failed(err)
}

// poolingWarnings notices several series in one table, before the columns that
// tell them apart are dropped. The data has one date among its inputs.
func poolingWarnings(data dataset.Data) []string {
	d := slices.IndexFunc(data.Inputs, func(c dataset.Column) bool { return c.Calendar != nil })
	times := mat.Col(nil, d, data.X)
	distinct := len(slices.Compact(slices.Sorted(slices.Values(times))))
	if 3*distinct > 2*len(times) { // under half the dates have a second row
		return nil
	}
	others := strings.Join(slices.Delete(frame.Names(data.Inputs), d, d+1), ", ")
	return []string{fmt.Sprintf("the dates repeat (%d rows on %d dates) and the forecast leaves out %s, so it pools the rows as one series; if they are several, forecast each from a file of its own, or use fit and predict",
		len(times), distinct, others)}
}
