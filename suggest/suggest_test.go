package suggest_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/suggest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ranges(texts ...string) (all []suggest.Range) {
	for _, text := range texts {
		all = append(all, must(suggest.ParseRange(text)))
	}
	return all
}

var square = ranges("a=0:1", "b=0:1")

func sq(v float64) float64 { return v * v }

func bowl(x []float64) float64 { return sq(x[0]-0.3) + sq(x[1]-0.7) }

// campaign asks for batches, and tells what f makes of them.
func campaign(t *testing.T, o suggest.Options, batches, size int, f func(x []float64) []float64) *suggest.Study {
	t.Helper()
	s := must(suggest.New(o))
	for range batches {
		for _, next := range must(s.Ask(t.Context(), size)).Next {
			if err := s.Tell(next.X, f(next.X)...); err != nil {
				t.Fatal(err)
			}
		}
	}
	return s
}

func TestMinimizeFindsKnownOptima(t *testing.T) {
	for name, c := range map[string]struct {
		vary   []suggest.Range
		f      func(x []float64) float64
		within float64 // of the least value, 0
	}{
		"decades": {square, func(x []float64) float64 { return math.Expm1(30 * bowl(x)) }, 0.01},
		"failures": {square, func(x []float64) float64 {
			switch {
			case x[0] > 0.6:
				return math.NaN()
			case x[1] < 0.3:
				return 1e9
			}
			return bowl(x)
		}, 1e-3},
		"mixed": {ranges("rate=log(1e-6:1)", "layers=int(1:20)", "kind=a|b|c", "batch=8|16|32|64"), func(x []float64) float64 {
			return sq(math.Log10(x[0])+4)/4 + sq(x[1]-14)/30 + []float64{0.5, 1, 0}[int(x[2])] + sq(x[3]-1)/5
		}, 0.01},
	} {
		x, value, err := suggest.Minimize(t.Context(), c.f, 30, suggest.Options{Vary: c.vary})
		if err != nil || value > c.within || value != c.f(x) {
			t.Errorf("%s: got %v at %v, with error %v", name, value, x, err)
		}
	}
}

func TestNoiseDoesNotMislead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s := campaign(t, suggest.Options{Vary: square}, 10, 4, func(x []float64) []float64 { return []float64{bowl(x) + 0.05*random.NormFloat64()} })
	optimum := must(s.Ask(t.Context(), 1)).Optimum
	if p := optimum.Predicted["y"]; bowl(optimum.X) > 0.02 || math.Abs(p.Mean) > 0.04 || p.SD < 0.03 || p.SD > 0.08 {
		t.Errorf("the optimum is %+v, want 0 ± 0.05 near 0.3, 0.7", optimum)
	}
}

func TestIntervalsAndChancesComeTrue(t *testing.T) {
	var trials, inside, expected, improved float64
	for seed := range uint64(100) {
		random, s := rand.New(rand.NewPCG(seed, 2)), must(suggest.New(suggest.Options{Vary: square, Level: 0.8}))
		phase, least := 6*random.Float64(), math.Inf(1)
		f := func(x []float64) float64 { return math.Sin(5*x[0]+phase) + math.Cos(4*x[1]*x[0]-phase) }
		for range 15 {
			x := []float64{random.Float64(), random.Float64()}
			least = min(least, f(x))
			must(0, s.Tell(x, f(x)+0.05*random.NormFloat64()))
		}
		next := must(s.Ask(t.Context(), 1)).Next[0]
		trials, expected = trials+1, expected+next.Chance
		if y, p := f(next.X)+0.05*random.NormFloat64(), next.Predicted["y"]; p.Lower < y && y < p.Upper {
			inside++
		}
		if f(next.X) < least {
			improved++
		}
	}
	if math.Abs(inside/trials-0.8) > 0.12 || math.Abs(expected-improved)/trials > 0.12 {
		t.Errorf("of %v, %v were in their 80%% intervals, and %v improved where %v were expected to", trials, inside, improved, expected)
	}
}

func TestALimitThatNoRunMeetsIsFound(t *testing.T) {
	o := suggest.Options{Vary: square, Goals: []suggest.Goal{suggest.AtMost("off", 0.0025), suggest.Highest("sum")}}
	s := campaign(t, o, 25, 1, func(x []float64) []float64 { return []float64{bowl(x), x[0] + x[1]} })
	runs, best := s.Best()
	if runs.Y[0][0] <= 0.0025 || len(best) != 1 || math.Abs(runs.Y[best[0]][1]-(1+0.05*math.Sqrt2)) > 0.01 {
		t.Errorf("the best of %v is %v", runs.Y, best)
	}
}

