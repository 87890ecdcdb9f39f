package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/period"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Aggregate is how the targets of one period become one value.
type Aggregate string

// The aggregates. A period with no rows has a Sum and a Count of zero, and no Mean or Last.
const (
	Sum   Aggregate = "sum"
	Mean  Aggregate = "mean"
	Count Aggregate = "count"
	Last  Aggregate = "last"
)

// Resampling says how rows become a regular series. The zero value changes nothing.
// The command's flag for each field is in brackets.
type Resampling struct {
	// Every (--every) is the length of a period: "hour", "day", "week", "month", "quarter" or
	// "year", or several, as in "15min" or "2w". Weeks start on Monday. If it is empty, an
	// Aggregate joins the rows that share a time.
	Every string
	// Aggregate (--aggregate) is by default Sum, if there are periods.
	Aggregate Aggregate
	// Exclude (--exclude) lists spans to leave out, as "FROM..TO" with both ends included:
	// "2023-07..2023-12" has all of December. An end may be blank, and one date may stand for
	// both. A period that a span touches is left out whole.
	Exclude []string
}

// IsZero reports whether the resampling changes nothing.
func (r Resampling) IsZero() bool { return r.Every == "" && r.Aggregate == "" && len(r.Exclude) == 0 }

// Validate reports the faults that need no data to see.
func (r Resampling) Validate() error {
	known := []string{string(Sum), string(Mean), string(Count), string(Last)}
	if r.Aggregate != "" && !slices.Contains(known, strings.ToLower(string(r.Aggregate))) {
		return fault.Model("there is no aggregate %q; %s", r.Aggregate, spelling.Hint(string(r.Aggregate), known))
	}
	if _, err := period.Parse(r.Every); r.Every != "" && err != nil {
		return fault.Mark(fault.ErrModel, err)
	}
	for _, text := range r.Exclude {
		_, asNumbers := period.ParseSpan(text, false)
		if _, err := period.ParseSpan(text, true); err != nil && asNumbers != nil {
			return fault.Mark(fault.ErrModel, err)
		}
	}
	return nil
}

// Resample makes a series of the rows, whose time is their first date input, or else their
// first that is no category. The notes say what it did.
//
//	weekly, notes, err := dataset.Resample(orders, dataset.Resampling{Every: "week", Aggregate: dataset.Sum})
//
// A period is dated by its start. One at either end that the rows cover only in part is left
// out, as is the first of a group that begins partway through it. Any other input takes its mean over the period, or its commonest level, and keeps its
// value through a period with no rows. Each of data.Groups is a series of its own, which runs
// on to the last value of them all. A period with a NaN target is NaN, and so part of the plan.
//
// The time column of the result remembers the resampling and what it left out. So a model's
// forecast starts after the last period, even an excluded or partial one, and its Update
// takes rows like those given here.
func Resample(data Data, r Resampling) (series Data, notes []string, err error) {
	if err := r.Validate(); err != nil || r.IsZero() {
		return data, nil, err
	}
	r.Aggregate = Aggregate(strings.ToLower(string(r.Aggregate)))
	s, err := newResampler(data)
	if err != nil {
		return Data{}, nil, err
	}
	if r.Every != "" || r.Aggregate != "" {
		r.Aggregate = cmp.Or(r.Aggregate, Sum)
		if err := s.aggregate(r); err != nil {
			return Data{}, nil, err
		}
		if s.every != (period.Length{}) {
			r.Every = s.every.String()
		}
	}
	if err := s.exclude(r.Exclude); err != nil {
		return Data{}, nil, err
	}
	return s.result(r)
}

// resampler holds rows on their way to being a series.
type resampler struct {
	Data
	time    int // the column
	times   []float64
	every   period.Length // or zero, if a row is of one instant
	leftOut []bool
	notes   []string
}

