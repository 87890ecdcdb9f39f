// Package dataset describes the rows that a model learns from: their numbers,
// and what each column's numbers stand for.
//
// Package table builds a [Data] from a file. A program that already holds its
// values starts from [Series] for dates, or else from a Data with only its target, and
// adds inputs with [Data.AddNumbers] and [Data.AddCategory]. Plain numbers need only X and Y.
package dataset

import (
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/text/notation"
)

// Data is a set of observations. Exactly one of Y, Labels and Targets is set.
type Data struct {
	// X has a row per observation and a column per input. For an automatic model, NaN
	// is a gap.
	X mat.Matrix
	// Y holds a numeric target: a measurement or a count. In a series that is to be
	// forecast, the last rows may have NaN. They are its plan.
	Y []float64
	// Labels holds a target that is a class.
	Labels []string
	// NoiseSD, if set, is a known standard deviation of each row's
	// measurement error. It adds in variance to the model's own noise.
	NoiseSD []float64

	// Inputs describes the columns of X. If nil they are plain numbers named
	// x1, x2 and so on, or for a fitted model its own inputs in order.
	Inputs []Column
	// Target names the target; "y" if empty.
	Target string
	// NoiseColumn names the column that NoiseSD came from, if any.
	NoiseColumn string
	// Lines, if set, has each row's line in its file, for messages.
	Lines []int
	// Groups, if set, says what each row belongs to, such as a patient. Cross-validation
	// keeps the rows of a group in one fold, and nothing else reads it.
	Groups []string

	// Size, if set, is each count's exposure, which multiplies its rate, or under the
	// binomial likelihood its number of trials. A model that was fitted with sizes
	// needs them for every row that it predicts, scores or adds.
	Size []float64
	// SizeColumn names the column that Size came from; "size" if empty.
	SizeColumn string

	// Targets, in place of Y, are several numeric targets that are to inform each other.
	Targets []Target
}

// Target is one of several that were measured on the same rows.
type Target struct {
	Name string
	// Y has a value for each row, and NaN where this target was not measured.
	Y []float64
}

// Column says what the numbers in one column of X stand for. With neither
// Levels nor Calendar they are themselves.
type Column struct {
	Name string
	// Levels makes the column a category: the value i stands for Levels[i],
	// and len(Levels) for any level that training never saw.
	Levels []string
	// Calendar makes the column a date, counted in years from an origin.
	Calendar *Calendar
	// Notation is set by package table. Leave it zero in a column of your own.
	Notation Notation
}

// Notation is how a column's file was written: its markers for a missing value,
// its units, its form of dates and any [Resampling]. A model keeps it, so that
// later files are read in the same way. It is opaque and immutable.
type Notation notation.Sealed
