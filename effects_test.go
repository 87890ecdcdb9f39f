package ockham_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/dataset"
)

// hasShares wants every term that is not listed to have none.
func hasShares(t *testing.T, p *ockham.Posterior, want map[string]float64, tolerance float64) {
	t.Helper()
	effects, inputs := must(p.Effects(t.Context())), len(p.Inputs())
	paired := min(inputs, 12)
	if len(effects) != inputs+paired*(paired-1)/2 || !slices.IsSortedFunc(effects, func(a, b ockham.Effect) int { return cmp.Compare(b.Share, a.Share) }) {
		t.Errorf("%d inputs have the effects %v", inputs, effects)
	}
	found := 0
	for _, e := range effects {
		share, listed := want[e.Term]
		if listed {
			found++
		}
		if !(math.Abs(e.Share-share) <= tolerance) {
			t.Errorf("%s has a share of %.4g, want %.4g", e.Term, e.Share, share)
		}
	}
	if found != len(want) {
		t.Errorf("the effects %v lack some of %v", effects, want)
	}
}

// uniformTable has inputs from −1 to 1.
func uniformTable(rows, columns int, f func(x []float64, random *rand.Rand) float64) ockham.Data {
	random, x, y := rand.New(rand.NewPCG(5, 0)), mat.NewDense(rows, columns, nil), make([]float64, rows)
	for d := range columns {
		for i, place := range random.Perm(rows) {
			x.Set(i, d, (2*float64(place)+1)/float64(rows)-1)
		}
	}
	for i := range y {
		y[i] = f(x.RawRowView(i), random)
	}
	return ockham.Data{X: x, Y: y}
}

// exactly fits a function by making it the basis.
func exactly(t *testing.T, rows, columns int, f func(x []float64) float64) *ockham.Posterior {
	own := basis.Definition{Name: "f", Functions: []string{"f"}, Func: func(dst, x []float64) { dst[0] = f(x) }}
	return fitted(t, ockham.Model{Basis: basis.Custom(own), Prior: basis.Flat()}, uniformTable(rows, columns, func(x []float64, _ *rand.Rand) float64 { return f(x) }))
}

func TestEffectsOfAFactorialAreItsSumsOfSquares(t *testing.T) {
	data, x := ockham.Data{}, []float64{}
	for run := range 24 {
		a, b, c := float64(run%2), float64(run/2%3), float64(run/6%2)
		x, data.Y = append(x, a, b, c), append(data.Y, 3*(2*a-1)+(2*c-1)+3*(2*a-1)*(b-1))
	}
	data.X, data.Inputs = mat.NewDense(24, 3, x), []dataset.Column{{Name: "a", Levels: []string{"L", "H"}}, {Name: "b", Levels: []string{"L", "M", "H"}}, {Name: "c"}}
	p := fitted(t, ockham.Model{Basis: basis.Interactions(), Prior: basis.Flat()}, data)
	hasShares(t, reloaded(t, p), map[string]float64{"a": 9.0 / 16, "a:b": 6.0 / 16, "c": 1.0 / 16}, 1e-12)
}

func TestEffectsAreSobolsIndices(t *testing.T) {
	for name, c := range map[string]struct {
		columns int
		f       func(x []float64) float64
		want    map[string]float64
	}{
		"Ishigami and Homma's": {3, func(x []float64) float64 {
			return math.Sin(math.Pi*x[0])*(1+0.1*math.Pow(math.Pi*x[2], 4)) + 7*math.Pow(math.Sin(math.Pi*x[1]), 2)
		}, map[string]float64{"x1": 0.3139, "x2": 0.4424, "x1:x3": 0.2437}},
		"three together":    {4, func(x []float64) float64 { return x[0] + 3*x[1]*x[2]*x[3] }, map[string]float64{"x1": 0.5}},
		"a pair among many": {30, func(x []float64) float64 { return x[0] + 3*x[20]*x[28] }, map[string]float64{"x1": 0.25, "x21:x29": 0.75}},
		"a short season":    {2, func(x []float64) float64 { return math.Sin(64*math.Pi*x[0]) + x[1] }, map[string]float64{"x1": 0.6, "x2": 0.4}},
		"one input":         {1, func(x []float64) float64 { return x[0] * x[0] }, map[string]float64{"x1": 1}},
		"a constant":        {2, func([]float64) float64 { return 0.3 }, nil},
	} {
		t.Run(name, func(t *testing.T) { hasShares(t, exactly(t, 1000, c.columns, c.f), c.want, 0.025) })
	}
}