func newResampler(data Data) (*resampler, error) {
	rows := len(data.Y) + len(data.Labels)
	if rows == 0 || data.X == nil {
		return nil, fault.Data("there are no rows; give X and the target a row for each observation")
	}
	n, columns := data.X.Dims()
	if data.Inputs = slices.Clone(data.Inputs); data.Inputs == nil {
		data.Inputs = make([]Column, columns)
	}
	misfits := func(count int) bool { return count != 0 && count != n }
	if columns != len(data.Inputs) || slices.ContainsFunc([]int{rows, len(data.NoiseSD), len(data.Size), len(data.Groups), len(data.Lines)}, misfits) || n == 0 {
		return nil, fault.Data("the fields of the data differ in size; give each a value for every row of X, and Inputs one for every column")
	}
	s := &resampler{Data: data, leftOut: make([]bool, n)}
	if s.time = slices.IndexFunc(data.Inputs, func(c Column) bool { return c.Calendar != nil }); s.time < 0 {
		s.time = max(0, slices.IndexFunc(data.Inputs, func(c Column) bool { return c.Levels == nil }))
	}
	if s.times = mat.Col(nil, s.time, data.X); s.column().Levels != nil {
		return nil, fault.Data("column %s is a category, and a series needs a time; choose a date or a number as the input", s.column().Name)
	}
	s.every, _ = period.Parse(notation.Open(s.column().Notation).Series.Every)
	if i := slices.IndexFunc(s.times, func(t float64) bool { return math.IsNaN(t) || math.IsInf(t, 0) }); i >= 0 {
		return nil, fault.Cell(i, s.column().Name, "row %d has no time; correct it or leave the row out", i+1)
	}
	return s, nil
}

func (s *resampler) column() *Column { return &s.Inputs[s.time] }

func (s *resampler) isPlanned(row int) bool { return s.Y != nil && math.IsNaN(s.Y[row]) }

func (s *resampler) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// extent is the span of a row's period, in the terms of period.Span.
func (s *resampler) extent(t float64) (from, to float64) {
	if c := s.column().Calendar; c != nil {
		start := period.Reading(c.Time(t))
		return float64(start.Unix()), float64(s.every.Add(start, 1).Unix())
	}
	return t, t
}

func (s *resampler) exclude(spans []string) error {
	for _, text := range spans {
		span, err := period.ParseSpan(text, s.column().Calendar != nil)
		if err != nil {
			return fault.Mark(fault.ErrModel, err)
		}
		count := 0
		for i, t := range s.times {
			if from, to := s.extent(t); !s.isPlanned(i) && from < span.To && (from >= span.From || to > span.From) {
				s.leftOut[i], count = true, count+1
			}
		}
		if count == 0 {
			s.note("%s excludes nothing: the rows run from %s to %s, and none is in it", text, s.column().Format(slices.Min(s.times)), s.column().Format(slices.Max(s.times)))
		} else {
			s.note("excluded %s in %s", words.Count(count, "row"), text)
		}
	}
	return nil
}

// result drops the rows that are left out, and has the time column remember them.
func (s *resampler) result(r Resampling) (Data, []string, error) {
	var kept []int
	var skipped []float64
	for i, out := range s.leftOut {
		if out {
			skipped = append(skipped, s.times[i])
		} else {
			kept = append(kept, i)
		}
	}
	if kept == nil {
		return Data{}, s.notes, fault.Data("no rows are left (%s); give more rows, shorter periods or fewer exclusions", strings.Join(s.notes, "; "))
	}
	written := notation.Open(s.column().Notation)
	if r.Aggregate != "" {
		written.Series = notation.Series{Every: r.Every, Aggregate: string(r.Aggregate)}
	}
	written.Series.Exclude = slices.Concat(written.Series.Exclude, r.Exclude)
	written.Series = written.Series.Skipping(skipped)
	s.column().Notation = notation.Seal(written)
	series, x := s.Data, mat.NewDense(len(kept), len(s.Inputs), nil)
	for i, row := range kept {
		mat.Row(x.RawRowView(i), row, s.X)
	}
	series.X, series.Y, series.Labels, series.Groups = x, pick(s.Y, kept), pick(s.Labels, kept), pick(s.Groups, kept)
	series.NoiseSD, series.Size, series.Lines = pick(s.NoiseSD, kept), pick(s.Size, kept), pick(s.Lines, kept)
	return series, s.notes, nil
}

func pick[T any](values []T, rows []int) (picked []T) {
	for i := 0; i < len(rows) && len(values) > 0; i++ {
		picked = append(picked, values[rows[i]])
	}
	return picked
}