func TestALimitOutOfReachIsApproached(t *testing.T) {
	for _, limit := range []float64{-1, -100} {
		s, random := must(suggest.New(suggest.Options{Vary: square, Goals: []suggest.Goal{suggest.Lowest("y"), suggest.AtMost("cost", limit)}})), rand.New(rand.NewPCG(4, 4))
		for range 20 { // the rows keep to the cheap corner, so the doubt is greatest in the dear one
			x := []float64{0.6 * random.Float64(), 0.6 * random.Float64()}
			must(0, s.Tell(x, bowl(x), x[0]+x[1]))
		}
		if next := must(s.Ask(t.Context(), 1)).Next[0]; next.X[0]+next.X[1] > 0.1 || next.Chance > 0.01 {
			t.Errorf("for a cost of %v got %+v, want the cheapest corner and no hope", limit, next)
		}
	}
}

func TestACheapMeasurementInformsADearOne(t *testing.T) {
	wave := func(x []float64) float64 { return math.Sin(7*x[0]) + math.Cos(5*x[1]+2*x[0]) }
	dear := func(x []float64) float64 { return 50 - 3*wave(x) + x[0] }
	ask := func(cheap func(x []float64) float64) *suggest.Advice {
		s, random := must(suggest.New(suggest.Options{Vary: square, Goals: []suggest.Goal{suggest.Lowest("dear"), suggest.Lowest("cheap")}})), rand.New(rand.NewPCG(5, 5))
		for i := range 60 {
			x, y := []float64{random.Float64(), random.Float64()}, math.NaN()
			if i < 12 {
				y = dear(x)
			}
			must(0, s.Tell(x, y, cheap(x)))
		}
		return must(s.Ask(t.Context(), 2))
	}
	var points [][]float64
	for i := range 81 {
		points = append(points, []float64{float64(i%9+1) / 10, float64(i/9+1) / 10})
	}
	judge := func(a *suggest.Advice) (rmse, inside float64) {
		for _, at := range must(a.At(t.Context(), points...)) {
			p, want := at.Predicted["dear"], dear(at.X)
			if rmse = math.Hypot(rmse, (p.Mean-want)/9); p.Lower < want && want < p.Upper {
				inside += 1.0 / 81
			}
		}
		return rmse, inside
	}
	informed, inside := judge(ask(wave))
	alone, _ := judge(ask(bowl))
	if unrelated, _ := judge(ask(func(x []float64) float64 { return math.Sin(9 * x[0] * x[1]) })); informed > alone/4 || inside < 0.9 || unrelated != alone {
		t.Errorf("the error is %v with %v in their intervals, and %v and %v beside unrelated columns", informed, inside, alone, unrelated)
	}
}

func TestReasonsFitTheRuns(t *testing.T) {
	nan := math.NaN()
	for want, c := range map[string]struct {
		vary  []suggest.Range
		goals []suggest.Goal
		y     func(i int, v float64) []float64
	}{
		"gave y = 1000000000.003": {square, nil, func(_ int, v float64) []float64 { return []float64{1e9 + v/10} }},
		"adds to the front": {square, []suggest.Goal{suggest.Lowest("y"), suggest.Highest("z")}, func(i int, v float64) []float64 {
			return [][]float64{{v, nan}, {nan, v}}[i%2] // no run has both
		}},
		"beaten by no run, once that is moved": {ranges("a=0.9:1", "b=0:1"), []suggest.Goal{suggest.Lowest("y"), suggest.Highest("z")}, func(_ int, v float64) []float64 { return []float64{v, v} }},
	} {
		s := must(suggest.New(suggest.Options{Vary: c.vary, Goals: c.goals}))
		for i := range 25 {
			x := []float64{float64(i%5) / 4, float64(i/5) / 4}
			must(0, s.Tell(x, c.y(i, 5*bowl(x))...))
		}
		if said := strings.Join(must(s.Ask(t.Context(), 1)).Reasons, "\n"); !strings.Contains(said, want) {
			t.Errorf("got %s, want %q", said, want)
		}
	}
}

