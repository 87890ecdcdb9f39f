package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func init() {
	register.DoFn2x2[context.Context, part, Report, error](&predictFn{})
	register.Function2x1(mergeReports)
	register.DoFn2x1[context.Context, Report, error](&finishFn{})
}

// Predict applies a saved model to the files that match the patterns, and writes
// a file for each of their parts in the folder job.Output. The options' level, quantiles and
// thresholds apply. The report is nil if the runner did not wait for the end.
func Predict(ctx context.Context, job Job, model string, patterns []string, o ockham.PredictOptions) (*Report, error) {
	if err := job.checkEmpty(ctx); err != nil {
		return nil, err
	}
	if err := Read(ctx, model, func(io.Reader) error { return checkWritable(ctx, job.successPath()) }); err != nil {
		return nil, err
	}
	files, err := job.start(ctx, patterns)
	if err != nil {
		return nil, err
	}
	p, s := beam.NewPipelineWithRoot()
	reports := beam.ParDo(s, &predictFn{job, model, o.Level, o.Quantiles, o.Above, o.Below}, job.parts(s, files))
	beam.ParDo0(s, &finishFn{job}, beam.Combine(s.Scope("MergeReports"), mergeReports, reports))
	return job.run(ctx, p)
}

// predictFn writes the predictions for one part.
type predictFn struct {
	Job   Job
	Model string
	// These are the options that can be sent to a worker.
	Level        float64
	Quantiles    []float64
	Above, Below *float64
}

func (fn *predictFn) options(data ockham.Data) ockham.PredictOptions {
	return ockham.PredictOptions{Level: fn.Level, Quantiles: fn.Quantiles, Above: fn.Above, Below: fn.Below, NoiseSD: data.NoiseSD, Size: data.Size}
}

func (fn *predictFn) ProcessElement(ctx context.Context, p part) (report Report, err error) {
	defer markCause(&err)
	model, err := fn.Job.model(func() (*ockham.Posterior, error) { return Load(ctx, fn.Model) })
	if err == nil {
		err = cmdline.CheckPredict(fn.options(ockham.Data{}), model)
	}
	if err == nil && len(model.Targets()) > 1 {
		err = errors.New("the model has several targets, and a pipeline predicts one; use ockham predict, or fit that target alone")
	}
	if err != nil {
		return report, err
	}
	layout := tabular.Layout{Inputs: model.Inputs(), NoiseColumn: model.Summary().NoiseColumn, SizeColumn: model.Summary().SizeColumn, Gaps: model.TakesGaps()}
	columns := func(found *ockham.Prediction) []show.Column {
		return append(show.Prediction(model.Classes(), found), show.Tails(fn.options(ockham.Data{}), found)...)
	}
	err = fn.Job.open(ctx, p, layout, func(stream *tabular.Stream) error {
		return write(ctx, inFolder(fn.Job.Output, p.name("part")), func(w io.Writer) (err error) {
			rows := show.Table{Writer: w}.Begin(stream.Names(), show.Names(columns(nil)))
			report, err = fn.Job.countRows(ctx, p, stream, func(block *tabular.Block) error {
				found, err := fn.answer(ctx, model, block)
				if err == nil {
					show.WriteBlock(rows, block.Cells, block.Complete, columns(found))
				}
				return err
			})
			if err != nil {
				return err
			}
			return rows.Flush()
		})
	})
	return report, err
}

// answer predicts a block, less the rows that the model refuses.
func (fn *predictFn) answer(ctx context.Context, model *ockham.Posterior, block *tabular.Block) (*ockham.Prediction, error) {
	predict := func(data ockham.Data) (*ockham.Prediction, error) {
		if data.X == nil {
			return nil, nil
		}
		return model.Predict(ctx, data.X, fn.options(data))
	}
	setAside(block, unusable(block.Data, obs.None))
	found, err := predict(block.Data)
	if err == nil {
		return found, nil
	}
	// A row's answer is its own, so asking singly finds those that overflow.
	faults := map[int]error{}
	for row := range rowCount(block.Data) {
		if _, err := predict(pick(block.Data, []int{row})); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			faults[row] = fmt.Errorf("taken alone, %w", err)
		}
	}
	setAside(block, faults)
	return predict(block.Data)
}

// checkEmpty refuses an output folder that an earlier run has used.
func (j Job) checkEmpty(ctx context.Context) error {
	for _, pattern := range []string{shards(j.Output, "part"), literal(j.successPath())} {
		if earlier, err := list(ctx, pattern); err != nil {
			return err
		} else if len(earlier) > 0 {
			return fmt.Errorf("%s is from an earlier run, and would be mixed with this one's; empty the folder, or give another", earlier[0])
		}
	}
	return nil
}

// successPath is the empty file by which other tools know a folder to be complete.
func (j Job) successPath() string { return inFolder(j.Output, "_SUCCESS") }

type finishFn struct{ Job Job }

func (fn *finishFn) ProcessElement(ctx context.Context, report Report) (err error) {
	defer markCause(&err)
	return fn.Job.conclude(ctx, report, fn.Job.successPath(), func(io.Writer) error { return nil })
}
