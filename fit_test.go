package ockham_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/kernel"
)

// The figures in these two tests are scikit-learn 1.9.1's.
func TestEqualsScikitLearn(t *testing.T) {
	text := "matern52(length=7, scale=40) * periodic(period=30, length=1.5) + rq(length=3, alpha=0.7, scale=10) + linear(offset=4, scale=0.2)"
	p := fitted(t, asGiven(text, 20, ockham.MeanAverage), example(t, "motorcycle.csv"))
	got := predicted(t, p, column(3, 22.5, 65))
	near(t, "evidence", []float64{p.Summary().LogEvidence}, []float64{-624.8434821716197}, 1e-12)
	near(t, "mean", got.Mean, []float64{-2.103174749199191, -113.54664302874592, -13.02089867310293}, 1e-11)
	near(t, "latent sd", got.LatentSD, []float64{8.851590456253112, 6.870482718132395, 40.54589939519}, 1e-11)
	sd := math.Hypot(got.LatentSD[0], 20)
	near(t, "sd and interval", []float64{got.SD[0], got.Upper[0] - got.Mean[0], got.Mean[0] - got.Lower[0]}, []float64{sd, 1.959963984540054 * sd, 1.959963984540054 * sd}, 1e-12)
}

func TestTunesToScikitLearnsOptimum(t *testing.T) {
	s := fitted(t, ockham.Model{Kernel: parsed("matern32"), Tune: ockham.TuneEvidence}, example(t, "motorcycle.csv")).Summary()
	near(t, "evidence", []float64{s.LogEvidence}, []float64{-623.7845187799822}, 1e-7)
	near(t, "length, scale, noise", []float64{s.Parameters[0].Value, s.Parameters[1].Value, s.Noise}, []float64{7.5018367, 45.29254728, 22.55349162}, 3e-3)
}

func TestUnitsChangeNothing(t *testing.T) {
	for _, rows := range []int{50, 700} {
		plain, scaled := waves(rows, 2, 1), waves(rows, 2, 1)
		convert := func(x *mat.Dense) *mat.Dense {
			x.Apply(func(_, d int, v float64) float64 { return []float64{1e9 + 1e6*v, 1e-6 * v}[d] }, x)
			return x
		}
		convert(scaled.X.(*mat.Dense))
		floats.Scale(1e5, scaled.Y)
		floats.AddConst(-3e9, scaled.Y)
		a, b := fitted(t, ockham.Model{}, plain), fitted(t, ockham.Model{}, scaled)
		want, got := predicted(t, a, waves(9, 2, 2).X), predicted(t, b, convert(waves(9, 2, 2).X.(*mat.Dense)))
		for i := range want.Mean {
			near(t, "mean and sd", []float64{(got.Mean[i] + 3e9) / 1e5, got.SD[i] / 1e5}, []float64{want.Mean[i], want.SD[i]}, 1e-6)
		}
		near(t, "evidence", []float64{b.Summary().LogEvidence + float64(rows)*math.Log(1e5)}, []float64{a.Summary().LogEvidence}, 1e-6)
	}
}

func TestFindsTheNoiseAndTheIdleColumn(t *testing.T) {
	p := fitted(t, ockham.Model{}, waves(200, 3, 1))
	s := p.Summary()
	near(t, "noise", []float64{s.Noise}, []float64{0.1}, 0.015)
	if !s.Converged || !slices.Equal(s.Warnings, []string{"column x3 has no effect on y"}) || s.Relevance[2].Name != "x3" {
		t.Errorf("got %+v", s)
	}
	scores := must(p.Score(t.Context(), waves(2000, 3, 2)))
	near(t, "coverage", []float64{scores.Coverage95}, []float64{0.95}, 0.015)
}

func TestFindsAFunctionFarShorterThanItsRange(t *testing.T) {
	data := waves(900, 1, 1)
	for i := range data.Y {
		x := data.X.At(i, 0)
		data.Y[i] += math.Sin(90*x) - math.Sin(2*x)
	}
	near(t, "noise", []float64{fitted(t, ockham.Model{}, data).Summary().Noise}, []float64{0.1}, 0.015)
}

func TestFixedValuesAndPriorsHold(t *testing.T) {
	model := ockham.Model{Kernel: parsed("rbf(length=[fixed(0.3), loguniform(0.5, 0.6)], scale=lognormal(7, 0.001))"), Noise: kernel.Fixed(0.25)}
	s := fitted(t, model, waves(60, 2, 1)).Summary()
	near(t, "fixed, bounded and noise", []float64{s.Parameters[0].Value, s.Parameters[1].Value, s.Noise}, []float64{0.3, 0.6, 0.25}, 1e-12)
	near(t, "scale", []float64{s.Parameters[2].Value}, []float64{7}, 1e-3)
}

