package ockham_test

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/model"
)

// moment is a row of a simulated series, with a standard normal noise and every driver.
type moment struct {
	time.Time
	i, noise                    float64
	promo, price, temp, weather float64
}

// story is a simulated series, with what may and may not be said of it.
type story struct {
	every       string
	rows        int
	drivers     bool
	y           func(m moment) float64 // NaN leaves the row out
	kernel      string                 // or else the forecaster's
	noise       float64
	says, never string // regular expressions, of which the first has one on each line
}

func (s story) data(seed uint64) ockham.Data {
	random, start := rand.New(rand.NewPCG(seed, 7)), time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC)
	var kept []moment
	var dates []time.Time
	data := ockham.Data{Target: "sales"}
	for i := range s.rows {
		date := map[string]time.Time{"hour": start.Add(time.Duration(i) * time.Hour), "day": start.AddDate(0, 0, i), "week": start.AddDate(0, 0, 7*i), "month": start.AddDate(0, i, 0)}[s.every]
		m := moment{date, float64(i), random.NormFloat64(), float64(random.IntN(5) / 4), 8 + 4*random.Float64(), 35 * random.Float64(), float64(random.IntN(5) % 4 % 3)}
		if y := s.y(m); !math.IsNaN(y) {
			kept, dates, data.Y = append(kept, m), append(dates, date), append(data.Y, y)
		}
	}
	data.Inputs = []dataset.Column{{Name: "date", Calendar: dataset.NewCalendar(dates)}}
	if s.drivers {
		data.Inputs = append(data.Inputs, dataset.Column{Name: "promo"}, dataset.Column{Name: "price"}, dataset.Column{Name: "temp"}, dataset.Column{Name: "sky", Levels: []string{"clear", "rain", "fog"}})
	}
	x := mat.NewDense(len(kept), len(data.Inputs), nil)
	for i, m := range kept {
		x.SetRow(i, []float64{data.Inputs[0].Calendar.Years(m.Time), m.promo, m.price, m.temp, m.weather}[:len(data.Inputs)])
	}
	data.X = x
	return data
}

func (s story) fit(tb testing.TB, seed uint64) *ockham.Posterior {
	var m ockham.Model
	if s.kernel != "" {
		m = asGiven(s.kernel, s.noise, ockham.MeanConstant)
		m.Engine = ockham.EngineStateSpace
		return must(ockham.Fit(tb.Context(), m, s.data(seed), ockham.Options{}))
	}
	return must(ockham.FitSeries(tb.Context(), m, s.data(seed), ockham.Options{}))
}

func when(condition bool, v float64) float64 {
	if condition {
		return v
	}
	return 0
}

func (m moment) on(month time.Month, day int) bool { return m.Month() == month && m.Day() == day }

func (m moment) summer() float64 { return -math.Cos(2 * math.Pi * float64(m.YearDay()) / 365.25) }

func (m moment) evening() float64 { return math.Cos(2 * math.Pi * float64(m.Hour()-18) / 24) }

func (m moment) driven() float64 {
	return 500 + 88*m.promo - 12*m.price + (m.temp-18)*(m.temp-18)/3 - when(m.weather == 1, 40) + when(m.Weekday() == time.Saturday, 60) + 20*m.summer() + 10*m.noise
}

const (
	walk    = "matern12(length=fixed(1000), scale=30, on=[date])"
	shift   = "after(at=fixed(4.96), width=fixed(0.001), scale=50)"
	seasons = "basis(fourier(count=11, period=24h, decay=1, constant=no), scale=1) + basis(fourier(count=84, period=7d, constant=no), scale=3)"
	special = `basis(days([US], shifts=[-1, 0], pooled=yes, constant=no), scale=20) + basis(days([US, "day -1", "match: 2019-03-02 2020-05-09 2021-04-17"], shifts=[-1, 0], constant=no), scale=30)`
	driven  = `^promo adds (8[6-9]|90)(\.\d)? ± [12] \(
		^Each unit of price takes away 1[12](\.\d)? ± 0\.[4-7] \(
		^The effect of temp is lowest near 1[789]; from there, going to [01] adds (9\d|10\d)
		^Compared with sky = clear, rain takes away (39|4[01])(\.\d)? ± [12] \(`
)

