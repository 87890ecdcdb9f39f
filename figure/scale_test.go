package figure

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/kernel"
)

// given is a model that takes no tuning.
func given(transform ockham.Transform) ockham.Model {
	return ockham.Model{Kernel: must(kernel.Parse("rbf(length=2, scale=2)")), Noise: kernel.Fixed(0.1), Tune: ockham.TuneNone, Transform: transform}
}

func TestAMapOfALoggedTargetIsShadedByRatios(t *testing.T) {
	logs, data := waves(30, named("a", "b")...), waves(30, named("a", "b")...)
	data.Y = apply(data.Y, math.Exp)
	plain := layers[chart.Field](must(New(t.Context(), fit(t, given(ockham.TransformNone), logs, 0), Options{})))
	fields := layers[chart.Field](must(New(t.Context(), fit(t, given(ockham.TransformLog), data, 0), Options{})))
	steps := fields[0].Steps
	for i := range len(steps) - 1 {
		if ratio := steps[i+1] / steps[i]; ratio < 1.9 || ratio > 3.4 || steps[0] > slices.Min(fields[0].Z) || steps[len(steps)-1] < slices.Max(fields[0].Z) {
			t.Fatalf("the steps are %v", steps)
		}
	}
	for i, sd := range plain[1].Z {
		if want := math.Sqrt(math.Expm1(sd * sd)); math.Abs(fields[1].Z[i]-want) > 1e-6 { // of a log-normal
			t.Fatalf("the relative doubt is %g, want %g", fields[1].Z[i], want)
		}
	}
}

func TestAnAxisFollowsTheModelWhereTheTargetIsWide(t *testing.T) {
	narrow, wide := waves(20, named("a")...), waves(20, named("a")...)
	wide.Y = apply(wide.Y, func(y float64) float64 { return math.Exp(4 * (y - 9)) })
	for name, c := range map[string]struct {
		transform ockham.Transform
		data      ockham.Data
		options   Options
		want      bool
	}{
		"wide":      {ockham.TransformLog, wide, Options{}, true},
		"predicted": {ockham.TransformLog, wide, Options{Kind: Predicted}, true},
		"narrow":    {ockham.TransformLog, narrow, Options{}, false},
		"additive":  {ockham.TransformNone, wide, Options{}, false},
		"a range":   {ockham.TransformLog, wide, Options{Top: 100}, false},
	} {
		if f := must(New(t.Context(), fit(t, given(c.transform), c.data, 0), c.options)); f.chart.Rows[0][0].Y.Log != c.want {
			t.Errorf("%s: the axis is logarithmic: %v", name, !c.want)
		}
	}
}

func TestThePartsOfALoggedTargetMultiplyToIt(t *testing.T) {
	model := given(ockham.TransformLog)
	model.Kernel = must(kernel.Parse("rbf(length=3, scale=1) + periodic(period=1, length=1, scale=0.1)"))
	p := fit(t, model, waves(20, named("a")...), 0)
	parts := layers[chart.Line](must(New(t.Context(), p, Options{Kind: Components})))
	product := 1.0
	for _, part := range parts {
		product *= part.Y[0]
	}
	if want := must(p.PredictOne(parts[0].X[:1])).Median; math.Abs(product/want-1) > 0.02 { // a slight part may be left out
		t.Errorf("they multiply to %g, want %g", product, want)
	}
}

func TestAWildRowIsMarkedAndFlattensNothing(t *testing.T) {
	p, test := fit(t, given(ockham.TransformNone), waves(30, named("a")...), 0), waves(30, named("a")...)
	test.Y[7] = -999
	for _, kind := range []Kind{Curve, Predicted, Residuals} {
		f := must(New(t.Context(), p, Options{Kind: kind, Test: &test}))
		if x, y := f.chart.Rows[0][0].Ranges(); x[1]-x[0] > 10 || y[1]-y[0] > 10 || kind != Residuals && !strings.Contains(texts(t, f), "−999") {
			t.Errorf("%s spans %v and %v, and says %s", kind, x, y, texts(t, f))
		}
	}
}

// Most of these rows are 0, whose middle rank is near a half.
func TestATrueModelOfCountsOrOfLimitsLooksCalibrated(t *testing.T) {
	source := rand.NewPCG(1, 0)
	for name, c := range map[string]struct {
		model ockham.Model
		draw  func() float64
	}{
		"counts": {ockham.Model{Likelihood: ockham.Poisson}, distuv.Poisson{Lambda: 0.3, Src: source}.Rand},
		"limits": {ockham.Model{Bounds: "0:"}, func() float64 { return max(0, distuv.Normal{Mu: -0.5, Sigma: 1, Src: source}.Rand()) }},
	} {
		rows := func(count int) ockham.Data {
			data := waves(count, named("a")...)
			data.Y = apply(data.Y, func(float64) float64 { return c.draw() })
			return data
		}
		c.model.Kernel = must(kernel.Parse("constant"))
		p, test := fit(t, c.model, rows(100), 0), rows(1000)
		line := layers[chart.Line](must(New(t.Context(), p, Options{Kind: Calibration, Test: &test})))[0]
		for i, stated := range line.X {
			if math.Abs(line.Y[i]-stated) > 0.12 {
				t.Fatalf("%s: the %g intervals hold %g", name, stated, line.Y[i])
			}
		}
	}
}

func TestAnAnomalyAmongManySeriesIsNamed(t *testing.T) {
	data := ockham.Data{X: mat.NewDense(3, 2, []float64{0, 1, 1, 1, 1, 2}), Y: []float64{1, 2, 9}, Inputs: []dataset.Column{{Name: "store", Levels: []string{"Leeds", "York"}}, {Name: "week"}}}
	found := &ockham.Anomalies{Rows: []int{2}, Data: data, Mean: []float64{1, 2, 3}, Lower: []float64{0, 1, 2}, Upper: []float64{2, 3, 4}}
	if text := texts(t, must(Anomalies(found, Options{}))); !strings.Contains(text, "York") || strings.Contains(text, "Leeds") {
		t.Errorf("the text is %s", text)
	}
}
