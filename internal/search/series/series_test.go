package series

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
)

// generate evaluates f at 0, 1, …, n−1, with a standard normal draw for each.
func generate(n int, seed uint64, f func(t, z float64) float64) (frame.Frame, []float64) {
	random, x, y := rand.New(rand.NewPCG(seed, 7)), make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = float64(i)
		y[i] = f(x[i], random.NormFloat64())
	}
	return frame.New(frame.Points{x}, nil), y
}

func wave(t, period float64) float64 { return math.Sin(2 * math.Pi * t / period) }

func growth(t, z float64) float64 { return 50 * math.Exp(0.03*t+0.3*wave(t, 12)+0.03*z) }

func chosen(t *testing.T, f frame.Frame, y []float64, s Settings) Result {
	t.Helper()
	s.Budget = cmp.Or(s.Budget, 160)
	r, err := Fit(t.Context(), f, y, nil, s)
	check(t, err)
	return r
}

func TestFindsCyclesAndSteps(t *testing.T) {
	for _, c := range []struct {
		name           string
		rows           int
		f              func(t, z float64) float64
		log            bool
		periods, steps []float64
		within         float64
	}{
		{"growth", 72, growth, true, []float64{12}, nil, 1e-9},
		{"no calendar", 90, func(t, z float64) float64 { return wave(t, 9.3) + 0.2*z }, false, []float64{9.3}, nil, 0.05},
		{"alternating", 40, func(t, z float64) float64 { return math.Mod(t, 2) + 0.1*z }, false, []float64{2}, nil, 1e-9},
		{"two cycles", 120, func(t, z float64) float64 { return wave(t, 7) + wave(t, 17.1) + 0.2*z }, false, []float64{7, 17.1}, nil, 0.2},
		{"step", 80, func(t, z float64) float64 { return math.Copysign(1.5, t-49.5) + 0.3*z }, false, nil, []float64{49.5}, 0.5},
	} {
		f, y := generate(c.rows, 1, c.f)
		chooser := newChooser(f, y, nil, Settings{Budget: 160})
		check(t, chooser.structure(t.Context()))
		var periods, steps []float64
		for _, b := range chooser.best.blocks {
			switch b.role {
			case season:
				periods = append(periods, b.harmonics(chooser.rows, 2, 0).Basis.Spec.Terms[0].Period[0])
			case shift:
				steps = append(steps, b.leaf.Values["at"][0].Number)
			default:
			}
		}
		same := func(a, b float64) bool { return math.Abs(a-b) <= c.within }
		if !slices.EqualFunc(periods, c.periods, same) || !slices.EqualFunc(steps, c.steps, same) || (chooser.best.transform == obs.Log) != c.log {
			t.Errorf("%s: got the periods %v and the steps %v, under the transform %s", c.name, periods, steps, chooser.best.transform.Name)
		}
	}
}

func TestAPeriodIsTunedFarFromTheOrigin(t *testing.T) {
	f, y := generate(90, 1, func(t, z float64) float64 { return wave(t, 9.3) + 0.2*z })
	want := chosen(t, f, y, Settings{}).Candidates[0]
	for _, origin := range []float64{1900, 1e7} {
		x := slices.Clone(f.X[0])
		floats.AddConst(origin, x)
		got := chosen(t, frame.New(frame.Points{x}, nil), y, Settings{}).Candidates[0]
		near(t, fmt.Sprint("noise from ", origin), got.Noise, want.Noise, 1e-5)
		near(t, fmt.Sprint("weight from ", origin), got.Weight, want.Weight, 1e-4)
	}
}

func TestSetsAnOutlierAside(t *testing.T) {
	f, y := generate(60, 1, func(t, z float64) float64 { return t/10 - 3 + 0.2*z })
	y[57] += 40
	r := chosen(t, f, y, Settings{})
	if len(r.Episodes) != 1 || r.Episodes[0].Cause != Unusual || !slices.Equal(r.Episodes[0].Rows, []int{57}) {
		t.Fatalf("got the episodes %+v", r.Episodes)
	}
	near(t, "what was expected", obs.Mixture{r.Episodes[0].Expected}.Quantile(0.5), 2.7, 0.1)
	near(t, "noise", r.Candidates[0].Noise, 0.2, 0.06)
}

func TestNoiseIsNoise(t *testing.T) {
	const series = 20
	bare := 0
	for seed := range uint64(series) {
		f, y := generate(50, seed, func(_, z float64) float64 { return 10 + z })
		if r := chosen(t, f, y, Settings{}); r.Candidates[0].Outline == "level" && r.Episodes == nil {
			bare++
		} else {
			t.Logf("seed %d: %s, and %d episodes", seed, r.Candidates[0].Outline, len(r.Episodes))
		}
	}
	if bare < series-2 {
		t.Errorf("only %d of %d series of noise were left as noise", bare, series)
	}
}

func TestUnitsOrderAndCoresChangeNothing(t *testing.T) {
	f, y := generate(60, 3, growth)
	want := chosen(t, f, y, Settings{}).Candidates
	for _, cores := range []int{1, 5} {
		before := runtime.GOMAXPROCS(cores)
		if got := chosen(t, f, y, Settings{}).Candidates; !reflect.DeepEqual(got, want) {
			t.Errorf("%d cores give other digits", cores)
		}
		runtime.GOMAXPROCS(before)
	}
	x, scaled := make([]float64, len(y)), make([]float64, len(y))
	for i, row := range rand.New(rand.NewPCG(1, 1)).Perm(len(y)) {
		x[i], scaled[i] = 1.7e9+3600*f.X[0][row], 1e-6*y[row]
	}
	got := chosen(t, frame.New(frame.Points{x}, nil), scaled, Settings{}).Candidates
	if !slices.EqualFunc(got, want, func(a, b Candidate) bool {
		return a.Outline == b.Outline && a.Transform.Name == b.Transform.Name && math.Abs(a.Weight-b.Weight) < 1e-4
	}) {
		t.Errorf("in other units got %+v, want %+v", got, want)
	}
}