var stories = map[string]story{
	"a step": {every: "month", rows: 115, kernel: shift, noise: 5, y: func(m moment) float64 { return 100 + when(m.i >= 60, 30) + 5*m.noise },
		says: `A step up of (2[89]|3[0-2]) at 2024-01`},
	"a smooth rise": {every: "month", rows: 115, kernel: shift, noise: 5, y: func(m moment) float64 { return 100 + 15*math.Tanh((m.i-60)/15) + m.noise },
		says: `A gradual rise of 2\d around 2024-01`, never: `A step`},
	"a recovery": {every: "month", rows: 115, kernel: shift + " + matern12(length=fixed(1000), scale=300)", noise: 2,
		y:    func(m moment) float64 { return 100 + m.i/2 - when(m.i >= 60, 60*math.Exp((60-m.i)/6)) + 2*m.noise },
		says: "A fall of [56]\\d at 2024-01, which did not last\nbetween [67]\\d and 15\\d|rises from (9\\d|10\\d) to 15\\d", never: `step`},
	"a gap": {every: "month", rows: 115, kernel: shift, noise: 5, y: func(m moment) float64 {
		return 100 + min(max(m.i, 50), 70) + m.noise + when(m.i > 50 && m.i < 70, math.NaN())
	},
		says: `A rise of 20 at some time between 2023-03 and 2024-11`, never: `A step`},
	"idle terms": {every: "month", rows: 115, noise: 5, y: func(m moment) float64 { return 200 + 5*m.noise },
		kernel: shift + " + linear(scale=1) + matern12(length=2mo, scale=2) + basis(fourier(count=6, period=1, constant=no), scale=3)",
		says:   `^A level near (199|20[01]), with no clear trend`, never: `step|cycle of|variation`},
	"days alike": {every: "hour", rows: 960, kernel: seasons, noise: 2, y: func(m moment) float64 { return 50 + 10*m.evening() + 2*m.noise },
		says: `A 24-hour cycle of about ±1[01] that peaks around 1[789]:00`, never: `7-day|days`},
	"busy Saturdays": {every: "hour", rows: 960, kernel: seasons, noise: 2, y: func(m moment) float64 { return 50 + 10*m.evening() + when(m.Weekday() == time.Saturday, 8) + 2*m.noise },
		says: "A 24-hour cycle of about ±1[01] that peaks around\nA 7-day cycle .* peaks on Saturdays \\("},
	"holidays": {every: "day", rows: 1100, kernel: walk + " + " + special, noise: 5,
		y: func(m moment) float64 {
			return 200 - when(m.on(12, 25) || m.on(12, 24) && m.Year() == 2021, 120) + when(m.AddDate(0, 0, 1).Day() == 1, 25) + when(m.YearDay() == map[int]int{2019: 60, 2020: 129, 2021: 106}[m.Year()], 50) + 5*m.noise
		},
		says: `^Christmas Day takes away 1[12]\d ± \d, the day before match adds [45]\d ± \d and the last day of the month adds 2[3-7] ± \d \(`},
	"fading growth": {every: "month", rows: 60, kernel: "damped(length=fixed(1000), damping=1, scale=1000)", noise: 1, y: func(m moment) float64 { return 100 + 3*m.i + m.noise },
		says: `rises from (99|100|101)\S* to 27[678]\S*, by about 3[56] a year, and is expected to (level off|rise more slowly)`},
	"given drivers": {every: "day", rows: 1500, drivers: true, noise: 10, y: moment.driven, says: driven,
		kernel: walk + " + basis(fourier(count=3, period=7d, constant=no, on=[date]), scale=20) + basis(fourier(count=2, period=1, constant=no, on=[date]), scale=20) + " +
			"linear(on=[promo], scale=100) + basis(linear(on=[price], constant=no), scale=50) + linear(on=[temp], scale=5) + basis(gaussian(count=8, on=[temp], constant=no), scale=50) + linear(on=[sky], scale=50)"},

	"drivers": {every: "day", rows: 1500, drivers: true, y: moment.driven, says: driven + "\nA 7-day cycle .* peaks on Saturdays\nA 12-month cycle", never: `rises|falls|variation`},
	"idle drivers": {every: "week", rows: 150, drivers: true, y: func(m moment) float64 { return 100 * math.Exp(0.4*m.promo+m.i/100+0.03*m.noise) },
		says: `promo adds (4[6-9]|5[0-2])% ± [12]%`, never: `price|temp|sky|cycle`},
	"growth": {every: "month", rows: 115, y: func(m moment) float64 { return 2e6 * math.Exp(m.i/100+0.2*m.summer()+0.02*m.noise) },
		says: `rises from \S+ million to 6\.\d+ million, by about 1[23]% a year
			A 12-month cycle of about ±(19|2[01])% that grows with the level and peaks in July \(
			Noise with a standard deviation of [12]`, never: `step|changes shape`},
	"noise": {every: "month", rows: 115, y: func(m moment) float64 { return 100 + 5*m.noise }, says: `(?i)level (near|of) (9[89]|10[01])\nstandard deviation of [45]`, never: `cycle of|step|variation|rises|falls`},
	"a closure": {every: "day", rows: 400, y: func(m moment) float64 {
		return when(m.i < 200 || m.i > 220, 100+when(m.Weekday()%6 == 0, -30)+3*m.noise)
	},
		says: `level (near|of) (8[89]|9[0-3])\nis lowest on Saturdays and Sundays\nNoise with a standard deviation of [23]\S* \([2-6]% `, never: `step|peaks`},
	"a launch":      {every: "month", rows: 60, y: func(m moment) float64 { return when(m.i >= 20, 50+2*m.i+2*m.noise) }, says: `rises from (8[6-9]|9[0-3])\S* to 1[67]\d`},
	"a new level":   {every: "week", rows: 150, y: func(m moment) float64 { return 100 - when(m.i >= 90, 40) + 3*m.noise }, says: `A step down of (3[7-9]|4[0-3])%? at 2020-09-22`},
	"hours":         {every: "hour", rows: 960, y: func(m moment) float64 { return 50 + 10*m.evening() + 2*m.noise }, says: `A 24-hour cycle .* peaks around 1[789]:00`, never: `7-day|days \(`},
	"Christmas":     {every: "day", rows: 1200, y: func(m moment) float64 { return 200 - when(m.on(12, 25), 120) + 5*m.noise }, says: `Christmas Day takes away (1[12]\d|[56]\d%)`},
	"sparse demand": {every: "week", rows: 200, y: func(m moment) float64 { return max(0, math.Round(3*m.noise-1)) }, says: `(?i)level (near|of) (0\.[5-9]|1\.0)`, never: `-\d`},
}

