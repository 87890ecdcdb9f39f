package acquire

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestPartialMomentsMatchQuadrature(t *testing.T) {
	const bound, sd = 0.8, 0.6
	for _, l := range []loss{{sign: 1}, {sign: -1}, {centre: 0.3}} {
		for _, mean := range []float64{-7, -1, 0.3, 0.5, 2, 9} {
			for order := range 2 {
				edges := map[float64][]float64{1: {-20, bound}, -1: {-bound, 20}, 0: {l.centre - bound, l.centre, l.centre + bound}}[l.sign]
				var want float64
				for i, from := range edges[:len(edges)-1] {
					want += quad.Fixed(func(f float64) float64 {
						return math.Pow(bound-l.at(f), float64(order)) * distuv.Normal{Mu: mean, Sigma: sd}.Prob(f)
					}, from, edges[i+1], 400, nil, 0)
				}
				near(t, "the log moment", l.below(order, bound, mean, sd).value, math.Log(want), 1e-8)
			}
		}
	}
}

func TestImprovementDoesNotVanish(t *testing.T) {
	const z = 1e5 // where it is φ(z)/z²
	got := below(gain, 0, z, 1)
	near(t, "the log", got.value+z*z/2, -math.Log(z*z*math.Sqrt(2*math.Pi)), 1e-5)
	near(t, "its slope", got.byMean, -z, 1e-3)
}

func TestImprovementOfAFrontMatchesCounting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	points, ceiling := [][]float64{{0, 0.6, 0.5}, {0.4, 0.1, 0.5}, {0.7, 0.6, -0.2}, {0.4, 0.8, 0}}, []float64{1, 1, 1}
	goals, beliefs := slices.Repeat([]term{{loss: loss{sign: 1}}}, 3), []belief{{0.3, 0.3}, {0.5, 0.2}, {0.2, 0.25}}
	beats := func(a []float64) func([]float64) bool {
		return func(b []float64) bool { return b[0] <= a[0] && b[1] <= a[1] && b[2] <= a[2] }
	}
	const draws = 400_000
	var volume float64
	for range draws {
		var f, place [3]float64
		for k, b := range beliefs {
			f[k], place[k] = b.mean+b.sd*random.NormFloat64(), 1-2*random.Float64()
		}
		if beats(place[:])(f[:]) && !slices.ContainsFunc(points, beats(place[:])) {
			volume += 8
		}
	}
	near(t, "the gain", math.Exp(improvement(goals, unbeaten(points, ceiling))(beliefs, make([]belief, 3))), volume/draws, 0.004)
}

