package pipeline

import (
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/distributed/internal/prismtest"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func TestMain(m *testing.M) { os.Exit(prismtest.Main(m)) }

// must unwraps a result whose error would be a bug in the test's setting up.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const header = "a,b,site,y\n"

// records are rows of text under the header. One site has a line break in its name,
// after which the text looks like a row. If both lines did, the reader would refuse them.
func records(count int, seed uint64) []string {
	random, rows := rand.New(rand.NewPCG(seed, 0)), make([]string, count)
	for i := range rows {
		a, b, site := 4*random.Float64(), random.NormFloat64(), i%3
		y := 5 + math.Sin(a) + b/4 + float64(site) + 0.2*random.NormFloat64()
		rows[i] = fmt.Sprintf("%.4f,%.4f,%s,%.4f\n", a, b, []string{"north", "south", "\"far\n1,2,east\""}[site], y)
	}
	return rows
}

// save writes a file on any file system, packed if its name says so.
func save(t *testing.T, path string, text ...string) string {
	t.Helper()
	err := write(t.Context(), path, func(w io.Writer) error {
		if strings.HasSuffix(path, ".gz") {
			packed := gzip.NewWriter(w)
			defer packed.Close()
			w = packed
		}
		_, err := io.WriteString(w, strings.Join(text, ""))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func newJob(t *testing.T, partBytes int64) Job {
	folder := t.TempDir()
	return Job{PartBytes: partBytes, Output: filepath.Join(folder, "out[1]"), ReportFolder: filepath.Join(folder, "report[1]")}
}

func dataOf(t *testing.T, text ...string) ockham.Data {
	data, _, err := must(tabular.Read(t.Context(), strings.NewReader(strings.Join(text, "")), "all", tabular.Options{})).Data(tabular.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// fitted runs a fit that must succeed.
func fitted(t *testing.T, job Job, pattern string, model ockham.Model, tuning Tuning) (*ockham.Posterior, *Report) {
	t.Helper()
	report, err := Fit(t.Context(), job, []string{pattern}, model, tabular.Selection{}, tuning)
	if err != nil {
		t.Fatal(err)
	}
	return must(ockham.Load(t.Context(), job.Output, ockham.LoadOptions{})), report
}

// agree compares two models' evidence, and their predictions for a table's rows,
// to a relative 1e-8.
func agree(t *testing.T, got, want *ockham.Posterior, text string) {
	t.Helper()
	figures := func(p *ockham.Posterior) []float64 {
		stream := must(tabular.NewStream(t.Context(), strings.NewReader(text), "new", tabular.Options{}, tabular.Layout{Inputs: p.Inputs()}))
		found := must(p.Predict(t.Context(), must(stream.Next(100)).Data.X, ockham.PredictOptions{}))
		return append(append(found.Mean, found.LatentSD...), p.Summary().LogEvidence, float64(p.Summary().Rows))
	}
	a, b := figures(got), figures(want)
	for i := range b {
		if !(math.Abs(a[i]-b[i]) <= 1e-8*math.Abs(b[i])) {
			t.Fatalf("figure %d of %d is %.15g, want %.15g", i+1, len(b), a[i], b[i])
		}
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), causeOpens) {
		t.Errorf("got the error %v, want a plain one with %q", err, words)
	}
}

// joined is the text of the matching files, with only the first one's header.
func joined(pattern string) (text string, files int) {
	for i, path := range must(filepath.Glob(pattern)) {
		content := string(must(os.ReadFile(path)))
		if i > 0 {
			_, content, _ = strings.Cut(content, "\n")
		}
		text, files = text+content, i+1
	}
	return text, files
}
