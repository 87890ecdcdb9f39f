package ockham_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/kernel"
)

// searchSeries is truth at 0, 1, …, n−1 with noise 0.3.
func searchSeries(n int, truth func(t float64) float64) ockham.Data {
	random, x, y := rand.New(rand.NewPCG(5, 5)), make([]float64, n), make([]float64, n)
	for i := range x {
		x[i], y[i] = float64(i), truth(float64(i))+0.3*random.NormFloat64()
	}
	return ockham.Data{X: column(x...), Y: y}
}

func searchSeason(t float64) float64 { return 2 * math.Sin(2*math.Pi*t/12) }
func searchTruth(t float64) float64  { return t/10 + searchSeason(t) }

func TestSearchForecastsExplainsAndSaves(t *testing.T) {
	p := fitted(t, ockham.Model{Kernel: kernel.Auto()}, searchSeries(72, searchTruth))
	times := []float64{75, 81, 90}
	var truth, season []float64
	for _, time := range times {
		truth, season = append(truth, searchTruth(time)), append(season, searchSeason(time))
	}
	prediction, s := predicted(t, p, column(times...)), p.Summary()
	near(t, "forecast", prediction.Mean, truth, 0.04)
	var weight float64
	for _, c := range s.Candidates {
		weight += c.Probability
	}
	near(t, "total weight", []float64{weight}, []float64{1}, 1e-12)
	if len(s.Candidates) < 2 || len(s.Explanation) != 3 || !strings.Contains(s.Explanation[0], "steady trend that rises") || !strings.Contains(s.Explanation[1], "every 12") {
		t.Errorf("got %d candidates and %q", len(s.Candidates), s.Explanation)
	}
	parts := must(p.Components(t.Context(), column(times...)))
	near(t, "cycle", parts[1].Mean, season, 0.15)
	// Seventy-two rows of noise 0.3 fix a dozen phases to about 0.1 each. Beyond them a season may drift.
	sd := must(p.Components(t.Context(), column(27, 33, 42)))[1].SD
	if floats.Min(sd) < 0.03 || floats.Max(sd) > 0.15 || parts[1].SD[2] < sd[2] || parts[1].SD[2] > 0.3 || parts[1].Description != s.Explanation[1] {
		t.Errorf("got the cycle %+v, and amid the rows the sd %v", parts[1], sd)
	}
	loaded := reloaded(t, p)
	if !reflect.DeepEqual(predicted(t, loaded, column(times...)), prediction) || !reflect.DeepEqual(must(loaded.Components(t.Context(), column(times...))), parts) {
		t.Error("the loaded model differs")
	}
}

func TestSearchSeesNothingOfHeldOutRows(t *testing.T) {
	var summaries [2]ockham.Summary
	for i := range summaries {
		data := searchSeries(50, func(t float64) float64 { return 5 + searchTruth(t) })
		floats.AddConst(-100*float64(i), data.Y[40:]) // which would also rule out a logarithm
		summaries[i] = must(ockham.Fit(t.Context(), ockham.Model{Kernel: kernel.Auto()}, data, ockham.Options{Holdout: 0.2, Budget: 30})).Summary()
	}
	if a, b := summaries[0], summaries[1]; !reflect.DeepEqual(a.Candidates, b.Candidates) || b.Holdout.RMSE < 90 || a.Holdout.RMSE > 1 {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestSearchHandsItsWinnerToOtherTunings(t *testing.T) {
	for _, tuning := range []ockham.Tuning{ockham.TuneEvidence, ockham.TuneNUTS} {
		model, options := ockham.Model{Kernel: kernel.Auto(), Tune: tuning}, ockham.Options{Budget: 20, Chains: 1, Draws: 20}
		p := must(ockham.Fit(t.Context(), model, searchSeries(36, searchTruth), options))
		near(t, "forecast", predicted(t, p, column(39)).Mean, []float64{searchTruth(39)}, 0.1)
		if s := p.Summary(); s.Tuning != tuning || (s.Sampling != nil) != (tuning == ockham.TuneNUTS) {
			t.Errorf("%s: got %+v", tuning, s)
		}
	}
}

func TestSearchOfALongSeries(t *testing.T) {
	const n = 12_000
	truth := func(t float64) float64 { return t/1000 + searchSeason(t) }
	p := must(ockham.Fit(t.Context(), ockham.Model{Kernel: kernel.Auto()}, searchSeries(n, truth), ockham.Options{Budget: 2}))
	at := column(n+3, n+9)
	mean := predicted(t, p, at).Mean
	near(t, "forecast", mean, []float64{truth(n + 3), truth(n + 9)}, 0.01)
	if s := p.Summary(); s.Engine != ockham.EngineStateSpace || len(s.Explanation) != 3 {
		t.Errorf("got the engine %s and %q", s.Engine, s.Explanation)
	}
	parts := must(p.Components(t.Context(), at))
	near(t, "sum of the parts", floats.AddTo(make([]float64, 2), parts[0].Mean, parts[1].Mean), mean, 0.01)
}

func TestSearchRefusesWhatItWouldIgnore(t *testing.T) {
	for words, model := range map[string]ockham.Model{
		"tuning none":    {Tune: ockham.TuneNone},
		"mean linear":    {Mean: ockham.MeanLinear},
		"engine vecchia": {Engine: ockham.EngineVecchia},
		"poisson":        {Likelihood: ockham.Poisson},
	} {
		model.Kernel = kernel.Auto()
		refused(t, model.Validate(), words)
	}
	_, err := ockham.Fit(t.Context(), ockham.Model{Kernel: kernel.Auto(), Noise: kernel.Fixed(0)}, ockham.Data{X: column(1, 1, 2), Y: []float64{1, 2, 3}}, ockham.Options{})
	refused(t, err, "same inputs")
	counts := fitted(t, ockham.Model{Likelihood: ockham.Poisson}, ockham.Data{X: column(1, 2, 3), Y: []float64{1, 2, 3}})
	_, err = counts.Components(t.Context(), column(1))
	refused(t, err, "regression")
}
