package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func init() {
	register.DoFn2x2[context.Context, part, sample, error](&drawFn{})
	register.Combiner1[sample](&lowestFn{})
	register.DoFn2x2[context.Context, sample, []byte, error](&layoutFn{})
	register.DoFn3x2[context.Context, part, []byte, sample, error](&levelsFn{})
	register.Function2x2(mergeLevels)
}

// sample is some rows as they were written.
type sample struct{ Rows []row }

type row struct {
	Priority, File, Line int64
	// Cells are in the order of the first file's columns.
	Cells []string
	// Level is the column and level that the row was kept to show, if any.
	Level string
}

func byPlace(a, b row) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) }

func byPriority(a, b row) int { return cmp.Or(cmp.Compare(a.Priority, b.Priority), byPlace(a, b)) }

// priority is a row's random number. The sample is the rows with the lowest, so
// neither the cuts nor the order of the work can change it.
func priority(seed uint64, file, line int64) int64 {
	var source rand.PCG
	source.Seed(seed, uint64(file))
	source.Seed(source.Uint64(), uint64(line))
	return int64(source.Uint64() >> 1)
}

func lowest(rows []row, count int) []row {
	slices.SortFunc(rows, byPriority)
	return slices.Delete(rows, min(count, len(rows)), len(rows))
}

// rowMaker returns the function that copies a row of a block out of a file with
// the given columns.
func (f fitting) rowMaker(p part, names []string) (func(b *tabular.Block, i int) row, error) {
	positions := make([]int, len(f.Names))
	for j, name := range f.Names {
		if positions[j] = slices.Index(names, name); positions[j] < 0 {
			return nil, fmt.Errorf("%s has no column %q, which %s has; give every file a header with the same names, in any order", p.File.Path, name, f.First.Path)
		}
	}
	return func(b *tabular.Block, i int) row {
		r := row{Priority: priority(f.Seed, p.File.Number, int64(b.Lines[i])), File: p.File.Number, Line: int64(b.Lines[i])}
		for _, j := range positions {
			r.Cells = append(r.Cells, strings.Clone(b.Cells[i][j])) // or it would keep its whole block alive
		}
		return r
	}, nil
}

// drawFn samples one part.
type drawFn struct{ Fit fitting }

func (fn *drawFn) ProcessElement(ctx context.Context, p part) (drawn sample, err error) {
	defer markCause(&err)
	f, threshold := fn.Fit, fn.Fit.threshold(nil)
	err = f.Job.open(ctx, p, tabular.Layout{}, func(stream *tabular.Stream) error {
		newRow, err := f.rowMaker(p, stream.Names())
		if err != nil {
			return err
		}
		return eachBlock(stream, func(b *tabular.Block) error {
			for i, line := range b.Lines {
				if priority(f.Seed, p.File.Number, int64(line)) <= threshold {
					drawn.Rows = append(drawn.Rows, newRow(b, i))
				}
			}
			if len(drawn.Rows) > f.SampleRows+f.SampleRows/2 {
				threshold = f.prune(&drawn)
			}
			return nil
		})
	})
	f.prune(&drawn)
	return drawn, err
}

// prune drops the rows that cannot be in the sample, and returns the threshold that did so.
func (f fitting) prune(drawn *sample) int64 {
	threshold := f.threshold(drawn.Rows)
	drawn.Rows = slices.DeleteFunc(drawn.Rows, func(r row) bool { return r.Priority > threshold })
	return threshold
}

// priorities holds the lowest that this process has met in a job, each once.
var priorities struct {
	sync.Mutex
	job    string
	lowest []int64
}

// threshold takes note of some rows, and returns a priority that none in the sample
// exceeds. Parts share it, so a worker's nth part sends on about 1/n of a sample,
// where a whole one from each would fill the runner's memory.
func (f fitting) threshold(rows []row) int64 {
	priorities.Lock()
	defer priorities.Unlock()
	if priorities.job != f.Job.ID {
		priorities.job, priorities.lowest = f.Job.ID, nil
	}
	for _, r := range rows {
		priorities.lowest = append(priorities.lowest, r.Priority)
	}
	slices.Sort(priorities.lowest)
	if priorities.lowest = slices.Compact(priorities.lowest); len(priorities.lowest) < f.SampleRows {
		return math.MaxInt64
	}
	priorities.lowest = priorities.lowest[:f.SampleRows]
	return priorities.lowest[f.SampleRows-1]
}

type lowestFn struct{ Count int }

func (fn *lowestFn) MergeAccumulators(a, b sample) sample {
	return sample{lowest(slices.Concat(a.Rows, b.Rows), fn.Count)}
}

