package ockham_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

// weekly has busy weekdays and quiet weekends, with a noise of 1.
func weekly(days int, seed uint64) ockham.Data {
	random, times, y := rand.New(rand.NewPCG(seed, 7)), make([]time.Time, days), make([]float64, days)
	for i := range y {
		times[i], y[i] = time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC), []float64{50, 52, 51, 53, 55, 40, 38}[i%7]+random.NormFloat64()
	}
	return dataset.Series(times, y)
}

func TestCleanDataSeldomGetsAnAlarm(t *testing.T) {
	const files = 120
	// The noise that these are given is wrong, and the bulk of the rows has to correct it.
	small, large := asGiven("rbf(length=1, scale=1)", 0.05, ockham.MeanAverage), asGiven("rbf(length=1, scale=1)", 0.3, ockham.MeanAverage)
	for name, c := range map[string]struct {
		model ockham.Model
		rows  int
	}{"few rows": {small, 25}, "many rows": {large, 200}} {
		alarms, ordinary := 0, 0
		for seed := range uint64(files) {
			found := must(fitted(t, c.model, waves(c.rows, 1, seed)).Anomalies(t.Context(), ockham.AnomalyOptions{}))
			alarms += min(1, len(found.Rows))
			ordinary += len(slices.DeleteFunc(found.PValue, func(p float64) bool { return p < 0.1 }))
		}
		if share := 1 - float64(ordinary)/float64(files*c.rows); alarms > files/10 || math.Abs(share-0.1) > 0.03 {
			t.Errorf("%s: %d of %d files got an alarm, and %.3f of the p-values are under 0.1", name, alarms, files, share)
		}
	}
	alarms := 0
	for seed := range uint64(20) {
		alarms += len(must(ockham.FindAnomalies(t.Context(), ockham.Model{}, weekly(100, seed), ockham.Options{}, ockham.AnomalyOptions{})).Rows)
	}
	if alarms > 4 {
		t.Errorf("20 clean series got %d alarms", alarms)
	}
}

func TestARunOfAnomaliesNeitherHidesNorSpreads(t *testing.T) {
	data, want := weekly(140, 1), []int{50, 51, 52, 100}
	for _, i := range want {
		data.Y[i] -= 12 // as on a weekend
	}
	found := must(ockham.FindAnomalies(t.Context(), ockham.Model{}, data, ockham.Options{}, ockham.AnomalyOptions{}))
	if !slices.Equal(found.Rows, want) || math.Abs(found.Mean[51]-51) > 1 || math.Abs(found.Upper[51]-found.Lower[51]-4) > 1 {
		t.Errorf("found %v, and expected %g from %g to %g in the middle of the run", found.Rows, found.Mean[51], found.Lower[51], found.Upper[51])
	}
	// This model follows its rows closely, and has set none aside.
	random := rand.New(rand.NewPCG(1, 1))
	smooth := monthly(140, func(month int) float64 { return 10*math.Sin(float64(month)/8) + 0.2*random.NormFloat64() })
	for _, i := range want {
		smooth.Y[i] += 8
	}
	for _, engine := range []ockham.Engine{ockham.EngineExact, ockham.EngineStateSpace, ockham.EngineVecchia} {
		model := asGiven("matern52(length=2, scale=10)", 0.2, ockham.MeanAverage)
		model.Engine = engine
		if got := must(reloaded(t, fitted(t, model, smooth)).Anomalies(t.Context(), ockham.AnomalyOptions{FalseAlarms: 0.01})).Rows; !slices.Equal(got, want) {
			t.Errorf("%s found %v, want %v", engine, got, want)
		}
	}
}

func TestWildRowsAndOddCountsAreAnomalies(t *testing.T) {
	data := waves(80, 2, 3)
	data.Y[7], data.Y[30] = 1e6, data.Y[30]+1.5
	if got := must(reloaded(t, fitted(t, ockham.Model{}, data)).Anomalies(t.Context(), ockham.AnomalyOptions{})).Rows; !slices.Equal(got, []int{7, 30}) {
		t.Errorf("in a table found %v", got)
	}
	random := rand.New(rand.NewPCG(2, 2))
	data.Size = make([]float64, len(data.Y))
	for i := range data.Y {
		data.Size[i] = float64(1 + 20*(i%2))
		data.Y[i] = distuv.Poisson{Lambda: 2 * data.Size[i], Src: random}.Rand()
	}
	data.Y[10] = 40 // ordinary, but for the larger exposure
	found := must(ockham.FindAnomalies(t.Context(), ockham.Model{Likelihood: ockham.Poisson}, data, ockham.Options{}, ockham.AnomalyOptions{}))
	if !slices.Equal(found.Rows, []int{10}) || math.Abs(found.Mean[10]-2) > 0.3 {
		t.Errorf("among counts found %v, and expected %g", found.Rows, found.Mean[10])
	}
}
