package ockham_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/model"
)

var gap = math.NaN()

var plainTable = generated{rows: 100, levels: 3, target: func(x []float64, r *rand.Rand) float64 { return smooth(x) + 0.1*r.NormFloat64() }}

func logistic(f float64) float64 { return 1 / (1 + math.Exp(-f)) }

// bySign turns each target into its sign.
func bySign(data ockham.Data) ockham.Data {
	for _, y := range data.Y {
		data.Labels = append(data.Labels, strconv.FormatBool(y > 0))
	}
	data.Y = nil
	return data
}

// coverage counts the rows of each of some groups, and those that their interval holds.
type coverage map[string][2]float64

func (c coverage) add(group string, inside bool) {
	counts := c[group]
	if counts[0]++; inside {
		counts[1]++
	}
	c[group] = counts
}

func (c coverage) check(t *testing.T, least, most float64) {
	t.Helper()
	for group, counts := range c {
		if share := counts[1] / counts[0]; share < least || share > most {
			t.Errorf("%s: the intervals hold %.3f of %g rows", group, share, counts[0])
		}
	}
}

// Each group is a part of the inputs' range in which a wrong kind of noise would cover
// too much or too little.
func TestIntervalsOfAutomaticModelsCover(t *testing.T) {
	byLevel := func(x []float64) string { return fmt.Sprint("high: ", smooth(x) > 0) }
	for name, group := range map[string]func(x []float64) string{
		"heavy tails":   byLevel,
		"a logarithm":   byLevel,
		"a root":        byLevel,
		"varying noise": func(x []float64) string { return fmt.Sprint("third ", int(0.75*x[1])) },
		"gaps":          func(x []float64) string { return fmt.Sprint("a gap: ", floats.HasNaN(x)) },
		"limits": func(x []float64) string {
			if y := smooth(x); y < -0.6 || y > 0.2 {
				return "" // a bound on the limit holds every row beyond it
			}
			return "between the limits"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, held := automaticChoices[name], coverage{}
			for seed := range uint64(1300 / g.rows) {
				test := g.table(500, 100+seed)
				at := predicted(t, fitted(t, ockham.Model{}, g.table(g.rows, 10+seed)), test.X)
				for i, y := range test.Y {
					if part := group(mat.Row(nil, i, test.X)); part != "" {
						held.add(part, at.Lower[i] <= y && y <= at.Upper[i])
					}
				}
			}
			held.check(t, 0.92, 0.98)
		})
	}
}

func TestALimitedMeanIsThatOfACensoredNormal(t *testing.T) {
	t.Parallel()
	excess := func(over float64) float64 {
		return over*distuv.UnitNormal.CDF(over/0.2) + 0.2*distuv.UnitNormal.Prob(over/0.2)
	}
	g := automaticChoices["limits"]
	x, want := g.table(400, 2).X, make([]float64, 400)
	at := predicted(t, fitted(t, ockham.Model{}, g.table(g.rows, 1)), x)
	for i := range want {
		f := smooth(mat.Row(nil, i, x))
		want[i] = f - excess(f-0.6) + excess(-1-f)
		if at.Lower[i] < -1 || at.Upper[i] > 0.6 || f > 1.4 && at.Median[i] != 0.6 {
			t.Fatalf("a function of %g gives %g, from %g to %g", f, at.Median[i], at.Lower[i], at.Upper[i])
		}
	}
	if miss := floats.Distance(at.Mean, want, 2) / 20; miss > 0.08 {
		t.Errorf("the means are out by %g", miss)
	}
}

