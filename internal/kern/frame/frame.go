package frame

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Column is an input with a summary of its training values.
type Column struct {
	dataset.Column
	Mean, Min, Max float64
	// Spread is the standard deviation, or 1 where the values never vary.
	Spread float64
	// Flag marks a category of 0 and 1 that tells where another column has gaps.
	Flag bool
}

// IsCategory reports whether the column's values are codes of levels. Two
// levels are then a distance of 1 apart, whatever their codes.
func (c Column) IsCategory() bool { return c.Levels != nil }

// Frame is a model's training inputs.
type Frame struct {
	Columns []Column
	X       Points
}

// New summarises the points. Without descriptions the columns are plain
// numbers named x1, x2 and so on.
func New(x Points, described []dataset.Column) Frame {
	f := Frame{Columns: make([]Column, len(x)), X: x}
	if len(x) == 0 {
		return f
	}
	par.Columns(x.Len(), len(x), func(d int) {
		c, values := &f.Columns[d], x[d]
		if described != nil {
			c.Column = described[d]
		}
		c.Name = name(c.Column, d)
		if values = Known(values); len(values) == 0 {
			values = []float64{0}
		}
		c.Mean, c.Spread = Moments(values)
		c.Min, c.Max = extremes(values)
		if c.IsCategory() {
			c.Spread = 0.5 // as for an even split between two levels
		} else if c.Spread == 0 {
			c.Spread = 1
		}
	})
	return f
}

func name(c dataset.Column, d int) string { return cmp.Or(c.Name, "x"+strconv.Itoa(d+1)) }

// Names lists the names that the columns would have in a Frame.
func Names(described []dataset.Column) []string {
	names := make([]string, len(described))
	for d, c := range described {
		names[d] = name(c, d)
	}
	return names
}

// extremes compares, which is several times as fast as min and max, since those must mind NaN.
func extremes(values []float64) (least, most float64) {
	least, most = values[0], values[0]
	for _, v := range values {
		if v < least {
			least = v
		}
		if v > most {
			most = v
		}
	}
	return least, most
}

// Moments returns the mean and the population standard deviation. Working from
// the first value makes both exact for a constant, and accurate far from zero.
func Moments(values []float64) (mean, sd float64) {
	n := float64(len(values))
	var shift, widest, squares float64
	for _, v := range values {
		if shift += v - values[0]; math.Abs(v-values[0]) > widest {
			widest = math.Abs(v - values[0])
		}
	}
	shift /= n
	// In this unit the squares cannot underflow, and a power of two changes no digit.
	_, exponent := math.Frexp(widest)
	unit := math.Ldexp(0.5, exponent)
	for _, v := range values {
		d := (v - values[0] - shift) / unit
		squares += d * d
	}
	return values[0] + shift, unit * math.Sqrt(squares/n)
}

// Step is the median gap between neighbouring distinct values of a column, or
// its spread if it has only one. It costs a sort.
func (f Frame) Step(column int) float64 {
	values := slices.Compact(slices.Sorted(slices.Values(Known(f.X[column]))))
	if len(values) < 2 {
		return f.Columns[column].Spread
	}
	gaps := values[:len(values)-1]
	for i := range gaps {
		gaps[i] = values[i+1] - values[i]
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

// Names lists the columns' names.
func (f Frame) Names() []string {
	names := make([]string, len(f.Columns))
	for d, c := range f.Columns {
		names[d] = c.Name
	}
	return names
}

// Find returns the columns that the references name: exactly, in another case,
// or by their 1-based place among the inputs. No references mean all columns.
func (f Frame) Find(references []string) ([]int, error) {
	if len(references) == 0 {
		return All(len(f.Columns)), nil
	}
	names := f.Names()
	var found []int
	for _, reference := range references {
		d := spelling.Find(reference, names)
		if number, err := strconv.Atoi(reference); d < 0 && err == nil && number <= len(names) {
			d = number - 1
		}
		if d < 0 {
			return nil, fmt.Errorf("there is no input %q; %s", reference, spelling.Hint(reference, names))
		}
		if slices.Contains(found, d) {
			return nil, fmt.Errorf("input %q is listed twice; keep one", names[d])
		}
		found = append(found, d)
	}
	return found, nil
}

// Shares is the part of the rows that each class has.
func Shares(y []float64, classes int) []float64 {
	shares := make([]float64, classes)
	for _, class := range y {
		shares[int(class)] += 1 / float64(len(y))
	}
	return shares
}