func TestEffectsUnderEveryKindOfModel(t *testing.T) {
	product := uniformTable(150, 3, func(x []float64, random *rand.Rand) float64 { return x[0] + 3*x[0]*x[1] + 0.01*random.NormFloat64() })
	ofProduct := map[string]float64{"x1": 0.25, "x1:x2": 0.75}
	// For exp(x1 + x2), each factor has a squared coefficient of variation of coth(1) − 1.
	growth := uniformTable(150, 3, func(x []float64, _ *rand.Rand) float64 { return math.Round(1000 * math.Exp(x[0]+x[1])) })
	v := 1/math.Tanh(1) - 1
	ofGrowth := map[string]float64{"x1": 1 / (2 + v), "x2": 1 / (2 + v), "x1:x2": v / (2 + v)}
	quadrants, thirds := ockham.Data{X: product.X}, ockham.Data{X: product.X}
	for i := range product.Y {
		quadrants.Labels = append(quadrants.Labels, map[bool]string{true: "same", false: "opposed"}[product.X.At(i, 0)*product.X.At(i, 1) > 0])
		thirds.Labels = append(thirds.Labels, []string{"low", "middle", "high"}[int(1.5*(1+product.X.At(i, 2)))])
	}
	engine := func(name ockham.Engine) ockham.Model {
		model := asGiven("rbf(length=[3, 3, 100], scale=10)", 0.01, ockham.MeanAverage)
		model.Engine = name
		return model
	}
	for name, c := range map[string]struct {
		model ockham.Model
		data  ockham.Data
		want  map[string]float64
	}{
		"the default":   {ockham.Model{}, product, ofProduct},
		"sparse":        {engine("sparse(inducing=30)"), product, ofProduct},
		"vecchia":       {engine("vecchia(neighbors=10)"), product, ofProduct},
		"many members":  {ockham.Model{Basis: basis.Interactions(), Tune: ockham.TuneNUTS}, product, ofProduct},
		"a logarithm":   {ockham.Model{Basis: basis.Linear(), Transform: ockham.TransformLog}, growth, ofGrowth},
		"counts":        {ockham.Model{Basis: basis.Linear(), Likelihood: ockham.Poisson}, growth, ofGrowth},
		"two classes":   {ockham.Model{Basis: basis.Interactions()}, quadrants, map[string]float64{"x1:x2": 1}},
		"three classes": {ockham.Model{Engine: ockham.EngineGenerative}, thirds, map[string]float64{"x3": 1}},
	} {
		t.Run(name, func(t *testing.T) { hasShares(t, fitted(t, c.model, c.data), c.want, 0.05) })
	}
}

// Half the rows lack x1, and lie 2 higher: x1 has a variance of 1 + 1/6, and x2 one of 1/3.
func TestAGapIsOneMoreValueOfItsInput(t *testing.T) {
	row := 0
	data := uniformTable(160, 2, func(x []float64, random *rand.Rand) float64 {
		y := x[1] + 0.02*random.NormFloat64()
		if row++; row%2 == 0 {
			x[0] = math.NaN()
			return y + 2
		}
		return y + x[0]
	})
	hasShares(t, fitted(t, ockham.Model{}, data), map[string]float64{"x1": 7.0 / 9, "x2": 2.0 / 9}, 0.03)
}

func TestEffectsCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fitted(t, leastSquaresLine, waves(9, 2, 1)).Effects(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
