package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

var eventName = regexp.MustCompile(`(?i)^(event|holiday|name)([ _]name)?$`)

// Events is table.Table.Events.
func (t *Table) Events() (events []dataset.Event, said []string, err error) {
	n := slices.Clone(t.notes)
	events, err = t.events(&n)
	return events, n, inFile(t.file, err)
}

func (t *Table) events(n *notes) ([]dataset.Event, error) {
	var ends []*column
	var others []int
	name := slices.IndexFunc(t.names, eventName.MatchString)
	for j := range t.names {
		switch c := t.survey(j); {
		case j == name || c.kind == empty:
		case c.kind == dates:
			ends = append(ends, c)
		case c.kind == text && name < 0:
			name = j
		default:
			others = append(others, j)
		}
	}
	if len(ends) == 0 || len(ends) > 2 {
		return nil, fmt.Errorf("there are %d columns of dates; write the events as date,event or as from,to,event", len(ends))
	}
	for _, j := range others {
		n.add("left out column %s, since an event is only its dates and its name", quote(t.names[j]))
	}
	times := make([][]time.Time, len(ends))
	for k, c := range ends {
		var err error
		if times[k], err = t.readDays(c, n); err != nil {
			return nil, err
		}
	}
	events, last := make([]dataset.Event, t.Rows()), len(ends)-1
	for row := range events {
		e := &events[row]
		e.From, e.To = times[0][row], cmp.Or(times[last][row], times[0][row])
		switch {
		case e.From.IsZero():
			return nil, t.badCell(row, ends[0].index, errors.New("is no date; give the event one, or remove the row"))
		case e.To.Before(e.From):
			return nil, t.badCell(row, ends[last].index, errors.New("is before the event's start; put the first day first"))
		case name >= 0:
			e.Name = notation.Tidy(t.Cell(row, name))
		}
	}
	return events, nil
}

// readDays returns a column's dates as written, and the zero time for a missing one.
func (t *Table) readDays(c *column, n *notes) ([]time.Time, error) {
	if err := t.read(c, make([]float64, t.Rows()), "", n); err != nil {
		return nil, err
	}
	times := make([]time.Time, t.Rows())
	for row, s := range c.stamps {
		if s.grain == absent {
			continue
		}
		var err error
		if times[row], err = c.reader.time(s, nil); err != nil {
			return nil, t.badCell(row, c.index, err)
		}
	}
	return times, nil
}
