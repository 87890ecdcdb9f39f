package tabular

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// blockBytes bounds the text of one block, so that memory stays constant even
// when rows are very wide.
const blockBytes = 8 << 20

// Layout is table.Layout, with leniency.
type Layout struct {
	Inputs      []dataset.Column
	Target      string
	Labels      bool
	NoiseColumn string
	SizeColumn  string
	Gaps, Plan  bool
	NewLevels   bool
	Targets     []string
	// Lenient puts a row that cannot be read in its block's Bad, and goes on.
	Lenient bool
}

// Block is table.Block, with the bad rows.
type Block struct {
	Cells    [][]string
	Lines    []int
	Complete []bool
	Data     dataset.Data
	// Bad holds the rows that a Lenient layout set aside. They are not in Cells.
	Bad []BadRow
}

// BadRow is a row that could not be read.
type BadRow struct {
	// Line is where it starts, and Text is that line.
	Line int
	Text string
	Err  error
}

// Stream is table.Stream.
type Stream struct {
	in     *rows
	layout Layout
	// ahead holds the first rows, which settled the spelling of numbers and
	// dates, and failed whatever ended them.
	ahead  []record
	failed error

	inputs              []*field
	target, noise, size *field   // nil if not read
	targets             []*field // those of the layout's that the file has

	rows, incomplete int
	gaps             gaps
}

// NewStream is table.NewStream.
func NewStream(ctx context.Context, r io.Reader, name string, o Options, l Layout) (*Stream, error) {
	var wanted []string
	for _, input := range l.Inputs {
		wanted = append(wanted, input.Name)
		for _, marker := range notation.Open(input.Notation).Missing {
			if !slices.Contains(o.Missing, marker) {
				o.Missing = append(slices.Clip(o.Missing), marker)
			}
		}
	}
	if l.SizeColumn != "" {
		wanted = append(wanted, l.SizeColumn)
	}
	if l.Target != "" {
		wanted = append(wanted, l.Target)
	}
	in, err := openRows(ctx, r, name, o, wanted)
	if err != nil {
		return nil, err
	}
	in.keepBlank, in.lenient, in.trained = true, l.Lenient, l.Inputs
	s := &Stream{in: in, layout: l, gaps: gaps{counts: map[string]int{}}}
	for size := 0; len(s.ahead) < headRecords && size < blockBytes; {
		row, err := in.next()
		if s.failed = err; err != nil {
			break
		}
		row.cells = slices.Clone(row.cells)
		s.ahead, size = append(s.ahead, row), size+weight(row)
	}
	if s.failed != nil && !errors.Is(s.failed, io.EOF) {
		return nil, s.failed
	}
	return s, inFile(in.file, s.bind(wanted))
}

// weight is about the memory that a row takes.
func weight(r record) int {
	size := 0
	if r.fault != nil {
		size = len(r.text)
	}
	for _, cell := range r.cells {
		size += 16 + len(cell)
	}
	return size
}

// Names returns the names of all the file's columns.
func (s *Stream) Names() []string { return slices.Clone(s.in.names) }

// Notes says what has been skipped or guessed, and is complete once
// [Stream.Next] has returned io.EOF.
func (s *Stream) Notes() []string {
	n := slices.Clone(s.in.notes)
	for j, name := range s.in.names {
		if what := s.in.unreadable(j); what != "" {
			n.add("column %s holds %s, so its cells are left empty", quote(name), what)
		}
	}
	for _, f := range s.inputs {
		if f.unseenRows > 0 {
			n.add("column %s: %s with a level that training never saw (%s), where predictions are less certain",
				quote(f.name), words.Count(f.unseenRows, "row"), quoteSome(f.unseen))
		}
	}
	if s.incomplete > 0 {
		n.add("%d of %s could not be used for missing values (%s)", s.incomplete, words.Count(s.rows, "row"), s.gaps)
	}
	return n
}

