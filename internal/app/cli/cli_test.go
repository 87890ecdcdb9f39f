package cli

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// session runs the command in a folder of its own.
type session struct{ *testing.T }

func newSession(t *testing.T, files map[string]string) session {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return session{t}
}

// run splits the line at spaces, so its expressions must have none.
func (s session) run(stdin, line string) (status int, stdout, stderr string) {
	var out, problems strings.Builder
	status = Run(s.Context(), strings.Fields(line), strings.NewReader(stdin), &out, &problems)
	return status, out.String(), problems.String()
}

func (s session) text(line string) string {
	s.Helper()
	status, stdout, stderr := s.run("", line)
	if status != 0 {
		s.Fatalf("%s exited %d: %s", line, status, stderr)
	}
	return stdout
}

func (s session) csv(line string) [][]string {
	s.Helper()
	rows, err := csv.NewReader(strings.NewReader(s.text(line))).ReadAll()
	if err != nil {
		s.Fatal(err)
	}
	return rows
}

func (s session) json(line string) (object map[string]any) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.text(line+" --json")), &object); err != nil {
		s.Fatal(err)
	}
	return object
}

func (s session) near(got any, want float64) {
	s.Helper()
	if text, ok := got.(string); ok {
		got, _ = strconv.ParseFloat(text, 64)
	}
	if v, ok := got.(float64); !ok || !(math.Abs(v-want) < 1e-9) {
		s.Errorf("got %v, want %v", got, want)
	}
}

// One observation of 2, with unit scale and noise, has the posterior N(1, ½).
const (
	onePoint = "a,b,y\n0,0,2\n"
	fitUnit  = "fit one.csv --kernel rbf(length=1,scale=1) --noise 1 --mean zero --tune none -o m"
)

func TestFitShowPredictScore(t *testing.T) {
	s := newSession(t, map[string]string{"one.csv": onePoint, "new.csv": "mean,B,a\n=1+1,0,0\nx,,0\n"})
	summary := s.json(fitUnit)
	s.near(summary["log_evidence"], -1-math.Log(4*math.Pi)/2)
	for _, field := range strings.Fields("rows engine kernel noise evidence_kind parameters weights converged warnings") {
		if summary[field] == nil {
			t.Errorf("the summary has no %s", field)
		}
	}
	if s.text("show m --json") != s.text(fitUnit+" --json") {
		t.Error("show differs from fit")
	}
	rows := s.csv("predict m new.csv --level 50%")
	if want := strings.Fields("mean_input B a mean sd lower upper latent_sd median"); !slices.Equal(rows[0], want) || len(rows) != 3 {
		t.Fatalf("got %q, want two rows under %q", rows, want)
	}
	for i, want := range []float64{1, math.Sqrt(1.5), 1 - 0.6744897501960817*math.Sqrt(1.5), 1 + 0.6744897501960817*math.Sqrt(1.5), math.Sqrt(0.5)} {
		s.near(rows[1][3+i], want)
	}
	if strings.HasPrefix(rows[1][0], "=") || rows[2][3] != "" {
		t.Errorf("want no formula, and no prediction for a missing input; got %q", rows[1:])
	}
	s.near(s.json("predict m new.csv")["rows"].([]any)[0].(map[string]any)["mean"], 1)
	s.near(s.json("score m one.csv")["nlpd"], (1/1.5+math.Log(3*math.Pi))/2)
	s.near(s.json("update m one.csv -o m")["rows"], 2)
	s.near(s.csv("predict m new.csv --slopes")[1][3], 4.0/3)
}

func TestPredictionStreamsInOrder(t *testing.T) {
	var many strings.Builder
	many.WriteString("b,a\n")
	for i := range 2*blockRows + 1 {
		many.WriteString("0," + strconv.Itoa(i%3) + "\n")
	}
	s := newSession(t, map[string]string{"one.csv": onePoint})
	s.text(fitUnit)
	if status, _, stderr := s.run(many.String(), "predict m - -o out.csv"); status != 0 {
		t.Fatal(stderr)
	}
	text, _ := os.ReadFile("out.csv")
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if len(lines) != 2*blockRows+2 {
		t.Fatalf("got %d lines", len(lines))
	}
	for i, line := range lines[1:] {
		s.near(strings.Split(line, ",")[2], math.Exp(-float64(i%3*(i%3))/2))
	}
}

func TestSeriesCommands(t *testing.T) {
	series := "region,month,sales\n"
	for i := range 36 {
		series += "north," + time.Date(2020, time.Month(i+1), 1, 0, 0, 0, 0, time.UTC).Format("2006-01") + "," + strconv.Itoa(100+i%12*(i%12)) + "\n"
	}
	s := newSession(t, map[string]string{"s.csv": series})
	rows := s.csv("forecast s.csv --horizon 3 --kernel periodic(period=fixed(1y)) --save m")
	if mean, _ := strconv.ParseFloat(rows[3][1], 64); rows[0][0] != "month" || rows[3][0] != "2023-03" || math.Abs(mean-104) > 0.5 {
		t.Errorf("got %q", rows)
	}
	if again := s.csv("forecast m --horizon 3"); !slices.EqualFunc(again, rows, slices.Equal) {
		t.Errorf("the saved model forecasts %q", again)
	}
	s.near(s.json("cv s.csv --backtest --horizon 4 --folds 2 --season 12 --kernel rbf")["baseline"].(map[string]any)["rmse"], 0)
	candidates := s.json("compare s.csv -x month --kernel rbf --kernel periodic(period=fixed(1y))")["candidates"].([]any)
	s.near(candidates[1].(map[string]any)["probability"], 1)
	if grid := s.csv("surface m periodic.length=0.1:2 noise"); len(grid) != 1+41*41 || grid[0][2] != "log_evidence" {
		t.Errorf("the surface has %d rows under %q", len(grid), grid[0])
	}
}

