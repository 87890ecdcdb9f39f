package pipeline

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cli"
)

func ockhamPrints(t *testing.T, args ...string) string {
	var stdout, stderr strings.Builder
	if cli.Run(t.Context(), args, nil, &stdout, &stderr) != 0 {
		t.Fatal(stderr.String())
	}
	return stdout.String()
}

func TestPredictionsAreThoseOfOneProcess(t *testing.T) {
	folder, rows := t.TempDir(), records(2500, 1)
	rows[1700] = ",1,north,2\n"
	training, all := save(t, folder+"/training.csv", header, strings.Join(records(40, 2), "")), save(t, folder+"/all.csv", header, strings.Join(rows, ""))
	sharded(t, folder+"/new", rows, 3)
	for _, flags := range [][]string{{"--restarts=0"}, {"-y", "site", "--engine", "generative"}} {
		model, job := folder+"/model", newJob(t, 10_000)
		ockhamPrints(t, append([]string{"fit", training, "-o", model}, flags...)...)
		options := ockham.PredictOptions{Level: 0.8, Quantiles: []float64{0.3}, Above: new(0.0)}
		same, unanswered := []string{"predict", model, all, "--level=0.8", "--quantiles=0.3", "--above=0"}, int64(0)
		if flags[0] == "-y" {
			_, err := Predict(t.Context(), newJob(t, 1<<20), model, []string{all}, options)
			refused(t, err, "a classifier")
			options, same, unanswered = ockham.PredictOptions{}, same[:3], 1
		}
		var opened atomic.Int64
		stored := save(t, "store://models/model", string(must(os.ReadFile(model))))
		watchStore(t, func(string) error { opened.Add(1); return nil })
		report, err := Predict(t.Context(), job, stored, []string{folder + "/new/*"}, options)
		if err != nil {
			t.Fatal(err)
		}
		got, files := joined(shards(job.Output, "part"))
		if got != ockhamPrints(t, same...) || files <= 3 {
			t.Errorf("%v: %d files differ from the command's predictions", flags, files)
		}
		if _, err := os.Stat(job.successPath()); err != nil || report.Used != 2500-unanswered || report.Incomplete != unanswered {
			t.Errorf("got %+v, %v", report, err)
		}
		if opened.Load() != 2 {
			t.Errorf("the model was opened %d times, want once to check it and once by the worker", opened.Load())
		}
		_, err = Predict(t.Context(), job, model, []string{all}, ockham.PredictOptions{})
		refused(t, err, "from an earlier run")
	}
}

func TestPredictSetsAsideRowsThatOverflow(t *testing.T) {
	folder, model := t.TempDir(), line
	model.Transform = ockham.TransformLog
	if err := must(ockham.Fit(t.Context(), model, dataOf(t, header, strings.Join(records(40, 2), "")), ockham.Options{})).Save(folder + "/model"); err != nil {
		t.Fatal(err)
	}
	path, job := save(t, folder+"/new.csv", "a,b,site\n1,1,north\n,1,north\n1,1e9,north\n1,x,north\n2,1,south\n"), newJob(t, 1<<20)
	_, err := Predict(t.Context(), job, folder+"/model", []string{path}, ockham.PredictOptions{})
	refused(t, err, "2 of 5 rows are bad")
	refused(t, err, "line 4: taken alone")
	if _, err := os.Stat(job.successPath()); err == nil {
		t.Error("a failed job was marked a success")
	}
	got, _ := joined(shards(job.Output, "part"))
	if want := ockhamPrints(t, "predict", folder+"/model", save(t, path, "a,b,site\n1,1,north\n,1,north\n2,1,south\n")); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	_, err = Predict(t.Context(), newJob(t, 1<<20), path, []string{path}, ockham.PredictOptions{})
	refused(t, err, path+": ")
}