// data reads sampled rows as the ockham command would read a file of them.
func (f fitting) data(ctx context.Context, rows []row, selection tabular.Selection) (data ockham.Data, notes []string, err error) {
	rows = slices.CompactFunc(slices.SortedFunc(slices.Values(rows), byPlace), func(a, b row) bool { return byPlace(a, b) == 0 })
	cells := make([][]string, len(rows))
	for i, r := range rows {
		cells[i] = r.Cells
	}
	err = f.Job.open(ctx, part{File: f.First}, tabular.Layout{}, func(stream *tabular.Stream) error {
		t, err := stream.Table(cells)
		if err == nil {
			data, notes, err = t.Data(selection)
		}
		return err
	})
	if err == nil && data.Labels != nil {
		err = fmt.Errorf("the target %q is text, and only regression can be fitted on Beam; name a column of numbers with -y", data.Target)
	}
	return data, notes, err
}

// layoutFn settles from the sample which columns are used, and what each holds.
type layoutFn struct{ Fit fitting }

// columns is what layoutFn emits, as JSON.
type columns struct {
	tabular.Layout
	Notations []notation.Column // of the inputs, whose own are hidden from JSON
	Notes     []string
}

func decodeColumns(encoded []byte) (c columns, err error) {
	err = json.Unmarshal(encoded, &c)
	for d, written := range c.Notations {
		c.Inputs[d].Notation = notation.Seal(written)
	}
	return c, err
}

func (fn *layoutFn) ProcessElement(ctx context.Context, drawn sample) (encoded []byte, err error) {
	defer markCause(&err)
	data, notes, err := fn.Fit.data(ctx, drawn.Rows, fn.Fit.Selection)
	if err != nil {
		return nil, err
	}
	c := columns{Layout: tabular.Layout{Inputs: data.Inputs, Target: data.Target, NoiseColumn: data.NoiseColumn, Gaps: fn.Fit.Selection.Gaps}, Notes: notes}
	for _, input := range data.Inputs {
		c.Notations = append(c.Notations, notation.Open(input.Notation))
	}
	return json.Marshal(c)
}

// selection names the same columns, so that further rows cannot change the choice.
func (c columns) selection() tabular.Selection {
	s := tabular.Selection{Target: c.Target, NoiseColumn: c.NoiseColumn, Gaps: c.Gaps}
	for _, input := range c.Inputs {
		if s.Inputs = append(s.Inputs, input.Name); input.Levels != nil {
			s.Categorical = append(s.Categorical, input.Name)
		}
		if clock := notation.Open(input.Notation).TimeColumn; clock != "" {
			s.Inputs = append(s.Inputs, clock)
		}
	}
	return s
}

// levelsFn finds a row for each level of a category that the sample missed.
// Otherwise all rare levels would be taken for one.
type levelsFn struct{ Fit fitting }

func (fn *levelsFn) ProcessElement(ctx context.Context, p part, encoded []byte) (found sample, err error) {
	defer markCause(&err)
	c, err := decodeColumns(encoded)
	if err != nil || c.selection().Categorical == nil {
		return found, err
	}
	type level struct{ column, text string }
	seen := map[level]bool{}
	for _, input := range c.Inputs {
		for _, text := range input.Levels {
			seen[level{input.Name, text}] = true
		}
	}
	err = fn.Fit.Job.open(ctx, p, c.Layout, func(stream *tabular.Stream) error {
		names, categories := stream.Names(), map[string]int{}
		newRow, err := fn.Fit.rowMaker(p, names)
		if err != nil {
			return err
		}
		for _, name := range c.selection().Categorical {
			categories[name] = slices.Index(names, name)
		}
		return eachBlock(stream, func(b *tabular.Block) error {
			setAside(b, unusable(b.Data, fn.Fit.transform()))
			for name, j := range categories {
				for i, cells := range b.Cells {
					if !b.Complete[i] || seen[level{name, cells[j]}] {
						continue
					}
					// Spacing makes no new level. The sample's table judges other spellings.
					if text := strings.Clone(strings.Join(strings.Fields(cells[j]), " ")); !seen[level{name, text}] {
						r := newRow(b, i)
						r.Level, seen[level{name, text}] = fmt.Sprintf("%q in column %q", text, name), true
						found.Rows = append(found.Rows, r)
					}
				}
			}
			return checkLevels(found)
		})
	})
	return found, err
}

// mergeLevels keeps the first row of each level.
func mergeLevels(a, b sample) (merged sample, err error) {
	defer markCause(&err)
	rows := slices.Concat(a.Rows, b.Rows)
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.Level, b.Level), byPlace(a, b)) })
	merged.Rows = slices.CompactFunc(rows, func(a, b row) bool { return a.Level == b.Level })
	return merged, checkLevels(merged)
}

func checkLevels(found sample) error {
	const most = 10_000
	if len(found.Rows) > most {
		return fmt.Errorf("more than %d levels are missing from the sample, such as %s; group the rare levels, or leave the column out with -x", most, found.Rows[most].Level)
	}
	return nil
}
