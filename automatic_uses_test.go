package ockham_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"html"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
)

// generated is a kind of table that brings out one of the automatic model's choices.
type generated struct {
	rows, levels int
	// target takes a and b from 0 to 4, and a level. It may change them.
	target func(x []float64, random *rand.Rand) float64
	chose  func(p *model.Posterior, best *model.Member) bool
}

func (g generated) table(rows int, seed uint64) ockham.Data {
	random := rand.New(rand.NewPCG(seed, 7))
	data := ockham.Data{Y: make([]float64, rows), Inputs: []dataset.Column{{Name: "a"}, {Name: "b"}, {Name: "site"}}}
	for level := range g.levels {
		data.Inputs[2].Levels = append(data.Inputs[2].Levels, "s"+strconv.Itoa(level))
	}
	x := mat.NewDense(rows, 3, nil)
	for i := range rows {
		x.SetRow(i, []float64{4 * random.Float64(), 4 * random.Float64(), float64(random.IntN(g.levels))})
		data.Y[i] = g.target(x.RawRowView(i), random)
	}
	data.X = x
	return data
}

func smooth(x []float64) float64 { return math.Sin(1.5*x[0]) + x[1]/2 + math.Sin(7*x[2])/2 - 1 }

var automaticChoices = map[string]generated{
	"gaps": {160, 3, func(x []float64, r *rand.Rand) float64 {
		y := smooth(x) + 0.1*r.NormFloat64()
		if d := r.IntN(12); d < len(x) {
			x[d] = math.NaN()
		}
		return y
	}, func(_ *model.Posterior, m *model.Member) bool {
		return m.Encoding[0].Flagged && m.Encoding[0].Hidden > 0
	}},
	"a warp": {120, 3, func(x []float64, r *rand.Rand) float64 {
		y := smooth(x) + 0.1*r.NormFloat64()
		x[0] = math.Exp(2 * x[0])
		return y
	}, func(_ *model.Posterior, m *model.Member) bool { return m.Encoding.Warps() }},
	"a logarithm": {120, 3, func(x []float64, r *rand.Rand) float64 {
		return math.Exp(smooth(x) + 0.2*r.NormFloat64())
	}, func(_ *model.Posterior, m *model.Member) bool { return m.Transform.Multiplies }},
	"a root": {200, 3, func(x []float64, r *rand.Rand) float64 {
		return math.Pow(smooth(x)+2.8+0.15*r.NormFloat64(), 2)
	}, func(_ *model.Posterior, m *model.Member) bool { return m.Transform.Name == obs.Root.Name }},
	"limits": {160, 3, func(x []float64, r *rand.Rand) float64 {
		return min(max(smooth(x)+0.2*r.NormFloat64(), -1), 0.6)
	}, func(_ *model.Posterior, m *model.Member) bool {
		return m.Limits != nil && m.Limits.Low == -1 && m.Limits.High == 0.6
	}},
	"heavy tails": {240, 3, func(x []float64, r *rand.Rand) float64 {
		return smooth(x) + 0.1*obs.Student{}.With([]float64{1, 2.5}).(obs.Numeric).Draw(0, r)
	}, func(_ *model.Posterior, m *model.Member) bool {
		return m.Likelihood.Traits().Name == string(ockham.Student)
	}},
	"varying noise": {200, 3, func(x []float64, r *rand.Rand) float64 {
		return smooth(x) + 0.02*math.Exp(0.8*x[1])*r.NormFloat64()
	}, func(_ *model.Posterior, m *model.Member) bool { return m.LogNoise != nil }},
	"a line, curves and levels": {150, 12, func(x []float64, r *rand.Rand) float64 {
		return smooth(x) + 0.1*r.NormFloat64()
	}, func(_ *model.Posterior, m *model.Member) bool { return len(m.Kernel.Terms) > 2 }},
	"few rows": {24, 2, func(x []float64, r *rand.Rand) float64 {
		return smooth(x) + 0.2*r.NormFloat64()
	}, func(p *model.Posterior, _ *model.Member) bool { return len(p.Members) > 10 }},
	"a rough surface": {300, 1, func(x []float64, r *rand.Rand) float64 {
		var y float64 // a Weierstrass function along the diagonal
		for k := 1.0; k < 200; k *= 1.7 {
			y += math.Sin(k*(x[0]+x[1]/20)+k) / math.Sqrt(k)
		}
		return y + 0.01*r.NormFloat64()
	}, func(_ *model.Posterior, m *model.Member) bool { return m.Kernel.Has("matern12") }},
	"crowded levels": {4200, 600, func(x []float64, r *rand.Rand) float64 {
		return smooth(x) + 0.3*r.NormFloat64()
	}, func(_ *model.Posterior, m *model.Member) bool { return m.Effects != nil }},
}

