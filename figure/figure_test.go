package figure

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/kernel"
)

func TestEveryKindThatAModelOffersIsDrawn(t *testing.T) {
	site := dataset.Column{Name: "site", Levels: []string{"north", "south"}}
	one, several := waves(12, named("a")...), waves(20, append(named("a", "b"), site)...)
	counts, flat := waves(12, named("a")...), waves(6, named("a")...)
	counts.Y, flat.Y = apply(counts.Y, math.Round), slices.Repeat([]float64{5}, 6)
	shares := several
	shares.Y, shares.Size = slices.Repeat([]float64{0, 3, 5, 9}, 5), slices.Repeat([]float64{9, 10}, 10)
	for name, c := range map[string]struct {
		model ockham.Model
		data  ockham.Data
		auto  string // in the default picture
		kinds string
	}{
		"curve":    {ockham.Model{}, one, "height by a", "curve effects predicted residuals calibration components draws evidence"},
		"one row":  {ockham.Model{}, waves(1, named("a")...), "training rows", "curve residuals calibration"},
		"constant": {ockham.Model{}, flat, "training rows", "curve residuals calibration"},
		"log":      {ockham.Model{Transform: ockham.TransformLog}, one, "height by a", "components residuals"},
		"category": {ockham.Model{}, waves(8, site), "south", "effects residuals"},
		"by level": {ockham.Model{}, waves(12, named("a")[0], site), "height by a and site", "relevance"},
		"several":  {ockham.Model{}, several, "each row from the others", "map relevance components"},
		"counts":   {ockham.Model{Likelihood: ockham.Poisson}, counts, "new row", "draws residuals"},
		"trials":   {ockham.Model{Likelihood: ockham.Binomial}, shares, "height / size", "map draws residuals"},
		"linear":   {ockham.Model{Basis: basis.Linear()}, several, "Which inputs matter", "weights"},
		"lasso":    {ockham.Model{Basis: basis.Polynomial(3), Prior: basis.Lasso(basis.Penalty{})}, one, "mean", "weights"},
		"binary":   {ockham.Model{}, labelled(one, "no", "yes"), "probability of yes", "draws calibration"},
		"classes":  {ockham.Model{Basis: basis.Linear()}, labelled(several, "p", "q", "r"), "the training rows", "map predicted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := fit(t, c.model, c.data, 0)
			if text := texts(t, must(New(t.Context(), p, Options{}))); !strings.Contains(text, c.auto) {
				t.Errorf("the default picture lacks %q: %s", c.auto, text)
			}
			offered := must(newScene(t.Context(), p, Options{})).suitableKinds()
			for kind := range strings.FieldsSeq(c.kinds) {
				if !slices.Contains(offered, kind) {
					t.Errorf("%s is not among %v", kind, offered)
				}
			}
			for _, kind := range Kinds()[1:] {
				if kind == Evidence && name != "curve" && slices.Contains(offered, string(kind)) {
					continue // slow, and the same for all
				}
				f, err := New(t.Context(), p, Options{Kind: kind})
				if (err == nil) != slices.Contains(offered, string(kind)) {
					t.Errorf("%s gave the error %v, and the model offers %v", kind, err, offered)
				} else if err == nil && slices.Contains(strings.Fields(c.kinds), string(kind)) {
					texts(t, f)
				}
			}
		})
	}
}

