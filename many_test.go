package ockham_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

// shopRows has a row of a shop's number, a month from January 2018, and its sales, for each triple.
func shopRows(shops int, rows [][3]float64) ockham.Data {
	shop := dataset.Column{Name: "shop"}
	for k := range shops {
		shop.Levels = append(shop.Levels, fmt.Sprint("s", k))
	}
	date := dataset.Column{Name: "date", Calendar: &dataset.Calendar{Origin: time.Date(2018, 1, 1, 0, 0, 0, 0, time.UTC), Monthly: true}}
	x, y := mat.NewDense(len(rows), 2, nil), make([]float64, len(rows))
	for i, row := range rows {
		x.SetRow(i, []float64{row[1] / 12, row[0]})
		y[i] = row[2]
	}
	return ockham.Data{X: x, Y: y, Inputs: []dataset.Column{date, shop}, Target: "sales"}
}

// steadyShops sell 100 times their number and one, with noise of 1.
func steadyShops(shops, months int) (rows [][3]float64) {
	random := rand.New(rand.NewPCG(1, 1))
	for month := range months {
		for shop := range shops {
			rows = append(rows, [3]float64{float64(shop), float64(month), float64(100*(shop+1)) + random.NormFloat64()})
		}
	}
	return rows
}

var byShop = []string{"shop"}

