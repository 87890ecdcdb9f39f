package pipeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/tabular"
	"github.com/ockham-gp/ockham/table"
)

func init() {
	register.DoFn4x1[context.Context, part, func(int64, sample), func(Report), error](&dealFn{})
	register.DoFn4x1[context.Context, int64, func(*sample) bool, func(Report), error](&forecastFn{})
	register.Emitter2[int64, sample]()
	register.Emitter1[Report]()
	register.Iter1[sample]()
}

// Forecasting says what to forecast, and how. It reaches the workers as JSON.
type Forecasting struct {
	Reader           cmdline.SeriesReader
	Model            ockham.Model
	Seed             uint64
	Restarts, Budget int
	Holidays         string
	Events           []dataset.Event
	// Totals is the period, if there are to be totals in place of steps.
	Totals  string
	Options ockham.PredictOptions
}

// Forecast deals whole series into groups of about job.PartBytes, and writes a file for each
// group in the folder job.Output. The report is nil if the runner did not wait for the end.
func Forecast(ctx context.Context, job Job, patterns []string, f Forecasting) (*Report, error) {
	const mostGroups = 999_999 // which the files' names can number
	if err := cmp.Or(job.checkEmpty(ctx), checkWritable(ctx, job.successPath())); err != nil {
		return nil, err
	}
	files, err := job.start(ctx, patterns)
	if err != nil {
		return nil, err
	}
	var size int64
	for _, f := range files {
		size += f.Size
	}
	deal := &dealFn{Reading: fitting{Job: job, First: files[0]}, Groups: min(1+size/job.PartBytes, mostGroups)}
	err = job.open(ctx, part{File: files[0]}, tabular.Layout{}, func(stream *tabular.Stream) error {
		deal.Reading.Names = stream.Names()
		for _, name := range f.Reader.Selection.By {
			j, err := stream.Column(name)
			if err != nil {
				return fmt.Errorf("%s: --by: %w", files[0].Path, err)
			}
			deal.Keys = append(deal.Keys, j)
		}
		return nil
	})
	encoded, encodingErr := json.Marshal(f)
	if err := cmp.Or(err, encodingErr); err != nil {
		return nil, err
	}
	p, s := beam.NewPipelineWithRoot()
	dealt, read := beam.ParDo2(s, deal, job.parts(s, files))
	said := beam.ParDo(s, &forecastFn{job, files, encoded}, beam.GroupByKey(s, dealt))
	beam.ParDo0(s, &finishFn{job}, beam.Combine(s.Scope("MergeReports"), mergeReports, beam.Flatten(s, read, said)))
	return job.run(ctx, p)
}

// dealFn sends each row of a part to the group of its series.
type dealFn struct {
	Reading fitting
	Keys    []int // their places among the first file's columns
	Groups  int64
}

func (fn *dealFn) ProcessElement(ctx context.Context, p part, send func(int64, sample), tell func(Report)) (err error) {
	defer markCause(&err)
	return fn.Reading.Job.open(ctx, p, tabular.Layout{}, func(stream *tabular.Stream) error {
		newRow, err := fn.Reading.rowMaker(p, stream.Names())
		if err != nil {
			return err
		}
		var rows int64
		report, err := fn.Reading.Job.countRows(ctx, p, stream, func(b *tabular.Block) error {
			groups := map[int64][]row{}
			for i := range b.Lines {
				r, hash := newRow(b, i), sha256.New() // weaker hashes deal keys that are alike unevenly
				for _, j := range fn.Keys {
					hash.Write([]byte(notation.Key(r.Cells[j]) + "\x00"))
				}
				group := int64(binary.BigEndian.Uint64(hash.Sum(nil)) % uint64(fn.Groups))
				groups[group], rows = append(groups[group], r), rows+1
			}
			for group, own := range groups {
				send(group, sample{own})
			}
			return nil
		})
		report.Used, report.Incomplete = rows, 0 // no cell has been read yet
		tell(report)
		return err
	})
}

// forecastFn treats a group's rows as ockham forecast would a file of them.
type forecastFn struct {
	Job         Job
	Files       []file
	Forecasting []byte
}

func (fn *forecastFn) ProcessElement(ctx context.Context, group int64, next func(*sample) bool, tell func(Report)) (err error) {
	defer markCause(&err)
	select { // before the rows are fetched, to bound the memory
	case openParts <- struct{}{}:
		defer func() { <-openParts }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var rows []row
	for more := (sample{}); next(&more); more = (sample{}) {
		rows = append(rows, more.Rows...)
	}
	slices.SortFunc(rows, byPlace)
	name := part{Number: group}.name("part")
	t, said, err := fn.forecast(ctx, rows, "the rows for "+name)
	if err != nil {
		return errors.New(fn.placed(err.Error(), rows))
	}
	var report Report
	for _, text := range said {
		report.Notes = append(report.Notes, Remark{File: name, Text: fn.placed(text, rows)})
	}
	tell(report)
	return write(ctx, inFolder(fn.Job.Output, name), func(w io.Writer) error { return show.Table{Writer: w}.WriteAll(t.Rows, t.Inputs, t.Results) })
}

func (fn *forecastFn) forecast(ctx context.Context, rows []row, name string) (t show.Forecast, said []string, err error) {
	var f Forecasting
	own, err := fn.table(ctx, rows, name)
	if err := cmp.Or(err, json.Unmarshal(fn.Forecasting, &f)); err != nil {
		return t, nil, err
	}
	data, notes, warnings, err := f.Reader.Read(own)
	if err == nil {
		err = f.Reader.Check(data)
	}
	if err != nil {
		return t, nil, err
	}
	m, err := ockham.FitMany(ctx, f.Model, data, f.Reader.Keys(data), ockham.Options{Seed: f.Seed, Restarts: f.Restarts, Budget: f.Budget, Holidays: f.Holidays, Events: f.Events})
	if err != nil {
		return t, nil, err
	}
	steps, err := m.Steps(f.Reader.Horizon.OrPlan())
	if err != nil {
		return t, nil, cmdline.InFlag("horizon", err)
	}
	t, err = show.ForecastMany(ctx, m, steps, f.Totals, f.Options)
	t.Rows -= t.Across // they would be of this group alone
	return t, slices.Concat(m.Summary().Warnings, t.Warnings, warnings, notes), err
}

// table reads rows in the manner of the first file.
func (fn *forecastFn) table(ctx context.Context, rows []row, name string) (t *table.Table, err error) {
	cells := make([][]string, len(rows))
	for i, r := range rows {
		cells[i] = r.Cells
	}
	err = Read(ctx, fn.Files[0].Path, func(top io.Reader) error {
		stream, err := tabular.NewStream(tabular.WithFlags(ctx), top, fn.Files[0].Path, fn.Job.Table, tabular.Layout{})
		if err != nil {
			return err
		}
		inner, err := stream.NamedTable(name, cells)
		t = new(table.Table(opaque.Wrap(inner)))
		return err
	})
	return t, err
}

var lineNumber = regexp.MustCompile(`\bline \d+`)

// placed turns the lines of a group's table, in a message, into those of the input files.
func (fn *forecastFn) placed(message string, rows []row) string {
	return lineNumber.ReplaceAllStringFunc(message, func(text string) string {
		i, _ := strconv.Atoi(strings.TrimPrefix(text, "line "))
		if i < 1 || i > len(rows) {
			return text
		}
		return fmt.Sprintf("line %d of %s", rows[i-1].Line, fn.Files[rows[i-1].File].Path)
	})
}
