package ockham_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

func forecastOf(t *testing.T, p *ockham.Posterior) []float64 {
	f := must(p.Forecast(t.Context(), 3, ockham.PredictOptions{}))
	return slices.Concat(f.Mean, f.SD, []float64{float64(f.Dates[0].Unix()), p.Summary().LogEvidence})
}

func counts(p *ockham.Posterior) string {
	c := p.Summary().Update
	return fmt.Sprint(c.Added, c.Revised, c.Unchanged, c.Dropped, p.Summary().Rows)
}

func TestAFreshExportGivesTheFitOfItsRows(t *testing.T) {
	revised := func(month int) float64 {
		if month == 30 || month == 35 {
			return 27.5
		}
		return wobble(month)
	}
	everything := func(month int) float64 { return 1.1 * wobble(month) }
	for _, engine := range []ockham.Engine{ockham.EngineExact, ockham.EngineStateSpace} {
		model := asGiven("matern32(length=1, scale=0.3)", 0.1, ockham.MeanAverage)
		model.Engine, model.Transform = engine, ockham.TransformLog
		fit := func(data ockham.Data) *ockham.Posterior {
			return must(ockham.FitSeries(t.Context(), model, data, ockham.Options{}))
		}
		old, recent := reloaded(t, fit(monthly(36, wobble))), dataset.Resampling{Exclude: []string{"..2020-04"}}
		lastTwoYears, _, _ := dataset.Resample(monthly(40, revised), recent)
		for _, c := range []struct {
			export, want   ockham.Data
			window, counts string
		}{
			{monthly(36, wobble), monthly(36, wobble), "", "0 0 36 0 36"},
			{monthly(40, wobble), monthly(40, wobble), "", "4 0 36 0 40"},
			{lastTwoYears, monthly(40, revised), "", "4 2 18 0 40"},
			{monthly(36, everything), monthly(36, everything), "", "0 36 0 0 36"},
			{monthly(40, revised), lastTwoYears, "2y", "4 2 18 16 24"},
			{monthly(40, revised), lastTwoYears, "24", "4 2 18 16 24"},
		} {
			got := must(old.UpdateWith(t.Context(), c.export, ockham.UpdateOptions{Window: c.window}))
			if near(t, c.counts, forecastOf(t, reloaded(t, got)), forecastOf(t, fit(c.want)), 1e-8); counts(got) != c.counts {
				t.Errorf("%s: got the counts %s, want %s", engine, counts(got), c.counts)
			}
		}
	}
}

func TestAModelKeepsToItsWindow(t *testing.T) {
	model := asGiven("matern32(length=1, scale=4)", 2, ockham.MeanAverage)
	p := must(ockham.FitSeries(t.Context(), model, monthly(36, wobble), ockham.Options{}))
	p = reloaded(t, must(p.UpdateWith(t.Context(), monthly(36, wobble), ockham.UpdateOptions{Window: "1y"})))
	if got := counts(must(p.Update(t.Context(), monthly(38, wobble)))); got != "2 0 10 2 12" {
		t.Errorf("got the counts %s", got)
	}
	if got := counts(must(p.UpdateWith(t.Context(), monthly(38, wobble), ockham.UpdateOptions{Window: "none"}))); got != "26 0 12 0 38" {
		t.Errorf("with no window got the counts %s", got)
	}
	if got := counts(must(fitted(t, model, monthly(36, wobble)).Update(t.Context(), monthly(38, wobble)))); got != "38 0 0 0 74" {
		t.Errorf("a plain fit got the counts %s, and should add every row", got)
	}
	table := fitted(t, ockham.Model{}, waves(60, 2, 1))
	if got := counts(reloaded(t, must(table.UpdateWith(t.Context(), waves(20, 2, 2), ockham.UpdateOptions{Window: "50"})))); got != "20 0 0 30 50" {
		t.Errorf("a table got the counts %s", got)
	}
	_, err := table.UpdateWith(t.Context(), waves(20, 2, 2), ockham.UpdateOptions{Window: "1y"})
	refused(t, err, "has no dates")
}

func TestASeriesOfDaysRefusesInstants(t *testing.T) {
	first := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	days := dataset.Series([]time.Time{first, first.AddDate(0, 0, 1), first.AddDate(0, 0, 2)}, []float64{1, 2, 3})
	now := dataset.Series([]time.Time{first.Add(87 * time.Hour)}, []float64{4})
	model := asGiven("matern32(length=1, scale=9)", 2, ockham.MeanAverage)
	_, err := must(ockham.FitSeries(t.Context(), model, days, ockham.Options{})).Update(t.Context(), now)
	refused(t, err, "midnight")
	if err := errors.Join(days.AddCategory("shop", []string{"a", "a", "a"}), now.AddCategory("shop", []string{"a"})); err != nil {
		t.Fatal(err)
	}
	_, err = must(ockham.FitMany(t.Context(), model, days, byShop, ockham.Options{})).Update(t.Context(), now, ockham.UpdateOptions{})
	refused(t, err, "midnight")
}

