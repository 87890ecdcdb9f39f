// Package pipeline fits, predicts and forecasts on Apache Beam.
//
// Only a forecast, which must bring each series together, sends rows through the runner.
// Otherwise the elements are parts of files, and a
// worker streams each part from its file system and emits something of fixed
// size: a sample, sums, or counts. So memory does not grow with the rows.
package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// Job is what fitting and predicting share. It reaches the workers as JSON.
type Job struct {
	Table tabular.Options
	// PartBytes is about how much of a file one task reads.
	PartBytes int64
	// MaxBad is the share of the rows that may be bad.
	MaxBad float64
	// Output is the model's file, or the predictions' folder.
	Output string
	// ReportFolder gets the bad rows and report.json.
	ReportFolder string
	// ID tells this run from others that a worker may serve. Fit and Predict set it.
	ID string
}

// start finds the input files, and clears away an earlier run's report.
func (j *Job) start(ctx context.Context, patterns []string) ([]file, error) {
	j.ID = rand.Text()
	files, err := findFiles(ctx, patterns)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(files, func(f file) bool { return sameFile(f.Path, j.Output) }) {
		return nil, fmt.Errorf("the output %s would overwrite an input; give it another name", j.Output)
	}
	return files, j.clearReport(ctx, files)
}

// A runner buries a worker's error in its own account of the stages. These
// marks let the command show the part that is meant for the user.
const (
	causeOpens  = "⟦"
	causeCloses = "⟧"
)

// markCause is deferred by every step that can fail.
func markCause(err *error) {
	if *err != nil {
		*err = fmt.Errorf("%s%w%s", causeOpens, *err, causeCloses)
	}
}

// run executes the pipeline on the runner that Beam's flags choose. The report
// is nil if the runner did not wait for the end.
func (j Job) run(ctx context.Context, p *beam.Pipeline) (*Report, error) {
	result, err := beamx.RunWithMetrics(ctx, p)
	if err == nil {
		// A dry run has no result, but Dataflow gives one for a template that it only stored.
		if *jobopts.Async || result == nil || flag.Lookup("template_location").Value.String() != "" {
			return nil, nil
		}
		return j.outcome(ctx)
	}
	_, rest, _ := strings.Cut(err.Error(), causeOpens)
	if cause, _, found := strings.Cut(rest, causeCloses); found {
		err = errors.New(cause)
	}
	return nil, err
}

// current is the one model that this process holds, for all its bundles.
var current struct {
	sync.Mutex
	job   string
	model *ockham.Posterior
}

// model calls load only the first time that a worker needs the job's model.
func (j Job) model(load func() (*ockham.Posterior, error)) (*ockham.Posterior, error) {
	current.Lock()
	defer current.Unlock()
	if current.model == nil || current.job != j.ID {
		model, err := load()
		if err != nil {
			return nil, err
		}
		current.job, current.model = j.ID, model
	}
	return current.model, nil
}