// trial is an automatic model, with rows that it has not seen and its predictions of them.
type trial struct {
	generated
	*ockham.Posterior
	best         *model.Member
	data, unseen ockham.Data
	x            *mat.Dense // a few of the unseen rows
	at           *ockham.Prediction
}

func TestEveryUseOfEveryAutomaticChoice(t *testing.T) {
	for name, g := range automaticChoices {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := trial{generated: g, data: g.table(g.rows, 1), unseen: g.table(600, 2), x: g.table(24, 3).X.(*mat.Dense)}
			c.Posterior = fitted(t, ockham.Model{}, c.data)
			if c.best, c.at = model.Of(c.Posterior).Best(), predicted(t, c.Posterior, c.x); !g.chose(model.Of(c.Posterior), c.best) {
				t.Fatalf("the table does not bring out its choice: %q, %s", c.Summary().Choices, c.Summary().Kernel)
			}
			t.Run("saving", c.checkSaving)
			t.Run("slopes", c.checkSlopes)
			t.Run("components", c.checkComponents)
			t.Run("draws", c.checkDraws)
			t.Run("update", c.checkUpdate)
			t.Run("scores", c.checkScores)
			t.Run("pictures", c.checkPictures)
		})
	}
}

func (c trial) checkSaving(t *testing.T) {
	loaded := reloaded(t, c.Posterior)
	again := predicted(t, loaded, c.x)
	near(t, "loaded", slices.Concat(again.Mean, again.SD, again.Lower, again.Upper), slices.Concat(c.at.Mean, c.at.SD, c.at.Lower, c.at.Upper), 1e-12)
	if !slices.Equal(loaded.Summary().Choices, c.Summary().Choices) {
		t.Errorf("the loaded model chose %q", loaded.Summary().Choices)
	}
	for i, mean := range c.at.Mean {
		one := must(loaded.PredictOne(c.x.RawRowView(i)))
		near(t, "one row", []float64{one.Mean, one.SD, one.Lower, one.Upper, one.Median}, []float64{mean, c.at.SD[i], c.at.Lower[i], c.at.Upper[i], c.at.Median[i]}, 1e-9)
	}
}

