// Package table reads files as people save them: delimited or aligned text in
// the usual encodings, gzip, xlsx workbooks and Parquet.
//
// [Read] holds a whole file, and [Table.Data] turns chosen columns into the
// numbers that a model learns from. [NewStream] reads rows for a trained model
// in constant memory.
//
// What a file leaves no doubt about is worked out. What is skipped or guessed
// is told in notes. What is ambiguous is an error that names the place and the
// option that settles it. Its kind is ockham.ErrTooLarge past a limit on size,
// ockham.ErrBadModel for a fault in the [Options] or the [Selection], and
// otherwise ockham.ErrBadData, unless it is the file system's or the context's.
package table

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// Options settle what a file leaves open. The zero value works everything out
// from the file. The command's flag for each field is in brackets.
type Options struct {
	// Separator (--separator) is one character, or "comma", "semicolon",
	// "tab", "pipe", "space" (any run of blanks) or "none" (one column).
	Separator string
	// Decimal (--decimal) is "." or ",", or "point" or "comma".
	Decimal string
	// Header (--header) is "yes" or "no": whether a row names the columns.
	Header string
	// Skip (--skip) is a number of lines to ignore at the top of the file.
	Skip int
	// Sheet (--sheet) is the name or 1-based number of a workbook's sheet. The
	// default is the first visible one that is not empty.
	Sheet string
	// DateFormat (--date-format) gives the order of a date's parts: "dmy",
	// "mdy", "ymd", or a pattern such as "DD/MM/YYYY" or "%d/%m/%Y". Dates
	// written as plain numbers take a pattern such as "YYYYMMDD" or "YYYYWW",
	// or "excel", "unix" or "unix-ms".
	DateFormat string
	// Missing (--missing) lists further markers for a missing value.
	Missing []string
	// AllowEmpty lets [Read] take a header with no rows, as a table of [Table.Runs] begins.
	AllowEmpty bool
}

// Validate reports an option that has no meaning, whatever the file.
func (o Options) Validate() error { return tabular.Options(o).Validate() }

// Selection says which columns play which part. Each is a name, in any case, or
// a 1-based number. The zero value predicts the last column from all the others.
type Selection struct {
	// Target (-y) is the column to predict. Several, as in "A,B", give Data.Targets, and a
	// row is kept if it has any of them; but a column that is named A,B wins.
	Target string
	// Inputs (-x) are the columns to predict it from. By default they are all
	// the others, except identifiers and empty columns.
	Inputs []string
	// NoiseColumn (--noise-column) holds a standard deviation for each row.
	NoiseColumn string
	// Classify (--classify) takes a target of numbers as class labels.
	Classify bool
	// Categorical (--categorical) lists inputs to take as categories, whatever
	// they hold.
	Categorical []string
	// Gaps keeps the rows that lack an input, with NaN in its place, and takes NA
	// among a category's labels for a label. Set it for a model that IsAutomatic.
	Gaps bool
	// Drop (--drop) lists columns to leave out. None of them is an input, or the
	// default target.
	Drop []string
	// Group (--group) is the column that gives Data.Groups, and so is no input.
	Group string
	// SizeColumn (--exposure or --trials) holds the Size of each count, and is no input.
	SizeColumn string
	// Resampling (--every, --aggregate, --exclude) is for [Table.Series] alone. A Count with no
	// Target is of all the rows, and is named "count".
	Resampling dataset.Resampling
	// Plan, for [Table.Series] alone, keeps the last rows if their target is blank, with NaN
	// in its place. By default the columns that they fill in are then inputs too.
	Plan bool
	// By (--by), for [Table.Series] alone, lists the columns that tell several series apart.
	// They become the first inputs, as categories.
	By []string
}

// Table is the text of a file, cut into named columns. It takes about as much
// memory as the text, and is safe for concurrent use.
type Table opaque.Box[*tabular.Table]

func (t *Table) inner() *tabular.Table { return opaque.Box[*tabular.Table](*t).Open() }

func hold(t *tabular.Table) *Table { return new(Table(opaque.Wrap(t))) }

// Read reads a table from r. The name is for messages: the format is told from
// the content. It fails if there is no row of data, or if rows differ in width;
// what the cells hold is not checked until they are used.
//
// Parquet is read in place if r is an io.ReaderAt and an io.Seeker, as a file is,
// and otherwise through a temporary file. Its cells are those of the same table
// in CSV.
func Read(ctx context.Context, r io.Reader, name string, o Options) (*Table, error) {
	t, err := tabular.Read(ctx, r, name, tabular.Options(o))
	if err != nil {
		return nil, failed(err)
	}
	return hold(t), nil
}

// ReadFile reads the file at path, as [Read] does.
func ReadFile(ctx context.Context, path string, o Options) (*Table, error) {
	t, err := tabular.ReadFile(ctx, path, tabular.Options(o))
	if err != nil {
		return nil, failed(err)
	}
	return hold(t), nil
}

// Names returns the names of the columns. One that the file does not name is
// called after its position: column1, column2 and so on.
func (t *Table) Names() []string { return t.inner().Names() }

// Rows returns the number of rows of data, counting those with missing values.
func (t *Table) Rows() int { return t.inner().Rows() }

// Cell returns the text of a cell without the spaces around it. Rows and
// columns count from 0, and must be in range.
func (t *Table) Cell(row, col int) string { return t.inner().Cell(row, col) }

// Line returns the line of the file on which a row starts, as Data.Lines has it.
func (t *Table) Line(row int) int { return t.inner().Line(row) }

// Data turns the selected columns into observations, with X a *mat.Dense.
//
// A target of text gives Labels. An input of text becomes one column of codes
// for its sorted Levels, and an input of dates becomes years on its Calendar.
// Rows that lack a value in a selected column are left out, unless it is an input
// and Gaps is set. The notes say all that was skipped or guessed, in reading the file
// too. A cell that does not fit its column is an error, unless the column is not selected.
func (t *Table) Data(s Selection) (data dataset.Data, notes []string, err error) {
	data, notes, err = t.inner().Data(tabular.Selection(s))
	return data, notes, failed(err)
}

// failed gives an error of no kind that of bad data, unless it is the file system's or the end
// of a stream.
func failed(err error) error {
	if _, system := errors.AsType[*fs.PathError](err); system || err == io.EOF { //nolint:errorlint // callers may compare with ==
		return err
	}
	return fault.Mark(fault.ErrData, err)
}
