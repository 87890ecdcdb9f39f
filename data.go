package ockham

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Data is a set of observations; see [dataset.Data] for its fields.
type Data = dataset.Data

// Products of several variances must stay inside double precision.
const (
	largestValue  = 1e60
	smallestScale = 1e-60
)

// observations are Data checked and copied, and never changed afterwards.
type observations struct {
	frame.Frame
	y       []float64 // the target, or each label's index in classes
	noiseSD []float64
	classes []string

	target, noiseColumn string
}

// observe checks training data. With classify, numbers in Y are labels too.
func observe(data Data, classify bool) (*observations, error) {
	x, err := checkedPoints(data.X, data.Inputs)
	if err != nil {
		return nil, err
	}
	o := &observations{target: cmp.Or(data.Target, "y"), noiseColumn: data.NoiseColumn}
	if o.Frame = frame.New(x, cloneColumns(data.Inputs)); classify || data.Labels != nil {
		o.classes = sortedLabels(labelsOf(data))
	}
	if err := o.setTarget(data); err != nil {
		return nil, err
	}
	_, spread := frame.Moments(o.y)
	for _, c := range append(slices.Clone(o.Columns), frame.Column{Column: dataset.Column{Name: o.target}, Spread: spread}) {
		if c.Spread > 0 && c.Spread < smallestScale {
			return nil, fmt.Errorf("column %s varies by less than %g; multiply it by a power of ten", c.Name, smallestScale)
		}
	}
	return o, nil
}

// like puts further rows in the terms of the columns and classes of these.
func (o *observations) like(data Data) (*observations, error) {
	more := *o
	var err error
	if more.X, err = o.aligned(data); err != nil {
		return nil, err
	}
	if data.Labels != nil && o.classes == nil {
		return nil, fmt.Errorf("the model predicts numbers, but %s holds labels; give numbers in Y", o.target)
	}
	return &more, more.setTarget(data)
}

// points checks inputs to predict at.
func (o *observations) points(x mat.Matrix) (frame.Points, error) {
	return checkedPoints(x, o.inputs())
}

func (o *observations) inputs() []dataset.Column {
	inputs := make([]dataset.Column, len(o.Columns))
	for d, c := range o.Columns {
		inputs[d] = c.Column
	}
	return inputs
}

func checkedPoints(x mat.Matrix, inputs []dataset.Column) (frame.Points, error) {
	rows, columns := frame.Dims(x)
	if rows == 0 || columns == 0 {
		return nil, errors.New("there are no rows; give X a row for each observation")
	}
	if inputs != nil && columns != len(inputs) {
		return nil, fmt.Errorf("there are %d columns where %d belong; give X a column for each input", columns, len(inputs))
	}
	points := frame.FromMatrix(x)
	for d, values := range points {
		column := dataset.Column{Name: "x" + strconv.Itoa(d+1)}
		if inputs != nil {
			column = inputs[d]
		}
		if err := checkColumn(column, values); err != nil {
			return nil, err
		}
	}
	return points, nil
}

func checkColumn(column dataset.Column, values []float64) error {
	if column.Levels == nil {
		return checkNumbers(column.Name, values)
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return !isIndex(v, len(column.Levels)+1) }); i >= 0 {
		return fmt.Errorf("row %d of category %s is %g; give the index of a level, or %d for a new one", i+1, column.Name, values[i], len(column.Levels))
	}
	return nil
}

func isIndex(v float64, count int) bool { return v == math.Trunc(v) && v >= 0 && v < float64(count) }

func checkNumbers(name string, values []float64) error {
	for i, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("row %d of %s is %g; correct it or leave the row out", i+1, name, v)
		}
		if math.Abs(v) > largestValue {
			return fmt.Errorf("row %d of %s is %g, past the limit of %g; divide the column by a power of ten", i+1, name, v, largestValue)
		}
	}
	return nil
}

func checkNoise(sd []float64, rows int) error {
	if sd != nil && len(sd) != rows {
		return fmt.Errorf("NoiseSD has %d values for %d rows; give one for each", len(sd), rows)
	}
	if i := slices.IndexFunc(sd, func(v float64) bool { return v < 0 }); i >= 0 {
		return fmt.Errorf("row %d has a known noise of %g; a standard deviation cannot be negative", i+1, sd[i])
	}
	return checkNumbers("the known noise", sd)
}

func (o *observations) setTarget(data Data) error {
	rows := o.X.Len()
	if data.Y != nil && data.Labels != nil {
		return errors.New("both Y and Labels are set; give one target")
	}
	if count := len(data.Y) + len(data.Labels); count != rows {
		return fmt.Errorf("the target has %d values for %d rows of X; give one for each", count, rows)
	}
	o.y, o.noiseSD = slices.Clone(data.Y), slices.Clone(data.NoiseSD)
	if err := cmp.Or(checkNumbers(o.target, o.y), checkNoise(o.noiseSD, rows)); err != nil || o.classes == nil {
		return err
	}
	find := notation.Finder(o.classes)
	o.y = make([]float64, rows)
	for i, label := range labelsOf(data) {
		class, known := find(label)
		if value, err := strconv.ParseFloat(label, 64); !known && err == nil {
			class, known = find(numberLabel(value))
		}
		if !known {
			return fmt.Errorf("row %d has the class %q, which training never saw; %s", i+1, label, spelling.Hint(label, o.classes))
		}
		o.y[i] = float64(class)
	}
	return nil
}

func labelsOf(data Data) []string {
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

func cloneColumns(columns []dataset.Column) []dataset.Column {
	columns = slices.Clone(columns)
	for d := range columns {
		columns[d].Levels = slices.Clone(columns[d].Levels)
		if calendar := columns[d].Calendar; calendar != nil {
			columns[d].Calendar = new(*calendar)
		}
	}
	return columns
}

// pick returns some rows, summarised anew so that nothing of the others stays.
func (o *observations) pick(rows []int) *observations {
	picked := *o
	picked.Frame = frame.New(o.X.Pick(rows), o.inputs())
	picked.y, picked.noiseSD = frame.Pick(o.y, rows), frame.Pick(o.noiseSD, rows)
	return &picked
}

// data copies the rows out.
func (o *observations) data() Data {
	data := Data{
		X: o.X.Matrix(), NoiseSD: slices.Clone(o.noiseSD),
		Inputs: cloneColumns(o.inputs()), Target: o.target, NoiseColumn: o.noiseColumn,
	}
	if o.classes == nil {
		data.Y = slices.Clone(o.y)
		return data
	}
	for _, class := range o.y {
		data.Labels = append(data.Labels, o.classes[int(class)])
	}
	return data
}
