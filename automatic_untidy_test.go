package ockham_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

// drawn has inputs a, and b if there are two, from 0 to 4. The target may change them.
func drawn(rows, inputs int, target func(x []float64, r *rand.Rand) float64) ockham.Data {
	r, x := rand.New(rand.NewPCG(3, 4)), mat.NewDense(rows, inputs, nil)
	data := ockham.Data{X: x, Inputs: []dataset.Column{{Name: "a"}, {Name: "b"}}[:inputs]}
	for i := range rows {
		for d := range inputs {
			x.Set(i, d, 4*r.Float64())
		}
		data.Y = append(data.Y, target(x.RawRowView(i), r))
	}
	return data
}

func rising(x []float64, r *rand.Rand) float64 { return 50 + 8*x[0] + r.NormFloat64() }

func TestAWildRowOrAGapIsNotCalledNoise(t *testing.T) {
	t.Parallel()
	data := drawn(100, 1, rising)
	for i := range 15 {
		data.X.(*mat.Dense).Set(i, 0, gap)
	}
	data.Y[20] = 7000
	s := fitted(t, ockham.Model{}, data).Summary()
	if math.Abs(s.Noise-1) > 0.2 || !warns(s.Explanation, fmt.Sprintf("Noise with a standard deviation of %.2g ", s.Noise)) || !warns(s.Explanation, "a and the gaps in a") {
		t.Errorf("the noise is %g, and it says %q", s.Noise, s.Explanation)
	}
	if len(s.Warnings) != 1 || !warns(s.Warnings, "row 21 has y = 7000") {
		t.Errorf("the one slip gets the warnings %q", s.Warnings)
	}
}

func TestEffectsOfATargetThatIsMostlyZero(t *testing.T) {
	t.Parallel()
	p := fitted(t, ockham.Model{}, drawn(300, 2, func(x []float64, r *rand.Rand) float64 {
		if r.Float64() < 0.6 {
			return 0
		}
		return 100 * math.Exp(x[0]/2+0.3*r.NormFloat64())
	}))
	effect, relevance := must(p.Effects(t.Context()))[0], p.Summary().Relevance[0]
	if effect.Term != "a" || effect.Share < 0.8 || relevance.Name != "a" || relevance.Share < 0.8 {
		t.Errorf("only a acts, and the first effect is %v and the first relevance %v", effect, relevance)
	}
}

func TestGapsWidenNoCompleteCount(t *testing.T) {
	for l, at := range map[ockham.Likelihood]func(a float64, r *rand.Rand) distuv.Rander{
		ockham.NegativeBinomial: func(a float64, r *rand.Rand) distuv.Rander {
			return distuv.Poisson{Lambda: 100 * math.Exp(a-2), Src: r}
		},
		ockham.Binomial: func(a float64, r *rand.Rand) distuv.Rander {
			return distuv.Binomial{N: 400, P: logistic(a - 2), Src: r}
		},
	} {
		t.Run(string(l), func(t *testing.T) {
			t.Parallel()
			data := drawn(150, 1, func(x []float64, r *rand.Rand) float64 {
				y := at(x[0], r).Rand()
				if r.IntN(6) == 0 {
					x[0] = gap
				}
				return y
			})
			data.Size = slices.Repeat([]float64{400}, 150)
			got := ofSize(t, reloaded(t, fitted(t, ockham.Model{Likelihood: l}, data)), column(2, gap), 400)
			if math.Abs(got.SD[0]/10-1) > 0.2 || got.SD[1] < 50 {
				t.Errorf("the sds are %v, want 10 for the complete row and far more at a gap", got.SD)
			}
		})
	}
}

func TestAnUpdateBeyondALimitBendsNothing(t *testing.T) {
	t.Parallel()
	p, x := fitted(t, ockham.Model{}, drawn(60, 1, rising)), column(2)
	next := must(p.Update(t.Context(), ockham.Data{X: x, Y: []float64{-5}}))
	near(t, "mean", predicted(t, next, x).Mean, predicted(t, p, x).Mean, 1e-3)
}

