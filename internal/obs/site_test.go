package obs

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/num/linalg"
)

var cases = []struct {
	l Site
	y float64
}{
	{Logistic{}, 0}, {Logistic{}, 1}, {Probit{}, 0}, {Probit{}, 1}, {Poisson{}, 0}, {Poisson{}, 3}, {Poisson{}, 400},
	{NegativeBinomial{dispersion: 0.4}, 0}, {NegativeBinomial{dispersion: 8}, 3}, {NegativeBinomial{dispersion: 0.01}, 400},
	{Binomial{}, 1}, {Binomial{12}, 0}, {Binomial{12}, 5}, {Binomial{300}, 300}, {Poisson{-2}, 3}, {NegativeBinomial{Poisson{3}, 0.4}, 3},
}

func near(t *testing.T, what string, got, want, relative, absolute float64) {
	t.Helper()
	if !(math.Abs(got-want) <= absolute+relative*math.Abs(want)) {
		t.Errorf("%s = %.15g, want %.15g", what, got, want)
	}
}

func TestKnownValues(t *testing.T) {
	near(t, "logistic", Logistic{}.At(0, math.Log(3)).Log, math.Log(0.25), 1e-15, 0)
	near(t, "probit", Probit{}.At(1, 1.959963984540054).Log, math.Log(0.975), 1e-14, 0)
	near(t, "probit tail", Probit{}.At(1, -30).Log, math.Log(math.Erfc(30/math.Sqrt2)/2), 1e-15, 0)
	near(t, "Poisson", Poisson{}.At(3, math.Log(2)).Log, math.Log(8.0/6)-2, 1e-14, 0)
	// log Φ(−x) = −x²/2 − log x − … for large x.
	far := Probit{}.At(1, -1e6)
	near(t, "far curvature", far.Curvature, 1-1e-12, 1e-15, 0)
	near(t, "far third derivative", far.Third, 2e-18, 1e-9, 0)
}

func TestDerivativesMatchDifferences(t *testing.T) {
	const h = 1e-5
	for _, c := range cases {
		for _, f := range []float64{-30, -8, -5, -1.3, 0, 0.4, 5, 9, 30} {
			at, up, down := c.l.At(c.y, f), c.l.At(c.y, f+h), c.l.At(c.y, f-h)
			what := fmt.Sprintf("%T(%g | %g)", c.l, c.y, f)
			rounding := func(v float64) float64 { return 1e-8 * math.Abs(v) }
			near(t, what+" slope", at.Slope, (up.Log-down.Log)/(2*h), 1e-6, rounding(at.Log))
			near(t, what+" curvature", at.Curvature, (down.Slope-up.Slope)/(2*h), 1e-6, rounding(at.Slope))
			near(t, what+" third", at.Third, (down.Curvature-up.Curvature)/(2*h), 1e-6, rounding(at.Curvature))
		}
	}
}

// bruteForce takes the tilted moments on a fine grid about the mode.
func bruteForce(l Site, y, mean, variance float64) Expansion {
	low, high := -1e4, 1e4
	for range 60 {
		if f := (low + high) / 2; l.At(y, f).Slope > (f-mean)/variance {
			low = f
		} else {
			high = f
		}
	}
	sd := math.Sqrt(variance)
	logAt := func(f float64) float64 { return l.At(y, f).Log + logNormalDensity((f-mean)/sd) }
	step, peak := min(0.125/math.Sqrt(1/variance+l.At(y, low).Curvature), 0.02), logAt(low)
	var mass, first, second float64
	for k := -math.Ceil(9 * sd / step); k*step < 9*sd; k++ {
		w := math.Exp(logAt(low+k*step) - peak)
		mass, first, second = mass+w, first+w*k*step, second+w*k*step*k*step
	}
	first, second = first/mass, second/mass
	return Expansion{
		Log: peak + math.Log(mass*step/sd), Slope: (low + first - mean) / variance,
		Curvature: (variance - second + first*first) / (variance * variance),
	}
}

func TestTiltedMatchesQuadrature(t *testing.T) {
	for _, c := range cases {
		for _, mean := range []float64{-300, -40, -3, 0, 0.7, 12, 300} {
			for _, variance := range []float64{0.01, 1, 30, 900} {
				got, want := c.l.Tilted(c.y, mean, variance), bruteForce(c.l, c.y, mean, variance)
				what := fmt.Sprintf("%T(%g | %g ± √%g)", c.l, c.y, mean, variance)
				near(t, what+" log", got.Log, want.Log, 1e-11, 1e-11)
				near(t, what+" slope", got.Slope, want.Slope, 1e-9, 1e-10)
				near(t, what+" curvature", got.Curvature, want.Curvature, 1e-7, 1e-9/variance)
			}
		}
	}
}

