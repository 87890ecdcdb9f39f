package suggest

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/acquire"
)

func (s *Study) setRanges(vary []Range) error {
	if s.runs.Inputs == nil {
		for _, r := range vary {
			s.runs.Inputs = append(s.runs.Inputs, dataset.Column{Name: r.Name})
		}
	}
	names := frame.Names(s.runs.Inputs)
	if len(names) > mostInputs {
		return fault.TooLarge("there are %d inputs, past the limit of %d; leave some out", len(names), mostInputs)
	}
	if len(s.runs.Y) != len(s.runs.X) || slices.ContainsFunc(s.runs.X, func(x []float64) bool { return len(x) != len(names) }) {
		return fault.Data("the runs need a row of Y for each of X, and a value in that for each of the %d inputs", len(names))
	}
	s.inputs = make([]input, len(names))
	for _, r := range vary {
		d, err := find(names, r.Name, "input")
		if err = cmp.Or(r.check(), err); err != nil {
			return err
		}
		if s.inputs[d].Name != "" {
			return fault.Model("%s has two ranges; keep one", names[d])
		}
		s.inputs[d].Range = r
	}
	chooses := slices.ContainsFunc(vary, func(r Range) bool { return len(r.Levels) != 1 })
	for d, name := range names {
		in := &s.inputs[d]
		in.follows, in.Name, s.runs.Inputs[d].Name = chooses && in.Name == "", name, name
		if err := s.settle(d); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(s.inputs, func(in input) bool { return !in.follows && in.Low < in.High }) {
		return fault.Model("there is nothing to choose: every input is held, or has under two values in the rows; give the range over which each may vary")
	}
	return nil
}

// input is a Range with its ends filled in: for a category, the codes that it allows.
type input struct {
	Range
	follows bool // it is held where the best run has it
	shown   bool // the range is that of the runs
	ordered bool // the levels are rising or falling numbers, so neighbours are alike
}

func (in input) axis() acquire.Axis {
	return acquire.Axis{Low: in.Low, High: in.High, Log: in.Log, Whole: in.Whole || in.Levels != nil, Category: in.Levels != nil && !in.ordered}
}

func (s *Study) settle(d int) error {
	in, column := &s.inputs[d], s.runs.Inputs[d]
	values := make([]float64, len(s.runs.X))
	for i, x := range s.runs.X {
		if values[i] = x[d]; !frame.Finite(x[d]) || column.Levels != nil && !isCode(x[d], column.Levels) {
			return s.badValue(i, d, x[d])
		}
	}
	switch in.shown = in.isBlank(); {
	case in.shown && len(values) == 0:
		return fault.Model("no row shows what %s may be; give its range, or leave it out", in.Name)
	case in.shown && column.Levels == nil:
		in.fitTo(values)
	case in.shown:
		in.Levels = column.Levels
		s.recode(d)
	case in.Levels == nil && column.Levels != nil:
		return fault.Model("%s holds labels, such as %q, and its range is of numbers; list its levels", in.Name, column.Levels[0])
	case len(in.Levels) == 1 && column.Levels == nil && frame.Finite(number(in.Levels[0])):
		in.Range = Range{Name: in.Name, Low: number(in.Levels[0]), High: number(in.Levels[0])}
	case len(in.Levels) == 1 && column.Levels == nil && len(values) > 0:
		return fault.Model("%s holds numbers, and %q is neither one nor a range; write %[1]s=LOW:HIGH", in.Name, in.Levels[0])
	case in.Levels != nil:
		s.recode(d)
	}
	return nil
}

func isCode(v float64, levels []string) bool {
	return v == math.Trunc(v) && v >= 0 && v < float64(len(levels))
}

// fitTo takes the range of some values. Counts stay whole, and a range of decades is
// logarithmic if the values were chosen as though it were.
func (in *input) fitTo(values []float64) {
	const decades, lowShare = 100, 0.2
	slices.Sort(values)
	in.Low, in.High = values[0], values[len(values)-1]
	in.Whole = in.Whole || in.Low >= 0 && in.High < 1e15 && !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
	in.Log = in.Log || in.Low > 0 && in.High >= decades*in.Low && values[len(values)/2] < lowShare*in.High
	if in.Whole {
		in.Low, in.High = math.Floor(in.Low), math.Ceil(in.High)
	}
}

// recode gives a category's allowed levels the first codes, and the runs' others the next.
func (s *Study) recode(d int) {
	in, column := &s.inputs[d], &s.runs.Inputs[d]
	in.Range = Range{Name: in.Name, High: float64(len(in.Levels) - 1), Levels: slices.Clone(in.Levels)}
	levels := slices.Clone(in.Levels)
	for _, x := range s.runs.X {
		label := column.Format(x[d])
		code := slices.Index(levels, label)
		if code < 0 {
			code = slices.IndexFunc(levels, func(level string) bool { return strings.EqualFold(level, label) || number(level) == number(label) })
		}
		if code < 0 {
			code, levels = len(levels), append(levels, label)
		}
		x[d] = float64(code)
	}
	column.Levels, in.ordered = levels, !in.shown
	for i := 1; i < len(levels); i++ {
		in.ordered = in.ordered && (number(levels[i])-number(levels[i-1]))*(number(levels[1])-number(levels[0])) > 0
	}
}