func TestAimWithinABand(t *testing.T) {
	o := suggest.Options{Vary: square, Goals: []suggest.Goal{suggest.Near("area", 0.2), suggest.AtLeast("gap", 0.4), suggest.AtMost("gap", 0.45)}}
	runs, best := campaign(t, o, 15, 1, func(x []float64) []float64 { return []float64{x[0] * x[1], x[0] - x[1]} }).Best()
	if len(best) != 1 || math.Abs(runs.Y[best[0]][0]-0.2) > 1e-3 {
		t.Errorf("the best of %v is %v", runs.Y, best)
	}
}

func TestTheFrontIsFoundFromEndToEnd(t *testing.T) {
	o := suggest.Options{Vary: square, Goals: []suggest.Goal{suggest.Lowest("cost"), suggest.Highest("gain")}}
	s := campaign(t, o, 10, 3, func(x []float64) []float64 { return []float64{x[0], math.Sqrt(x[0]) - sq(x[1]-0.3)} })
	runs, front := s.Best()
	var fifths [5]int
	for _, i := range front {
		if math.Abs(runs.X[i][1]-0.3) < 0.05 {
			fifths[int(4.999*runs.X[i][0])]++
		}
	}
	if slices.Min(fifths[:]) < 2 {
		t.Errorf("the fifths of the true front have %v runs", fifths)
	}
}

func TestUnitsDirectionAndCoresChangeNothing(t *testing.T) {
	ask := func(unit, sign float64) []float64 {
		o := suggest.Options{Vary: []suggest.Range{{Name: "a", Low: unit, High: 2 * unit}, square[1]}, Goals: []suggest.Goal{suggest.Near("y", -sign*math.Inf(1))}}
		s, random := must(suggest.New(o)), rand.New(rand.NewPCG(3, 3))
		for range 12 {
			x := []float64{random.Float64(), random.Float64()}
			must(0, s.Tell([]float64{(1 + x[0]) * unit, x[1]}, sign*unit*(7+math.Exp(5*bowl(x)))))
		}
		x := must(s.Ask(t.Context(), 2)).Next[1].X
		return []float64{x[0] / unit, x[1]}
	}
	want := ask(1, 1)
	for _, got := range [][]float64{ask(1e-9, 1), ask(1e12, -1)} {
		if math.Hypot(got[0]-want[0], got[1]-want[1]) > 1e-5 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if got := ask(1, 1); !slices.Equal(got, want) {
		t.Errorf("one core gave %v, want %v", got, want)
	}
}

func TestWorkersShareAStudyUntilItIsUsedUp(t *testing.T) {
	s := must(suggest.New(suggest.Options{Vary: ranges("n=int(-2:3)", "kind=a|b|c")}))
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for {
				advice, err := s.Ask(t.Context(), 1)
				if err == nil {
					x := advice.Next[0].X
					err = s.Tell(x, x[0]*x[0]+x[1])
				}
				if err != nil {
					if !errors.Is(err, suggest.ErrUsedUp) {
						t.Error(err)
					}
					return
				}
			}
		})
	}
	workers.Wait()
	runs, best := s.Best()
	slices.SortFunc(runs.X, slices.Compare)
	if len(runs.Y) != 18 || len(slices.CompactFunc(runs.X, slices.Equal)) != 18 || runs.Y[best[0]][0] != 0 {
		t.Errorf("the runs are %v, want each of 18 once", runs)
	}
}

func TestADesignFillsEachRange(t *testing.T) {
	for seed := range uint64(10) {
		var fifths [3][5]int
		for _, next := range must(must(suggest.New(suggest.Options{Vary: ranges("a=0:5", "b=log(1:1e5)", "c=int(0:4)"), Seed: seed})).Ask(t.Context(), 20)).Next {
			fifths[0][int(next.X[0])]++
			fifths[1][len(strconv.Itoa(int(next.X[1])))-1]++ // Log10(1000) is under 3
			fifths[2][int(next.X[2])]++
		}
		if all := slices.Concat(fifths[0][:], fifths[1][:], fifths[2][:]); slices.Min(all) < 3 || slices.Max(all) > 5 {
			t.Errorf("the fifths of the ranges have %v points, want about 4 each", fifths)
		}
	}
}

func TestMinimizeKeepsItsBestWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	x, value, err := suggest.Minimize(ctx, func(x []float64) float64 {
		if calls++; calls == 7 {
			cancel()
		}
		return bowl(x)
	}, 100, suggest.Options{Vary: square})
	if !errors.Is(err, context.Canceled) || calls != 7 || value != bowl(x) {
		t.Errorf("got %v at %v after %d calls, with error %v", value, x, calls, err)
	}
}

func TestRangesReadBack(t *testing.T) {
	for _, r := range ranges("a", "a b=-1.5:2e30", "a=LOG( 1e-9 : 1 )", "a=log(int(8:512))", "a=1:1|1:2", "a=log(x)|y", "a=80", "a=b=0:1", "a=n=1|n=2") {
		if again := must(suggest.ParseRange(r.String())); !reflect.DeepEqual(again, r) {
			t.Errorf("%#v became %#v", r, again)
		}
	}
	for _, text := range []string{"", "=0:1", "a=", "a=1:1", "a=2:1", "a=0:", "a=0:inf", "a=1:2:3", "a=log(0:1)", "a=log(3)", "a=int(0.5:3)", "a=x|x", "a=x||y", "a=exp(1:2)"} {
		if _, err := suggest.ParseRange(text); !errors.Is(err, ockham.ErrBadModel) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	one := dataset.Runs{Inputs: []dataset.Column{{Name: "heat"}}, X: [][]float64{{0}}, Y: [][]float64{{1}}}
	for want, o := range map[string]suggest.Options{
		"nothing to choose":  {},
		"two ranges":         {Vary: ranges("a=0:1", "a=0:2")},
		"no row shows":       {Vary: ranges("a")},
		`no input "haet"`:    {Vary: ranges("haet=0:1"), Runs: one},
		"run 1 has heat = 0": {Vary: ranges("heat=log(1:9)"), Runs: one},
		"row of Y":           {Vary: square, Runs: dataset.Runs{X: [][]float64{{0, 0}}}},
		"two directions":     {Vary: square, Goals: []suggest.Goal{suggest.Lowest("y"), suggest.Highest("y")}},
		"no room":            {Vary: square, Goals: []suggest.Goal{suggest.Lowest("y"), suggest.AtMost("c", 1), suggest.AtLeast("c", 2)}},
		"from 1 to 4":        {Vary: square, Goals: []suggest.Goal{suggest.AtMost("c", 1)}},
		"level":              {Vary: square, Level: 95},
	} {
		if _, err := suggest.New(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	s := must(suggest.New(suggest.Options{Vary: ranges("a=0:1", "k=x|y")}))
	advice, zero := must(s.Ask(t.Context(), 1)), new(suggest.Study)
	at := func(x ...float64) error {
		_, err := advice.At(t.Context(), x)
		return err
	}
	_, best := zero.Best()
	if _, err := zero.Ask(t.Context(), 1); !errors.Is(err, ockham.ErrBadModel) || best != nil {
		t.Errorf("a study that New did not make gave %v and %v", best, err)
	}
	for _, err := range []error{at(0), at(1e200, 0), at(0, 0.5), s.Tell([]float64{0}, 1), s.Tell([]float64{0, 0}), s.Tell([]float64{math.NaN(), 0}, 1), s.Tell([]float64{0, 2}, 1)} {
		if !errors.Is(err, ockham.ErrBadData) {
			t.Errorf("got %v, want bad data", err)
		}
	}
}

func TestSuggestionsHaveFewDigits(t *testing.T) {
	s := must(suggest.New(suggest.Options{
		Vary:  []suggest.Range{{Name: "heat", Low: 20, High: 124}, {Name: "rate", Low: 1e-5, High: 1, Log: true}},
		Goals: []suggest.Goal{suggest.Near("y", math.Inf(-1))},
	}))
	random := rand.New(rand.NewPCG(1, 1))
	for range 12 {
		x := must(s.Ask(t.Context(), 1)).Next[0].X
		for _, v := range x {
			if short := must(strconv.ParseFloat(strconv.FormatFloat(v, 'g', 5, 64), 64)); v != short {
				t.Errorf("nobody can set %v", v)
			}
		}
		must(0, s.Tell(x, math.Hypot((x[0]-85)/50, math.Log10(x[1])/2+1)+0.05*random.NormFloat64()))
	}
}
