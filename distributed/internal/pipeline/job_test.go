package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"strings"
	"testing"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// ownRunner sends the test's jobs to a new Prism, and returns the function that
// cancels them there and waits until they have stopped.
func ownRunner(t *testing.T) (cancel func()) {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	free.Close()
	client := must(prism.CreateJobServer(t.Context(), prism.Options{Port: free.Addr().(*net.TCPAddr).Port}))
	endpoint, environment := *jobopts.Endpoint, *jobopts.EnvironmentType
	t.Cleanup(func() { *jobopts.Endpoint, *jobopts.EnvironmentType = endpoint, environment })
	*jobopts.Endpoint, *jobopts.EnvironmentType = free.Addr().String(), "loopback"
	return func() {
		ctx := context.Background()
		for _, job := range must(client.GetJobs(ctx, &jobpb.GetJobsRequest{})).GetJobInfo() {
			must(client.Cancel(ctx, &jobpb.CancelJobRequest{JobId: job.GetJobId()}))
			messages := must(client.GetMessageStream(ctx, &jobpb.JobMessagesRequest{JobId: job.GetJobId()}))
			for err := error(nil); err == nil; {
				_, err = messages.Recv()
			}
		}
	}
}

// Each job is cancelled at the last moment, as it starts to write its result.
func TestACancelledJobFails(t *testing.T) {
	folder := "store://" + rand.Text()
	input := []string{save(t, folder+"/a.csv", header, strings.Join(records(30, 1), ""))}
	fit := func() (*Report, error) {
		job := Job{PartBytes: 1 << 20, Output: folder + "/model", ReportFolder: folder + "/report"}
		return Fit(t.Context(), job, input, line, tabular.Selection{}, Tuning{SampleRows: 50})
	}
	predict := func() (*Report, error) {
		job := Job{PartBytes: 1 << 20, Output: folder + "/out", ReportFolder: folder + "/report"}
		return Predict(t.Context(), job, folder+"/model", input, ockham.PredictOptions{})
	}
	must(fit()) // whose model and report must not pass for those of the next
	cancel := ownRunner(t)
	for result, run := range map[string]func() (*Report, error){"/model": fit, "/out/_SUCCESS": predict} {
		watchStore(t, func(name string) error {
			if name != folder+result {
				return nil
			}
			cancel()
			return errors.New("the worker was stopped")
		})
		_, err := run()
		refused(t, err, "cancelled")
	}
}

// The runner may be stopped between such a report and the failure that follows it.
func TestAReportOfTooManyBadRowsIsAFailure(t *testing.T) {
	job := newJob(t, 1<<20)
	save(t, job.reportPath(), `{"used": 9, "bad": 1}`)
	_, err := job.outcome(t.Context())
	refused(t, err, "1 of 10 rows are bad")
}