func TestAverageHoldsRivalTrendsAndARestlessOne(t *testing.T) {
	level := 0.0
	f, y := generate(30, 4, func(_, z float64) float64 { level += 0.2 + z; return level })
	candidates := chosen(t, f, y, Settings{}).Candidates
	var withLine, without float64
	for _, c := range candidates {
		if strings.Contains(c.Outline, "line") {
			withLine += c.Weight
		} else {
			without += c.Weight
		}
	}
	if near(t, "total weight", withLine+without, 1, 1e-12); min(withLine, without) < 0.15 {
		t.Errorf("a doubtful drift has the weight %g, and its absence %g", withLine, without)
	}
	restless := candidates[len(candidates)-1]
	calm := slices.IndexFunc(candidates, func(c Candidate) bool { return "more restless "+c.Outline == restless.Outline })
	if calm < 0 || math.Abs(restless.Noise/candidates[calm].Noise-math.Sqrt2) > 1e-9 || restless.Weight > 0.25 {
		t.Errorf("the last of %+v should be a wider copy of another", candidates)
	}
}

func TestBudgetBoundsTheModelsTuned(t *testing.T) {
	f, y := generate(48, 5, growth)
	for _, budget := range []int{1, 2, 9} {
		var last, calls int
		best := chosen(t, f, y, Settings{Budget: budget, Progress: func(done, total int) {
			if done < last || done > total || total != budget {
				t.Errorf("progress went from %d to %d of %d", last, done, total)
			}
			last, calls = done, calls+1
		}}).Candidates[0]
		// There is a call for each model, and one at the end.
		if calls > budget+1 || last != budget || !strings.Contains(best.Outline, "cycle") {
			t.Errorf("budget %d: %d calls that end on %d, and the best is %s", budget, calls, last, best.Outline)
		}
	}
}

func TestDegenerateSeries(t *testing.T) {
	for name, c := range map[string][2][]float64{
		"one row":   {{1}, {5}},
		"two rows":  {{1, 2}, {5, 7}},
		"constant":  {{1, 2, 3, 4, 5, 6, 7, 8, 9}, slices.Repeat([]float64{3}, 9)},
		"zero":      {{1, 2, 3, 4, 5, 6, 7, 8, 9}, make([]float64, 9)},
		"one place": {make([]float64, 9), {1, 4, 2, 3, 5, 2, 4, 3, 2}},
		"ties":      {{1, 1, 1, 2, 2, 2, 3, 3, 3}, {1, 2, 1, 3, 4, 3, 6, 5, 6}},
	} {
		best := chosen(t, frame.New(frame.Points{c[0]}, nil), c[1], Settings{}).Candidates[0]
		if !(best.Noise > 0 && best.Noise < 5 && best.Weight > 0) || strings.Contains(best.Kernel.String(), "NaN") {
			t.Errorf("%s: got %+v", name, best)
		}
	}
}

func TestCancellingStopsTheFit(t *testing.T) {
	f, y := generate(40, 7, growth)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Fit(ctx, f, y, nil, Settings{Budget: 9, Progress: func(int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
	cancel()
}

func TestGivenNoiseIsKept(t *testing.T) {
	f, y := generate(40, 6, growth)
	for _, c := range chosen(t, f, y, Settings{Noise: param.FixedAt(0.7), Transform: obs.None}).Candidates {
		if c.Noise != 0.7 {
			t.Errorf("%s has the noise %v", c.Outline, c.Noise)
		}
	}
}

// Stores of one season and 10% of noise, of which the young ones opened in the slack months.
func TestAYoungSeriesTakesItsNoiseAndSeasonFromItsSiblings(t *testing.T) {
	const months, young = 35, 3
	store := func(seed uint64) Sibling {
		f, y := generate(months, seed, func(t, z float64) float64 { return 100 + 40*wave(t, 12) + 10*z })
		return Sibling{Frame: f, Y: y}
	}
	settings := Settings{Budget: 160, Transform: obs.None}
	settings.Siblings = Learn(t.Context(), []Sibling{store(1), store(2), store(3), store(4)}, settings)
	for seed := range uint64(12) {
		s := store(10 + seed)
		best := chosen(t, frame.New(frame.Points{s.X[0][months-young:]}, nil), s.Y[months-young:], settings).Candidates[0]
		near(t, "noise", best.Noise, 11, 5)
		near(t, "amplitude", floats.Norm(best.WeightMeans, 2), 40, 9)
	}
}

func TestTheNoiseOfAFewRowsIsNotTakenAtItsWord(t *testing.T) {
	const series = 60
	var covered float64
	for seed := range uint64(series) {
		f, y := generate(3, seed, func(_, z float64) float64 { return z })
		// The chance that a new row lies within 1.96 of this noise of the true level.
		covered += math.Erf(1.96*chosen(t, f, y, Settings{}).Candidates[0].Noise/math.Sqrt2) / series
	}
	if covered < 0.88 {
		t.Errorf("the noise covers %.2f of new rows", covered)
	}
}
