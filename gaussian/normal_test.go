package gaussian

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/inexact"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %g, want %g ± %g", name, got, want, tolerance)
	}
}

func symmetric(n int, entry func(i, j int) float64) *mat.SymDense {
	s := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			s.SetSym(i, j, entry(i, j))
		}
	}
	return s
}

// random returns a distribution of n coordinates whose covariance has rank min(n, rank).
func random(rng *rand.Rand, n, rank int) *Normal {
	mean, f := make([]float64, n), make([][]float64, n)
	for i := range f {
		mean[i] = rng.NormFloat64()
		for range rank {
			f[i] = append(f[i], rng.NormFloat64()/math.Sqrt(float64(rank)))
		}
	}
	return must(New(mean, symmetric(n, func(i, j int) float64 { return floats.Dot(f[i], f[j]) })))
}

func times(x, units []float64) []float64 { return floats.MulTo(make([]float64, len(x)), x, units) }

func rescale(g *Normal, units []float64) *Normal {
	return must(New(times(g.mean, units), symmetric(g.Dim(), func(i, j int) float64 { return g.at(i, j) * units[i] * units[j] })))
}

// same compares two distributions in units of the second's standard deviations.
func same(t *testing.T, got, want *Normal) {
	t.Helper()
	sd := want.SD()
	for i := range sd {
		near(t, "mean", got.mean[i], want.mean[i], 1e-9*sd[i]+1e-14*math.Abs(want.mean[i]))
		for j := range sd {
			near(t, "covariance", got.at(i, j), want.at(i, j), 1e-9*sd[i]*sd[j])
		}
	}
}

func TestDensityMatchesGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, n := range []int{1, 2, 7, panel - 1, panel, panel + 1, 6*panel + 3} {
		g := random(rng, n, 2*n)
		peer, _ := distmv.NewNormal(g.Mean(), g.Covariance(), rng)
		x := peer.Rand(nil)
		near(t, "log density", must(g.LogDensity(x)), peer.LogProb(x), 1e-10)
		near(t, "distance", must(g.Mahalanobis(x)), math.Sqrt(2*(peer.LogProb(g.Mean())-peer.LogProb(x))), 1e-10)
	}
}

func TestMarginalAndProductMatchQuadrature(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	a, b := random(rng, 2, 9), random(rng, 2, 9)
	density := func(g *Normal, x ...float64) float64 { return math.Exp(must(g.LogDensity(x))) }
	integral := func(f func(float64) float64) float64 { return quad.Fixed(f, -10, 10, 150, nil, 0) }
	near(t, "marginal", density(must(a.Marginal([]int{1})), 0.3),
		integral(func(x float64) float64 { return density(a, x, 0.3) }), 1e-10)
	_, logConstant, _ := Product(a, b)
	near(t, "constant", math.Exp(logConstant), integral(func(x float64) float64 {
		return integral(func(y float64) float64 { return density(a, x, y) * density(b, x, y) })
	}), 1e-10)
}

func TestIdentitiesHoldInAnyUnits(t *testing.T) {
	units, seen, rest := []float64{1e-12, 1e6, 1, 1e-3, 1e9}, []int{3, 1}, []int{0, 2, 4}
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 3))
		a, b := rescale(random(rng, 5, 9), units), rescale(random(rng, 5, 9), units)
		x := must(a.Draw(1, seed)).RawRowView(0)
		marginal, conditional := must(a.Marginal(seen)), must(a.Conditional(seen, frame.Pick(x, seen)))
		near(t, "chain rule", must(marginal.LogDensity(frame.Pick(x, seen)))+must(conditional.LogDensity(frame.Pick(x, rest))),
			must(a.LogDensity(x)), 1e-9)
		product, logConstant, _ := Product(a, b)
		near(t, "product", logConstant+must(product.LogDensity(x)), must(a.LogDensity(x))+must(b.LogDensity(x)), 1e-9)

		// Δ² = Σ yᵢ²/λᵢ and |Σ| = Πλᵢ need even the smallest axis to be right.
		variances, axes, _ := a.PrincipalAxes()
		logDensity := 0.0
		for i, variance := range variances {
			y := floats.Dot(mat.Col(nil, i, axes), floats.SubTo(make([]float64, 5), x, a.mean))
			logDensity -= (y*y/variance + math.Log(2*math.Pi*variance)) / 2
		}
		near(t, "density from axes", logDensity, must(a.LogDensity(x)), 1e-8)
	}
}

