package encode

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

var gap = math.NaN()

// shaped returns f at 201 quantiles of the unit normal, as a frame of one column.
func shaped(f func(float64) float64) frame.Frame {
	values := make([]float64, 201)
	for i := range values {
		values[i] = f(distuv.UnitNormal.Quantile((float64(i) + 0.5) / 201))
	}
	return frame.New(frame.Points{values}, make([]dataset.Column, 1))
}

func TestAWarpRemovesSkewInTheColumnsOwnUnits(t *testing.T) {
	for _, units := range [][2]float64{{1, 0}, {1e6, -3e7}, {-0.01, 5}} {
		scale, shift := units[0], units[1]
		plain, f := shaped(math.Exp), shaped(func(z float64) float64 { return scale*math.Exp(z) + shift })
		e := New(f)
		got, want := e.Frame(f).X[0], New(plain).Frame(plain).X[0]
		if skew := stat.Skew(got, nil); !e.Warps() || math.Abs(skew) > 0.3 || got[100] != f.X[0][100] || e.Stretch(0, got[100]) != 1 {
			t.Errorf("%+v leaves a skew of %g, or moves the median", e, skew)
		}
		for i, v := range f.X[0] {
			step := 1e-6 * scale
			slope := (e.Warp(0, v+step) - e.Warp(0, v-step)) / (2 * step)
			if math.Abs((got[i]-shift)/scale-want[i]) > 1e-9 || math.Abs(e.Stretch(0, v)/slope-1) > 1e-5 {
				t.Fatalf("%g becomes %g with a stretch of %g; want %g and %g", v, got[i], e.Stretch(0, v), scale*want[i]+shift, slope)
			}
		}
		if beyond := e.Warp(0, shift-scale); !frame.Finite(beyond) || (beyond-got[0])/scale >= 0 || !slices.Equal(e.Unwarped().Frame(f).X[0], f.X[0]) {
			t.Errorf("a value past the origin becomes %g, or the warp cannot be undone", beyond)
		}
	}
}

func TestOtherColumnsAreNotWarped(t *testing.T) {
	for name, f := range map[string]func(float64) float64{
		"symmetric":  math.Sinh,
		"few values": func(z float64) float64 { return math.Floor(max(0, z)) },
		"constant":   func(float64) float64 { return 3 },
	} {
		if e := New(shaped(f)); e.Warps() {
			t.Errorf("%s: got %+v", name, e)
		}
	}
}

func TestGapsAreFilledFlaggedAndGuessed(t *testing.T) {
	f := frame.New(frame.Points{{gap, 1, gap, 2, gap, 7}, {-9, gap, 0, 1, 2, 11}, {0, 1, 0, gap, 1, 0}},
		[]dataset.Column{{Name: "often"}, {Name: "once"}, {Name: "site", Levels: []string{"a", "b"}}})
	e := New(f)
	got, want := e.Frame(f), frame.Points{{2, 1, 2, 2, 2, 7}, {-9, 1, 0, 1, 2, 11}, {0, 1, 0, 3, 1, 0}, {1, 0, 1, 0, 1, 0}}
	if !slices.EqualFunc(got.X, want, slices.Equal) || got.Columns[3].Name != "often missing" {
		t.Errorf("got %v of %v", got.X, got.Names())
	}
	e[0].Hidden, e[1].Hidden = 1, 2
	if both, neither := e.Hidden(frame.Points{{gap}, {gap}, {0}}, 0), e.Hidden(f.X, 5); both != 3 || neither != 0 {
		t.Errorf("two gaps hide %g, and none %g", both, neither)
	}

	rows, guesses := e.Guesses(f.X, f.Columns)
	var values []float64
	for _, guess := range guesses {
		if values = append(values, guess[1][0]); guess[0][0] != 1 || guess[2][0] != 1 {
			t.Errorf("the known cells of %v have changed", guess)
		}
	}
	if mean, sd := stat.PopMeanStdDev(values, nil); !slices.Equal(rows, []int{1}) || math.Abs(mean-1) > 1e-9 || math.Abs(sd/f.Columns[1].Spread-1) > 0.1 || !math.IsNaN(f.X[1][1]) {
		t.Errorf("rows %v have the guesses %v", rows, values)
	}
}

func TestCurvesByHand(t *testing.T) {
	curves := Curves{{Column: 0, Knots: []float64{0, 1, 3}, Values: []float64{1, 2, 0}}, {Column: 1, Values: []float64{0, 10}, Other: 100}}
	if got := curves.All(frame.Points{{-5, 0.5, 1, 2.5, 9}, {0, 1, 0, 2, -1}}); !floats.EqualApprox(got, []float64{1, 11.5, 2, 100.5, 100}, 1e-15) {
		t.Errorf("got %v", got)
	}
	if !curves.Valid(2) || curves.Valid(1) {
		t.Error("the curves suit two columns, and not one")
	}
	for _, knots := range [][]float64{{}, {1}, {2, 1}} {
		if (Curves{{Knots: knots, Values: []float64{0, 0}}}).Valid(1) {
			t.Errorf("two values do not suit the knots %v", knots)
		}
	}
}
