package gaussian

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/num/inexact"
)

// smooth returns a squared-exponential prior at the points x.
func smooth(x []float64, length float64) *Normal {
	return must(New(make([]float64, len(x)), symmetric(len(x), func(i, j int) float64 {
		d := (x[i] - x[j]) / length
		return math.Exp(-d * d / 2)
	})))
}

func grid(n int) []float64 { return floats.Span(make([]float64, n), 0, 1) }

// reproduces checks that RᵀR, the covariance of the draws, is Σ.
func reproduces(t *testing.T, g *Normal, tolerance func(i, j int) float64) {
	t.Helper()
	r := must(g.factor())
	for i := range g.Dim() {
		for j := range i + 1 {
			sum := 0.0
			for k := range r.Rows {
				sum += r.At(k, i) * r.At(k, j)
			}
			if miss := math.Abs(sum - g.at(i, j)); !(miss <= tolerance(i, j)) {
				t.Fatalf("entry (%d, %d) is %g, want %g", i, j, sum, g.at(i, j))
			}
		}
	}
}

func TestRankIsFoundInAnyUnits(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	for trial := range 300 {
		n := 2 + rng.IntN(10)
		if trial%30 == 0 {
			n += 3 * panel
		}
		rank, units := rng.IntN(n), make([]float64, n)
		for i := range units {
			units[i] = math.Pow(10, 24*rng.Float64()-12)
		}
		g := rescale(random(rng, n, rank), units)
		reproduces(t, g, func(i, j int) float64 { return 1e-12 * units[i] * units[j] })
		if _, err := g.LogDensity(g.mean); !errors.Is(err, ErrSingular) {
			t.Errorf("rank %d of %d: got %v", rank, n, err)
		}
	}
}

func TestSmoothPriorOnAFineGrid(t *testing.T) {
	for _, length := range []float64{0.01, 0.1, 1, 100} {
		reproduces(t, smooth(grid(300), length), func(_, _ int) float64 { return 1e-12 })
	}
}

// The posterior is formed as an engine would, with its rounding errors left in.
func TestNoiseFreePosteriorPassesThroughItsData(t *testing.T) {
	for _, m := range []int{3, 6, 11} {
		for _, n := range []int{m, 101} {
			prior := smooth(append(grid(m), grid(n)...), 0.25).Covariance()
			cross := mat.DenseCopyOf(prior).Slice(0, m, m, m+n)
			var chol mat.Cholesky
			var w, explained mat.Dense
			if !chol.Factorize(prior.SliceSym(0, m)) || w.Solve(chol.RawU().T(), cross) != nil {
				t.Fatal("the prior must factor")
			}
			explained.Mul(w.T(), &w)
			cov := symmetric(n, func(i, j int) float64 { return prior.At(m+i, m+j) - explained.At(i, j) })
			for _, g := range []*Normal{must(New(grid(n), cov)), must(New(make([]float64, n), inexact.Covariance{Symmetric: cov, Error: 1e-12}))} {
				reproduces(t, g, func(_, _ int) float64 { return 1e-13 })
				draw := must(g.Draw(1, 1))
				for i := 0; i < n; i += (n - 1) / (m - 1) {
					near(t, "draw at a datum", draw.At(0, i), g.mean[i], 2e-7)
				}
			}
		}
	}
}

func TestRoundingErrorSparesASmallCoordinate(t *testing.T) {
	g := must(New(make([]float64, 4), mat.NewSymDense(4, []float64{
		1, 1e-16, 0, 1e-16,
		0, 1e-17, 3e-16, 0,
		0, 0, -1e-16, 0,
		0, 0, 0, 1e-30,
	})))
	reproduces(t, g, func(i, j int) float64 {
		if i == 3 && j == 3 {
			return 1e-40
		}
		return 1e-15
	})
}

func TestConditionalOnRedundantValues(t *testing.T) {
	x := grid(81)
	var seen []int
	var values []float64
	for i := 0; i < len(x); i += 2 {
		seen, values = append(seen, i), append(values, math.Sin(3*x[i]))
	}
	prior := smooth(x, 0.5)
	posterior := must(prior.Conditional(seen, values))
	for k, v := range must(posterior.Draw(1, 1)).RawRowView(0) {
		near(t, "interpolant", v, math.Sin(3*x[2*k+1]), 1e-6)
	}
	values[7] += 0.01
	if _, err := prior.Conditional(seen, values); !errors.Is(err, ErrSingular) {
		t.Errorf("a value off the curve: got %v", err)
	}
}

func TestPointMass(t *testing.T) {
	point := must(New([]float64{1, 2}, mat.NewSymDense(2, nil)))
	variances, axes, _ := point.PrincipalAxes()
	if !floats.Equal(must(point.Draw(1, 1)).RawRowView(0), point.mean) || floats.Sum(variances) != 0 || math.Abs(mat.Det(axes)) != 1 {
		t.Error("a point mass must stay at its mean, with axes of no length")
	}
	product, _, err := Product(smooth(grid(2), 1), point)
	same(t, must(product, err), point)
	same(t, must(point.Conditional([]int{0}, []float64{1})), must(point.Marginal([]int{1})))
	if _, err := point.Conditional([]int{0}, []float64{1.001}); !errors.Is(err, ErrSingular) {
		t.Errorf("an impossible value: got %v", err)
	}
}

func BenchmarkDraw2500(b *testing.B) {
	for name, length := range map[string]float64{"low rank": 0.05, "full rank": 0.0005} {
		cov := smooth(grid(2500), length).Covariance()
		for i := range 2500 {
			for j := i; j < 2500; j++ {
				cov.SetSym(i, j, cov.At(i, j)+1) // A shared offset keeps the factor dense.
			}
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(must(New(make([]float64, 2500), cov)).Draw(10, 1))
			}
		})
	}
}
