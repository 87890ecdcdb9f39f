package explain

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

const offset = 5

// conditioned models truth + noise at the points, about the offset.
func conditioned(t *testing.T, kernel string, f frame.Frame, truth func(i int) float64) Model {
	t.Helper()
	tree, err := cov.Parse(kernel, cov.Known{})
	if err != nil {
		t.Fatal(err)
	}
	k, err := cov.Compile(tree, f, 1)
	if err != nil {
		t.Fatal(err)
	}
	m := Model{
		Model:  obs.Model{Transform: obs.None},
		Series: len(f.Columns) == 1,
		Hyper:  engine.Hyper{Kernel: k.Start(), Noise: 0.02},
		Rows:   engine.Rows{X: f.X, Y: make([]float64, f.X.Len())},
		Mean:   func(frame.Points, int) float64 { return offset },
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range m.Rows.Y {
		m.Rows.Y[i] = truth(i) + 0.002*random.NormFloat64()
	}
	p, err := exact.Engine{}.Condition(t.Context(), m.Hyper, m.Rows)
	if err != nil {
		t.Fatal(err)
	}
	m.Posterior = p.(engine.Additive)
	return m
}

func months(n int) frame.Frame {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i) / 12
	}
	calendar := &dataset.Calendar{Origin: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), Monthly: true, Precision: "month"}
	return frame.New(frame.Points{x}, []dataset.Column{{Name: "month", Calendar: calendar}})
}

func table(n int) frame.Frame {
	random, x := rand.New(rand.NewPCG(2, 2)), frame.NewPoints(n, 3)
	for i := range n {
		x[0][i], x[1][i], x[2][i] = 4*random.Float64(), 4*random.Float64(), float64(i%3)
	}
	return frame.New(x, []dataset.Column{{Name: "a"}, {Name: "b"}, {Name: "site", Levels: []string{"u", "v", "w"}}})
}

// summer peaks in July.
func summer(i int) float64 { return -math.Cos(2 * math.Pi * float64(i) / 12) }

// contrast is the posterior of the sum over some summands of g(x₀) + weight·Σ g(xᵢ),
// for i from 1, by the textbook's formulas. Each summand has its own weight, and
// only those marked own count their g(x₀).
func contrast(t *testing.T, m Model, x frame.Points, own, weights []float64) (mean, variance float64) {
	cross := func(k *cov.Function, a, b frame.Points) *mat.Dense {
		c := linalg.New(a.Len(), b.Len())
		k.Cross(t.Context(), c, a, b)
		dense := mat.NewDense(c.Rows, c.Cols, nil)
		for i := range c.Rows {
			dense.SetRow(i, c.Row(i))
		}
		return dense
	}
	n, f := len(m.Rows.Y), m.Hyper.Kernel
	k, c := cross(f, m.Rows.X, m.Rows.X), mat.NewVecDense(n, nil)
	for i := range n {
		k.Set(i, i, k.At(i, i)+m.Hyper.Noise*m.Hyper.Noise)
	}
	for s := range own {
		a := mat.NewVecDense(x.Len(), slices.Repeat(weights[s:s+1], x.Len()))
		a.SetVec(0, own[s])
		var term mat.VecDense
		term.MulVec(cross(f.Part([]int{s}), m.Rows.X, x), a)
		c.AddVec(c, &term)
		variance += mat.Inner(a, cross(f.Part([]int{s}), x, x), a)
	}
	var solved mat.VecDense
	if err := solved.SolveVec(k, c); err != nil {
		t.Fatal(err)
	}
	return mat.Dot(&solved, mat.NewVecDense(n, m.Rows.Y)), variance - mat.Dot(&solved, c)
}

