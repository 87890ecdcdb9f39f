package table

import (
	"context"
	"io"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// Layout lists the columns that a trained model needs from a file. With no
// inputs, a stream gives cells alone.
type Layout struct {
	// Inputs are the model's. They bring the missing markers, units and date
	// formats of its training file.
	Inputs []dataset.Column
	// Target names the target, or is empty if that is not wanted.
	Target string
	// Labels says that the target is a class.
	Labels bool
	// NoiseColumn names the column of known noise, which the file may lack.
	NoiseColumn string
	// Gaps counts a row that lacks an input as complete, with NaN in its place. Set it
	// for a model that TakesGaps.
	Gaps bool
	// SizeColumn names the exposure or the trials of a model that has them. With no
	// header it comes after the inputs, and before the target.
	SizeColumn string
	// Plan counts a row that lacks only a numeric target as complete, with NaN in its place.
	Plan bool
	// NewLevels gives each level that training never saw a code of its own. A block's Inputs have
	// all those so far, after the model's.
	NewLevels bool
	// Targets, in place of Target, names several. The file may lack some, and a row is
	// complete if it has any.
	Targets []string
}

// Block is a run of rows from a [Stream].
type Block struct {
	// Cells holds every row's cells as they were given.
	Cells [][]string
	// Lines says on which line of the file each row starts.
	Lines []int
	// Complete says which rows have every value that the layout needs.
	Complete []bool
	// Data holds the complete rows, in order. X is nil if there are none.
	Data dataset.Data
}

// Stream reads a file for a trained model, block by block, in constant memory.
// A workbook is the exception: its sheet is held whole. Of Parquet, one page of
// each column is held.
type Stream struct{ inner *tabular.Stream }

// NewStream starts to read r. It finds the layout's columns by name, in any
// order and case, and ignores the others; in a file with no header it goes by
// position. The name is for messages.
func NewStream(ctx context.Context, r io.Reader, name string, o Options, l Layout) (*Stream, error) {
	layout := tabular.Layout{Inputs: l.Inputs, Target: l.Target, Labels: l.Labels, NoiseColumn: l.NoiseColumn, SizeColumn: l.SizeColumn, Gaps: l.Gaps, Plan: l.Plan, NewLevels: l.NewLevels, Targets: l.Targets}
	s, err := tabular.NewStream(ctx, r, name, tabular.Options(o), layout)
	if err != nil {
		return nil, failed(err)
	}
	return &Stream{s}, nil
}

// Names returns the names of all the file's columns.
func (s *Stream) Names() []string { return s.inner.Names() }

// Notes says what has been skipped or guessed, and is complete once
// [Stream.Next] has returned io.EOF.
func (s *Stream) Notes() []string { return s.inner.Notes() }

// Next returns the next rows: at least one and at most maxRows. After the last it
// returns io.EOF. A level that training never saw gets the code len(Levels).
func (s *Stream) Next(maxRows int) (*Block, error) {
	b, err := s.inner.Next(maxRows)
	if err != nil {
		return nil, failed(err)
	}
	return &Block{Cells: b.Cells, Lines: b.Lines, Complete: b.Complete, Data: b.Data}, nil
}
