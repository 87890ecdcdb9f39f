package pipeline

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/text/tabular"
	"github.com/ockham-gp/ockham/kernel"
)

// given has no value that a sample could change, so a fit of all the rows in one
// process is its reference.
func given(text string, engine ockham.Engine) ockham.Model {
	return ockham.Model{Kernel: must(kernel.Parse(text)), Noise: kernel.Fixed(0.3), Mean: ockham.MeanZero, Tune: ockham.TuneNone, Engine: engine}
}

var line = given("basis(linear, scale=3)", ockham.EngineWeights)

// sharded saves the rows in files of random lengths, the second packed.
func sharded(t *testing.T, folder string, rows []string, files int) (shards [][]string) {
	random := rand.New(rand.NewPCG(uint64(files), 0))
	for i := range files {
		count := len(rows)
		if i < files-1 {
			count = random.IntN(count / 2)
		}
		name := fmt.Sprintf("%s/%02d.csv", folder, i)
		if i == 1 {
			name += ".gz"
		}
		save(t, name, header, strings.Join(rows[:count], ""))
		shards, rows = append(shards, rows[:count]), rows[count:]
	}
	return shards
}

func TestAnyShardingEqualsOneProcess(t *testing.T) {
	rows := records(4000, 1)
	want := must(ockham.Fit(t.Context(), line, dataOf(t, header, strings.Join(rows, "")), ockham.Options{}))
	for _, c := range []struct {
		folder    string
		files     int
		partBytes int64
	}{{t.TempDir(), 1, 1 << 20}, {t.TempDir(), 1, 9000}, {t.TempDir(), 9, 20_000}, {"store://cannot-seek", 3, 1000}} {
		rand.New(rand.NewPCG(2, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		sharded(t, c.folder, rows, c.files)
		got, _ := fitted(t, newJob(t, c.partBytes), c.folder+"/*", line, Tuning{SampleRows: 50})
		agree(t, got, want, header+strings.Join(records(30, 3), ""))
	}
}

// The reference fits the same sample in this process, and then adds the rest.
func TestTunedFitEqualsOneProcess(t *testing.T) {
	tuning := Tuning{SampleRows: 150, Seed: 7, Restarts: -1}
	for files, model := range map[int]ockham.Model{
		1: {Kernel: must(kernel.Parse("rbf")), Engine: ockham.Sparse(40)},
		4: {Kernel: must(kernel.Parse("matern32")), Engine: ockham.Sparse(25), Mean: ockham.MeanLinear, Transform: ockham.TransformLog},
		3: {Basis: must(basis.Parse("polynomial(degree=2)")), Prior: basis.ARD(), Noise: kernel.Start(1)},
	} {
		folder := t.TempDir()
		var all []row
		for file, shard := range sharded(t, folder, records(3000, 4), files) {
			line := int64(2)
			for _, text := range shard {
				all = append(all, row{Priority: priority(tuning.Seed, int64(file), line), File: int64(file), Line: line, Cells: []string{text}})
				line += int64(strings.Count(text, "\n"))
			}
		}
		read := func(rows []row) ockham.Data {
			text := []string{header}
			for _, r := range slices.SortedFunc(slices.Values(rows), byPlace) {
				text = append(text, r.Cells[0])
			}
			return dataOf(t, text...)
		}
		slices.SortFunc(all, byPriority)
		tuned := must(ockham.Fit(t.Context(), model, read(all[:tuning.SampleRows]), ockham.Options{Seed: tuning.Seed, Restarts: tuning.Restarts}))
		want := must(tuned.Update(t.Context(), read(all[tuning.SampleRows:])))
		got, _ := fitted(t, newJob(t, 15_000), folder+"/*", model, tuning)
		agree(t, got, want, header+strings.Join(records(30, 3), ""))
	}
}

func TestPrioritiesAreEven(t *testing.T) {
	const files, lines, bins = 10, 20_000, 10
	counts := map[[2]int64]float64{}
	for file := range int64(files) {
		for line := range int64(lines) {
			if priority(0, file, line) < math.MaxInt64/10 {
				counts[[2]int64{file, line * bins / lines}]++
			}
		}
	}
	var chiSquare float64 // about 90 ± 13, for 100 binomial counts at a tenth
	for _, count := range counts {
		chiSquare += (count - 200) * (count - 200) / 200
	}
	if len(counts) != files*bins || chiSquare < 45 || chiSquare > 140 || priority(0, 1, 2) == priority(1, 1, 2) {
		t.Errorf("χ² is %g over %d bins", chiSquare, len(counts))
	}
}

func TestLevelsAndDatesThatTheSampleMissed(t *testing.T) {
	var plain, reversed []string
	for i := range 2000 {
		day, site := time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), []string{"north", "south"}[i%2]
		if i%700 == 650 {
			site = fmt.Sprint("rare", i)
		}
		y := math.Sin(float64(i)/300) + float64(len(site))
		plain, reversed = append(plain, fmt.Sprintf("%s,%s,%.4f\n", day, site, y)), append(reversed, fmt.Sprintf("%.4f;%s;%s\n", y, site, day))
	}
	folder, names := t.TempDir(), "day,site,y\n"
	save(t, folder+"/a.csv", names, strings.Join(plain[:1000], ""))
	save(t, folder+"/b.csv", "y;site;day\n", strings.Join(reversed[1000:], ""))
	save(t, folder+"/empty.csv")
	save(t, folder+"/header.csv", names)
	// A slope about one day of the calendar is the same model from any origin.
	at := func(p *ockham.Posterior) ockham.Model {
		day := p.Inputs()[0].Calendar.Years(time.Date(2022, 1, 1, 0, 0, 0, 0, time.UTC))
		return given(fmt.Sprintf("basis(linear(on=[site]), scale=3) + linear(on=[day], offset=0, scale=1, center=fixed(%v))", day), ockham.EngineWeights)
	}
	all, tuning := dataOf(t, names, strings.Join(plain, "")), Tuning{SampleRows: 40}
	first, _ := fitted(t, newJob(t, 8000), folder+"/*", line, tuning)
	if origin := first.Inputs()[0].Calendar.Origin; !origin.After(all.Inputs[0].Calendar.Origin) {
		t.Fatalf("the sample has the first day, %v, so this test shows nothing", origin)
	}
	got, _ := fitted(t, newJob(t, 8000), folder+"/*", at(first), tuning)
	want := must(ockham.Fit(t.Context(), at(must(ockham.Fit(t.Context(), line, all, ockham.Options{}))), all, ockham.Options{}))
	agree(t, got, want, names+plain[0]+plain[650]+plain[1350]+plain[1999]+"2030-01-01,new,0\n")
}

func TestEveryPassReadsDatesAsTheSampleDid(t *testing.T) {
	text := "date,time,site,y\n"
	for i := range 200 {
		site := "north"
		if i == 150 {
			site = "rare"
		}
		text += fmt.Sprintf("202401%02d,%02d:30,%s,%d\n", 1+i/20, i%20, site, i%7)
	}
	got, report := fitted(t, newJob(t, 1<<20), save(t, t.TempDir()+"/a.csv", text), line, Tuning{SampleRows: 20})
	if inputs := got.Inputs(); report.Used != 200 || inputs[0].Calendar.Precision != "second" || len(inputs[1].Levels) != 2 {
		t.Errorf("got %+v from %d rows", inputs, report.Used)
	}
}

func TestBadRowsAreSetAside(t *testing.T) {
	good, model := records(1500, 5), line
	model.Transform = ockham.TransformLog
	text, wantLines := header, []string{"line"}
	bad := []string{"1,oops,north,2\n", "1,2\n", "1,2,\"north,3\n", "1,2,south,-3\n", "1,1e70,south,3\n", "1,2,nowhere,3,4\n"}
	for i, record := range good {
		if i%250 == 0 {
			wantLines, text = append(wantLines, fmt.Sprint(strings.Count(text, "\n")+2)), text+"1,,north,2\n"+bad[i/250]
		}
		text += record
	}
	path, job := save(t, t.TempDir()+"/a.csv", text), newJob(t, 7000)
	job.MaxBad = 5.9 / 1512
	_, err := Fit(t.Context(), job, []string{path}, model, tabular.Selection{}, Tuning{SampleRows: 2000})
	refused(t, err, "6 of 1512 rows are bad")
	if _, err := os.Stat(job.Output); err == nil {
		t.Error("a failed job left a model")
	}

	job.MaxBad, job.PartBytes = 6.1/1512, 20_000 // the first run's files must not stay
	got, report := fitted(t, job, path, model, Tuning{SampleRows: 2000})
	agree(t, got, must(ockham.Fit(t.Context(), model, dataOf(t, header, strings.Join(good, "")), ockham.Options{})), header+good[0]+good[2])
	if report.Used != 1500 || report.Incomplete != 6 || report.Bad != 6 || report.FirstBad.Line != 3 {
		t.Errorf("got the report %+v", report)
	}
	aside, _ := joined(shards(job.ReportFolder, "bad"))
	var lines []string
	for i, cells := range must(csv.NewReader(strings.NewReader(aside)).ReadAll()) {
		if lines = append(lines, cells[1]); i > 0 && cells[0] != path {
			t.Errorf("a bad row is said to be in %s", cells[0])
		}
	}
	if !slices.Equal(lines, wantLines) {
		t.Errorf("got bad rows on lines %v, want %v", lines, wantLines)
	}
}

func TestFitRefusals(t *testing.T) {
	folder := t.TempDir()
	first := save(t, folder+"/a.csv", header, strings.Join(records(20, 6), ""))
	for words, patterns := range map[string][]string{
		"no file matches":      {folder + "/z*"},
		"is a folder":          {folder},
		"no known file system": {"nowhere://a.csv"},
		"is empty":             {save(t, folder+"/empty.csv")},
		`has no column "a"`:    {first, save(t, folder+"/headless.csv", "1,2,north,3\n4,5,south,6\n")},
		"only regression":      {save(t, folder+"/classes.csv", "x,kind\n1,cat\n2,dog\n")},
	} {
		_, err := Fit(t.Context(), newJob(t, 1<<20), patterns, line, tabular.Selection{}, Tuning{SampleRows: 50})
		refused(t, err, words)
	}
	job := newJob(t, 1<<20)
	job.Output = first
	_, err := Fit(t.Context(), job, []string{first}, line, tabular.Selection{}, Tuning{SampleRows: 50})
	refused(t, err, "overwrite an input")
}

// skewed has a log-normal target, a gap in every fifth row, and some slips.
func skewed(count int, seed uint64, slips bool) (rows []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range count {
		a, b := 4*random.Float64(), random.NormFloat64()
		cells := []string{fmt.Sprint(a), fmt.Sprint(b), []string{"north", "south", "NA"}[i%3], fmt.Sprint(math.Exp(math.Sin(a) + b/2 + float64(i%3)/2 + 0.1*random.NormFloat64()))}
		if gap := random.IntN(15); gap < 3 {
			cells[gap] = ""
		}
		if slips && i%500 == 499 {
			cells[3] = "1e7"
		}
		rows = append(rows, strings.Join(cells, ",")+"\n")
	}
	return rows
}

func TestTheAutomaticModelUsesEveryRow(t *testing.T) {
	rows := skewed(1500, 1, true)
	read := func(rows []string, layout tabular.Layout) ockham.Data {
		return must(must(tabular.NewStream(t.Context(), strings.NewReader(header+strings.Join(rows, "")), "rows", tabular.Options{}, layout)).Next(len(rows))).Data
	}
	path, tuning := save(t, t.TempDir()+"/all.csv", header, strings.Join(rows, "")), Tuning{SampleRows: 300}
	got, report := fitted(t, newJob(t, 9000), path, ockham.Model{}, tuning)
	if s := got.Summary(); s.Rows != len(rows) || report.Incomplete != 0 || s.Transform != ockham.TransformLog || !slices.Contains(got.Inputs()[2].Levels, "NA") {
		t.Fatalf("got %+v and %+v", report, s)
	}
	whole, _ := fitted(t, newJob(t, 1<<20), path, ockham.Model{}, tuning)
	agree(t, got, whole, header+strings.Join(records(30, 3), ""))

	layout := tabular.Layout{Inputs: got.Inputs(), Target: "y", Gaps: true}
	alone, unseen := must(ockham.Fit(t.Context(), ockham.Model{}, read(rows, layout), ockham.Options{})), read(skewed(1000, 2, false), layout)
	if a, b := must(got.Score(t.Context(), unseen)), must(alone.Score(t.Context(), unseen)); a.NLPD > b.NLPD+0.1 || a.Coverage95 < 0.92 {
		t.Errorf("it scores %+v, and a fit in one process %+v", a.RegressionScores, b.RegressionScores)
	}
}