// With no other term, a linear mean is least squares with its standard errors.
func TestAnUnknownMeanCarriesItsUncertainty(t *testing.T) {
	x, y := []float64{101, 102, 103, 104, 105, 106}, []float64{3, 5.2, 6.9, 9.1, 11, 12.8}
	data := ockham.Data{X: column(x...), Y: y}
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	for mean, want := range map[ockham.Mean][]float64{
		ockham.MeanZero:     {0, 0},
		ockham.MeanAverage:  {8, 0},
		ockham.MeanConstant: {8, 0.2 / math.Sqrt(6)},
		ockham.MeanLinear:   {intercept + 120*slope, 0.2 * math.Sqrt(1.0/6+16.5*16.5/17.5)},
	} {
		got := predicted(t, reloaded(t, fitted(t, asGiven("rbf(length=1, scale=0)", 0.2, mean), data)), column(120))
		near(t, string(mean), []float64{got.Mean[0], got.LatentSD[0]}, want, 2e-5)
	}
}

func TestKnownNoiseWeighsRows(t *testing.T) {
	data := ockham.Data{X: column(1, 2), Y: []float64{10, 20}, NoiseSD: []float64{0, 4}}
	p := fitted(t, asGiven("constant(scale=10)", 3, ockham.MeanZero), data)
	precision := 1.0/100 + 1.0/9 + 1.0/25
	got := must(p.Predict(t.Context(), column(0), ockham.PredictOptions{NoiseSD: []float64{2}}))
	near(t, "mean and sd", []float64{got.Mean[0], got.SD[0]}, []float64{(10.0/9 + 20.0/25) / precision, math.Sqrt(1/precision + 9 + 4)}, 1e-13)
	near(t, "sd with typical noise", predicted(t, p, column(0)).SD, []float64{math.Sqrt(1/precision + 9 + 8)}, 1e-13)
}

func TestALogTransformIsALogNormal(t *testing.T) {
	logs, data := waves(20, 1, 1), waves(20, 1, 1)
	for i, y := range logs.Y {
		data.Y[i] = math.Exp(y)
	}
	model := asGiven("rbf(length=1, scale=1)", 0.3, "")
	inner := fitted(t, model, logs)
	model.Transform = ockham.TransformLog
	outer := reloaded(t, fitted(t, model, data))
	g, y := predicted(t, inner, column(4.5)), predicted(t, outer, column(4.5))
	near(t, "mean, upper, evidence", []float64{y.Mean[0], y.Upper[0], outer.Summary().LogEvidence},
		[]float64{math.Exp(g.Mean[0] + g.SD[0]*g.SD[0]/2), math.Exp(g.Upper[0]), inner.Summary().LogEvidence - floats.Sum(logs.Y)}, 1e-10)
	near(t, "joint sd", must(outer.Joint(t.Context(), column(4.5))).SD(), y.LatentSD, 1e-10)
}

func TestAwkwardDataWorks(t *testing.T) {
	for name, c := range map[string]struct {
		x, y      []float64
		at, want  float64
		tolerance float64
		warning   string
	}{
		"constant y":  {[]float64{1, 2, 3}, []float64{5, 5, 5}, 9, 5, 1e-12, "same in every row"},
		"all zero":    {[]float64{1, 2, 3}, []float64{0, 0, 0}, 9, 0, 1e-12, "same in every row"},
		"one row":     {[]float64{1}, []float64{5}, 9, 5, 1e-12, "one row"},
		"constant x":  {[]float64{1, 1, 1, 1}, []float64{-1, 0, 1, 2}, 1, 0.5, 1e-12, "column x1 is the same"},
		"repeated x":  {[]float64{0, 0, 0, 1, 1, 1}, []float64{1, 2, 3, 11, 12, 13}, 1, 12, 0.02, ""},
		"noiseless":   {[]float64{0, 1, 2, 3, 4, 5, 6, 7}, []float64{0, 1, 2, 3, 4, 5, 6, 7}, 4.5, 4.5, 1e-3, ""},
		"huge offset": {[]float64{1e15, 1e15 + 2, 1e15 + 4, 1e15 + 6, 1e15 + 8}, []float64{1e12, 1e12 + 1, 1e12 + 2, 1e12 + 3, 1e12 + 4}, 1e15 + 5, 1e12 + 2.5, 5e-14, ""},
	} {
		p := reloaded(t, fitted(t, ockham.Model{}, ockham.Data{X: column(c.x...), Y: c.y}))
		got := predicted(t, p, column(c.at))
		near(t, name, got.Mean, []float64{c.want}, c.tolerance)
		if !(got.SD[0] > 0) || !warns(p.Summary().Warnings, c.warning) {
			t.Errorf("%s: the sd is %v and the warnings are %q", name, got.SD[0], p.Summary().Warnings)
		}
	}
}