func TestACurveIsThePredictionAndEndsAtTheHorizon(t *testing.T) {
	data := waves(24, dataset.Column{Name: "month", Calendar: &dataset.Calendar{Origin: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), Monthly: true}})
	data.X = mat.NewDense(24, 1, floats.Span(make([]float64, 24), 0, 23.0/12))
	p := fit(t, ockham.Model{}, data, 0.25)
	f := must(New(t.Context(), p, Options{Horizon: 10, Level: 0.8}))
	band, want := layers[chart.Band](f)[0], must(p.Forecast(t.Context(), 10, ockham.PredictOptions{Level: 0.8}))
	if len(band.X) != 28 || !floats.EqualApprox(band.Upper[18:], want.Upper, 1e-9) || !floats.EqualApprox(band.X[18:], want.Times, 1e-9) {
		t.Errorf("the band is %v at %v, want it to end in %v", band.Upper, band.X, want.Upper)
	}
	if dots := layers[chart.Dots](f); !slices.Equal(dots[0].Y, data.Y[:18]) || !slices.Equal(dots[1].Y, data.Y[18:]) {
		t.Errorf("the dots are %v", dots)
	}
	if text := texts(t, f); !strings.Contains(text, "2021") || !strings.Contains(text, "80% interval") {
		t.Errorf("the text is %s", text)
	}
}

// On the log, the function's interval has a closed form in the model of log y.
func TestALogModelsBandIsTheExponentialOfTheLogs(t *testing.T) {
	model := ockham.Model{Kernel: must(kernel.Parse("rbf(length=0.3, scale=1)")), Noise: kernel.Fixed(0.5), Tune: ockham.TuneNone}
	data, logs := waves(6, named("a")...), waves(6, named("a")...)
	logs.Y = apply(logs.Y, math.Log)
	plain := layers[chart.Band](must(New(t.Context(), fit(t, model, logs, 0), Options{})))[1]
	model.Transform = ockham.TransformLog
	got := layers[chart.Band](must(New(t.Context(), fit(t, model, data, 0), Options{})))[1]
	if !floats.EqualApprox(got.Lower, apply(plain.Lower, math.Exp), 1e-8) || !floats.EqualApprox(got.Upper, apply(plain.Upper, math.Exp), 1e-8) {
		t.Errorf("it starts from %g, want %g", got.Lower[0], math.Exp(plain.Lower[0]))
	}
}

func TestAMapHasTheInputsAskedForOnItsAxes(t *testing.T) {
	p := fit(t, ockham.Model{Kernel: must(kernel.Parse("rbf"))}, waves(20, named("a", "b", "c")...), 0)
	field := layers[chart.Field](must(New(t.Context(), p, Options{Inputs: []string{"c", "a"}, From: []float64{1, 2}, To: []float64{3, 4}})))[0]
	corner := mat.NewDense(20, 3, slices.Repeat([]float64{4, 0, 1}, 20))
	corner.SetCol(1, mat.Col(nil, 1, p.Training().X))
	want := floats.Sum(must(p.Predict(t.Context(), corner, ockham.PredictOptions{})).Mean) / 20
	if got := field.Z[len(field.Y)-1]; math.Abs(got-want) > 1e-9 {
		t.Errorf("the top left is %g, want %g", got, want)
	}
}

func TestEllipsesLieAtTheirMahalanobisDistance(t *testing.T) {
	g := must(gaussian.New([]float64{1, -2}, mat.NewSymDense(2, []float64{4, -1.5, -1.5, 1})))
	outermost := layers[chart.Band](must(Normal(g, []string{"a", "b"}, Options{})))[0]
	for i, x := range outermost.X {
		for _, y := range []float64{outermost.Lower[i], outermost.Upper[i]} {
			if d := must(g.Mahalanobis([]float64{x, y})); math.Abs(d*d-5.991465) > 1e-6 { // the 95% point of χ²₂
				t.Fatalf("(%g, %g) is at the distance %g", x, y, d)
			}
		}
	}
}

