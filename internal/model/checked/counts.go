package checked

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/obs"
)

// largestCount is safely below where a float64 stops holding every whole number.
const largestCount = 1e15

func isCount(v float64) bool { return v >= 0 && v <= largestCount && v == math.Trunc(v) }

// Suit refuses the first row that a likelihood cannot have given.
func (o *Observations) Suit(l obs.Likelihood) error {
	traits := l.Traits()
	site, isSite := l.(obs.Site)
	if err := o.Sizes(l, dataset.Data{Size: o.Size, Lines: o.lines}, len(o.Y)); err != nil {
		return err
	}
	for i, v := range o.Y {
		switch {
		case o.Classes != nil:
		case traits.Values == obs.Counts && !isCount(v):
			cure := "use the gaussian likelihood"
			if o.Size != nil && v > 0 && v < largestCount {
				cure = "if it is a rate or a share, multiply it by " + o.SizeColumn
			}
			return fault.Cell(i, o.Target, "%s of %s is %g, and a count is a whole number from 0 to %g; correct it, or %s", o.Place(i), o.Target, v, largestCount, cure)
		case traits.Size == obs.Trials && o.Size == nil && v > 1:
			return fault.Cell(i, o.Target, "%s of %s is %g, and each row is taken for one trial; give the number of trials in each row", o.Place(i), o.Target, v)
		case traits.Size == obs.Trials && o.Size != nil && v > o.Size[i]:
			return fault.Cell(i, o.Target, "%s of %s is %g, more than its %g trials in %s; correct one of them, or check that %s counts both successes and failures",
				o.Place(i), o.Target, v, o.Size[i], o.SizeColumn, o.SizeColumn)
		case traits.Values == obs.Measurements && isSite && !(site.At(v, 0).Log > math.Inf(-1)):
			return fault.Cell(i, o.Target, "%s of %s is %g, which the %s likelihood rules out; correct it, or use the gaussian likelihood", o.Place(i), o.Target, v, traits.Name)
		}
	}
	return nil
}

// Sizes checks the Size of some rows for a model of these ones. They must have one if and
// only if these do.
func (o *Observations) Sizes(l obs.Likelihood, data dataset.Data, rows int) error {
	kind, name := l.Traits().Size, o.SizeColumn
	switch {
	case name == "" && data.Size == nil:
		return nil
	case name == "":
		return fault.Data("the model was fitted with no exposure or trials, so it cannot use them now; leave Size out, or fit again with it")
	case kind == "":
		return fault.Model("%s is an exposure or a number of trials, which only counts have; use the binomial likelihood for trials, and negbin or poisson for an exposure", name)
	case data.Size == nil:
		return fault.Cell(-1, name, "the model needs each row's %s, as it had in %s; predict from rows that have that column, or in Go give their Size", kind, name)
	}
	if err := sizeForEach(data.Size, rows); err != nil {
		return err
	}
	for i, v := range data.Size {
		switch {
		case math.IsNaN(v):
			return fault.Cell(i, name, "%s of %s is missing, and a count means nothing without its %s; fill it in, or leave the row out", Place(i, rows, data.Lines), name, kind)
		case kind == obs.Trials && (v < 1 || !isCount(v)):
			return fault.Cell(i, name, "%s of %s is %g, and trials are a whole number from 1 to %g; correct it, or leave the row out", Place(i, rows, data.Lines), name, v, largestCount)
		case v <= 0:
			return fault.Cell(i, name, "%s of %s is %g, and an exposure must be above 0; correct it, or leave the row out", Place(i, rows, data.Lines), name, v)
		case v < smallestScale || v > LargestValue:
			return fault.Cell(i, name, "%s of %s is %g, outside the limits of %g and %g; correct it, or change the column's unit", Place(i, rows, data.Lines), name, v, smallestScale, LargestValue)
		}
	}
	return nil
}

func sizeForEach(size []float64, rows int) error {
	if size != nil && len(size) != rows {
		return fault.Data("Size has %d values for %d rows; give one for each", len(size), rows)
	}
	return nil
}

// sizeColumn is empty only for rows that have no sizes.
func sizeColumn(data dataset.Data) string {
	if data.Size == nil {
		return ""
	}
	return cmp.Or(data.SizeColumn, "size")
}

// MeanSize is 1 for rows that have none.
func (o *Observations) MeanSize() float64 {
	if o.Size == nil {
		return 1
	}
	return stat.Mean(o.Size, nil)
}
