package cli

import (
	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/table"
)

// series reads the events, and a table as a series with its plan.
func (a *app) series(t *table.Table, f *cmdline.ModelFlags, horizon cmdline.Horizon) (ockham.Data, []string, error) {
	if err := a.readEvents(f); err != nil {
		return ockham.Data{}, nil, err
	}
	data, notes, warnings, err := f.SeriesReader(horizon).Read(t)
	a.Note(notes...)
	return data, warnings, err
}

func (a *app) readEvents(f *cmdline.ModelFlags) error {
	if f.EventsFile == "" {
		return nil
	}
	t, err := a.readTable(f.EventsFile, table.Options{DateFormat: f.Table.DateFormat})
	if err != nil {
		return err
	}
	events, notes, err := t.Events()
	a.Note(notes...)
	f.Options.Events = events
	return err
}
