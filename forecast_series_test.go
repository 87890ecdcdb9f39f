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
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/kernel"
)

// outcome is a forecast of a story's last rows from the rest, beside what they would be without noise.
type outcome struct {
	*ockham.Forecast
	truth, observed []float64
	warnings        []string
}

func (s story) try(t *testing.T, horizon int, options ockham.Options) outcome {
	t.Helper()
	s.rows += horizon
	data, noisy := s.data(1), s.y
	s.y = func(m moment) float64 { m.noise = 0; return noisy(m) }
	past := len(data.Y) - horizon
	r := outcome{truth: s.data(1).Y[past:], observed: slices.Clone(data.Y[past:])}
	copy(data.Y[past:], slices.Repeat([]float64{math.NaN()}, horizon))
	p := must(ockham.FitSeries(t.Context(), ockham.Model{}, data, options))
	r.Forecast, r.warnings = must(p.Forecast(t.Context(), 0, ockham.PredictOptions{})), p.Summary().Warnings
	return r
}

// follows fails unless every mean is within a distance of the truth.
func (r outcome) follows(t *testing.T, within float64) {
	t.Helper()
	for i, want := range r.truth {
		if !(math.Abs(r.Mean[i]-want) <= within) {
			t.Errorf("%s: got %.4g, want %.4g ± %g; it warned %q", r.Dates[i].Format(time.DateTime), r.Mean[i], want, within, r.warnings)
			return
		}
	}
}

func (r outcome) coverage() (share float64) {
	for i, y := range r.observed {
		share += when(r.Lower[i] <= y && y <= r.Upper[i], 1) / float64(len(r.observed))
	}
	return share
}

func (m moment) between(from, to float64) bool { return from <= m.i && m.i < to }

// shop has a busy Saturday, and noise of 3.
func (m moment) shop() float64 { return 100 + when(m.Weekday() == time.Saturday, 30) + 3*m.noise }

func (m moment) easter(shift int) bool {
	sunday := map[int]int{2019: 111, 2020: 103, 2021: 94, 2022: 107, 2023: 99} // of the year's days
	return m.YearDay() == sunday[m.Year()]+shift
}

// In each the noise is 3, and what a blind forecast would miss is at least 30.
func TestForecastsFollowTheTruth(t *testing.T) {
	for name, c := range map[string]struct {
		story
		horizon  int
		holidays string
		warning  string
	}{
		"a partial last month": {
			story:   story{every: "month", rows: 40, y: func(m moment) float64 { return 200 + 30*m.summer() + 3*m.noise - when(m.i == 39, 150) }},
			horizon: 6, warning: "2022-04, looks incomplete",
		},
		"zeros before a launch": {
			story:   story{every: "week", rows: 70, y: func(m moment) float64 { return when(m.i >= 30, 100+3*m.noise) }},
			horizon: 12, warning: "before the series began",
		},
		"zeros after a stop": {
			story:   story{every: "week", rows: 70, y: func(m moment) float64 { return when(m.i < 55, 100+3*m.noise) }},
			horizon: 12, warning: "taken to have stopped",
		},
		"a past closure": {
			story:   story{every: "day", rows: 250, y: func(m moment) float64 { return when(!m.between(120, 150), m.shop()) }},
			horizon: 28, warning: "2019-05-01 to 2019-05-30",
		},
		"two odd last days": {
			story:   story{every: "day", rows: 200, y: func(m moment) float64 { return m.shop() + when(m.between(198, 200), 150) }},
			horizon: 42, warning: "ends unusually, from 2019-07-18",
		},
		"a new level": {
			story: story{every: "day", rows: 200, y: func(m moment) float64 { return m.shop() + when(m.i >= 170, 50) }}, horizon: 14,
		},
		"the first and the last day of a month": {
			story: story{every: "day", rows: 390, y: func(m moment) float64 {
				return m.shop() + when(m.Day() == 1, 40) + when(m.AddDate(0, 0, 1).Day() == 1, 60)
			}}, horizon: 70,
		},
		"dates of every year": {
			story: story{every: "day", rows: 3*365 + 20, y: func(m moment) float64 {
				return m.shop() + when(m.on(time.February, 14), 70) - when(m.on(time.March, 17), 50)
			}}, horizon: 70,
		},
		"a Christmas seen once": {
			story: story{every: "day", rows: 700, y: func(m moment) float64 { return m.shop() - when(m.on(time.December, 25), 80) }}, horizon: 35,
		},
		"a day and a week of hours": {
			story: story{every: "hour", rows: 5 * 168, y: func(m moment) float64 {
				return 200 + 40*m.evening() + 30*math.Sin(2*math.Pi*m.i/168) + 3*m.noise
			}}, horizon: 168,
		},
		"holidays that move": {
			story:   story{every: "day", rows: 3*365 + 90, y: func(m moment) float64 { return m.shop() - when(m.easter(-2), 60) - when(m.easter(1), 35) }},
			horizon: 30, holidays: "DE",
		},
		"a curved driver and a promotion": {
			story:   story{every: "day", rows: 300, drivers: true, y: func(m moment) float64 { return m.shop() + 40*m.promo + (m.temp-18)*(m.temp-18)/4 }},
			horizon: 28,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := c.try(t, c.horizon, ockham.Options{Holidays: c.holidays})
			if r.follows(t, 9); !warns(r.warnings, c.warning) {
				t.Errorf("got the warnings %q, want one with %q", r.warnings, c.warning)
			}
			if width := (r.Upper[0] - r.Lower[0]) / (2 * 1.96 * 3); width > 2 || r.coverage() < 0.8 {
				t.Errorf("the first band is %.2f times the noise's, and the bands hold %.2f of the rows", width, r.coverage())
			}
		})
	}
}