// checkSlopes compares them with differences of the mean, and their spread with that of draws.
func (c trial) checkSlopes(t *testing.T) {
	slopes := must(c.Slopes(t.Context(), c.x))
	for d := range 2 {
		step := 1e-4
		if c.best.Kernel.Has("matern12") {
			step = 0.2 * stat.PopStdDev(mat.Col(nil, d, c.data.X), nil)
		}
		shifted := func(x mat.Matrix, by float64) *mat.Dense {
			moved := mat.DenseCopyOf(x)
			moved.Apply(func(_, j int, v float64) float64 { return v + by*map[int]float64{d: 1}[j] }, x)
			return moved
		}
		want := predicted(t, c.Posterior, shifted(c.x, step)).LatentMean
		floats.Sub(want, predicted(t, c.Posterior, shifted(c.x, -step)).LatentMean)
		floats.Scale(0.5/step, want)
		near(t, "slope", mat.Col(nil, d, slopes.Mean), want, 1e-4)
		for i := range 4 {
			var pair mat.Dense
			row := c.x.Slice(i, i+1, 0, 3)
			if step = max(step, 0.005); floats.HasNaN(c.x.RawRowView(i)) || c.best.Encoding.Warps() {
				continue // draws at two rows do not share what their gaps hide
			}
			pair.Stack(shifted(row, -step), shifted(row, step))
			draws := must(c.Draw(t.Context(), &pair, ockham.DrawOptions{Count: 20000}))
			rises := mat.Col(nil, 1, draws)
			floats.Sub(rises, mat.Col(nil, 0, draws))
			if got, want := slopes.SD.At(i, d), stat.StdDev(rises, nil)/(2*step); math.Abs(got-want) > 0.06*want+0.005 {
				t.Errorf("slope %d of row %d has an sd of %g, and that of draws is %g", d, i, got, want)
			}
		}
	}
}

func (c trial) checkComponents(t *testing.T) {
	sum, want, shares := make([]float64, len(c.at.Mean)), make([]float64, len(c.at.Mean)), 0.0
	for _, part := range must(c.Components(t.Context(), c.x)) {
		floats.Add(sum, part.Mean)
		shares += part.Share
	}
	rows := must(model.Of(c.Posterior).Data.Like(c.table(len(sum), 3)))
	for _, m := range model.Of(c.Posterior).Members {
		for i, row := range m.Foresee(t.Context(), rows) {
			want[i] += m.Weight * row.Function.Mean
		}
	}
	if near(t, "the sum of the parts", sum, want, 1e-6); shares < 0.7 || shares > 1 {
		t.Errorf("the parts have %g of the variance", shares)
	}
}

func (c trial) checkDraws(t *testing.T) {
	const count = 20000
	draws, joint := must(c.Draw(t.Context(), c.x, ockham.DrawOptions{Count: count})), must(c.Joint(t.Context(), c.x))
	var found mat.SymDense
	stat.CovarianceMatrix(&found, draws, nil)
	near(t, "the joint mean", joint.Mean(), c.at.LatentMean, 1e-6)
	covariance, sd := joint.Covariance(), c.at.LatentSD
	for i, mean := range c.at.LatentMean {
		drawn, spread := stat.MeanStdDev(mat.Col(nil, i, draws), nil)
		if math.Abs(drawn-mean) > 0.04*sd[i]+1e-4 || math.Abs(spread-sd[i]) > 0.04*sd[i]+1e-3 {
			t.Errorf("row %d is drawn as %g ± %g, and predicted as %g ± %g", i, drawn, spread, mean, sd[i])
		}
		near(t, "the joint sd", []float64{math.Sqrt(covariance.At(i, i))}, sd[i:i+1], 1e-5)
		for j := range i {
			if got, want := covariance.At(i, j), found.At(i, j); math.Abs(got-want) > 0.05*sd[i]*sd[j]+2e-5 {
				t.Errorf("rows %d and %d have a covariance of %g, and %g in draws", i, j, got, want)
			}
		}
	}
}

// isLarge says that the table takes too long to be fitted or drawn many times.
func (g generated) isLarge() bool { return g.rows > 1000 }

// checkUpdate adds about as many rows again, one of them a slip.
func (c trial) checkUpdate(t *testing.T) {
	more, all := c.table(min(c.rows, 1500), 4), c.data
	var x mat.Dense
	x.Stack(c.data.X, more.X)
	all.X, all.Y = &x, slices.Concat(c.data.Y, more.Y)
	more.Y[5] = 1e4
	updated := must(reloaded(t, c.Posterior).Update(t.Context(), more))
	if got := updated.Summary().Warnings; !warns(got, "10000") {
		t.Errorf("the update warns %q", got)
	}
	near(t, "loaded", predicted(t, reloaded(t, updated), c.x).Mean, predicted(t, updated, c.x).Mean, 1e-8)
	rival, slack := c.Posterior, 0.0 // of a large table, it need only learn
	if !c.isLarge() {
		rival, slack = fitted(t, ockham.Model{}, all), 0.1
	}
	got, want := must(updated.Score(t.Context(), c.unseen)), must(rival.Score(t.Context(), c.unseen))
	if got.NLPD > want.NLPD+slack || got.RMSE > (1+slack)*want.RMSE {
		t.Errorf("an update scores %+v, against %+v", got.RegressionScores, want.RegressionScores)
	}
}

