package cli

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/words"
	"github.com/ockham-gp/ockham/table"
)

// series reads the events, and a table as a series with its plan. Drivers that were not named
// are left out if the plan falls short of a horizon, or if the kernel is the user's.
func (a *app) series(t *table.Table, f *cmdline.ModelFlags, horizon cmdline.Horizon) (data ockham.Data, warnings []string, err error) {
	if err := a.readEvents(f); err != nil {
		return data, nil, err
	}
	s := f.Selection
	s.Plan = true
	data, notes, warnings, err := t.Series(s)
	if err != nil || len(data.Inputs) == len(s.By)+1 {
		a.Note(notes...)
		return data, warnings, err
	}
	o := outlineOf(data, len(s.By))
	steps, _ := data.Inputs[o.time].Steps(o.past, string(horizon)) // a fault in it is told later
	var short error
	if steps > len(o.planned) {
		short = model.ShortPlan(o.names, data.Target, len(o.planned), steps)
	}
	switch named := s.Inputs != nil; {
	case !named && o.planned == nil: // no lone date says which is time
	case named && f.Options.Holdout == 0:
		err = short
	case !named && (short != nil && f.Options.Holdout == 0 || !f.FindsKernel()):
		s.Target, s.Drop, s.Categorical = data.Target, slices.Concat(s.Drop, o.names[1:]), nil
		why := fmt.Sprintf("to give your own model %s too, name the inputs with -x", words.List(o.names[1:]))
		if short != nil {
			why = short.Error()
		}
		data, notes, warnings, err = t.Series(s)
		notes = append(notes, fmt.Sprintf("forecasting %s from %s alone: %s", data.Target, o.names[0], why))
	case !named:
		notes = append(notes, fmt.Sprintf("forecasting %s from %s, which the last rows plan; --drop leaves a column out", data.Target, words.List(o.names)))
	}
	a.Note(notes...)
	return data, warnings, err
}

// outline is the inputs and the times of one series or many.
type outline struct {
	time  int
	names []string // of time, and then of the drivers
	// past has the distinct times with a value, and planned those after them, each in order.
	past, planned []float64
}

func outlineOf(data ockham.Data, keys int) outline {
	o := outline{time: max(keys, slices.IndexFunc(data.Inputs, func(c dataset.Column) bool { return c.Calendar != nil }))}
	names := frame.Names(data.Inputs)
	o.names = slices.Concat(names[o.time:o.time+1], names[keys:o.time], names[o.time+1:])
	rows, _ := data.X.Dims()
	valued := map[float64]bool{}
	for i := range rows {
		if t := data.X.At(i, o.time); !math.IsNaN(t) {
			valued[t] = valued[t] || data.Y == nil || !math.IsNaN(data.Y[i])
		}
	}
	for _, t := range slices.Sorted(maps.Keys(valued)) {
		if o.planned = append(o.planned, t); valued[t] {
			o.past, o.planned = append(o.past, t), nil
		}
	}
	return o
}

// checkForecast refuses data that leaves in doubt what to forecast.
func checkForecast(data ockham.Data, s table.Selection, horizon cmdline.Horizon) error {
	switch o := outlineOf(data, len(s.By)); {
	case o.planned != nil:
	case len(o.names) > 1 && s.Inputs != nil && horizon == "":
		return model.ShortPlan(o.names, data.Target, 0, 0)
	case horizon == "":
		return errNoHorizon(data.Target)
	case len(o.names) > 1 && s.Inputs == nil:
		return cmdline.Usagef("a forecast needs one time column, and there are the inputs %s; pick it with -x", strings.Join(o.names, ", "))
	}
	return nil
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