func TestALaunchDoesNotExplode(t *testing.T) {
	for _, rate := range []float64{0.3, 0.45} {
		launch := story{every: "month", rows: 20, y: func(m moment) float64 { return math.Round(5000 / (1 + math.Exp(-rate*(m.i-17))) * (1 + 0.08*m.noise)) }}
		r := launch.try(t, 24, ockham.Options{})
		// Compounding at the early rate would reach a thousand times the last value.
		if most := floats.Max(r.Mean); most > 5*5000 || floats.Max(r.Upper) > 30*5000 || r.Mean[0] < 0.75*r.truth[0] {
			t.Errorf("rate %g: sales that level off at 5,000 are forecast from %.0f to %.0f, and at most %.0f", rate, r.Mean[0], most, floats.Max(r.Upper))
		}
	}
}

func TestADeclineStopsAtZero(t *testing.T) {
	r := story{every: "month", rows: 36, y: func(m moment) float64 { return max(0, 400-10*m.i+5*m.noise) }}.try(t, 24, ockham.Options{})
	if floats.Min(r.Lower) < 0 || floats.Min(r.Mean) < 0 || math.Abs(r.Mean[0]-r.truth[0]) > 15 || r.Mean[23] > 20 {
		t.Errorf("got %.1f, and at least %.1f", r.Mean, r.Lower)
	}
}

func TestSmallCountsKeepTheirMeanAndSpread(t *testing.T) {
	for name, c := range map[string]struct{ chance, size float64 }{"small": {1, 2}, "rare": {1, 0.3}, "intermittent": {0.2, 6}} {
		const rows, horizon, series = 100, 12, 5
		var mean, sd, coverage []float64
		for seed := range uint64(series) {
			random := rand.New(rand.NewPCG(seed, 3))
			demand := func(moment) float64 {
				return when(random.Float64() < c.chance, distuv.Poisson{Lambda: c.size, Src: random}.Rand())
			}
			r := story{every: "week", rows: rows, y: demand}.try(t, horizon, ockham.Options{})
			mean, sd, coverage = append(mean, r.Mean...), append(sd, r.SD...), append(coverage, r.coverage())
			if floats.Min(r.Lower) < 0 || floats.Min(r.Upper) < 1 {
				t.Errorf("%s, seed %d: the bands are from %v to %v", name, seed, r.Lower, r.Upper)
			}
		}
		want := c.chance * c.size
		spread := math.Sqrt(want*(1+c.size) - want*want)
		if m, s, held := stat.Mean(mean, nil), stat.Mean(sd, nil), stat.Mean(coverage, nil); math.Abs(m/want-1) > 0.25 || math.Abs(s/spread-1) > 0.35 || held < 0.9 {
			t.Errorf("%s: got %.2f ± %.2f, want %.2f ± %.2f; the bands hold %.2f", name, m, s, want, spread, held)
		}
	}
}