func TestAveragesMoveToTheTrend(t *testing.T) {
	const phases = 64
	period := frame.NewPoints(phases, 1)
	floats.Span(period[0], 0, 1-1.0/phases)
	rows := table(40)
	for name, c := range map[string]struct {
		model    Model
		at, over frame.Points
	}{
		"cycle": {
			conditioned(t, "matern32(length=9, scale=2) + periodic(period=1, length=0.8, scale=1)", months(40), summer),
			frame.Points{{3.7}}, period,
		},
		"effect": {
			conditioned(t, "constant(scale=2) + rbf(length=1, scale=1, on=[a])", rows, func(i int) float64 { return math.Sin(rows.X[0][i]) }),
			frame.Points{{4.5}, {1}, {0}}, rows.X,
		},
	} {
		means, variances := New(t.Context(), c.model).At(t.Context(), c.at)
		means[0][0] -= offset
		share := 1 / float64(c.over.Len())
		for part, own := range [][]float64{{1, 0}, {0, 1}} {
			mean, variance := contrast(t, c.model, c.at.Join(c.over), own, []float64{0, share * (own[0] - own[1])})
			if math.Abs(means[part][0]-mean) > 1e-8 || math.Abs(variances[part][0]-variance) > 1e-8 {
				t.Errorf("%s, part %d: got %g and %g, want %g and %g", name, part, means[part][0], variances[part][0], mean, variance)
			}
		}
	}
}

func TestPartsAddUp(t *testing.T) {
	const kernel = "constant(scale=1) + periodic(period=1, length=1, scale=1) * matern12(length=5) + rbf(length=0.2, scale=0.3) + linear(offset=1, scale=1)" +
		" + periodic(period=0.3, length=2, scale=0.2) * linear(offset=1) + after(at=2, width=0.1, scale=1)"
	m := conditioned(t, kernel, months(50), func(i int) float64 { return summer(i) + float64(i)/30 })
	x := frame.Points{{-1, 0.5, 2.01, 7}}
	want := make([]float64, x.Len())
	m.Posterior.(engine.Regressor).Latent(t.Context(), x, want, make([]float64, x.Len()))
	floats.AddConst(offset, want)
	for _, m.Posterior = range []engine.Additive{m.Posterior, struct{ engine.Additive }{m.Posterior}} {
		d := New(t.Context(), m)
		if names := d.Names(); !slices.Equal(names, []string{"trend", "cycle", "variation", "cycle_2", "step"}) {
			t.Errorf("got the parts %v", names)
		}
		means, _ := d.At(t.Context(), x)
		sum := make([]float64, x.Len())
		for _, mean := range means {
			floats.Add(sum, mean)
		}
		if !floats.EqualApprox(sum, want, 1e-9) {
			t.Errorf("the parts add up to %v, want %v", sum, want)
		}
	}
}

