package ockham_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

func TestAnEventKeepsItsEffectHoweverLargeOrOld(t *testing.T) {
	const rows = 700
	for _, c := range []struct {
		days   []int
		effect float64
	}{{[]int{200, 450, 690}, 900}, {[]int{30, 75, 140}, 60}} {
		var options ockham.Options
		for _, day := range append(c.days, rows+2) {
			options.Events = append(options.Events, dataset.Event{Name: "match", From: time.Date(2019, 1, 1+day, 0, 0, 0, 0, time.UTC)})
		}
		s := story{every: "day", rows: rows, y: func(m moment) float64 { return 150 + 5*m.noise + when(slices.Contains(c.days, int(m.i)), c.effect) }}
		p := must(ockham.FitSeries(t.Context(), ockham.Model{}, s.data(1), options))
		if got := must(p.Forecast(t.Context(), 3, ockham.PredictOptions{})).Mean[2] - 150; math.Abs(got/c.effect-1) > 0.12 {
			t.Errorf("an event that added %g on the days %v is forecast to add %g", c.effect, c.days, got)
		}
	}
}

func TestOneOddDayInDecemberIsAnAnomaly(t *testing.T) {
	s := story{every: "day", rows: 450, y: func(m moment) float64 { return 150 + 4*m.noise - when(m.on(time.December, 3), 50) }}
	if found := must(ockham.FindAnomalies(t.Context(), ockham.Model{}, s.data(1), ockham.Options{}, ockham.AnomalyOptions{})); !slices.Equal(found.Rows, []int{336}) {
		t.Errorf("found the rows %v", found.Rows)
	}
}

func TestALevelThatWasLearntIsNotCalledThePriorMean(t *testing.T) {
	s := story{every: "month", rows: 40, y: func(m moment) float64 { return 10 + when(m.i >= 20, 10) }}
	if f := must(s.fit(t, 1).Forecast(t.Context(), 12, ockham.PredictOptions{})); len(f.Warnings) > 0 || math.Abs(f.Mean[11]-20) > 0.01 {
		t.Errorf("got %g, with the warnings %q", f.Mean[11], f.Warnings)
	}
}

func TestASlowRecoveryDoesNotWidenTheForecast(t *testing.T) {
	for seed := range uint64(4) {
		s := story{every: "month", rows: 96, y: func(m moment) float64 {
			share := 1 - when(m.i >= 60, 0.7*min(1, max(0, 72-m.i)/7))
			return share * (500 + 2*m.i + 80*math.Sin(m.i*math.Pi/6) + 15*m.noise)
		}}
		p := s.fit(t, seed)
		if f := must(p.Forecast(t.Context(), 12, ockham.PredictOptions{})); f.SD[11] > 45 || !warns(p.Summary().Warnings, "2024-01 to ") {
			t.Errorf("seed %d: the sd is %g a year ahead, with the warnings %q", seed, f.SD[11], p.Summary().Warnings)
		}
	}
}
