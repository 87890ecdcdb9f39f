package pipeline

import (
	"crypto/rand"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// everywhere runs a test in an empty folder on the disk, and in an empty bucket.
func everywhere(t *testing.T, test func(t *testing.T, folder string)) {
	t.Run("local", func(t *testing.T) { test(t, t.TempDir()) })
	t.Run("store", func(t *testing.T) { test(t, "store://"+rand.Text()) })
}

func contents(t *testing.T, path string) (text string, err error) {
	err = Read(t.Context(), path, func(r io.Reader) error {
		all, err := io.ReadAll(r)
		text = string(all)
		return err
	})
	return text, err
}

func TestNamesAndPatterns(t *testing.T) {
	everywhere(t, func(t *testing.T, folder string) {
		names := []string{"100%.csv", "a%20b.csv", "a b.csv", "n#1.csv", "n#2.csv", "why?.csv", "whyy.csv", "open[.csv", `back\slash.csv`,
			"s[1].csv", "s1.csv", "s2.csv", "s12.csv", "run[1]/a.csv", "run1/a.csv", "run2/a.csv", "run12/a.csv", "été.csv"}
		cases := map[string][]string{
			"s?.csv":       {"s1.csv", "s2.csv"},
			"s[2-9].csv":   {"s2.csv"},
			"n#*":          {"n#1.csv", "n#2.csv"},
			"run[1]/*.csv": {"run[1]/a.csv"},
			"run[12]/*":    {"run1/a.csv", "run2/a.csv"},
		}
		for _, name := range names {
			save(t, folder+"/"+name, name)
			cases[name] = []string{name}
		}
		for pattern, want := range cases {
			files, err := findFiles(t.Context(), []string{folder + "/" + pattern})
			var got []string
			for _, f := range files {
				got = append(got, must(contents(t, f.Path)))
			}
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s gave the files %q, %v, want %q", pattern, got, err, want)
			}
		}
	})
}

func TestNothingOfAnEarlierRunSurvives(t *testing.T) {
	everywhere(t, func(t *testing.T, root string) {
		for _, name := range []string{"plain", `50% #1 [a]*?\`} {
			folder, rows := root+"/"+name, header+strings.Join(records(30, 1), "")
			job := Job{PartBytes: 1 << 20, MaxBad: 0.5, Output: folder + "/model", ReportFolder: folder + "/report"}
			input, bad := save(t, root+"/a.csv", rows, "1,2\n"), folder+"/report/bad-000000-000000.csv"
			others := []string{save(t, folder+"/report/bad-apples.csv", "mine"), save(t, folder+"2/report/bad-000000-000000.csv", "mine")}
			for _, wantBad := range []int64{1, 0} {
				report, err := Fit(t.Context(), job, []string{input}, line, tabular.Selection{}, Tuning{SampleRows: 50})
				if _, absent := contents(t, bad); err != nil || report.Bad != wantBad || (absent == nil) != (wantBad > 0) {
					t.Fatalf("in %s with %d bad rows: got %+v, %v, and for their file %v", name, wantBad, report, err, absent)
				}
				save(t, input, rows)
			}
			for _, path := range others {
				if _, err := contents(t, path); err != nil {
					t.Errorf("a file that is not the job's was removed: %v", err)
				}
			}

			model := job.Output
			job.Output = folder + "/out"
			stale := save(t, job.Output+"/part-000007-000000.csv", "of a job that failed, so with no _SUCCESS")
			_, err := Predict(t.Context(), job, model, []string{input}, ockham.PredictOptions{})
			refused(t, err, stale+" is from an earlier run")
		}
	})
}
