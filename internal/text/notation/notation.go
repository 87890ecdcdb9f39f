// Package notation is what a model remembers of how its training file was
// written, so that later files are read in the same way. It rides on a
// dataset.Column, sealed, and so can grow without a promise to programs.
package notation

import (
	"cmp"
	"slices"
)

// Column is the notation of one input. It is never changed once sealed, and is
// part of the model file: docs/model-file.md lists the fields.
type Column struct {
	// Missing lists the user's own markers for a missing value.
	Missing []string `json:"missing,omitempty"`
	// Unit was dropped from the column's numbers, and TargetUnit from those of
	// the target beside it.
	Unit       string `json:"unit,omitempty"`
	TargetUnit string `json:"target_unit,omitempty"`
	// TargetUnits is TargetUnit for several targets, by name.
	TargetUnits map[string]string `json:"target_units,omitempty"`

	// Order is "dmy", "mdy" or "ymd" for dates such as 01/02/2024.
	Order string `json:"order,omitempty"`
	// Digits is the format, such as "yyyymmdd" or "excel", of dates written as
	// plain numbers.
	Digits string `json:"digits,omitempty"`
	// Pattern, such as "%d/%m/%Y", is how the dates were spelt, if one fits them.
	Pattern string `json:"pattern,omitempty"`
	// Century is the first of the hundred years that two digits can stand for.
	Century int `json:"century,omitempty"`
	// TimeColumn names a second column that held the time of day.
	TimeColumn string `json:"time_column,omitempty"`
	// DateParts are the columns that made dates of this column's years.
	DateParts []DatePart `json:"date_parts,omitempty"`
	// Series belongs to the time of a resampled series.
	Series Series `json:"series,omitzero"`
}

// Series is how a file's rows became a series: a dataset.Resampling, and what it left out.
type Series struct {
	Every     string   `json:"every,omitempty"`
	Aggregate string   `json:"aggregate,omitempty"`
	Exclude   []string `json:"exclude,omitempty"`
	// Skipped has the latest times that the file has and the model does not, in order.
	// A forecast continues from these as from its rows.
	Skipped []float64 `json:"skipped,omitempty"`
}

// CountTarget names a count of all of a file's rows, which needs no column.
const CountTarget = "count"

// Skipping returns the series with further times among those Skipped.
func (s Series) Skipping(times []float64) Series {
	const mostKept = 1000 // more than a forecast needs to find its step
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Skipped, times))))
	s.Skipped = all[max(0, len(all)-mostKept):]
	return s
}

// Sealed is the underlying type of dataset.Notation.
type Sealed = struct{ column Column }

// Seal hides a notation.
func Seal(c Column) Sealed { return Sealed{c} }

// Open is the inverse of Seal.
func Open(s Sealed) Column { return s.column }

// spellings maps a unit to another way to write it.
var spellings = map[string]string{
	"L": "l", "mL": "ml", "sec": "s", "hr": "h", "lbs": "lb",
	"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "kr.": "kr",
}

// Clash reports whether two units are both known, and differ in more than spelling.
func Clash(a, b string) bool {
	return a != "" && b != "" && cmp.Or(spellings[a], a) != cmp.Or(spellings[b], b)
}
