package dataset

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// AddNumbers adds an input after the others. NaN is a gap. It replaces X and Inputs, so
// that earlier copies of the Data are unchanged.
func (d *Data) AddNumbers(name string, values []float64) error {
	return d.add(Column{Name: name}, values)
}

// AddCategory is [Data.AddNumbers] for labels, whose Levels are sorted. An empty label is a gap.
func (d *Data) AddCategory(name string, labels []string) error {
	levels := slices.Compact(slices.Sorted(slices.Values(labels)))
	levels = slices.DeleteFunc(append([]string{}, levels...), func(label string) bool { return label == "" })
	codes := make([]float64, len(labels))
	for i, label := range labels {
		code, found := slices.BinarySearch(levels, label)
		if codes[i] = float64(code); !found {
			codes[i] = math.NaN()
		}
	}
	return d.add(Column{Name: name, Levels: levels}, codes)
}

func (d *Data) add(c Column, values []float64) error {
	rows, columns := len(values), 0
	if d.X != nil {
		rows, columns = d.X.Dims()
	}
	switch {
	case len(values) == 0:
		return fault.Cell(-1, c.Name, "input %q has no values; give one for each row", c.Name)
	case len(values) != rows:
		return fault.Cell(-1, c.Name, "input %q has %d values for %d rows; give one for each", c.Name, len(values), rows)
	case len(d.Inputs) != columns:
		return fault.Data("X has %d columns and Inputs describes %d; describe each before adding %q", columns, len(d.Inputs), c.Name)
	case c.Name == "" || slices.ContainsFunc(d.Inputs, func(other Column) bool { return strings.EqualFold(other.Name, c.Name) }):
		return fault.Cell(-1, c.Name, "the name %q is empty or taken; give each input its own", c.Name)
	}
	x := mat.NewDense(rows, columns+1, nil)
	if x.SetCol(columns, values); columns > 0 {
		x.Copy(d.X)
	}
	d.X, d.Inputs = x, append(slices.Clip(d.Inputs), c)
	return nil
}
