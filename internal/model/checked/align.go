package checked

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Aligned returns the data's inputs in the terms of these columns.
func (o *Observations) Aligned(data dataset.Data) (frame.Points, error) {
	if data.Inputs == nil {
		return o.Points(data.X)
	}
	given, err := Points(data.X, data.Inputs, o.Gaps)
	if err != nil {
		return nil, err
	}
	x, names := make(frame.Points, len(o.Columns)), frame.Names(data.Inputs)
	// Columns in the model's own order match even if two share a name.
	inOrder := slices.Equal(names, o.Names()) || len(x) == 1 && len(names) == 1 && o.Columns[0].Calendar != nil && data.Inputs[0].Calendar != nil
	for d, c := range o.Columns {
		j := d
		if !inOrder {
			if j, err = place(c.Name, names, o.Names()); err != nil {
				return nil, err
			}
		}
		if x[d], err = recode(given[j], data.Inputs[j], c.Column); err != nil {
			return nil, err
		}
	}
	return x, nil
}

// place finds a name exactly, or else in a case that no other wanted name has.
func place(name string, names, wanted []string) (int, error) {
	same := func(other string) bool { return other == name }
	if !slices.Contains(names, name) {
		same = func(other string) bool { return strings.EqualFold(other, name) && !slices.Contains(wanted, other) }
	}
	switch j := slices.IndexFunc(names, same); {
	case j < 0:
		return 0, fault.Cell(-1, name, "the data has no input %q, which the model needs; rename one, or leave Inputs nil to go by position; %s", name, spelling.Hint(name, names))
	case slices.ContainsFunc(names[j+1:], same) || slices.Contains(wanted[slices.Index(wanted, name)+1:], name):
		return 0, fault.Cell(-1, name, "more than one input is named %q; rename one, or give the inputs in the model's order", name)
	default:
		return j, nil
	}
}

func contents(c dataset.Column) string {
	switch {
	case c.Calendar != nil:
		return "dates"
	case c.Levels != nil:
		return "a category"
	}
	return "numbers"
}

// recode changes values, in place, from one column's terms to another's.
func recode(values []float64, from, to dataset.Column) ([]float64, error) {
	given, trained := notation.Open(from.Notation), notation.Open(to.Notation)
	for _, name := range slices.Sorted(maps.Keys(trained.TargetUnits)) {
		if unit := given.TargetUnits[name]; notation.Clash(unit, trained.TargetUnits[name]) {
			return nil, fault.Cell(-1, name, "the target %s is in %s, and in training was in %s; convert it", name, unit, trained.TargetUnits[name])
		}
	}
	switch {
	case contents(from) != contents(to):
		return nil, fault.Cell(-1, to.Name, "input %s holds %s, and in training held %s; describe it as in training", to.Name, contents(from), contents(to))
	case notation.Clash(given.Unit, trained.Unit):
		return nil, fault.Cell(-1, to.Name, "input %s is in %s, and in training was in %s; convert it", to.Name, given.Unit, trained.Unit)
	case notation.Clash(given.TargetUnit, trained.TargetUnit):
		return nil, fault.Data("the target is in %s, and in training was in %s; convert it", given.TargetUnit, trained.TargetUnit)
	case to.Calendar != nil:
		recodeDates(values, from.Calendar, to.Calendar)
	case !slices.Equal(from.Levels, to.Levels):
		recodeLevels(values, from.Levels, to.Levels)
	}
	return values, nil
}

func recodeLevels(values []float64, from, to []string) {
	find := notation.Finder(to)
	codes := slices.Repeat([]int{len(to)}, len(from)+1)
	for i, level := range from {
		if code, ok := find(level); ok {
			codes[i] = code
		}
	}
	for i, v := range values {
		if !math.IsNaN(v) {
			values[i] = float64(codes[int(v)])
		}
	}
}

func recodeDates(values []float64, from, to *dataset.Calendar) {
	if from.Origin.Format(time.RFC3339Nano) == to.Origin.Format(time.RFC3339Nano) &&
		from.Monthly == to.Monthly && from.MonthEnd == to.MonthEnd && from.Zoned == to.Zoned && (from.Clock == nil) == (to.Clock == nil) {
		return // going through a date would round the values
	}
	clock := *from
	if t := from.Origin; !from.Zoned && to.Zoned && t.Location() == time.UTC {
		// Dates written with no zone are on the model's clock, as in a stream.
		clock.Origin = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), to.Origin.Location())
	}
	for i, v := range values {
		if !math.IsNaN(v) {
			values[i] = to.Years(clock.Time(v))
		}
	}
}

// Further checks rows that the model is to learn from. All the levels that it
// does not know share one code, so it would learn them as one. They are allowed
// only in the open columns.
func (o *Observations) Further(data dataset.Data, open ...int) (*Observations, error) {
	more, err := o.Like(data)
	if err != nil {
		return nil, err
	}
	for d, c := range o.Columns {
		if i := slices.Index(more.X[d], float64(len(c.Levels))); i >= 0 && c.IsCategory() && !slices.Contains(open, d) {
			return nil, fault.Cell(i, c.Name, "%s has a level of %s that training never saw, and a fitted model cannot gain levels; fit the old and new rows together, or leave such rows out", more.Place(i), c.Name)
		}
	}
	if o.NoiseSD != nil && more.NoiseSD == nil {
		return nil, fault.Data("the model has a known noise for each row, and the new rows have none; add %s", cmp.Or(o.NoiseColumn, "NoiseSD"))
	}
	return more, nil
}