func TestJitterIsReported(t *testing.T) {
	s := fitted(t, asGiven("rbf(length=5, scale=1)", 0, ""), ockham.Data{X: column(1, 1, 2), Y: []float64{3, 3, 4}}).Summary()
	if s.Jitter <= 0 || !warns(s.Warnings, "jitter") {
		t.Errorf("got %+v", s)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	good := waves(5, 1, 1)
	indefinite := kernel.Custom(kernel.Definition{Name: "bad", Func: func(a, b, _ []float64) float64 { return -1e9 * math.Abs(a[0]-b[0]) }}, kernel.Own{})
	for words, c := range map[string]struct {
		model ockham.Model
		data  ockham.Data
	}{
		"no rows":                 {data: ockham.Data{}},
		"2 values for 5 rows":     {data: ockham.Data{X: good.X, Y: []float64{1, 2}}},
		"row 2 of x1 is NaN":      {ockham.Model{Likelihood: ockham.Gaussian}, ockham.Data{X: column(1, math.NaN()), Y: []float64{1, 2}}},
		"row 2 of x1 is +Inf":     {data: ockham.Data{X: column(1, math.Inf(1)), Y: []float64{1, 2}}},
		"row 1 of y is +Inf":      {data: ockham.Data{X: column(1, 2), Y: []float64{math.Inf(1), 2}}},
		"power of ten":            {data: ockham.Data{X: column(1, 2), Y: []float64{1e200, 2}}},
		"cannot be negative":      {data: ockham.Data{X: column(1), Y: []float64{1}, NoiseSD: []float64{-1}}},
		"rows 1 and 3":            {ockham.Model{Noise: kernel.Fixed(0)}, ockham.Data{X: column(1, 2, 1), Y: []float64{1, 2, 3}}},
		"no logarithm":            {ockham.Model{Transform: ockham.TransformLog}, ockham.Data{X: column(1, 2), Y: []float64{1, 0}}},
		`did you mean "average"?`: {ockham.Model{Mean: "avrage"}, good},
		`did you mean "exact"?`:   {ockham.Model{Engine: "exakt"}, good},
		"must be positive":        {ockham.Model{Noise: kernel.Start(-1)}, good},
		"not positive definite":   {ockham.Model{Kernel: indefinite, Noise: kernel.Fixed(0)}, good},
		"needs 8 TB of memory":    {ockham.Model{Engine: ockham.EngineExact}, waves(1e6, 1, 1)},
	} {
		_, err := ockham.Fit(t.Context(), c.model, c.data, ockham.Options{})
		refused(t, err, words)
	}
	_, err := fitted(t, ockham.Model{}, good).Predict(t.Context(), waves(2, 3, 1).X, ockham.PredictOptions{})
	refused(t, err, "3 columns where 1 belong")
}

func TestTheSameDigitsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var files [][]byte
	for _, cores := range []int{1, 7} {
		runtime.GOMAXPROCS(cores)
		files = append(files, written(t, fitted(t, ockham.Model{}, waves(260, 2, 1))))
	}
	if !slices.Equal(files[0], files[1]) {
		t.Error("the saved models differ")
	}
}

func TestConcurrentUseChangesNothing(t *testing.T) {
	data, x := waves(80, 2, 1), waves(300, 2, 2).X
	p := fitted(t, ockham.Model{}, data)
	want, file := predicted(t, p, x), written(t, p)
	data.Y[0], p.Summary().Inputs[0], p.Training().Y[0], p.Inputs()[0].Name = 99, "changed", 99, "changed"
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			got := must(p.Predict(t.Context(), x, ockham.PredictOptions{}))
			near(t, "upper", got.Upper, want.Upper, 0)
			must(p.Update(t.Context(), waves(3, 2, 3)))
		})
	}
	group.Wait()
	if !slices.Equal(written(t, p), file) {
		t.Error("the model changed")
	}
}

func TestCancellingStopsAtTheNextStep(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	steps := 0
	_, err := ockham.Fit(ctx, ockham.Model{}, waves(60, 2, 1), ockham.Options{Restarts: -1, Progress: func(p ockham.Progress) {
		if steps = p.Done; steps == 3 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || steps != 3 {
		t.Errorf("got %v after %d steps", err, steps)
	}
}

func TestManyExactRowsStillGiveHonestExtrapolations(t *testing.T) {
	data := waves(500, 1, 1)
	for i := range data.Y {
		x := 2.5 * data.X.At(i, 0)
		data.Y[i] = x * math.Cos(x)
	}
	p := fitted(t, ockham.Model{Noise: kernel.Fixed(0)}, data)
	got := predicted(t, p, column(2, 4.4))
	if miss := math.Abs(got.Mean[1] - 11*math.Cos(11)); miss > 3*got.SD[1] || p.Summary().Noise != 0 {
		t.Errorf("it misses by %v with an sd of %v and noise %v", miss, got.SD[1], p.Summary().Noise)
	}
	near(t, "inside the data", got.Mean[:1], []float64{5 * math.Cos(5)}, 1e-4)
}

func TestStartsInTheWrongUnitsAreOvercome(t *testing.T) {
	data := example(t, "motorcycle.csv")
	poor := ockham.Model{Kernel: parsed("rbf(length=0.001, scale=0.001)"), Noise: kernel.Start(0.001), Tune: ockham.TuneEvidence}
	bare := ockham.Model{Kernel: parsed("rbf"), Tune: ockham.TuneEvidence}
	near(t, "evidence", []float64{fitted(t, poor, data).Summary().LogEvidence}, []float64{fitted(t, bare, data).Summary().LogEvidence}, 1e-6)
}