func (c trial) checkScores(t *testing.T) {
	scores, at := must(c.Score(t.Context(), c.unseen)), predicted(t, c.Posterior, c.unseen.X)
	near(t, "the RMSE", []float64{scores.RMSE}, []float64{floats.Distance(at.Mean, c.unseen.Y, 2) / math.Sqrt(float64(len(at.Mean)))}, 1e-12)
	if scores.Coverage95 < 0.88 {
		t.Errorf("the bands cover %g", scores.Coverage95)
	}
	if c.isLarge() {
		c.checkLevels(t, at)
		return
	}
	for _, folds := range []ockham.Folds{{Count: 4}, {LeaveOneOut: true}} {
		v := must(ockham.CrossValidate(t.Context(), ockham.Model{}, c.data, folds, ockham.Options{}))
		if v.Rows != c.rows || math.Abs(v.NLPD-scores.NLPD) > 5/math.Sqrt(float64(c.rows)) {
			t.Errorf("%+v scores %+v, and new rows %+v", folds, v.RegressionScores, scores.RegressionScores)
		}
	}
	if floats.HasNaN(c.data.X.(*mat.Dense).RawMatrix().Data) {
		return // a named model takes no gaps
	}
	weighed := must(ockham.Compare(t.Context(), []ockham.Model{{Kernel: parsed("constant")}, {}}, c.data, ockham.Options{}))
	near(t, "the evidence", []float64{weighed.Summary().Candidates[1].LogEvidence}, []float64{c.Summary().LogEvidence}, 1e-9)
	near(t, "the comparison's mean", predicted(t, weighed, c.x).Mean, c.at.Mean, 0.01)
}

// checkLevels asks for about the error of each level's average over all its rows. Half the
// rows would give 1.4 times that.
func (c trial) checkLevels(t *testing.T, at *ockham.Prediction) {
	misses := slices.Clone(at.Mean)
	for i := range misses {
		misses[i] -= smooth(mat.Row(nil, i, c.unseen.X))
	}
	got, want := floats.Norm(misses, 2), 0.3*math.Sqrt(float64(len(misses)*c.levels)/float64(c.rows))
	if claimed := floats.Norm(at.LatentSD, 2); got > 1.15*want || claimed < 0.8*got {
		t.Errorf("the function is missed by %g, with a latent sd of %g; want %g", got, claimed, want)
	}
}

func (c trial) checkPictures(t *testing.T) {
	options := figure.Options{Test: new(c.table(40, 5))}
	check := func(svg []byte, err error) {
		if err != nil || bytes.Contains(svg, []byte(" NaN")) || bytes.Contains(svg, []byte("(unseen)")) {
			t.Errorf("the %s picture has a NaN or an unseen level, or fails: %v", cmp.Or(options.Kind, "report's"), err)
		}
	}
	var page bytes.Buffer
	if err := figure.Report(t.Context(), &page, c.Posterior, options); err != nil {
		t.Fatal(err)
	}
	text := html.UnescapeString(page.String())
	for _, choice := range c.Summary().Choices {
		if !strings.Contains(text, choice) {
			t.Errorf("the report lacks %q", choice)
		}
	}
	embedded := regexp.MustCompile(`base64,([^"]*)`).FindAllStringSubmatch(text, -1)
	if len(embedded) < 3 {
		t.Errorf("the report has %d pictures", len(embedded))
	}
	for _, match := range embedded {
		check(base64.StdEncoding.DecodeString(match[1]))
	}
	reported := []figure.Kind{figure.Auto, figure.Effects, figure.Residuals, figure.Calibration, figure.Evidence, figure.Weights}
	for _, options.Kind = range figure.Kinds() {
		if slices.Contains(reported, options.Kind) || c.isLarge() && options.Kind != figure.Components {
			continue
		}
		var svg bytes.Buffer
		f, err := figure.New(t.Context(), c.Posterior, options)
		if err == nil {
			err = f.Write(&svg, figure.SVG)
		}
		check(svg.Bytes(), err)
	}
}