// Each has the eight corners of a cube and three runs at its centre.
func TestIntervalsOfSmallExperimentsCover(t *testing.T) {
	t.Parallel()
	random, held := rand.New(rand.NewPCG(1, 0)), coverage{}
	for range 40 {
		w := []float64{2 * random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		run := func(x []float64) float64 { return 50 + floats.Dot(w, x) + w[1]*x[0]*x[2]/2 + 0.5*random.NormFloat64() }
		x, y, unseen := mat.NewDense(11, 3, nil), make([]float64, 11), mat.NewDense(25, 3, nil)
		for i := range y {
			for d := 0; d < 3 && i < 8; d++ {
				x.Set(i, d, float64(i>>d&1*2-1))
			}
			y[i] = run(x.RawRowView(i))
		}
		unseen.Apply(func(_, _ int, _ float64) float64 { return 2*random.Float64() - 1 }, unseen)
		at := predicted(t, fitted(t, ockham.Model{}, ockham.Data{X: x, Y: y}), unseen)
		for i := range at.Mean {
			y := run(unseen.RawRowView(i))
			held.add("inside the cube", at.Lower[i] <= y && y <= at.Upper[i])
		}
	}
	held.check(t, 0.92, 0.99)
}

// Over a, the function has a standard deviation of 0.7, and the noise one of 0.1.
func TestAGapMakesAnAnswerLessSure(t *testing.T) {
	t.Parallel()
	whole, blanked := plainTable.table(500, 2), plainTable.table(500, 2)
	blanked.X.(*mat.Dense).SetCol(0, slices.Repeat([]float64{gap}, 500))
	for name, g := range map[string]generated{"with gaps in training": automaticChoices["gaps"], "with none": plainTable} {
		p := fitted(t, ockham.Model{}, g.table(160, 1))
		narrow, wide := stat.Mean(predicted(t, p, whole.X).SD, nil), stat.Mean(predicted(t, p, blanked.X).SD, nil)
		if held := must(p.Score(t.Context(), blanked)).Coverage95; narrow > 0.15 || math.Abs(wide-0.7) > 0.2 || held < 0.93 {
			t.Errorf("%s, a gap takes the sd from %g to %g, and the bands cover %g", name, narrow, wide, held)
		}
		p = fitted(t, ockham.Model{}, bySign(g.table(160, 1)))
		doubt := func(x mat.Matrix) float64 {
			return stat.Entropy(predicted(t, p, x).Probabilities.RawMatrix().Data) / 500
		}
		if sure, unsure := doubt(whole.X), doubt(blanked.X); unsure < 1.5*sure {
			t.Errorf("%s, a gap takes the classes' entropy from %g to %g", name, sure, unsure)
		}
	}
}

// A gap that is there by chance widens a count's band, and leaves its mean at the average
// over the input.
func TestAGapInACountsInputKeepsTheAverage(t *testing.T) {
	for l, rate := range map[ockham.Likelihood]func(f float64) float64{ockham.NegativeBinomial: math.Exp, ockham.Binomial: logistic} {
		t.Run(string(l), func(t *testing.T) {
			t.Parallel()
			var sum, gaps float64
			data := generated{levels: 1, target: func(x []float64, r *rand.Rand) float64 {
				y := math.Round(50 * rate(x[0]-0.5))
				if r.IntN(3) == 0 {
					x[0], sum, gaps = gap, sum+y, gaps+1
				}
				return y
			}}.table(150, 1)
			data.Size = slices.Repeat([]float64{50}, 150)
			at := ofSize(t, fitted(t, ockham.Model{Likelihood: l}, data), mat.NewDense(2, 3, []float64{2, 2, 0, gap, 2, 0}), 50)
			if math.Abs(at.Mean[1]*gaps/sum-1) > 0.1 || at.SD[1] < 1.5*at.SD[0] {
				t.Errorf("the means are %v with sds of %v, and rows with a gap average %g", at.Mean, at.SD, sum/gaps)
			}
		})
	}
}

// Where b is missing the function is higher than any b makes it.
func TestEveryKindOfTargetLearnsFromAGap(t *testing.T) {
	for name, c := range map[string]struct {
		ockham.Likelihood
		draw func(f float64, r *rand.Rand) float64
		mean func(f float64) float64
	}{
		"numbers": {"", func(f float64, r *rand.Rand) float64 { return f + 0.1*r.NormFloat64() }, func(f float64) float64 { return f }},
		"classes": {"", func(f float64, r *rand.Rand) float64 { return logistic(f) - r.Float64() }, logistic},
		"exposure": {ockham.NegativeBinomial, func(f float64, r *rand.Rand) float64 { return distuv.Poisson{Lambda: 20 * math.Exp(f), Src: r}.Rand() },
			func(f float64) float64 { return 20 * math.Exp(f) }},
		"trials": {ockham.Binomial, func(f float64, r *rand.Rand) float64 { return distuv.Binomial{N: 20, P: logistic(f), Src: r}.Rand() },
			func(f float64) float64 { return 20 * logistic(f) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data := generated{levels: 2, target: func(x []float64, r *rand.Rand) float64 {
				if r.IntN(3) == 0 {
					x[1] = gap
					return c.draw(2, r)
				}
				return c.draw(x[1]/2-2, r)
			}}.table(150, 1)
			var options ockham.PredictOptions
			if name == "classes" {
				data = bySign(data)
			} else if c.Likelihood != "" {
				data.Size, options.Size = slices.Repeat([]float64{20}, 150), []float64{20, 20}
			}
			p := fitted(t, ockham.Model{Likelihood: c.Likelihood}, data)
			at := must(p.Predict(t.Context(), mat.NewDense(2, 3, []float64{2, 2, 0, 2, gap, 0}), options))
			if name == "classes" {
				at.Mean = mat.Col(nil, 1, at.Probabilities)
			}
			if name == "numbers" && at.SD[1] > 0.3 {
				t.Errorf("the gap tells all but a noise of 0.1, and its sd is %g", at.SD[1])
			}
			if near(t, "mean", at.Mean, []float64{c.mean(-1), c.mean(2)}, 0.1); p.Summary().Rows != 150 {
				t.Errorf("it uses %d rows", p.Summary().Rows)
			}
		})
	}
}

func TestUnitsChangeNoAutomaticAnswer(t *testing.T) {
	for _, name := range []string{"a warp", "gaps", "a logarithm", "limits"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			answer := func(scales []float64, shift, unit float64) []float64 {
				data, test := automaticChoices[name].table(100, 1), automaticChoices[name].table(20, 2)
				for _, x := range []*mat.Dense{data.X.(*mat.Dense), test.X.(*mat.Dense)} {
					x.Apply(func(_, d int, v float64) float64 { return scales[d]*v + shift*(scales[d]-1) }, x)
				}
				floats.Scale(unit, data.Y)
				at := predicted(t, fitted(t, ockham.Model{}, data), test.X)
				all := slices.Concat(at.Mean, at.SD, at.Lower, at.Upper)
				floats.Scale(1/unit, all)
				return all
			}
			near(t, "rescaled", answer([]float64{1e4, 1e-3, 1}, 7, 300), answer([]float64{1, 1, 1}, 0, 1), 1e-5)
		})
	}
}

