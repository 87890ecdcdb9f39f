package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func init() {
	register.DoFn3x1[context.Context, file, func(part), error](&cutFn{})
	register.Emitter1[part]()
}

// part is one task's share of a file: a tabular.Part, in types that Beam encodes.
type part struct {
	File                       file
	Number, Offset, Size, Line int64
}

// name sorts as the rows do, and is the same if the task is repeated.
func (p part) name(prefix string) string {
	return fmt.Sprintf("%s-%06d-%06d.csv", prefix, p.File.Number, p.Number)
}

// parts cuts the files. The reshuffles keep a runner from fusing all the work
// onto the one worker that made the list.
func (j Job) parts(s beam.Scope, files []file) beam.PCollection {
	s = s.Scope("Cut")
	return beam.Reshuffle(s, beam.ParDo(s, &cutFn{j}, beam.Reshuffle(s, beam.CreateList(s, files))))
}

// cutFn scans a file for the ends of rows. Jumping to the next line break would
// be quicker, but could land inside a quoted cell, and would lose line numbers.
type cutFn struct{ Job Job }

// mostUnseekableParts bounds the waste where each part must read up to its start.
const mostUnseekableParts = 8

func (fn *cutFn) ProcessElement(ctx context.Context, f file, emit func(part)) (err error) {
	defer markCause(&err)
	size := fn.Job.PartBytes
	if f.Size <= size {
		emit(part{File: f})
		return nil
	}
	return Read(ctx, f.Path, func(r io.Reader) error {
		if _, seeks := r.(io.Seeker); !seeks {
			size = max(size, f.Size/mostUnseekableParts+1)
		}
		parts, err := tabular.Cut(tabular.WithFlags(ctx), r, f.Path, fn.Job.Table, size)
		for i, p := range parts {
			emit(part{f, int64(i), p.Offset, p.Size, int64(p.Line)})
		}
		return err
	})
}

// openParts bounds a worker's memory, since a runner may start any number of parts
// at once. One more than the cores covers the waits for a file.
var openParts = make(chan struct{}, runtime.GOMAXPROCS(0)+1)

// open lends a stream of the part's rows, which sets the bad ones aside. It waits
// its turn, so use must not call it again.
func (j Job) open(ctx context.Context, p part, layout tabular.Layout, use func(*tabular.Stream) error) error {
	select {
	case openParts <- struct{}{}:
		defer func() { <-openParts }()
	case <-ctx.Done():
		return ctx.Err()
	}
	layout.Lenient = true
	return Read(ctx, p.File.Path, func(top io.Reader) error {
		stream, err := tabular.NewStream(tabular.WithFlags(ctx), top, p.File.Path, j.Table, layout)
		if err != nil {
			return err
		}
		if p.Size == 0 {
			return use(stream)
		}
		return Read(ctx, p.File.Path, func(r io.Reader) error {
			if seeker, seeks := r.(io.Seeker); seeks {
				_, err = seeker.Seek(p.Offset, io.SeekStart)
			} else {
				_, err = io.CopyN(io.Discard, r, p.Offset)
			}
			if err != nil {
				return fmt.Errorf("cannot reach byte %d of %s: %w", p.Offset, p.File.Path, err)
			}
			if err := stream.Narrow(tabular.Part{Offset: p.Offset, Size: p.Size, Line: int(p.Line)}, r); err != nil {
				return err
			}
			return use(stream)
		})
	})
}

// blockRows make the merge after each block cheap beside the block itself.
const blockRows = 8192

func eachBlock(stream *tabular.Stream, visit func(*tabular.Block) error) error {
	for {
		block, err := stream.Next(blockRows)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(block)
		}
		if err != nil {
			return err
		}
	}
}

// unusable finds the rows that can be read but not modelled, by their index.
// The library would refuse a whole block for one of them.
func unusable(data ockham.Data, transform *obs.Transform) map[int]error {
	faults := map[int]error{}
	check := func(row int, name string, v float64) {
		if math.Abs(v) > checked.LargestValue {
			faults[row] = fmt.Errorf("%s is %g, past the limit of %g; correct it, or name it with --missing", name, v, checked.LargestValue)
		}
	}
	for row := range rowCount(data) {
		for d := range data.Inputs {
			check(row, data.Inputs[d].Name, data.X.At(row, d))
		}
		if data.NoiseSD != nil {
			check(row, data.NoiseColumn, data.NoiseSD[row])
		}
		if data.Y != nil {
			check(row, data.Target, data.Y[row])
			if !transform.Takes(data.Y[row]) {
				faults[row] = fmt.Errorf("%s is %g, which has no %s that the model can use; correct it, or fit with --transform none", data.Target, data.Y[row], transform.Noun)
			}
		}
	}
	return faults
}

func rowCount(data ockham.Data) (rows int) {
	if data.X != nil {
		rows, _ = data.X.Dims()
	}
	return rows
}

// pick copies some rows of numeric data. X is nil if there are none.
func pick(data ockham.Data, rows []int) ockham.Data {
	all := data.X
	data.X, data.Y, data.NoiseSD, data.Size = nil, frame.Pick(data.Y, rows), frame.Pick(data.NoiseSD, rows), frame.Pick(data.Size, rows)
	if len(rows) > 0 {
		x := mat.NewDense(len(rows), len(data.Inputs), nil)
		for i, row := range rows {
			mat.Row(x.RawRowView(i), row, all)
		}
		data.X = x
	}
	return data
}

func without(data ockham.Data, faults map[int]error) ockham.Data {
	return pick(data, slices.DeleteFunc(frame.All(rowCount(data)), func(row int) bool { return faults[row] != nil }))
}

// setAside moves the given rows of a block's Data among its bad ones.
func setAside(b *tabular.Block, faults map[int]error) {
	if len(faults) == 0 {
		return
	}
	var kept []int
	row := -1
	for i, line := range b.Lines {
		if b.Complete[i] {
			if row++; faults[row] != nil {
				b.Bad = append(b.Bad, tabular.BadRow{Line: line, Text: strings.Join(b.Cells[i], ","), Err: fmt.Errorf("line %d: %w", line, faults[row])})
				continue
			}
		}
		kept = append(kept, i)
	}
	b.Cells, b.Lines, b.Complete = frame.Pick(b.Cells, kept), frame.Pick(b.Lines, kept), frame.Pick(b.Complete, kept)
	b.Data = without(b.Data, faults)
	slices.SortFunc(b.Bad, func(a, b tabular.BadRow) int { return a.Line - b.Line })
}
