package ockham_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

// monthly starts in January 2019.
func monthly(months int, y func(month int) float64) ockham.Data {
	var times []time.Time
	var values []float64
	for i := range months {
		times, values = append(times, time.Date(2019, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC)), append(values, y(i))
	}
	return dataset.Series(times, values)
}

func wobble(month int) float64 {
	return math.Round(20 + 5*math.Sin(float64(month)/3) + 2*math.Sin(float64(month*month)))
}

func TestAForecastStartsAfterWhatWasLeftOut(t *testing.T) {
	// Without the times that were left out, the series would seem to have no Decembers.
	data, _, err := dataset.Resample(monthly(48, wobble), dataset.Resampling{Exclude: []string{"2019-12", "2020-12", "2021-12", "2022-10..2022-12"}})
	if err != nil {
		t.Fatal(err)
	}
	model := asGiven("matern32(length=1, scale=4)", 2, ockham.MeanAverage)
	p := reloaded(t, must(ockham.FitSeries(t.Context(), model, data, ockham.Options{})))
	f := must(p.Forecast(t.Context(), must(p.Steps("1y")), ockham.PredictOptions{}))
	if got := fmt.Sprint(p.Summary().Rows, len(f.Dates), f.Dates[0].Format(" 2006-01"), f.Dates[11].Format(" 2006-01")); got != "42 12 2023-01 2023-12" {
		t.Errorf("got the rows, steps and ends %s", got)
	}
	p = must(ockham.FitSeries(t.Context(), model, data, ockham.Options{Holdout: 0.1}))
	if got := must(p.Forecast(t.Context(), 1, ockham.PredictOptions{})).Dates[0].Format("2006-01"); got != "2022-06" {
		t.Errorf("the forecast of a holdout starts in %s, want its first row", got)
	}
}

func TestANormalTotalIsTheClosedForm(t *testing.T) {
	p := fitted(t, asGiven("matern32(length=1, scale=4)", 2, ockham.MeanAverage), monthly(46, wobble))
	rows := must(p.Forecast(t.Context(), 15, ockham.PredictOptions{})).Data
	got := must(p.Totals(t.Context(), 15, "year", ockham.PredictOptions{Level: 0.9, Quantiles: []float64{0.01}, Above: new(250.0)}))
	if fmt.Sprint(got.Periods, got.Steps, got.Partial, len(got.Warnings)) != "[2022 2023 2024] [2 12 1] [true false true] 2" {
		t.Fatalf("got %+v", got)
	}
	joint := must(p.Joint(t.Context(), rows.X.(*mat.Dense).Slice(2, 14, 0, 1)))
	latent := mat.Sum(joint.Covariance())
	want, s := distuv.Normal{Mu: floats.Sum(joint.Mean()), Sigma: math.Sqrt(latent + 12*2*2)}, got.Sums
	scores := []float64{want.CDF(s.Lower[1]), want.CDF(s.Median[1]), want.CDF(s.Upper[1]), want.CDF(s.Quantiles[0][1]), s.Above[1]}
	near(t, "probabilities", scores, []float64{0.05, 0.5, 0.95, 0.01, want.Survival(250)}, 3e-4)
	near(t, "mean", s.Mean[1:2], []float64{want.Mu}, 1e-12)
	near(t, "sd", s.SD[1:2], []float64{want.Sigma}, 2e-3)
	near(t, "latent sd", s.LatentSD[1:2], []float64{math.Sqrt(latent)}, 0.02)
}

func TestTotalsAgreeWithPlainSimulation(t *testing.T) {
	const draws, steps = 200_000, 6
	var random *rand.Rand
	data := monthly(36, wobble)
	logged, capped, counted := asGiven("matern32(length=0.3, scale=0.5)", 0.3, ockham.MeanAverage), asGiven("matern32(length=1, scale=4)", 2, ockham.MeanAverage), ockham.Model{}
	logged.Transform = ockham.TransformLog
	counted.Kernel, counted.Likelihood, counted.Tune = parsed("matern32(length=1, scale=0.3)"), ockham.Poisson, ockham.TuneNone
	wide := asGiven("matern12(length=0.2, scale=5)", 2, ockham.MeanAverage)
	plain := func(f float64) float64 { return f + 2*random.NormFloat64() }
	for name, c := range map[string]struct {
		p       *ockham.Posterior
		observe func(f float64) float64
	}{
		"log":     {fitted(t, logged, data), func(f float64) float64 { return f * math.Exp(0.3*random.NormFloat64()) }},
		"counts":  {fitted(t, counted, data), func(f float64) float64 { return distuv.Poisson{Lambda: math.Exp(f), Src: random}.Rand() }},
		"mixture": {must(ockham.Compare(t.Context(), []ockham.Model{capped, wide, asGiven("matern32(length=0.5, scale=6)", 2, ockham.MeanAverage)}, data, ockham.Options{})), plain},
	} {
		random = rand.New(rand.NewPCG(3, 4))
		rows := must(c.p.Forecast(t.Context(), steps, ockham.PredictOptions{})).Data
		functions, sums := must(c.p.Draw(t.Context(), rows.X, ockham.DrawOptions{Count: draws})), make([]float64, draws)
		for k := range sums {
			for _, f := range functions.RawRowView(k) {
				sums[k] += c.observe(f)
			}
		}
		slices.Sort(sums)
		got := must(c.p.Totals(t.Context(), steps, "all", ockham.PredictOptions{})).Sums
		mean, sd := stat.MeanStdDev(sums, nil)
		misses := []float64{got.Mean[0] - mean, got.SD[0] - sd, got.Lower[0] - sums[draws/40], got.Median[0] - sums[draws/2], got.Upper[0] - sums[draws-draws/40]}
		if floats.Scale(1/sd, misses); floats.Norm(misses, math.Inf(1)) > 0.08 {
			t.Errorf("%s: the mean, sd, lower, median and upper miss by %.3f standard deviations", name, misses)
		}
	}
}

func TestTheTotalOfOneRowIsItsForecast(t *testing.T) {
	model := asGiven("matern32(length=0.3, scale=6)", 4, ockham.MeanAverage)
	model.Bounds = "13:28"
	p := fitted(t, model, monthly(36, func(month int) float64 { return min(max(wobble(month), 13), 28) }))
	want := must(p.Forecast(t.Context(), 6, ockham.PredictOptions{Level: 0.8}))
	got := must(p.Totals(t.Context(), 6, "month", ockham.PredictOptions{Level: 0.8}))
	near(t, "totals", slices.Concat(got.Sums.Mean, got.Sums.SD, got.Sums.Lower, got.Sums.Upper), slices.Concat(want.Mean, want.SD, want.Lower, want.Upper), 2e-3)
	if len(got.Warnings) > 0 {
		t.Errorf("whole months got the warnings %q", got.Warnings)
	}
}

func TestATimeThatWasNeverSetIsRefused(t *testing.T) {
	dated, madeUp, y := make([]time.Time, 8), make([]time.Time, 8), []float64{3, 1, 4, 1, 5, 9, 2, 6}
	for i := range y {
		dated[i], madeUp[i] = time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC), time.Time{}.AddDate(0, 0, i)
	}
	dated[5] = time.Time{}
	_, err := ockham.FitSeries(t.Context(), ockham.Model{}, dataset.Series(dated, y), ockham.Options{})
	refused(t, err, "row 6")
	must(ockham.FitSeries(t.Context(), ockham.Model{}, dataset.Series(madeUp, y), ockham.Options{}))
}
