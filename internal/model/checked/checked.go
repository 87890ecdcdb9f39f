// Package checked turns a caller's rows into observations that the rest of the
// library can trust. Each of its errors is a fault in the data.
package checked

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Products of several variances must stay inside double precision.
const (
	LargestValue  = obs.LargestValue
	smallestScale = 1e-60
)

// Observations are rows checked and copied, and never changed afterwards.
type Observations struct {
	frame.Frame
	Y       []float64 // the target, or each label's index in Classes
	NoiseSD []float64
	Size    []float64 // see Suit, which checks them
	Classes []string

	Target, NoiseColumn, SizeColumn string
	// Gaps allows NaN in the inputs.
	Gaps  bool
	lines []int // or nil
}

// New checks training data. With classify, numbers in Y are labels too.
func New(data dataset.Data, classify, gaps bool) (*Observations, error) {
	x, err := Points(data.X, data.Inputs, gaps)
	if err != nil {
		return nil, err
	}
	o := &Observations{Target: cmp.Or(data.Target, "y"), NoiseColumn: data.NoiseColumn, SizeColumn: sizeColumn(data), Gaps: gaps}
	if o.Frame = frame.New(x, CloneColumns(data.Inputs)); classify || data.Labels != nil {
		o.Classes = sortedLabels(labelsOf(data))
	}
	if err := o.setTarget(data); err != nil {
		return nil, err
	}
	_, spread := frame.Moments(o.Y)
	for _, c := range append(slices.Clone(o.Columns), frame.Column{Column: dataset.Column{Name: o.Target}, Spread: spread}) {
		if c.Spread > 0 && c.Spread < smallestScale {
			return nil, fault.Cell(-1, c.Name, "column %s varies by less than %g; multiply it by a power of ten", c.Name, smallestScale)
		}
	}
	return o, nil
}

// Like puts further rows in the terms of the columns and classes of these.
func (o *Observations) Like(data dataset.Data) (*Observations, error) {
	more := *o
	var err error
	if data.Targets != nil {
		if data, _, err = Only(data, o.Target); err != nil {
			return nil, err
		}
	}
	if more.X, err = o.Aligned(data); err != nil {
		return nil, err
	}
	if data.Labels != nil && o.Classes == nil {
		return nil, fault.Data("the model predicts numbers, but %s holds labels; give numbers in Y", o.Target)
	}
	return &more, more.setTarget(data)
}

// Points checks inputs to predict at.
func (o *Observations) Points(x mat.Matrix) (frame.Points, error) {
	return Points(x, o.Inputs(), o.Gaps)
}

// Inputs returns a copy of the columns' descriptions.
func (o *Observations) Inputs() []dataset.Column {
	inputs := make([]dataset.Column, len(o.Columns))
	for d, c := range o.Columns {
		inputs[d] = c.Column
	}
	return CloneColumns(inputs)
}

// Points checks and copies a matrix, whose columns are plain numbers if inputs is nil.
func Points(x mat.Matrix, inputs []dataset.Column, gaps bool) (frame.Points, error) {
	rows, columns := frame.Dims(x)
	if rows == 0 || columns == 0 {
		return nil, fault.Data("there are no rows; give X a row for each observation")
	}
	if inputs != nil && columns != len(inputs) {
		return nil, fault.Data("there are %d columns where %d belong; give X a column for each input", columns, len(inputs))
	}
	points := frame.FromMatrix(x)
	for d, values := range points {
		column := dataset.Column{Name: "x" + strconv.Itoa(d+1)}
		if inputs != nil {
			column = inputs[d]
		}
		if err := Column(column, values, gaps); err != nil {
			return nil, err
		}
	}
	return points, nil
}

// Column checks the values of one input.
func Column(column dataset.Column, values []float64, gaps bool) error {
	if column.Levels == nil {
		return checkNumbers(column.Name, values, gaps)
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return !isIndex(v, len(column.Levels)+1) && !(gaps && math.IsNaN(v)) }); i >= 0 {
		return fault.Cell(i, column.Name, "row %d of category %s is %g; give the index of a level, or %d for a new one", i+1, column.Name, values[i], len(column.Levels))
	}
	return nil
}

func isIndex(v float64, count int) bool { return v == math.Trunc(v) && v >= 0 && v < float64(count) }

func checkNumbers(name string, values []float64, gaps bool) error {
	for i, v := range values {
		if math.IsNaN(v) && !gaps || math.IsInf(v, 0) {
			return fault.Cell(i, name, "row %d of %s is %g; correct it or leave the row out", i+1, name, v)
		}
		if math.Abs(v) > LargestValue {
			return fault.Cell(i, name, "row %d of %s is %g, past the limit of %g; divide the column by a power of ten", i+1, name, v, LargestValue)
		}
	}
	return nil
}

// Noise checks known standard deviations, if there are any.
func Noise(sd []float64, rows int) error {
	if sd != nil && len(sd) != rows {
		return fault.Data("NoiseSD has %d values for %d rows; give one for each", len(sd), rows)
	}
	if i := slices.IndexFunc(sd, func(v float64) bool { return v < 0 }); i >= 0 {
		return fault.Cell(i, "", "row %d has a known noise of %g; a standard deviation cannot be negative", i+1, sd[i])
	}
	return checkNumbers("the known noise", sd, false)
}