func TestCalibrationTellsTrueNoiseFromFalse(t *testing.T) {
	test := waves(6000, named("a")...)
	for noise, want := range map[float64]float64{0.1: 0.68, 0.05: 0.38} { // P(|z| < 1), and P(|z| < ½)
		p := fit(t, ockham.Model{Noise: kernel.Fixed(noise), Kernel: must(kernel.Parse("rbf(length=2, scale=1)")), Tune: ockham.TuneNone}, waves(200, named("a")...), 0)
		line := layers[chart.Line](must(New(t.Context(), p, Options{Kind: Calibration, Test: &test})))[0]
		if math.Abs(line.X[34]-0.68) > 1e-9 || math.Abs(line.Y[34]-want) > 0.03 {
			t.Errorf("with noise %g, the %g intervals hold %g, want %g", noise, line.X[34], line.Y[34], want)
		}
		if dots := layers[chart.Dots](must(New(t.Context(), p, Options{Test: &test})))[1]; len(dots.X) != 5000 || dots.Label != "test rows (5,000 of 6,000)" {
			t.Errorf("%d dots are labelled %q", len(dots.X), dots.Label)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	data := labelled(waves(12, named("a\x00\u202e\xff", markup)...), "]]>", "<svg/>")
	text := texts(t, must(New(t.Context(), fit(t, ockham.Model{}, data, 0), Options{})))
	if !strings.Contains(text, markup) || !strings.Contains(text, "probability of ]]>") || strings.Contains(text, "\u202e") {
		t.Errorf("the text is %q", text)
	}
}

func TestMistakesNameTheirCure(t *testing.T) {
	p := fit(t, ockham.Model{}, waves(10, named("age")...), 0)
	for want, options := range map[string]Options{
		`did you mean "residuals"`: {Kind: "residual"},
		`did you mean "age"`:       {Inputs: []string{"agee"}},
		"this model has curve,":    {Kind: Map},
		"does not start before":    {From: []float64{9}},
		"not a number":             {To: []float64{math.NaN()}},
		"name two":                 {Parameters: make([]ockham.Axis, 1)},
		"no parameter":             {Kind: Evidence, Parameters: []ockham.Axis{{Name: "nose"}, {Name: "noise"}}},
		"the test rows":            {Test: &ockham.Data{}},
		"as many of each":          {Series: []Series{{X: []float64{1}}}},
	} {
		if _, err := New(t.Context(), p, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := Report(stopped, io.Discard, p, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled report gave %v", err)
	}
}

func TestCountsAreDrawnAsRates(t *testing.T) {
	data := ockham.Data{X: mat.NewVecDense(4, []float64{1, 2, 3, 4}), Y: []float64{300, 6000, 1200, 30000}, Size: []float64{100, 2000, 400, 10000}}
	s := must(newScene(t.Context(), fit(t, ockham.Model{Likelihood: ockham.Poisson}, data, 0), Options{}))
	p, functions := must(s.average(frame.FromMatrix(data.X), 0)), must(s.curvePanel(0, []float64{1, 4}, true))
	draws, _, err := s.drawAt(data.X, 1)
	if err != nil {
		t.Fatal(err)
	}
	s.addData(functions, 0, []float64{1, 4})
	_, span := functions.Ranges()
	for _, rate := range slices.Concat(p.Mean, p.Function.Lower, p.Upper, draws.RawRowView(0), span[:]) {
		if math.Abs(rate-3) > 0.3 {
			t.Errorf("a rate of 3 is drawn at %g", rate)
		}
	}
}

func TestATargetThatLearnsFromAnotherSaysSo(t *testing.T) {
	data := waves(24, named("a")...)
	dear := apply(data.Y, func(y float64) float64 { return 2 * y })
	copy(dear[10:], slices.Repeat([]float64{math.NaN()}, 14))
	data.Targets, data.Y, data.Target = []dataset.Target{{Name: "cheap", Y: data.Y}, {Name: "dear", Y: dear}}, nil, ""
	p := fit(t, ockham.Model{Kernel: must(kernel.Parse("rbf"))}, data, 0).Targets()[1]
	if text := texts(t, must(New(t.Context(), p, Options{}))); !strings.Contains(text, "the rows of cheap") {
		t.Errorf("the text is %s", text)
	}
	for _, kind := range []Kind{Components, Evidence} {
		if _, err := New(t.Context(), p, Options{Kind: kind}); err == nil || !strings.Contains(err.Error(), "this model has curve") {
			t.Errorf("%s gave %v", kind, err)
		}
	}
}
