package cmdline

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/words"
	"github.com/ockham-gp/ockham/table"
)

// SeriesReader is what the flags say of how to read a table as a series, or as many.
type SeriesReader struct {
	Selection             table.Selection
	Horizon               Horizon
	HoldsOut, NamesKernel bool
}

// SeriesReader comes after Read.
func (f *ModelFlags) SeriesReader(horizon Horizon) SeriesReader {
	return SeriesReader{f.Selection, horizon, f.Options.Holdout != 0, !f.searches(f.Models[0])}
}

// Read keeps the plan. Drivers that were not named are left out if it falls short of the
// horizon, or if the kernel is the user's.
func (r SeriesReader) Read(t *table.Table) (data ockham.Data, notes, warnings []string, err error) {
	s := r.Selection
	s.Plan = true
	data, notes, warnings, err = t.Series(s)
	if err != nil || len(data.Inputs) == len(s.By)+1 {
		return data, notes, warnings, err
	}
	o := outlineOf(data, len(s.By))
	steps, _ := data.Inputs[o.time].Steps(o.past, string(r.Horizon)) // a fault in it is told later
	var short error
	if steps > len(o.planned) {
		short = model.ShortPlan(o.names, data.Target, len(o.planned), steps)
	}
	switch named := s.Inputs != nil; {
	case !named && o.planned == nil: // no lone date says which is time
	case named && !r.HoldsOut:
		err = short
	case !named && (short != nil && !r.HoldsOut || r.NamesKernel):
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
	return data, notes, warnings, err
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

// Check refuses data that leaves in doubt what to forecast.
func (r SeriesReader) Check(data ockham.Data) error {
	s, horizon := r.Selection, r.Horizon
	switch o := outlineOf(data, len(s.By)); {
	case o.planned != nil:
	case len(o.names) > 1 && s.Inputs != nil && horizon == "":
		return model.ShortPlan(o.names, data.Target, 0, 0)
	case horizon == "":
		return NoHorizon(data.Target)
	case len(o.names) > 1 && s.Inputs == nil:
		return Usagef("a forecast needs one time column, and there are the inputs %s; pick it with -x", strings.Join(o.names, ", "))
	}
	return nil
}

// NoHorizon is the error for a forecast with neither that nor a plan.
func NoHorizon(target string) error {
	return Usagef("say how far to predict, as in --horizon 12 for steps or --horizon 1y, or end the data with rows whose %s is blank", target)
}

// Keys names the inputs that --by has put first in what was Read.
func (r SeriesReader) Keys(data ockham.Data) []string {
	return frame.Names(data.Inputs[:len(r.Selection.By)])
}

// Steps counts those of the horizon after what was Read.
func (r SeriesReader) Steps(data ockham.Data) (int, error) {
	o := outlineOf(data, len(r.Selection.By))
	steps, err := data.Inputs[o.time].Steps(o.past, r.Horizon.OrPlan())
	return steps, InFlag("horizon", err)
}