func TestSentencesTellTheStory(t *testing.T) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := strings.Join(s.fit(t, 1).Summary().Explanation, "\n")
			for want := range strings.SplitSeq(strings.ReplaceAll(s.says, `\n`, "\n"), "\n") {
				if !regexp.MustCompile("(?m)" + strings.TrimSpace(want)).MatchString(text) {
					t.Errorf("it does not say %s in\n%s", want, text)
				}
			}
			if s.never != "" && regexp.MustCompile(s.never).MatchString(text) {
				t.Errorf("it says %s in\n%s", s.never, text)
			}
		})
	}
}

func TestTimeIsNeverSaidToHaveNoEffect(t *testing.T) {
	s := story{every: "week", rows: 100, drivers: true, y: func(m moment) float64 { return 100 + 80*m.promo + m.noise }}
	if got := s.fit(t, 1).Summary().Warnings; warns(got, "column date") || !warns(got, "has no effect") {
		t.Errorf("got the warnings %q, want only those of idle drivers", got)
	}
}

func TestHolidaysThatNoRowShowsAreNamed(t *testing.T) {
	s := story{every: "day", rows: 300, y: func(m moment) float64 { return 100 + m.noise }}
	got := must(ockham.FitSeries(t.Context(), ockham.Model{}, s.data(1), ockham.Options{Holidays: "US", Budget: 2})).Summary().Warnings
	if !warns(got, "no row shows the effect of Veterans Day, Thanksgiving Day and Christmas Day, so") {
		t.Errorf("got the warnings %q", got)
	}
}

func TestADriversPartCountsFromItsUsualSetting(t *testing.T) {
	s := stories["given drivers"]
	p, x := s.fit(t, 1), s.data(1).X.(*mat.Dense).Slice(0, 100, 0, 5)
	var names []string
	sum := make([]float64, 100)
	for _, part := range must(p.Components(t.Context(), x)) {
		names = append(names, part.Name)
		if floats.Add(sum, part.Mean); floats.Max(part.SD) > 4 {
			t.Errorf("%s has an sd of up to %g, as if the level were its own", part.Name, floats.Max(part.SD))
		}
		if part.Name == "effect_promo" {
			for i, mean := range part.Mean {
				// Noise of 10 over 300 rows with it and 1,200 without.
				if on := x.At(i, 1); math.Abs(mean-88*on) > 2*on || math.Abs(part.SD[i]-0.645*on) > 0.04*on {
					t.Fatalf("promo = %g gives %g ± %g", on, mean, part.SD[i])
				}
			}
		}
	}
	if got := strings.Join(names, " "); got != "trend cycle cycle_2 effect_promo effect_price effect_temp effect_sky" {
		t.Errorf("got the parts %s", got)
	}
	near(t, "the sum of the parts", sum, predicted(t, p, x).Mean, 1e-7)
}

func TestABorrowedSeasonIsInItsOwnPart(t *testing.T) {
	s := story{every: "month", rows: 60, y: func(m moment) float64 { return 100 + 30*m.summer() + 2*m.noise }}
	siblings := []ockham.Data{s.data(1), s.data(2), s.data(3), s.data(4)}
	s.rows = 15
	siblings[0] = s.data(5)
	var p *model.Posterior
	err := fit.Many(t.Context(), fit.Spec{}, siblings, []int{0}, fit.Options{}, func(_ int, r *fit.Result, err error) { p = must(r, err).Posterior })
	if err != nil || p.Best().WeightMeans == nil {
		t.Fatal("nothing was borrowed: ", err)
	}
	parts := must(p.Components(t.Context(), p.Data.X))
	if parts[1].Name != "cycle" || parts[1].Share < 0.9 || !regexp.MustCompile(`±(2[7-9]|3[0-3])`).MatchString(parts[1].Description) {
		t.Errorf("got %+v", parts[1])
	}
	sum := make([]float64, s.rows)
	for _, part := range parts {
		floats.Add(sum, part.Mean)
	}
	floats.AddConst(-p.Best().Offset, sum)
	near(t, "the sum of the parts", sum, p.Best().Response(t.Context(), p.Data.X, 0), 1e-7)
}

func BenchmarkDescribe(b *testing.B) {
	for _, name := range []string{"growth", "drivers", "hours", "holidays"} {
		p := model.Of(stories[name].fit(b, 1))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(p.Describe(b.Context(), model.Origin{Tuned: true, Compared: true}))
			}
		})
	}
}