func TestExtremesStayFinite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		mean, variance := random.NormFloat64()*math.Pow(10, 12*random.Float64()-4), math.Pow(10, 50*random.Float64()-38)
		for _, l := range []Site{Logistic{}, Probit{}} {
			e := l.Tilted(1, mean, variance)
			if !(e.Log <= 0 && e.Log > math.Inf(-1) && e.Slope >= -1e-12 && e.Curvature >= 0 && e.Curvature*variance < 1+1e-6) {
				t.Fatalf("%T at %g ± √%g: %+v", l, mean, variance, e)
			}
			negative, positive := Probabilities(l, mean, variance)
			near(t, "positive", positive, math.Exp(e.Log), 1e-11, 0)
			near(t, "total", negative+positive, 1, 1e-15, 0)
		}
	}
}

func TestExpected(t *testing.T) {
	got, rate := Expected(Poisson{}, 2, 0.3, 0.5), math.Exp(0.3+0.25)
	near(t, "log", got.Log, 0.6-rate-math.Ln2, 1e-12, 0)
	near(t, "slope", got.Slope, 2-rate, 1e-12, 0)
	near(t, "curvature", got.Curvature, rate, 1e-12, 0)
}

func TestCountsMatchTheirMassFunction(t *testing.T) {
	counts := Model{Likelihood: Poisson{}, Transform: None}
	one := func(mean, variance float64) Mixture { return Mixture{{counts, 1, Normal{mean, variance}, 0}} }
	for _, c := range []Mixture{
		one(-3, 0), one(1, 0), one(-1, 1), one(2, 0.01), one(3, 0.3), one(6, 1e-4),
		{{counts, 0.7, Normal{1, 0.2}, 0}, {counts, 0.3, Normal{4, 0.01}, 0}},
	} {
		var total, first, second float64
		levels := []float64{0.025, 0.5, 0.975}
		for k := 0.0; k < 3000; k++ {
			p := math.Exp(c.LogDensity(k))
			total, first, second = total+p, first+p*k, second+p*k*k
			for ; len(levels) > 0 && total >= levels[0]; levels = levels[1:] {
				near(t, fmt.Sprint("quantile ", levels[0], " of ", c), c.Quantile(levels[0]), k, 0, 0)
				near(t, "distribution", c.CDF(k), total, 1e-9, 0)
			}
		}
		mean, sd := c.Moments()
		near(t, "total", total, 1, 1e-10, 0)
		near(t, "mean", mean, first, 1e-9, 0)
		near(t, "variance", sd*sd, second-first*first, 1e-7, 0)
	}
	near(t, "a large count", one(math.Log(1e10), 0).Quantile(0.975), 1e10+1e5*distuv.UnitNormal.Quantile(0.975), 0, 2)
	if mean, sd := one(0, 1e6).Moments(); math.IsInf(mean+sd+one(0, 1e6).Quantile(0.975), 0) {
		t.Error("a vague rate overflows")
	}
}

func TestSoftmaxAverageMatchesSampling(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, classes := range []int{2, 3, 7} {
		const rank, draws = 4, 300_000 // singular for the most classes
		root, covariance, mean := linalg.New(classes, rank), linalg.New(classes, classes), make([]float64, classes)
		for i := range root.Data {
			root.Data[i], mean[i/rank] = 1.5*random.NormFloat64(), random.NormFloat64()
		}
		linalg.Product(t.Context(), covariance, 1, root, linalg.Plain, root, linalg.Transposed, 0)
		got, want := make([]float64, classes), make([]float64, classes)
		NewSoftmaxAverage(classes).Func()(got, mean, covariance)
		for range draws {
			f := slices.Clone(mean)
			for k := range rank {
				z := random.NormFloat64()
				for c := range f {
					f[c] += root.At(c, k) * z
				}
			}
			Softmax(f)
			floats.AddScaled(want, 1.0/draws, f)
		}
		for c := range got {
			near(t, fmt.Sprint("class ", c, " of ", classes), got[c], want[c], 0, 0.003)
		}
	}
}