func TestAnUpdateTakesNewLevelsOfACrowdedCategory(t *testing.T) {
	t.Parallel()
	g := automaticChoices["crowded levels"]
	p, more := fitted(t, ockham.Model{}, g.table(g.rows, 1)), g.table(40, 2)
	for i := range more.Y {
		more.X.(*mat.Dense).Set(i, 2, float64(g.levels))
		more.Y[i] = smooth(mat.Row(nil, i, more.X))
	}
	next := reloaded(t, must(p.Update(t.Context(), more)))
	before, after := predicted(t, p, more.X), predicted(t, next, more.X)
	near(t, "the mean at an unknown level", after.Mean, before.Mean, 0.02)
	near(t, "its sd", after.SD, before.SD, 0.02)
	if s := next.Summary(); s.Rows != g.rows+40 || !warns(s.Warnings, "row 1 is the first with a new level of site") {
		t.Errorf("it has %d rows, and the warnings %q", s.Rows, s.Warnings)
	}
}

func TestPastedRowsAreHeldOutTogether(t *testing.T) {
	t.Parallel()
	once := drawn(30, 2, func(x []float64, r *rand.Rand) float64 {
		return math.Sin(3*x[0]) + math.Sin(3*x[1]) + 0.1*r.NormFloat64()
	})
	twice, x := once, new(mat.Dense)
	x.Stack(once.X, once.X)
	twice.X, twice.Y = x, slices.Repeat(once.Y, 2)
	for _, folds := range []ockham.Folds{{Count: 10}, {LeaveOneOut: true}} {
		want := must(ockham.CrossValidate(t.Context(), ockham.Model{}, once, folds, ockham.Options{}))
		got := must(ockham.CrossValidate(t.Context(), ockham.Model{}, twice, folds, ockham.Options{}))
		if ratio := got.RMSE / want.RMSE; ratio < 0.8 || got.Groups != 0 {
			t.Errorf("%v: the copies multiply the error by %g, in %d groups", folds, ratio, got.Groups)
		}
	}
}

func TestEveryExtrapolationOfAChosenLogarithmIsAnswered(t *testing.T) {
	t.Parallel()
	for _, rows := range []int{8, 150} {
		p := fitted(t, ockham.Model{}, drawn(rows, 2, func(x []float64, r *rand.Rand) float64 { return math.Exp(2*x[0] + x[1] + 0.3*r.NormFloat64()) }))
		at := predicted(t, reloaded(t, p), mat.NewDense(4, 2, []float64{10, 2, 100, 2, -1e6, 2, 1e60, 1e60}))
		for i, mean := range at.Mean {
			if !(mean <= 4*at.Upper[i] && at.Upper[i] <= 1e60) || !warns(p.Summary().Choices, "logarithm of y") {
				t.Errorf("%d rows: the mean is %g and the upper bound %g, after %q", rows, mean, at.Upper[i], p.Summary().Choices)
			}
		}
	}
}

func TestACalibrationIsNoLeak(t *testing.T) {
	t.Parallel()
	data := drawn(50, 2, func(x []float64, r *rand.Rand) float64 { return 5*x[0] + 0.01*r.NormFloat64() })
	if warnings := fitted(t, ockham.Model{}, data).Summary().Warnings; warns(warnings, "leak") {
		t.Errorf("it warns %q", warnings)
	}
}

func TestAConstantColumnWithGapsGetsOneWarning(t *testing.T) {
	t.Parallel()
	warnings := fitted(t, ockham.Model{}, drawn(80, 2, func(x []float64, r *rand.Rand) float64 {
		x[1] = []float64{1, gap}[r.IntN(2)]
		return rising(x, r)
	})).Summary().Warnings
	if len(warnings) != 1 || !warns(warnings, "cannot be learnt") {
		t.Errorf("it warns %q", warnings)
	}
}