func TestAWarpFindsWhatALongTailHides(t *testing.T) {
	t.Parallel()
	g := automaticChoices["a warp"]
	rmse := func(m ockham.Model) float64 {
		return must(fitted(t, m, g.table(g.rows, 1)).Score(t.Context(), g.table(500, 2))).RMSE
	}
	warped, plain := rmse(ockham.Model{}), rmse(ockham.Model{Kernel: parsed("matern52")})
	if warped > 0.14 || plain < 1.5*warped {
		t.Errorf("a noise of 0.1 is predicted to %g with a warp, and %g without", warped, plain)
	}
}

func TestATypingErrorIsNamedAndBendsNothing(t *testing.T) {
	for name, g := range map[string]generated{"plain": plainTable, "capped": automaticChoices["limits"]} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data, x := g.table(g.rows, 1), g.table(50, 2).X
			clean := fitted(t, ockham.Model{}, data)
			data.Y[16] = 45
			p := fitted(t, ockham.Model{}, data)
			if got := p.Summary().Warnings; !warns(got, "row 17 ") || warns(clean.Summary().Warnings, "row ") {
				t.Errorf("the warnings are %q, and %q without the error", got, clean.Summary().Warnings)
			}
			got, want := predicted(t, p, x), predicted(t, clean, x)
			near(t, "predictions", slices.Concat(got.Mean, got.SD), slices.Concat(want.Mean, want.SD), 0.05)
			if g.chose != nil && !g.chose(nil, model.Of(p).Best()) {
				t.Errorf("it chose %q", p.Summary().Choices)
			}
		})
	}
}

func TestATypingErrorInAFileIsNamedByLine(t *testing.T) {
	data, text := waves(40, 1, 1), "x,y\n1,\n"
	data.Y[16] = 45
	for i, y := range data.Y {
		text += fmt.Sprintf("%g,%g\n", data.X.At(i, 0), y)
	}
	if got := fitted(t, ockham.Model{}, tableData(t, text)).Summary().Warnings; !warns(got, "line 19 ") {
		t.Errorf("the warnings are %q", got)
	}
}

func TestPastedRowsCountOnce(t *testing.T) {
	t.Parallel()
	data, x := plainTable.table(100, 1), plainTable.table(50, 2).X
	want := predicted(t, fitted(t, ockham.Model{}, data), x)
	var twice mat.Dense
	twice.Stack(data.X, data.X)
	data.X, data.Y = &twice, slices.Repeat(data.Y, 2)
	got := predicted(t, fitted(t, ockham.Model{}, data), x)
	near(t, "mean", got.Mean, want.Mean, 0.01)
	if ratio := stat.Mean(got.SD, nil) / stat.Mean(want.SD, nil); math.Abs(ratio-1) > 0.03 {
		t.Errorf("the copies multiply the sd by %g", ratio)
	}
}

func TestAClassifiersPartsFindAnAdditiveTruth(t *testing.T) {
	t.Parallel()
	table := func(rows int, seed uint64) ockham.Data {
		data := waves(rows, 5, seed)
		for i := range data.Y {
			data.Y[i] = 0
			for _, v := range mat.Row(nil, i, data.X) {
				data.Y[i] += math.Sin(math.Pi * v / 1.33)
			}
		}
		return bySign(data)
	}
	for seed := range uint64(5) {
		loss := func(m ockham.Model) float64 {
			return must(fitted(t, m, table(200, seed+1)).Score(t.Context(), table(1000, seed+2))).LogLoss
		}
		parts, surface := loss(ockham.Model{}), loss(ockham.Model{Kernel: parsed("matern52")})
		if parts > 0.8*surface {
			t.Errorf("seed %d: the log loss is %g, and %g with a surface alone", seed, parts, surface)
		}
	}
}