// Next returns the next rows: at least one and at most maxRows, bad ones included.
// After the last it returns io.EOF. A level that training never saw gets the code
// len(Levels).
func (s *Stream) Next(maxRows int) (*Block, error) {
	b := &Block{Data: dataset.Data{Inputs: s.layout.Inputs, Target: s.layout.Target, SizeColumn: s.layout.SizeColumn}}
	if s.noise != nil {
		b.Data.NoiseColumn = s.layout.NoiseColumn
	}
	for _, f := range s.targets {
		b.Data.Targets = append(b.Data.Targets, dataset.Target{Name: f.name})
	}
	width := len(s.in.names)
	room := max(1, min(maxRows, blockBytes/(16*width)))
	cells, x := make([]string, 0, room*width), make([]float64, 0, room*len(s.inputs))
	b.Cells, b.Lines, b.Complete = make([][]string, 0, room), make([]int, 0, room), make([]bool, 0, room)
	for size := 0; len(b.Cells)+len(b.Bad) < room && size < blockBytes; {
		row, err := s.nextRow()
		if errors.Is(err, io.EOF) && len(b.Cells)+len(b.Bad) > 0 {
			break
		}
		if err == nil && row.fault == nil {
			x, row.fault = s.add(b, x, row)
		}
		if row.fault != nil && s.in.parquet != nil { // which has no lines to quote
			row.text = strings.Join(row.cells, ",")
		}
		if row.fault != nil && !s.layout.Lenient {
			err = inFile(s.in.file, row.fault)
		}
		if err != nil {
			s.ahead, s.failed = nil, err
			return nil, err
		}
		if size += weight(row); row.fault != nil {
			b.Bad = append(b.Bad, BadRow{row.line, row.text, row.fault})
			continue
		}
		cells = append(cells, row.cells...)
		b.Cells, b.Lines = append(b.Cells, slices.Clip(cells[len(cells)-width:])), append(b.Lines, row.line)
	}
	if s.layout.NewLevels {
		b.Data.Inputs = slices.Clone(b.Data.Inputs)
		for d, f := range s.inputs {
			b.Data.Inputs[d].Levels = slices.Clip(f.levels)
		}
	}
	if len(x) > 0 {
		b.Data.X = mat.NewDense(len(x)/len(s.inputs), len(s.inputs), x)
	}
	return b, nil
}

func (s *Stream) nextRow() (record, error) {
	if len(s.ahead) > 0 {
		row := s.ahead[0]
		s.ahead = s.ahead[1:]
		return row, nil
	}
	if s.failed != nil {
		return record{}, s.failed
	}
	return s.in.next()
}

// add reads a row into the block, and its inputs onto x, if it is complete.
func (s *Stream) add(b *Block, x []float64, row record) ([]float64, error) {
	var failed error
	complete, before := true, len(x)
	read := func(f *field, needed bool) float64 {
		if f == nil || failed != nil {
			return 0
		}
		v, err := f.read(trim(row.cells[f.index]), row.cells)
		if err != nil {
			failed = cellFault(row.line, f.name, err)
		} else if math.IsNaN(v) && needed {
			complete = false
			s.gaps.add(f.name)
		}
		return v
	}
	for _, f := range s.inputs {
		x = append(x, read(f, !s.layout.Gaps))
	}
	y := read(s.target, !s.layout.Plan || s.layout.Labels)
	noise := read(s.noise, !math.IsNaN(y))
	var ys []float64
	for _, f := range s.targets {
		ys = append(ys, read(f, false))
	}
	if ys != nil && !slices.ContainsFunc(ys, func(y float64) bool { return !math.IsNaN(y) }) {
		complete = false
		s.gaps.add(s.targets[0].name)
	}
	// The model names the line of a gap in the size, but an empty row is only passed over.
	size := read(s.size, s.size != nil && !slices.ContainsFunc(row.cells, func(cell string) bool { return cell != "" }))
	if failed != nil {
		return x[:before], failed
	}
	if s.rows, b.Complete = s.rows+1, append(b.Complete, complete); !complete {
		s.incomplete++
		return x[:before], nil
	}
	b.Data.Lines = append(b.Data.Lines, row.line)
	if s.target != nil && s.layout.Labels {
		b.Data.Labels = append(b.Data.Labels, strings.Clone(notation.Tidy(row.cells[s.target.index])))
	} else if s.target != nil {
		b.Data.Y = append(b.Data.Y, y)
	}
	for k, y := range ys {
		b.Data.Targets[k].Y = append(b.Data.Targets[k].Y, y)
	}
	if s.noise != nil {
		b.Data.NoiseSD = append(b.Data.NoiseSD, noise)
	}
	if s.size != nil {
		b.Data.Size = append(b.Data.Size, size)
	}
	return x, nil
}