// The density is gonum's, of the kernel as it is printed.
func TestASeriesEvidenceIsInItsOwnUnits(t *testing.T) {
	data := searchSeries(40, func(t float64) float64 { return 20 + searchTruth(t) })
	data.NoiseSD = slices.Repeat([]float64{0.1, 0.2}, 20)
	for _, transform := range []ockham.Transform{ockham.TransformNone, ockham.TransformLog} {
		s := fitted(t, ockham.Model{Kernel: kernel.Auto(), Transform: transform}, data).Summary()
		gram := must(parsed(s.Kernel).Matrix(data.X))
		z, jacobian, covariance := slices.Clone(data.Y), 0.0, mat.NewSymDense(40, nil)
		for i, y := range data.Y {
			known := data.NoiseSD[i]
			if transform == ockham.TransformLog {
				z[i], known, jacobian = math.Log(y), known/y, jacobian-math.Log(y)
			}
			for j := range i + 1 {
				covariance.SetSym(i, j, gram.At(i, j)+when(i == j, known*known+s.Noise*s.Noise))
			}
		}
		normal, _ := distmv.NewNormal(slices.Repeat([]float64{stat.Mean(z, nil)}, 40), covariance, nil)
		near(t, fmt.Sprint("evidence under ", transform), []float64{s.LogEvidence}, []float64{normal.LogProb(z) + jacobian}, 1e-6)
	}
}

func TestASeriesHeedsItsKnownNoise(t *testing.T) {
	data := searchSeries(48, searchTruth)
	data.NoiseSD = make([]float64, 48)
	for i := 42; i < 48; i++ {
		data.Y[i], data.NoiseSD[i] = data.Y[i]+8, 10
	}
	p := fitted(t, ockham.Model{Kernel: kernel.Auto()}, data)
	near(t, "forecast", predicted(t, p, column(48, 51)).Mean, []float64{searchTruth(48), searchTruth(51)}, 0.08)
}

// chain is four years of ten shops, and six months of plan. They sell 30% more in summer and 25% more
// on promotion, with noise of 2%. Shop 0 opened five months ago, and has had no promotion. Shop 1
// sells most in winter, and a promotion does nothing for it.
func chain(shops ...int) (data ockham.Data, truth map[int][]float64) {
	const past, ahead = 48, 6
	var x []float64
	truth = map[int][]float64{}
	for _, shop := range shops {
		random := rand.New(rand.NewPCG(uint64(shop), 9))
		for month := range past + ahead {
			summer, promo := -math.Cos(2*math.Pi*float64(month)/12), when(month == past+1 || month < past && shop > 0 && random.IntN(4) == 0, 1)
			sales := float64(100*(shop+1)) * (1 + 0.3*summer) * (1 + 0.25*promo)
			if shop == 1 {
				sales = 200 * (1 - 0.3*summer)
			}
			y := sales * (1 + 0.02*random.NormFloat64())
			if month >= past {
				y, truth[shop] = math.NaN(), append(truth[shop], sales)
			}
			if shop > 0 || month >= past-5 {
				x, data.Y = append(x, float64(month)/12, float64(shop), promo), append(data.Y, y)
			}
		}
	}
	data.X, data.Target = mat.NewDense(len(data.Y), 3, x), "sales"
	data.Inputs = append(shopRows(10, make([][3]float64, 1)).Inputs, dataset.Column{Name: "promo"})
	return data, truth
}

func TestAShortSeriesBorrowsAndAnUnlikeOneDoesNot(t *testing.T) {
	data, truth := chain(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)
	m := must(ockham.FitMany(t.Context(), ockham.Model{}, data, byShop, ockham.Options{}))
	forecast := func(m *ockham.Many, shop string) []float64 {
		return must(must(m.Series(t.Context(), shop)).Forecast(t.Context(), 0, ockham.PredictOptions{})).Mean
	}
	near(t, "the new shop", forecast(m, "s0"), truth[0], 0.08)
	near(t, "the new shop, from a file", forecast(reloadedMany(t, m), "s0"), forecast(m, "s0"), 0)
	near(t, "the new shop, from a file of its own", must(reloaded(t, must(m.Series(t.Context(), "s0"))).Forecast(t.Context(), 0, ockham.PredictOptions{})).Mean, forecast(m, "s0"), 0)
	near(t, "the unlike shop", forecast(m, "s1"), truth[1], 0.04)
	data, _ = chain(1)
	alone := forecast(must(ockham.FitMany(t.Context(), ockham.Model{}, data, byShop, ockham.Options{})), "s1")
	near(t, "the unlike shop, beside itself alone", forecast(m, "s1"), alone, 0.02)
}