func TestAnUpdateResamplesAsTheFitDid(t *testing.T) {
	model, r := asGiven("matern32(length=1, scale=9)", 2, ockham.MeanAverage), dataset.Resampling{Every: "quarter", Exclude: []string{"2019-05"}}
	fit := func(months int) (*ockham.Posterior, ockham.Data) {
		data, _, _ := dataset.Resample(monthly(months, wobble), r)
		return reloaded(t, must(ockham.FitSeries(t.Context(), model, data, ockham.Options{}))), data
	}
	old, _ := fit(35)
	want, quarters := fit(40)
	for _, export := range []ockham.Data{monthly(40, wobble), quarters} {
		got := must(old.Update(t.Context(), export))
		if near(t, "forecast", forecastOf(t, reloaded(t, got)), forecastOf(t, want), 1e-9); counts(got) != "2 0 10 0 12" {
			t.Errorf("got the counts %s", counts(got))
		}
	}
}

func TestAForecastIsScoredBesideTheNaiveOne(t *testing.T) {
	// The season repeats but for a rise of 1 a month, and the model can only say 0.
	y := func(month int) float64 { return float64(month) + []float64{0, 30, 10, 50}[month%4] }
	model := asGiven("rbf(length=0.001, scale=1)", 1, ockham.MeanZero)
	v := must(ockham.Backtest(t.Context(), model, monthly(40, y), ockham.Origins{Count: 2, Horizon: 6}, ockham.Options{}))
	var sum float64
	for month := 28; month < 40; month++ {
		sum += y(month)
	}
	near(t, "pooled", []float64{float64(v.Baseline.Season), v.Baseline.MAE, *v.MASE, float64(len(v.Steps))}, []float64{4, 32.0 / 6, sum / 12 / 4, 6}, 1e-12)
	fifth := v.Steps[4]
	near(t, "fifth step", []float64{fifth.RMSE, fifth.Baseline.MAE, *fifth.MASE}, []float64{math.Hypot(y(32), y(38)) / math.Sqrt2, 8, (y(32) + y(38)) / 8}, 1e-12)
	s := reloaded(t, must(ockham.FitSeries(t.Context(), model, monthly(40, y), ockham.Options{Holdout: 0.15}))).Summary()
	near(t, "holdout", []float64{*s.Holdout.MASE, s.Holdout.Baseline.MAE, s.Holdout.Steps[5].MAE}, []float64{*v.Folds[1].MASE, 32.0 / 6, y(39)}, 1e-12)
	if !warns(v.Warnings, "did better than the model:") || !warns(s.Warnings, "did better than the model:") {
		t.Errorf("got the warnings %q and %q", v.Warnings, s.Warnings)
	}
	if v = must(ockham.Backtest(t.Context(), model, monthly(40, func(int) float64 { return 3 }), ockham.Origins{}, ockham.Options{})); v.MASE != nil {
		t.Errorf("a constant has the MASE %g", *v.MASE)
	}
}

func TestAClosedMonthDoesNotStopAnUpdate(t *testing.T) {
	growing := func(month int) float64 {
		return 100 * math.Exp(0.03*float64(month)+0.3*math.Sin(float64(month)*math.Pi/6)+0.03*math.Sin(float64(month*month)))
	}
	p := must(ockham.FitSeries(t.Context(), ockham.Model{}, monthly(72, growing), ockham.Options{}))
	want := forecastOf(t, must(p.Update(t.Context(), monthly(75, growing))))
	for _, slip := range []float64{0, -5, 1e7} {
		export := monthly(75, growing)
		export.Y[73] = slip
		got := reloaded(t, must(p.Update(t.Context(), export)))
		if near(t, "forecast", forecastOf(t, got)[:3], want[:3], 0.02); p.Summary().Transform != ockham.TransformLog || !warns(got.Summary().Warnings, "2025-02") {
			t.Errorf("under the transform %s, %g got the warnings %q", p.Summary().Transform, slip, got.Summary().Warnings)
		}
	}
}

func TestTheForecasterFitsAnUpdateAgain(t *testing.T) {
	usual := func(month int) float64 {
		return 100 + 20*math.Sin(float64(month)*math.Pi/6) + 3*math.Sin(float64(month*month))
	}
	times := func(factor float64, from, to int) func(int) float64 {
		return func(month int) float64 {
			if month >= from && month < to {
				return factor * usual(month)
			}
			return usual(month)
		}
	}
	for name, y := range map[string]func(int) float64{"resumes": times(0, 55, 60), "shifts": times(2, 62, 99), "is confirmed": times(0.3, 59, 99)} {
		fit := func(months int) *ockham.Posterior {
			return must(ockham.FitSeries(t.Context(), ockham.Model{}, monthly(months, y), ockham.Options{Holidays: "US"}))
		}
		got := reloaded(t, must(reloaded(t, fit(60)).Update(t.Context(), monthly(66, y))))
		got = must(got.Update(t.Context(), monthly(70, y)))
		if near(t, name, forecastOf(t, got), forecastOf(t, fit(70)), 1e-6); counts(got) != "4 0 66 0 70" {
			t.Errorf("%s: got the counts %s", name, counts(got))
		}
		if next := forecastOf(t, got)[0]; math.Abs(next/y(70)-1) > 0.25 {
			t.Errorf("%s: the forecast is %g, want %g", name, next, y(70))
		}
	}
}
