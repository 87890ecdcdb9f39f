package table

import "github.com/ockham-gp/ockham/dataset"

// Events (--events) reads each row as an event. The columns are date,event, or
// from,to,event for those that last longer, in any order and under any names. A lone
// column of dates is one event that recurs. The notes say what was skipped or guessed.
//
//	events, notes, err := t.Events()
//	p, err := ockham.FitSeries(ctx, ockham.Model{}, data, ockham.Options{Events: events})
func (t *Table) Events() (events []dataset.Event, notes []string, err error) {
	events, notes, err = t.inner().Events()
	return events, notes, failed(err)
}