func TestAnAutomaticModelsPartsAreNamedByTheirInputs(t *testing.T) {
	const kernel = "rbf(length=1, scale=1, on=[a, b]) + rbf(length=1, scale=1, on=[a]) + (rbf(length=1, scale=1, on=[b]) + constant(scale=1)) * rbf(length=1, on=[site])"
	m := conditioned(t, kernel, table(20), summer)
	for _, want := range []string{"trend effect effect_a part", "trend effect_a_b effect_a effect_b_site"} {
		if got := strings.Join(New(t.Context(), m).Names(), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		m.Automatic = true
	}
}

func TestSentences(t *testing.T) {
	const line, year = "constant(scale=3) + linear(offset=0, center=3, scale=1)", " + periodic(period=1y, length=2, scale=1)"
	series, rows := months(73), table(90)
	a, b, site := rows.X[0], rows.X[1], rows.X[2]
	for _, c := range []struct {
		kernel string
		frame  frame.Frame
		log    bool
		truth  func(i int) float64
		want   []string
	}{
		{"constant(scale=1)", series, false, func(int) float64 { return 0 }, []string{"A constant level of", "only noise, with a standard deviation of 0.02."}},
		{line, series, false, func(int) float64 { return 0 }, []string{"with no clear trend", "Noise"}},
		// Over 6 years a slope of ½ has the variance ¾, and the cycle has ½.
		{line + year, series, false, func(i int) float64 { return summer(i) - float64(i)/24 }, []string{
			"by about 0.5 a year, and is expected to keep falling (60% of the variance).", "A 12-month cycle of about ±1 that peaks in July (40% of the variance).", "(under 1% of the variance).",
		}},
		{line + year, series, true, func(i int) float64 { return 0.2*summer(i) + math.Log(1.3)*float64(i)/12 }, []string{
			"by about 30% a year", "±20% that grows with the level and peaks in July", "deviation of 2%",
		}},
		{line + year + " * linear(offset=0, center=-1)", series, false, func(i int) float64 { return summer(i) * (1 + float64(i)/12) }, []string{"", "grows over time", ""}},
		{"constant(scale=3) + after(at=2.46, width=0.005, scale=1) + white(scale=0.5) * before(at=0.96, width=0.005)", series, false,
			func(i int) float64 { return -2 * float64(min(1, i/30)) },
			[]string{"Apart from any step, a constant level", "A step down of 2 at 2022-07", "Further noise with a standard deviation of 0.5, only before 2021-01", ""}},
		{"constant(scale=3) + white(scale=9) * after(at=0.96, width=0.002) * before(at=1.04, width=0.002)", series, false,
			func(int) float64 { return 0 }, []string{"A constant level", "An outlier at 2021-01, which is set aside", ""}},
		// A cycle is seen beside far larger variation that is slow, and within a multiple of its period.
		{"matern52(length=2.9y, scale=6)" + year, series, false, func(i int) float64 { return summer(i) + float64(i-36)/6 }, []string{
			"", "Smooth variation", "A 12-month cycle of about ±", "",
		}},
		{"constant(scale=1) + periodic(period=2y, length=0.5, scale=1)", series, false, summer, []string{"", "A 12-month cycle of about ±1 that peaks in July", ""}},
		{"matern12(length=3mo, scale=1)", series, false, summer, []string{"A constant level of 5.", "Rough variation of about ±0.71 that fades over 3 months", ""}},
		{"linear(offset=0, scale=1, on=[a]) + rbf(length=1, scale=1, on=[b]) + rbf(length=1, scale=1, on=[site]) + matern12(length=9, scale=0.01, on=[a, b])", rows, false,
			func(i int) float64 { return -a[i] + math.Sin(b[i]) + site[i] },
			[]string{"A constant level", "A falling straight-line effect of a,", "A smooth effect of b,", "An effect of site, of about ±0.8", "A rough joint effect of a and b", ""}},
		{"(rbf(length=1, scale=1) + constant(scale=1)) * matern32(length=1)", series, false, summer, []string{"", "with kernel (rbf", ""}},
	} {
		m := conditioned(t, c.kernel, c.frame, c.truth)
		if c.log {
			m.Transform = obs.Log
		}
		var got []string
		for _, finding := range New(t.Context(), m).Describe(t.Context()).Findings {
			if finding.Text != "" {
				got = append(got, finding.Sentence())
			}
		}
		if !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s: got\n%s\nwant %q", c.kernel, strings.Join(got, "\n"), c.want)
		}
	}
}

func TestPhrases(t *testing.T) {
	date, plain := months(2).Columns[0], frame.Column{Column: dataset.Column{Name: "depth"}}
	date.Calendar.Monthly = false
	for want, got := range map[string]string{
		"a 7-day cycle":                 cycleName(date, 7*param.Day),
		"a 24-hour cycle":               cycleName(date, param.Day),
		"an 11.2-year cycle":            cycleName(date, 11.23),
		"an 80-minute cycle":            cycleName(date, param.Hour*4/3),
		"a cycle, every 6.28 in depth,": cycleName(plain, 2*math.Pi),
		"1.2 million":                   rounded(1234567, 2),
		"-1 billion":                    rounded(-999.7e6, 3),
		"12,350":                        rounded(12345.6, 4),
		"1235":                          rounded(1234.6, 4),
		"30 seconds":                    duration(date, param.Hour/120),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
