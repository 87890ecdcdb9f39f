package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// Report says what became of the rows. Each is counted once.
type Report struct {
	Used int64 `json:"used"`
	// Incomplete rows lack a value, which is no fault.
	Incomplete int64 `json:"incomplete"`
	Bad        int64 `json:"bad"`
	// FirstBad is the earliest bad row, if there is one.
	FirstBad Remark `json:"first_bad,omitzero"`
	// Notes tell what reading skipped or guessed, with one example of each kind.
	Notes []Remark `json:"notes,omitempty"`
}

// Write writes the report as JSON.
func (r Report) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// Remark is something said about a place in the input or, with no File, about
// the sample.
type Remark struct {
	File string `json:"file"`
	// Line is that of a bad row, or for a note the first of the part that it is about. It
	// is 0 if the File is one of a forecast's outputs.
	Line int64  `json:"line"`
	Text string `json:"text"`
}

func (r Remark) compare(other Remark) int {
	return cmp.Or(cmp.Compare(r.File, other.File), cmp.Compare(r.Line, other.Line), cmp.Compare(r.Text, other.Text))
}

// kind is the same for notes that differ only in their counts.
func (r Remark) kind() string {
	return strings.Join(strings.FieldsFunc(r.Text, unicode.IsDigit), "")
}

func mergeReports(a, b Report) Report {
	const mostNotes = 20
	if a.Bad == 0 || b.Bad > 0 && b.FirstBad.compare(a.FirstBad) < 0 {
		a.FirstBad = b.FirstBad
	}
	merged := Report{Used: a.Used + b.Used, Incomplete: a.Incomplete + b.Incomplete, Bad: a.Bad + b.Bad, FirstBad: a.FirstBad}
	for _, note := range slices.SortedFunc(slices.Values(slices.Concat(a.Notes, b.Notes)), Remark.compare) {
		if len(merged.Notes) < mostNotes && !slices.ContainsFunc(merged.Notes, func(r Remark) bool { return r.kind() == note.kind() }) {
			merged.Notes = append(merged.Notes, note)
		}
	}
	return merged
}

// These show a job's progress in the runner's own monitor.
var (
	usedRows = beam.NewCounter("ockham", "rows_used")
	badRows  = beam.NewCounter("ockham", "rows_bad")
)

// BadRowFields head each file of bad rows.
var BadRowFields = []string{"file", "line", "reason", "text"}

// countRows shows a part's blocks to visit, which may set more rows aside. It
// counts the rows, and writes the bad ones to the part's file as they come.
func (j Job) countRows(ctx context.Context, p part, stream *tabular.Stream, visit func(*tabular.Block) error) (Report, error) {
	var report Report
	var aside *tabular.Writer // opened for the first bad row
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	err := eachBlock(stream, func(block *tabular.Block) error {
		if err := visit(block); err != nil {
			return fmt.Errorf("%s: %w", p.File.Path, err)
		}
		if aside == nil && len(block.Bad) > 0 {
			go func() {
				err := write(ctx, inFolder(j.ReportFolder, p.name("bad")), func(w io.Writer) error {
					_, err := io.Copy(w, reader)
					return err
				})
				reader.CloseWithError(err)
				written <- err
			}()
			aside = tabular.NewWriter(writer)
			writeRow(aside, BadRowFields...)
			report.FirstBad = Remark{p.File.Path, int64(block.Bad[0].Line), block.Bad[0].Err.Error()}
		}
		for _, bad := range block.Bad {
			writeRow(aside, p.File.Path, fmt.Sprint(bad.Line), bad.Err.Error(), bad.Text)
		}
		used, bad := int64(rowCount(block.Data)), int64(len(block.Bad))
		report.Used, report.Incomplete, report.Bad = report.Used+used, report.Incomplete+int64(len(block.Cells))-used, report.Bad+bad
		usedRows.Inc(ctx, used)
		badRows.Inc(ctx, bad)
		return nil
	})
	if aside != nil {
		writer.CloseWithError(cmp.Or(err, aside.Flush()))
		err = cmp.Or(err, <-written)
	}
	for _, note := range stream.Notes() {
		report.Notes = append(report.Notes, Remark{p.File.Path, p.Line + 1, note})
	}
	return report, err
}

func writeRow(w *tabular.Writer, cells ...string) {
	for _, cell := range cells {
		w.Text(cell)
	}
	w.EndRow()
}

func (j Job) reportPath() string { return inFolder(j.ReportFolder, "report.json") }

// checkBadShare fails if too many rows were bad.
func (j Job) checkBadShare(r Report) error {
	if all := r.Used + r.Incomplete + r.Bad; float64(r.Bad) > j.MaxBad*float64(all) {
		return fmt.Errorf("%d of %d rows are bad, more than the %.6g%% allowed; correct the rows listed in %s, or raise --max-bad\nthe first is in %s: %s",
			r.Bad, all, 100*j.MaxBad, j.ReportFolder, r.FirstBad.File, r.FirstBad.Text)
	}
	return nil
}

// conclude is a job's last step. It writes the result, unless too many rows were
// bad, and only then the report, which so proves that the job reached its end.
func (j Job) conclude(ctx context.Context, r Report, path string, result func(io.Writer) error) error {
	tooManyBad := j.checkBadShare(r)
	if tooManyBad == nil {
		if err := write(ctx, path, result); err != nil {
			return err
		}
	}
	return cmp.Or(write(ctx, j.reportPath(), r.Write), tooManyBad)
}

// outcome reads how a job ended from its report. The runners cannot say: they
// return no error for one that was cancelled, drained, replaced or lost.
func (j Job) outcome(ctx context.Context) (*Report, error) {
	found, err := list(ctx, literal(j.reportPath()))
	if len(found) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("the job did not write %s, so it was cancelled or stopped before its end, or its workers do not share that folder; see the runner's log, and run it again", j.reportPath()))
	}
	var report Report
	err = Read(ctx, j.reportPath(), func(r io.Reader) error { return json.NewDecoder(r).Decode(&report) })
	if err := cmp.Or(err, j.checkBadShare(report)); err != nil {
		return nil, err
	}
	return &report, nil
}

// shards is the pattern for what part.name gives.
func shards(folder, prefix string) string {
	number := strings.Repeat("[0-9]", 6)
	return inFolder(literal(folder), prefix+"-"+number+"-"+number+".csv")
}

// clearReport keeps an earlier run's bad rows from passing for this one's.
func (j Job) clearReport(ctx context.Context, inputs []file) error {
	for _, pattern := range []string{shards(j.ReportFolder, "bad"), literal(j.reportPath())} {
		stale, err := list(ctx, pattern)
		if err != nil {
			return err
		}
		for _, path := range stale {
			if slices.ContainsFunc(inputs, func(f file) bool { return sameFile(f.Path, path) }) {
				return fmt.Errorf("the input %s is part of an earlier report; narrow the pattern, or give another --report", path)
			}
			if err := remove(ctx, path); err != nil {
				return err
			}
		}
	}
	return checkWritable(ctx, j.reportPath())
}
