package ockham_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

// onSquare draws rows whose two inputs are uniform from 0 to 1.
func onSquare(rows int, target func(a, b float64, r *rand.Rand) float64) ockham.Data {
	random, x, y := rand.New(rand.NewPCG(3, 0)), mat.NewDense(rows, 2, nil), make([]float64, rows)
	for i := range y {
		x.SetRow(i, []float64{random.Float64(), random.Float64()})
		y[i] = target(x.At(i, 0), x.At(i, 1), random)
	}
	return ockham.Data{X: x, Y: y}
}

func countSaying(sentences []string, words string) int {
	return len(slices.DeleteFunc(slices.Clone(sentences), func(s string) bool { return !strings.Contains(s, words) }))
}

// The larger table's sample has few of the rare rows, or none.
func TestRareRowsThatAgreeAreNotWild(t *testing.T) {
	t.Parallel()
	for rows, rare := range map[int]int{150: 4, 2000: 5} {
		data := onSquare(rows, func(a, _ float64, r *rand.Rand) float64 { return 5*a + r.NormFloat64() })
		x := data.X.(*mat.Dense)
		for i := range rows {
			if x.Set(i, 1, 0); i < rare {
				x.Set(i, 1, 1)
				data.Y[i] += 200
			}
		}
		p := fitted(t, ockham.Model{}, data)
		at := predicted(t, p, mat.NewDense(2, 2, []float64{0.5, 0, 0.5, 1}))
		if math.Abs(at.Mean[0]-2.5) > 0.5 || math.Abs(at.Mean[1]-202.5) > 3 || countSaying(p.Summary().Warnings, "does not learn") > 0 {
			t.Errorf("%d rows predict %v, and warn %q", rows, at.Mean, p.Summary().Warnings)
		}
	}
}

func TestNegativeSlipsLeaveThePositiveModel(t *testing.T) {
	t.Parallel()
	price := func(a, b float64, r *rand.Rand) float64 { return math.Exp(3 + 3*a + b + 0.3*r.NormFloat64()) }
	clean := onSquare(150, price)
	want := predicted(t, fitted(t, ockham.Model{}, clean), clean.X)
	for _, slips := range [][]float64{{-clean.Y[0]}, slices.Repeat([]float64{-999}, 5)} {
		data := onSquare(150, price)
		copy(data.Y, slips)
		p := fitted(t, ockham.Model{}, data)
		got := predicted(t, p, clean.X)
		for i, lower := range want.Lower {
			if math.Abs(got.Lower[i]/lower-1) > 0.15 {
				t.Fatalf("%v move a lower bound from %g to %g", slips, lower, got.Lower[i])
			}
		}
		if s := p.Summary(); countSaying(s.Warnings, "does not learn") != len(slips) || countSaying(s.Choices, "on a limit") > 0 {
			t.Errorf("%v give %q and %q", slips, s.Warnings, s.Choices)
		}
	}
}

func TestNegativeRowsThatTheInputsExplainAreKept(t *testing.T) {
	t.Parallel()
	data := onSquare(150, func(a, _ float64, r *rand.Rand) float64 { return 20 + 40*a + r.NormFloat64() })
	x := data.X.(*mat.Dense)
	for i := range data.Y {
		if x.Set(i, 1, 0); i < 6 {
			x.Set(i, 1, 1)
			data.Y[i] -= 150
		}
	}
	if at := predicted(t, fitted(t, ockham.Model{}, data), mat.NewDense(1, 2, []float64{0.5, 1})); math.Abs(at.Mean[0]+110) > 3 {
		t.Errorf("the mean is %g", at.Mean[0])
	}
}

func TestRoundedReplicatesAreNoCopies(t *testing.T) {
	t.Parallel()
	data := onSquare(300, func(a, _ float64, r *rand.Rand) float64 { return math.Round(100*math.Floor(10*a) + 2*r.NormFloat64()) })
	x := data.X.(*mat.Dense)
	for i := range data.Y {
		x.SetRow(i, []float64{math.Floor(10 * x.At(i, 0)), 0})
	}
	p := fitted(t, ockham.Model{}, data)
	if sd := p.Summary().Noise; math.Abs(sd-2) > 0.3 || countSaying(p.Summary().Choices, "count once") > 0 {
		t.Errorf("the sd is %g, after %q", sd, p.Summary().Choices)
	}
}

func TestRatingsStayOnTheirScale(t *testing.T) {
	t.Parallel()
	data := onSquare(200, func(a, _ float64, r *rand.Rand) float64 { return min(max(math.Round(1+4*a+0.7*r.NormFloat64()), 1), 5) })
	at := predicted(t, fitted(t, ockham.Model{}, data), data.X)
	if low, high := slices.Min(at.Lower), slices.Max(at.Upper); low != 1 || high != 5 {
		t.Errorf("the bounds run from %g to %g", low, high)
	}
}

// One input makes a table large from 1,000 rows, and its noise is then tuned apart.
func TestALargeTableKeepsATrueLogarithm(t *testing.T) {
	t.Parallel()
	data := onSquare(1600, func(a, _ float64, r *rand.Rand) float64 { return math.Exp(math.Sin(6*a) + 0.6*r.NormFloat64()) })
	data.X = data.X.(*mat.Dense).Slice(0, 1600, 0, 1)
	if got := fitted(t, ockham.Model{}, data).Summary(); got.Transform != "log" || math.Abs(got.Noise/0.6-1) > 0.1 {
		t.Errorf("got the transform %s and noise %g, want log and 0.6", got.Transform, got.Noise)
	}
}

func TestALargeTableKeepsItsVaryingNoise(t *testing.T) {
	t.Parallel()
	data := onSquare(1600, func(a, _ float64, r *rand.Rand) float64 { return math.Sin(6*a) + 0.05*math.Exp(2*a)*r.NormFloat64() })
	data.X = data.X.(*mat.Dense).Slice(0, 1600, 0, 1)
	at := []float64{0.1, 0.5, 0.9}
	for i, sd := range predicted(t, fitted(t, ockham.Model{}, data), mat.NewDense(3, 1, at)).SD {
		if want := 0.05 * math.Exp(2*at[i]); math.Abs(sd/want-1) > 0.2 {
			t.Errorf("the sd at %g is %g, and not %g", at[i], sd, want)
		}
	}
}

// One revision cannot tell the least noise from the errors of a function that was fitted without regard to it.
func TestALargeTableSettlesNoiseOfAWideRange(t *testing.T) {
	t.Parallel()
	noise := func(a float64) float64 { return 0.01 + a*a }
	data := onSquare(1600, func(a, _ float64, r *rand.Rand) float64 { return math.Sin(12*a) + noise(a)*r.NormFloat64() })
	data.X = data.X.(*mat.Dense).Slice(0, 1600, 0, 1)
	at := []float64{0.3, 0.5, 0.7}
	for i, sd := range predicted(t, fitted(t, ockham.Model{}, data), mat.NewDense(3, 1, at)).SD {
		if want := noise(at[i]); math.Abs(sd/want-1) > 0.25 {
			t.Errorf("the sd at %g is %g, and not %g", at[i], sd, want)
		}
	}
}