// Each factor is sharp where the other is vague, so the product takes one coordinate from each.
func TestProductOfSharpAndVague(t *testing.T) {
	a := must(New([]float64{1, 50}, mat.NewSymDense(2, []float64{1e-24, 0.5, 0.5, 1e24})))
	b := must(New([]float64{70, 2}, mat.NewSymDense(2, []float64{1e24, 0.5, 0.5, 1e-24})))
	product, _, err := Product(a, b)
	same(t, must(product, err), must(New([]float64{1, 2}, mat.NewDiagDense(2, []float64{0.75e-24, 0.75e-24}))))
}

func TestDrawsHaveTheRightMoments(t *testing.T) {
	const count = 40000
	for _, rank := range []int{2, 9} {
		g := rescale(random(rand.New(rand.NewPCG(4, 0)), 4, rank), []float64{1e-12, 1, 1e6, 3})
		draws, sd := must(g.Draw(count, 7)), g.SD()
		var cov mat.SymDense
		stat.CovarianceMatrix(&cov, draws, nil)
		for i := range sd {
			near(t, "mean", stat.Mean(mat.Col(nil, i, draws), nil), g.mean[i], 4*sd[i]/math.Sqrt(count))
			for j := range sd {
				near(t, "covariance", cov.At(i, j), g.at(i, j), 4*sd[i]*sd[j]*math.Sqrt(2.0/count))
			}
		}
		if !mat.Equal(must(g.Draw(3, 7)), draws.Slice(0, 3, 0, 4)) || mat.Equal(must(g.Draw(3, 8)), must(g.Draw(3, 7))) {
			t.Error("the seed alone must decide the draws")
		}
	}
}

func TestImmutableAndShareable(t *testing.T) {
	mean, cov := []float64{1}, mat.NewSymDense(1, []float64{4})
	g := must(New(mean, cov))
	mean[0], g.Mean()[0], g.SD()[0] = 9, 9, 9
	cov.SetSym(0, 0, 9)
	g.Covariance().SetSym(0, 0, 9)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if d, err := g.Mahalanobis([]float64{7}); d != 3 || err != nil {
				t.Errorf("the distance is %g, %v; want 3", d, err)
			}
		})
	}
	group.Wait()
}

func TestBadInput(t *testing.T) {
	fails := func(_ any, err error) error { return err }
	fails3 := func(_, _ any, err error) error { return err }
	sym := func(a, b, c float64) *mat.SymDense { return mat.NewSymDense(2, []float64{a, b, b, c}) }
	zero, nan := []float64{0, 0}, math.NaN()
	g, singular := must(New(zero, sym(1, 0, 1))), must(New(zero, sym(1, 1, 1)))
	indefinite := must(New(zero, sym(1, 1.001, 1)))
	for want, errs := range map[error][]error{
		nil: {
			fails(New(nil, sym(1, 0, 1))), fails(New(zero, nil)), fails(New(zero, (*mat.SymDense)(nil))),
			fails(New([]float64{0}, sym(1, 0, 1))), fails(New([]float64{0, nan}, sym(1, 0, 1))),
			fails(New(zero, sym(1, math.Inf(1), 1))), fails(New(zero, inexact.Covariance{Symmetric: sym(1, 0, 1), Error: nan})),
			fails(g.LogDensity(nil)), fails(g.Mahalanobis([]float64{0, nan})),
			fails(g.Marginal(nil)), fails(g.Marginal([]int{2})), fails(g.Marginal([]int{-1})), fails(g.Marginal([]int{0, 0})),
			fails(g.Conditional([]int{0}, zero)), fails(g.Conditional([]int{0, 1}, zero)),
			fails(g.Conditional([]int{0}, []float64{nan})), fails(g.Draw(0, 1)), fails(g.Draw(math.MaxInt, 1)),
			fails3(Product(g, nil)), fails3(Product(g, must(g.Marginal([]int{0})))),
			fails(new(Normal).Draw(1, 1)), fails(new(Normal).LogDensity(nil)), fails3(new(Normal).PrincipalAxes()),
		},
		ErrSingular: {fails(singular.LogDensity(zero)), fails(singular.Mahalanobis(zero)), fails3(Product(singular, singular))},
		ErrIndefinite: {
			fails(New(zero, sym(1, 0, -0.001))), fails(indefinite.Draw(1, 1)), fails(indefinite.LogDensity(zero)),
			fails3(indefinite.PrincipalAxes()), fails3(Product(g, indefinite)), fails(indefinite.Conditional([]int{0}, []float64{0})),
			fails(must(New(zero, sym(0, 1, 0))).Draw(1, 1)), fails(must(New(zero, sym(1e-320, 1, 1e-320))).Draw(1, 1)),
		},
	} {
		for i, err := range errs {
			if err == nil || want != nil && !errors.Is(err, want) {
				t.Errorf("case %d of %v: got %v", i, want, err)
			}
		}
	}
}
