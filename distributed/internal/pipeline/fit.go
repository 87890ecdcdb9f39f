package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/ockham-gp/ockham"
	inner "github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func init() {
	register.DoFn4x2[context.Context, sample, sample, []byte, []byte, error](&tuneFn{})
	register.DoFn3x2[context.Context, part, func(*[]byte) bool, summed, error](&sumFn{})
	register.Function2x2(mergeSums)
	register.DoFn4x1[context.Context, summed, func(*[]byte) bool, []byte, error](&conditionFn{})
	register.Iter1[[]byte]()
}

// Tuning says how hyperparameters and inducing points are chosen.
type Tuning struct {
	SampleRows int
	Seed       uint64
	// Restarts is as in ockham.Options.
	Restarts int
}

// fitting is all that a fit's workers are told.
type fitting struct {
	Tuning
	Job       Job
	Model     writtenModel
	Selection tabular.Selection
	// First is the file whose Names every other must have.
	First file
	Names []string
}

func (f fitting) transform() *obs.Transform {
	return cmp.Or(obs.FindTransform(string(f.Model.Transform)), obs.None)
}

// Fit tunes a model on a sample of the files that match the patterns, conditions
// it on all their rows, and saves it as job.Output. The report is nil if the
// runner did not wait for the end.
func Fit(ctx context.Context, job Job, patterns []string, model ockham.Model, selection tabular.Selection, tuning Tuning) (*Report, error) {
	model, err := Prepare(model, selection.NoiseColumn != "")
	if err != nil {
		return nil, err
	}
	files, err := job.start(ctx, patterns)
	if err != nil {
		return nil, err
	}
	selection.Gaps = model.IsAutomatic()
	f := fitting{Tuning: tuning, Job: job, Model: writeModel(model), Selection: selection, First: files[0]}
	err = job.open(ctx, part{File: f.First}, tabular.Layout{}, func(stream *tabular.Stream) error {
		f.Names = stream.Names()
		return checkWritable(ctx, job.Output)
	})
	if err != nil {
		return nil, err
	}
	p, s := beam.NewPipelineWithRoot()
	parts := job.parts(s, files)
	drawn := beam.Combine(s.Scope("MergeSamples"), &lowestFn{f.SampleRows}, beam.ParDo(s, &drawFn{f}, parts))
	layout := beam.SideInput{Input: beam.ParDo(s, &layoutFn{f}, drawn)}
	rare := beam.Combine(s.Scope("MergeLevels"), mergeLevels, beam.ParDo(s, &levelsFn{f}, parts, layout))
	tuned := beam.SideInput{Input: beam.ParDo(s, &tuneFn{f}, drawn, beam.SideInput{Input: rare}, layout)}
	sums := beam.Combine(s.Scope("MergeSums"), mergeSums, beam.ParDo(s, &sumFn{f}, parts, tuned))
	beam.ParDo0(s, &conditionFn{job}, sums, tuned, layout)
	return job.run(ctx, p)
}

// tuneFn fits the sample, and emits that model's file.
type tuneFn struct{ Fit fitting }

func (fn *tuneFn) ProcessElement(ctx context.Context, drawn, rare sample, layout []byte) (saved []byte, err error) {
	defer markCause(&err)
	f := fn.Fit
	c, layoutErr := decodeColumns(layout)
	model, err := f.Model.parse()
	if err := cmp.Or(err, layoutErr); err != nil {
		return nil, err
	}
	data, _, err := f.data(ctx, slices.Concat(drawn.Rows, rare.Rows), c.selection())
	if err != nil {
		return nil, err
	}
	faults := unusable(data, f.transform())
	if len(faults) == rowCount(data) {
		return nil, errors.Join(errors.New("no row of the sample can be used; in the first,"), faults[0])
	}
	p, err := ockham.Fit(ctx, model, without(data, faults), ockham.Options{Seed: f.Seed, Restarts: f.Restarts, Summable: true})
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = p.Write(&file)
	return file.Bytes(), err
}

// tunedModel takes the side input as an iterator, so that a worker that has the
// model does not fetch it again.
func (j Job) tunedModel(ctx context.Context, tuned func(*[]byte) bool) (*ockham.Posterior, error) {
	return j.model(func() (*ockham.Posterior, error) {
		var saved []byte
		tuned(&saved) // if there is none, reading fails
		return ockham.Read(ctx, bytes.NewReader(saved), ockham.LoadOptions{})
	})
}

// summed is an encoded ockham.Sums, with the account of its rows.
type summed struct {
	Sums   []byte
	Report Report
}

// sumFn reduces one part to its sums.
type sumFn struct{ Fit fitting }

func (fn *sumFn) ProcessElement(ctx context.Context, p part, tuned func(*[]byte) bool) (out summed, err error) {
	defer markCause(&err)
	job := fn.Fit.Job
	model, err := job.tunedModel(ctx, tuned)
	if err != nil {
		return out, err
	}
	summary, transform := model.Summary(), inner.Of(model).Best().Transform
	var total ockham.Sums
	add := func(block *tabular.Block) error {
		if setAside(block, unusable(block.Data, transform)); block.Data.X == nil {
			return nil
		}
		sums, err := model.Sums(ctx, block.Data)
		if err == nil {
			total, err = total.Merge(sums)
		}
		return err
	}
	layout := tabular.Layout{Inputs: model.Inputs(), Target: summary.Target, NoiseColumn: summary.NoiseColumn, Gaps: model.TakesGaps()}
	err = job.open(ctx, p, layout, func(stream *tabular.Stream) (err error) {
		out.Report, err = job.countRows(ctx, p, stream, add)
		return err
	})
	if err == nil {
		out.Sums, err = total.MarshalBinary()
	}
	return out, err
}

func mergeSums(a, b summed) (merged summed, err error) {
	defer markCause(&err)
	var total ockham.Sums
	for _, encoded := range [][]byte{a.Sums, b.Sums} {
		var sums ockham.Sums
		if len(encoded) == 0 { // an accumulator may start out empty
			continue
		}
		if err := sums.UnmarshalBinary(encoded); err != nil {
			return merged, err
		}
		if total, err = total.Merge(sums); err != nil {
			return merged, err
		}
	}
	merged.Report = mergeReports(a.Report, b.Report)
	merged.Sums, err = total.MarshalBinary()
	return merged, err
}

// conditionFn turns the sums of every row into the model's file.
type conditionFn struct{ Job Job }

func (fn *conditionFn) ProcessElement(ctx context.Context, all summed, tuned func(*[]byte) bool, layout []byte) (err error) {
	defer markCause(&err)
	var sums ockham.Sums
	c, layoutErr := decodeColumns(layout)
	model, err := fn.Job.tunedModel(ctx, tuned)
	if err := cmp.Or(err, sums.UnmarshalBinary(all.Sums), layoutErr); err != nil {
		return err
	}
	var chosen Report
	for _, note := range c.Notes {
		chosen.Notes = append(chosen.Notes, Remark{Text: note})
	}
	return fn.Job.conclude(ctx, mergeReports(chosen, all.Report), fn.Job.Output, func(w io.Writer) error {
		conditioned, err := model.WithSums(ctx, sums)
		if err != nil {
			return err
		}
		return conditioned.Write(w)
	})
}