func TestRowsThatAnAutomaticModelRuledOut(t *testing.T) {
	g := automaticChoices["a logarithm"]
	p, more := fitted(t, ockham.Model{}, g.table(g.rows, 1)), g.table(20, 2)
	usual := must(p.Score(t.Context(), more))
	more.Y[3] = 0
	if got := must(p.Score(t.Context(), more)); got.NLPD < usual.NLPD || got.NLPD > usual.NLPD+1 {
		t.Errorf("one zero takes the NLPD from %g to %g", usual.NLPD, got.NLPD)
	}
	_, err := p.Update(t.Context(), more)
	refused(t, err, "row 4 has y = 0, and the old rows led the model to work on its logarithm")

	g = automaticChoices["limits"]
	p, more = fitted(t, ockham.Model{}, g.table(g.rows, 1)), g.table(20, 2)
	more.Y[3] = 0.7
	if got := must(p.Update(t.Context(), more)).Summary().Warnings; !warns(got, "row 4 is the first with y beyond the model's limit") {
		t.Errorf("a row past a limit gives %q", got)
	}
}

func TestAnUpdateLearnsAChangeOfLevel(t *testing.T) {
	old, more := waves(60, 1, 1), waves(60, 1, 2)
	floats.AddConst(2, more.Y)
	p := fitted(t, ockham.Model{}, old)
	updated := must(p.Update(t.Context(), more))
	if rise := stat.Mean(predicted(t, updated, old.X).Mean, nil) - stat.Mean(old.Y, nil); math.Abs(rise-1) > 0.2 || warns(updated.Summary().Warnings, "does not learn") {
		t.Errorf("the mean rises by %g, with the warnings %q", rise, updated.Summary().Warnings)
	}
}

func TestEveryUseOfAnAutomaticClassifier(t *testing.T) {
	g := automaticChoices["gaps"]
	classes := func(rows int, seed uint64) ockham.Data {
		data, random := g.table(rows, seed), rand.New(rand.NewPCG(seed, 1))
		for i := range data.Y {
			data.Y[i] += 0.4 * random.NormFloat64()
		}
		return bySign(data)
	}
	c := trial{generated: g, data: classes(g.rows, 1), x: g.table(24, 3).X.(*mat.Dense)}
	c.Posterior = fitted(t, ockham.Model{}, c.data)
	c.best, c.at = model.Of(c.Posterior).Best(), predicted(t, c.Posterior, c.x)
	t.Run("slopes", c.checkSlopes)
	t.Run("draws", c.checkDraws)
	near(t, "loaded", predicted(t, reloaded(t, c.Posterior), c.x).Probabilities.RawMatrix().Data, c.at.Probabilities.RawMatrix().Data, 1e-9)
	unseen := classes(2000, 2)
	before, after := must(c.Score(t.Context(), unseen)), must(must(c.Update(t.Context(), classes(400, 4))).Score(t.Context(), unseen))
	if after.LogLoss > before.LogLoss {
		t.Errorf("an update takes the log loss from %g to %g", before.LogLoss, after.LogLoss)
	}
	if err := figure.Report(t.Context(), io.Discard, c.Posterior, figure.Options{Test: new(classes(40, 5))}); err != nil {
		t.Error(err)
	}
}
