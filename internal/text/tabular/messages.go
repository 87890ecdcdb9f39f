package tabular

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// terms are the names by which messages call the options. They are chosen before a
// message is made, so that nothing has to search one, with the user's text in it.
type terms struct {
	separator, decimal, header, skip, sheet, dateFormat, missing string
	target, inputs, noiseColumn, classify, categorical           string
	drop, group, sizeColumn, every, aggregate, by                string
	// setting is the format of an option with its value.
	setting string
}

var (
	fields = &terms{
		"Options.Separator", "Options.Decimal", "Options.Header", "Options.Skip", "Options.Sheet", "Options.DateFormat", "Options.Missing",
		"Selection.Target", "Selection.Inputs", "Selection.NoiseColumn", "Selection.Classify", "Selection.Categorical",
		"Selection.Drop", "Selection.Group", "Selection.SizeColumn", "Resampling.Every", "Resampling.Aggregate", "Selection.By",
		"%s = %#v",
	}
	commandFlags = &terms{
		"--separator", "--decimal", "--header", "--skip", "--sheet", "--date-format", "--missing",
		"-y", "-x", "--noise-column", "--classify", "--categorical",
		"--drop", "--group", "--exposure or --trials", "--every", "--aggregate", "--by",
		"%s %v",
	}
)

func (t *terms) set(option string, value any) string { return fmt.Sprintf(t.setting, option, value) }

type termsKey struct{}

// WithFlags makes the messages about any file opened under the context name the
// commands' flags, in place of the fields of package table.
func WithFlags(ctx context.Context) context.Context {
	return context.WithValue(ctx, termsKey{}, commandFlags)
}

func termsOf(ctx context.Context) *terms {
	t, _ := ctx.Value(termsKey{}).(*terms)
	return cmp.Or(t, fields)
}

// TargetOption is what messages about the table call Selection.Target.
func (t *Table) TargetOption() string { return t.option.target }

// InputsOption is what messages about the table call Selection.Inputs.
func (t *Table) InputsOption() string { return t.option.inputs }

// ByOption is what messages about the table call Selection.By.
func (t *Table) ByOption() string { return t.option.by }

// SumOptions is what messages about the table call a sum for each day.
func (t *Table) SumOptions() string {
	return t.option.set(t.option.aggregate, "sum") + " with " + t.option.set(t.option.every, "day")
}

// quote makes a user's text safe and short enough for a message.
func quote(s string) string {
	if short := fmt.Sprintf("%.60s", s); short != s {
		s = short + "…"
	}
	return strconv.Quote(s)
}

const mostListed = 5

// listSome prints the first few items of a list.
func listSome[T any](items []T, format func(T) string) string {
	var list []string
	for _, item := range items[:min(len(items), mostListed)] {
		list = append(list, format(item))
	}
	if len(items) > mostListed {
		list = append(list, "…")
	}
	return strings.Join(list, ", ")
}

func quoteSome(items []string) string { return listSome(items, quote) }

// lineList holds as many lines as a note names, and one more if there are others.
type lineList []int

func (l *lineList) add(line int) {
	if len(*l) <= mostListed {
		*l = append(*l, line)
	}
}

func (l lineList) String() string {
	if len(l) == 1 {
		return fmt.Sprint("line ", l[0])
	}
	return "lines " + listSome(l, strconv.Itoa)
}

// notes tell the user what was skipped or guessed.
type notes []string

func (n *notes) add(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// once adds a note that several columns may prompt.
func (n *notes) once(note string) {
	if !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}

// cellFault places an error in a cell of the file. A line is no row of the data,
// so Place gives the column alone.
func cellFault(line int, column string, err error) error {
	return fault.Cell(-1, column, "line %d, column %s: %w", line, quote(column), err)
}

// inFile puts the name of the file before an error, other than io.EOF.
func inFile(file string, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("%s: %w", file, err)
}