func TestSample(t *testing.T) {
	s := newSession(t, map[string]string{"d.csv": "x,y\n0,3\n1,5\n"})
	s.text("fit d.csv --kernel matern12(length=1,scale=1) --noise 0 -o m")
	rows := s.csv("sample m --points 3 --count 2")
	if value, _ := strconv.ParseFloat(rows[3][2], 64); math.Abs(value-5) > 1e-3 || rows[2][0] != "0.5" || rows[2][1] == rows[2][2] {
		t.Errorf("got %q", rows)
	}
	const prior = "sample --kernel rbf(length=1) --from 0,0 --to 1,2 --points 2 --count 1"
	first := s.text(prior)
	if rows := s.csv(prior); len(rows) != 5 || rows[2][1] != "2" || s.text(prior) != first || s.text(prior+" --seed 1") == first {
		t.Errorf("got %q, or draws that do not follow from the seed", rows)
	}
}

func TestRefusals(t *testing.T) {
	s := newSession(t, map[string]string{"one.csv": onePoint, "inf.csv": "x,y\n1,2\n2,inf\n", "other.csv": "a,c\n1,2\n"})
	s.text(fitUnit)
	for line, want := range map[string]struct {
		status int
		words  string
	}{
		"fti":                                {2, "fit"},
		"fit":                                {2, "DATA is missing"},
		"fit one.csv -o out --kernl rbf":     {2, `did you mean "--kernel"?`},
		"fit one.csv -o out --kernel rbf(":   {2, "--kernel: at the end"},
		"fit one.csv -o out --tune evidense": {2, `did you mean "evidence"?`},
		"fit one.csv -o out --holdout 15":    {2, "% sign"},
		"fit one.csv -o one.csv":             {2, "overwrite an input"},
		"fit m -o out":                       {2, "is a model"},
		"forecast one.csv":                   {2, "--horizon 12"},
		"forecast m --horizon 1 --noise 1":   {2, "--noise has no effect"},
		"fit absent.csv -o out":              {1, "cannot read absent.csv"},
		"fit one.csv -o absent/out":          {1, "cannot write absent/out"},
		"fit one.csv -o out -y yy":           {1, "a, b, y"},
		"fit inf.csv -o out":                 {1, "line 3"},
		"predict one.csv m -o out":           {1, "not an Ockham model"},
		"predict m other.csv -o out":         {1, `"b"`},
	} {
		status, stdout, stderr := s.run("", line)
		if _, err := os.Stat("out"); status != want.status || !strings.Contains(stderr, want.words) || stdout != "" || err == nil {
			t.Errorf("%s exited %d with %q, want %d with %q and no output", line, status, stderr, want.status, want.words)
		}
	}
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	s := newSession(t, map[string]string{"d.csv": "x,y\n1,a\x1b[2J\n2,a\x1b[2J\n8,b\n9,b\n"})
	for _, line := range []string{"fit d.csv", "fit \x1b[2J.csv"} {
		if _, stdout, stderr := s.run("", line); strings.Contains(stdout+stderr, "\x1b") || !strings.Contains(stdout+stderr, `[2J`) {
			t.Errorf("got %q and %q", stdout, stderr)
		}
	}
}

// stalled interrupts the command once its input has run dry, and then hangs.
type stalled struct {
	interrupt func()
	release   chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.interrupt()
	<-s.release
	return 0, io.EOF
}

func TestAnInterruptLeavesNoFile(t *testing.T) {
	s := newSession(t, map[string]string{"one.csv": onePoint})
	s.text(fitUnit)
	for _, line := range []string{"predict m - -o out", "fit - -o out"} {
		ctx, interrupt := context.WithCancel(t.Context())
		hang := stalled{interrupt, make(chan struct{})}
		stdin := io.MultiReader(strings.NewReader("a,b\n"+strings.Repeat("1,2\n", 100_000)), hang)
		status := Run(ctx, strings.Fields(line), stdin, io.Discard, io.Discard)
		files, _ := filepath.Glob("*")
		if close(hang.release); status != 130 || !slices.Equal(files, []string{"m", "one.csv"}) {
			t.Errorf("%s exited %d and left %q", line, status, files)
		}
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	s := newSession(t, nil)
	for _, command := range (&app{}).rootCommand().Commands() {
		if name := command.Name(); !strings.Contains(s.text(name+" --help"), "Examples:\n  ockham "+name) {
			t.Errorf("the help of %s has no example", name)
		}
	}
	for line, want := range map[string]string{"--version": "ockham version", "completion bash": "__ockham", "__complete fit --kernel mat": "matern52"} {
		if got := s.text(line); !strings.Contains(got, want) {
			t.Errorf("%s printed %.80q, without %q", line, got, want)
		}
	}
}