func TestChancesMatchCounting(t *testing.T) {
	const draws = 10_000
	inf := math.Inf(1)
	for _, wanted := range [][][2]float64{{{-inf, -inf}}, {{0.2, 0.2}}, {{inf, inf}, {0, 0}}} {
		p := noisy(t, wanted...)
		rows, terms := slices.Clone(p.X), p.score(p.models).goals
		x, err := p.Next(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		n, losses := len(rows)+1, make([][][]float64, draws) // by draw, row and goal
		for _, goal := range terms {
			mean, joint := make([]float64, n), linalg.New(n, n)
			goal.Joint(t.Context(), p.points(append(rows, x)...), mean, joint)
			covariance := mat.NewSymDense(n, nil)
			for i := range n {
				for j := range i + 1 {
					covariance.SetSym(i, j, joint.At(i, j)*math.Pow(goal.model.widening(), 2))
				}
				covariance.SetSym(i, i, covariance.At(i, i)+1e-10)
			}
			normal, _ := distmv.NewNormal(mean, covariance, p.random)
			for draw := range losses {
				if losses[draw] == nil {
					losses[draw] = make([][]float64, n)
				}
				for i, f := range normal.Rand(nil) {
					losses[draw][i] = append(losses[draw][i], goal.at(f))
				}
			}
		}
		wins := slices.DeleteFunc(losses, func(l [][]float64) bool { return !slices.Contains(front(frame.All(n), l), n-1) })
		near(t, "the chance", p.Chances(t.Context(), [][]float64{x})[0], float64(len(wins))/draws, 0.04)
	}
}

// noisy has a number, a logarithmic one and a category, and an outcome for each range.
func noisy(t *testing.T, wanted ...[2]float64) *Plan {
	t.Helper()
	random := rand.New(rand.NewPCG(2, 2))
	p := Problem{Axes: []Axis{{Low: -1, High: 2}, {Low: 0.01, High: 10, Log: true}, {High: 2, Whole: true, Category: true}}}
	p.X = newSpace(p.Axes, nil).sample(25, 0, random)
	for k, w := range wanted {
		o := Outcome{Low: w[0], High: w[1]}
		for _, x := range p.X {
			o.Y = append(o.Y, math.Sin(2*x[0]+float64(k))+0.2*math.Log(x[1])*x[2]+0.2*random.NormFloat64())
		}
		p.Outcomes = append(p.Outcomes, o)
	}
	plan, err := New(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestGradientsMatchDifferences(t *testing.T) {
	inf := math.Inf(1)
	for _, wanted := range [][][2]float64{
		{{-inf, -inf}}, {{0.2, 0.2}}, {{inf, inf}, {-inf, 0}, {-0.5, 0.5}}, {{inf, inf}, {0, 0}, {-inf, -inf}}, {{inf, inf}, {5, inf}},
	} {
		p := noisy(t, wanted...)
		if len(wanted) == 3 { // then one model has an input more than the space
			var err error
			if p.models[1], err = p.borrowing(t.Context(), *p.models[1], p.models[0]); err != nil {
				t.Fatal(err)
			}
		}
		improving, _ := p.improving(t.Context(), p.models)
		for k := range improving.goals {
			improving.goals[k].doubt = 0.7
		}
		lowness := p.score(p.models)
		lowness.merit = lowness.goals[0].lowness
		for _, s := range []score{improving, lowness} {
			for _, x := range p.sample(4, 0, p.random) {
				const step = 1e-5
				grad, moved := make([]float64, 3), p.points(x, x, x, x, x)
				value := s.differentiate(p.points(x), grad)
				moved[0][1], moved[0][2], moved[1][3], moved[1][4] = moved[0][0]+step, moved[0][0]-step, moved[1][0]+step, moved[1][0]-step
				all := s.all(t.Context(), moved)
				near(t, "the score", value, all[0], 1e-7*(1+math.Abs(value)))
				for d, want := range []float64{(all[1] - all[2]) / (2 * step), (all[3] - all[4]) / (2 * step), 0} {
					near(t, "a slope", grad[d], want, 1e-4*(1+math.Abs(want)))
				}
			}
		}
	}
}

func TestARivalGivesTheVarianceOfTheDifference(t *testing.T) {
	p := noisy(t, [2]float64{0, 0})
	dual, x := p.models[0].dual(), []float64{0.5, 1, 2}
	joint := linalg.New(2, 2)
	dual.Joint(t.Context(), p.points(x, p.X[3]), make([]float64, 2), joint)
	sd := newView(dual, p.points(p.X[3])).beliefs(t.Context(), p.points(x))[0].sd
	near(t, "the variance", sd*sd, joint.At(0, 0)+joint.At(1, 1)-2*joint.At(1, 0), 1e-10)
}

func TestNextIsAsGoodAsAnyOfManyPoints(t *testing.T) {
	p := noisy(t, [2]float64{math.Inf(1), math.Inf(1)}, [2]float64{math.Inf(-1), 0.3})
	s, _ := p.improving(t.Context(), p.models)
	s.goals[0].doubt = p.models[0].heeded()
	want := slices.Max(s.all(t.Context(), p.points(p.sample(20_000, 0, rand.New(rand.NewPCG(3, 3)))...)))
	x, err := p.Next(t.Context())
	if got := s.all(t.Context(), p.points(x))[0]; err != nil || got < want-1e-3 {
		t.Errorf("the log improvement is %v with error %v, and sampling found %v", got, err, want)
	}
}

func TestFailedRunsCountAsTheWorst(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		Outcome
		want []float64
	}{
		{Outcome{[]float64{1, 3, 2, inf, 1e9, 1e9, -inf}, -inf, -inf}, []float64{1, 3, 2, 3, 3, 3, 3}},
		{Outcome{[]float64{1, 3, 2, inf, 1e9, -999}, inf, inf}, []float64{1, 3, 2, -999, 1e9, -999}},
		{Outcome{[]float64{1, 10, 100, 1e3, 1e4}, -inf, -inf}, []float64{1, 10, 100, 1e3, 1e4}},
		{Outcome{[]float64{1, 2, 3, 1e9}, -inf, 5}, []float64{1, 2, 3, 1e9}},
	} {
		if got := c.withoutFailures(); !slices.Equal(got, c.want) {
			t.Errorf("%v became %v, want %v", c.Outcome, got, c.want)
		}
	}
}

func TestWarpsInvert(t *testing.T) {
	ladder := append(warps([]float64{1, 2, 3, 50, 800, 9000}), warps([]float64{-9000, -800, -50, 3, 4, 5})...)
	if len(ladder) < 6 {
		t.Fatalf("there are only %d warps", len(ladder))
	}
	for _, warp := range ladder {
		for _, y := range []float64{-1e4, -7, 0.5, 40, 1e5} {
			near(t, "the inverse", warp.Inverse(warp.Forward(y)), y, 1e-8)
			near(t, "the slope", warp.Slope(y), (warp.Forward(y+1e-3)-warp.Forward(y-1e-3))/2e-3, 1e-6)
		}
	}
}