func fileOf(t *testing.T, m *ockham.Many) []byte {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func reloadedMany(t *testing.T, m *ockham.Many) *ockham.Many {
	path := filepath.Join(t.TempDir(), "many.ockham")
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	return must(ockham.LoadMany(t.Context(), path, ockham.LoadOptions{}))
}

func TestManyDependsOnNeitherTheOrderOfRowsNorTheCores(t *testing.T) {
	rows := steadyShops(11, 20)
	want := fileOf(t, must(ockham.FitMany(t.Context(), ockham.Model{}, shopRows(11, rows), byShop, ockham.Options{})))
	rand.New(rand.NewPCG(2, 2)).Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m := must(ockham.FitMany(t.Context(), ockham.Model{}, shopRows(11, rows), byShop, ockham.Options{}))
	if !bytes.Equal(fileOf(t, m), want) {
		t.Error("the model files differ")
	}
	if s := m.Summary().Series; s[2].Key[0] != "s2" || s[10].Key[0] != "s10" {
		t.Errorf("the series are out of order: %v", s)
	}
}

func TestEachOfManyIsTheModelOfItsOwnRows(t *testing.T) {
	model, rows := ockham.Model{Kernel: parsed("matern32")}, steadyShops(3, 20)
	m := reloadedMany(t, must(ockham.FitMany(t.Context(), model, shopRows(3, rows), byShop, ockham.Options{})))
	own := shopRows(3, slices.DeleteFunc(rows, func(row [3]float64) bool { return row[0] != 1 }))
	own.X, own.Inputs = column(mat.Col(nil, 0, own.X)...), own.Inputs[:1]
	options := ockham.PredictOptions{Quantiles: []float64{0.2}, Above: new(200.0)}
	want := must(must(ockham.FitSeries(t.Context(), model, own, ockham.Options{})).Forecast(t.Context(), 2, options))
	got := must(m.Forecast(t.Context(), 2, options))
	if !slices.Equal(slices.Concat(got.Keys...), []string{"s0", "s0", "s1", "s1", "s2", "s2"}) || !slices.Equal(got.Dates[2:4], want.Dates) {
		t.Errorf("the forecast is of %v at %v", got.Keys, got.Dates)
	}
	near(t, "the forecast", slices.Concat(got.Mean[2:4], got.Upper[2:4], got.Quantiles[0][2:4], got.Above[2:4]), slices.Concat(want.Mean, want.Upper, want.Quantiles[0], want.Above), 0)
	near(t, "the times", got.Times[2:4], want.Times, 0)
	near(t, "one series", must(must(m.Series(t.Context(), "s1")).Forecast(t.Context(), 2, options)).Mean, want.Mean, 0)
	answered, found, err := m.PredictData(t.Context(), shopRows(5, [][3]float64{{1, 21}, {4, 20}, {0, 20}, {1, 20}}), options)
	if err != nil || !slices.Equal(answered, []int{0, 2, 3}) || !warns(found.Warnings, "no such series") {
		t.Fatalf("answered %v with %v: %v", answered, found, err)
	}
	near(t, "rows in any order", found.Mean, []float64{want.Mean[1], got.Mean[0], want.Mean[0]}, 1e-9)
}

func TestOddSeriesAreNamedAndStopNothing(t *testing.T) {
	rows := slices.DeleteFunc(steadyShops(4, 24), func(row [3]float64) bool { return row[0] == 3 && row[1] > 17 })
	rows[len(rows)-1][2] += 40 // the last of s2
	rows = append(rows, [3]float64{4, 23, 77}, [3]float64{5, 23, math.NaN()}, [3]float64{6, 23, math.NaN()})
	m := must(ockham.FitMany(t.Context(), ockham.Model{}, shopRows(7, rows), byShop, ockham.Options{}))
	s := m.Summary()
	if !warns(s.Warnings, "2 series (s5 and s6)") || !warns(s.Warnings, "s3 (2019-06") || s.Series[2].Surprise < 5 || math.Abs(s.Series[1].Surprise) > 3 {
		t.Errorf("got %+v", s)
	}
	found := must(m.Forecast(t.Context(), 1, ockham.PredictOptions{}))
	near(t, "the times", found.Times, []float64{2, 2, 2, 2, 2}, 1e-12)
	near(t, "the early and the new series", []float64{found.Median[3] / 400, found.Median[4] / 77}, []float64{1, 1}, 0.05)
	anomalies := must(m.Anomalies(t.Context(), ockham.AnomalyOptions{}))
	if !slices.Equal(anomalies.Rows, []int{3*24 - 1}) || !warns(anomalies.Warnings, "s4") {
		t.Errorf("the anomalies are %v, with %v", anomalies.Rows, anomalies.Warnings)
	}
}

func TestSeriesWithCalendarsOfTheirOwnKeepThem(t *testing.T) {
	rows := slices.DeleteFunc(steadyShops(3, 24), func(row [3]float64) bool { return row[1] >= 12+6*row[0] })
	m := must(ockham.FitMany(t.Context(), ockham.Model{}, shopRows(3, rows), byShop, ockham.Options{}))
	if all := must(m.Totals(t.Context(), 1, "all", ockham.PredictOptions{})); len(all.Keys) != 4 || math.Abs(all.Sums.Mean[3]-600) > 5 {
		t.Errorf("got the totals %v for %v", all.Sums.Mean, all.Periods)
	}
	if years := must(m.Totals(t.Context(), 1, "year", ockham.PredictOptions{})); !warns(years.Warnings, "fewer than all 3 of them in 2019 (2) and 2020 (1)") {
		t.Errorf("got the warnings %v", years.Warnings)
	}
	near(t, "the times", must(m.Forecast(t.Context(), 1, ockham.PredictOptions{})).Times, []float64{1, 1.5, 2}, 1e-12)
}

func TestManyRefusesWhatItCannotDo(t *testing.T) {
	data := shopRows(2, steadyShops(2, 6))
	for words, by := range map[string][]string{"no input": {"shops"}, "make it a category": {"date"}, "name it once": {"shop", "shop"}, "give both": nil} {
		_, err := ockham.FitMany(t.Context(), ockham.Model{}, data, by, ockham.Options{})
		refused(t, err, words)
	}
	file := fileOf(t, must(ockham.FitMany(t.Context(), ockham.Model{}, data, byShop, ockham.Options{})))
	_, err := ockham.Read(t.Context(), bytes.NewReader(file), ockham.LoadOptions{})
	refused(t, err, "ReadMany")
	_, err = ockham.ReadMany(t.Context(), bytes.NewReader(file[:len(file)-20]), ockham.LoadOptions{})
	refused(t, err, "cut short")
	file[len(file)-20]++
	_, err = ockham.ReadMany(t.Context(), bytes.NewReader(file), ockham.LoadOptions{})
	refused(t, err, "checksum")
}

// The shops share a shock, which either passes or stays. Taken as independent, their total's
// interval would be about half as wide as it should be.
func TestTheTotalAcrossSeriesCoversTheTruth(t *testing.T) {
	const shops, months, horizon, trials = 8, 60, 3, 40
	for name, shock := range map[string]struct{ passing, staying float64 }{"none": {}, "passing": {1, 0}, "staying": {0, 0.5}} {
		// Each shop alone has this model. A Matérn of a great length is a random walk.
		model := asGiven(fmt.Sprintf("matern12(length=1000, scale=%g)", 1e-3+shock.staying*math.Sqrt(6000)), math.Hypot(1, shock.passing), ockham.MeanAverage)
		var squares float64
		var covered int
		for trial := range trials {
			random := rand.New(rand.NewPCG(uint64(trial), 3))
			var rows [][3]float64
			var level, truth float64
			for month := range months + horizon {
				level += shock.staying * random.NormFloat64()
				common := level + shock.passing*random.NormFloat64()
				for shop := range shops {
					if y := 100 + common + random.NormFloat64(); month < months {
						rows = append(rows, [3]float64{float64(shop), float64(month), y})
					} else {
						truth += y
					}
				}
			}
			m := must(ockham.FitMany(t.Context(), model, shopRows(shops, rows), byShop, ockham.Options{}))
			totals := must(m.Totals(t.Context(), horizon, "quarter", ockham.PredictOptions{}))
			sums := totals.Sums
			if len(totals.Keys) != shops+1 || totals.Keys[shops] != nil {
				t.Fatalf("got totals for %v", totals.Keys)
			}
			near(t, "the mean", sums.Mean[shops:], []float64{floats.Sum(sums.Mean[:shops])}, 1e-9)
			z := (truth - sums.Mean[shops]) / sums.SD[shops]
			if squares += z * z; sums.Lower[shops] < truth && truth < sums.Upper[shops] {
				covered++
			}
		}
		if size := math.Sqrt(squares / trials); covered < trials-5 || size < 0.7 || size > 1.25 {
			t.Errorf("with the shock %s, %d of %d intervals hold the truth, and the errors are %.2f times their sd", name, covered, trials, size)
		}
	}
}