// Check is for observations that came from a file.
func (o *Observations) Check() error {
	for d, c := range o.Columns {
		if len(o.X[d]) != len(o.Y) || len(o.Y) == 0 {
			return fault.Data("input %d has %d values for %d rows", d+1, len(o.X[d]), len(o.Y))
		}
		if err := Column(c.Column, o.X[d], o.Gaps); err != nil {
			return err
		}
	}
	if o.Classes != nil && slices.ContainsFunc(o.Y, func(v float64) bool { return !isIndex(v, len(o.Classes)) }) {
		return fault.Data("a row's class is not among the classes")
	}
	return cmp.Or(checkNumbers(o.Target, o.Y, false), Noise(o.NoiseSD, len(o.Y)), sizeForEach(o.Size, len(o.Y)))
}

func (o *Observations) setTarget(data dataset.Data) error {
	rows := o.X.Len()
	if data.Targets != nil {
		return fault.Model("there are several targets, and this takes one; name just one, since only a fit and its cross-validation take several")
	}
	if data.Y != nil && data.Labels != nil {
		return fault.Data("both Y and Labels are set; give one target")
	}
	if count := len(data.Y) + len(data.Labels); count != rows {
		return fault.Data("the target has %d values for %d rows of X; give one for each", count, rows)
	}
	if o.lines = nil; len(data.Lines) == rows {
		o.lines = slices.Clone(data.Lines)
	}
	o.Y, o.NoiseSD, o.Size = slices.Clone(data.Y), slices.Clone(data.NoiseSD), slices.Clone(data.Size)
	if err := cmp.Or(checkNumbers(o.Target, o.Y, false), Noise(o.NoiseSD, rows), sizeForEach(o.Size, rows)); err != nil || o.Classes == nil {
		return err
	}
	find := notation.Finder(o.Classes)
	o.Y = make([]float64, rows)
	for i, label := range labelsOf(data) {
		class, known := find(label)
		if value, err := strconv.ParseFloat(label, 64); !known && err == nil {
			class, known = find(numberLabel(value))
		}
		if !known {
			return fault.Cell(i, o.Target, "row %d has the class %q, which training never saw; %s", i+1, label, spelling.Hint(label, o.Classes))
		}
		o.Y[i] = float64(class)
	}
	return nil
}

func labelsOf(data dataset.Data) []string {
	if data.Labels != nil {
		return data.Labels
	}
	labels := make([]string, len(data.Y))
	for i, v := range data.Y {
		labels[i] = numberLabel(v)
	}
	return labels
}

// numberLabel is the one spelling of a class that is a number.
func numberLabel(v float64) string {
	if v == 0 {
		return "0" // and not -0
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// sortedLabels returns the distinct labels, by value if all are numbers.
func sortedLabels(labels []string) []string {
	distinct := slices.Clip(slices.Compact(slices.Sorted(slices.Values(labels))))
	values := map[string]float64{}
	for _, label := range distinct {
		var err error
		if values[label], err = strconv.ParseFloat(label, 64); err != nil {
			return slices.Clone(distinct)
		}
	}
	return slices.SortedStableFunc(slices.Values(distinct), func(a, b string) int { return cmp.Compare(values[a], values[b]) })
}

// CloneColumns shares nothing with the columns given.
func CloneColumns(columns []dataset.Column) []dataset.Column {
	columns = slices.Clone(columns)
	for d := range columns {
		columns[d].Levels = slices.Clone(columns[d].Levels)
		if calendar := columns[d].Calendar; calendar != nil {
			columns[d].Calendar = new(*calendar)
		}
	}
	return columns
}

// Copy returns the rows as a caller gave them.
func (o *Observations) Copy() dataset.Data {
	data := dataset.Data{
		X: o.X.Matrix(), NoiseSD: slices.Clone(o.NoiseSD), Size: slices.Clone(o.Size),
		Inputs: o.Inputs(), Target: o.Target, NoiseColumn: o.NoiseColumn, SizeColumn: o.SizeColumn,
	}
	if o.Classes == nil {
		data.Y = slices.Clone(o.Y)
		return data
	}
	for _, class := range o.Y {
		data.Labels = append(data.Labels, o.Classes[int(class)])
	}
	return data
}

// HasOneAxis reports whether the only input is a number or a date.
func (o *Observations) HasOneAxis() bool { return len(o.Columns) == 1 && !o.Columns[0].IsCategory() }

// TypicalNoise is the root mean square of the known noise.
func (o *Observations) TypicalNoise() float64 {
	return floats.Norm(o.NoiseSD, 2) / math.Sqrt(float64(len(o.Y)))
}

// Place names row i for the user: by its line, if it came from a file.
func (o *Observations) Place(i int) string { return Place(i, len(o.Y), o.lines) }

// Label is Place, or the date for a row of a series that has no line, such as a sum.
func (o *Observations) Label(i int) string {
	if c := o.Columns[0]; len(o.lines) != len(o.Y) && c.Calendar != nil && !math.IsNaN(o.X[0][i]) {
		return c.Format(o.X[0][i])
	}
	return o.Place(i)
}

// Place names one of so many rows, by its line if each has one.
func Place(i, rows int, lines []int) string {
	if len(lines) == rows {
		return "line " + strconv.Itoa(lines[i])
	}
	return "row " + strconv.Itoa(i+1)
}
