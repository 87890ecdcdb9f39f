package vecchia

import (
	"context"
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

const mixed = "matern52(length=[1, 2], scale=1.5) * periodic(period=3, length=1.1) + linear(scale=0.2) + white(scale=0.05)"

// tiedRows repeat their first tenth, which has noise of its own the second time.
func tiedRows(n int) engine.Rows {
	again := et.Rows(n/10, 2, 1)
	for i := range again.Y {
		again.Y[i], again.Noise = again.Y[i]+0.1, append(again.Noise, 0.03)
	}
	return et.Rows(n-n/10, 2, 1).Join(again)
}

func TestEqualsTheDenseModelWhenEveryRowIsANeighbour(t *testing.T) {
	for _, kernel := range []string{mixed, "periodic(period=2)", "constant"} {
		for _, n := range []int{1, 2, factorsPerTask + 1} {
			rows := tiedRows(n)
			et.CheckDense(t, Engine{Neighbors: n}, et.Hyper(t, kernel, rows.X, 0.3), rows, et.Rows(7, 2, 2).X, 1e-10)
		}
	}
}

// Without noise a Matérn 1/2 process is Markov, so the nearest row on each side
// is all that matters. The maximin order always has both among a few neighbours.
func TestFewNeighboursAreExactForAMarkovProcess(t *testing.T) {
	rows := et.Rows(257, 1, 1)
	for i := range rows.Y {
		rows.X[0][i] = float64(i)
	}
	et.CheckDense(t, Engine{Neighbors: 4}, et.Hyper(t, "matern12(length=20)", rows.X, 0), rows, frame.Points{{-3, 7.5, 100.1}}, 1e-7)
}

func evidence(t *testing.T, e Engine, h engine.Hyper, rows engine.Rows) float64 {
	t.Helper()
	value, err := e.Objective(rows)(t.Context(), h, nil)
	et.Must(t, err)
	return value
}

func TestNeighboursFollowLengthsAndCategories(t *testing.T) {
	rows := et.Rows(300, 3, 1)
	for i := range rows.Y { // a wide input that does not matter, and levels that do
		rows.X[1][i], rows.X[2][i] = 1000*rows.X[1][i], float64(i%3)
		rows.Y[i] = math.Sin(3*rows.X[0][i]+2*rows.X[2][i]) + rows.Y[i]/50
	}
	tree, err := cov.Parse("matern32(length=[1, 1e9, 0.01], scale=1)", cov.Known{})
	et.Must(t, err)
	k, err := cov.Compile(tree, frame.New(rows.X, []dataset.Column{{}, {}, {Levels: []string{"a", "b", "c"}}}), 1)
	et.Must(t, err)
	h := engine.Hyper{Kernel: k.Start(), Noise: 0.02}
	want, _, _ := et.Dense(t, h, rows, rows.X.Slice(0, 1))
	if got := evidence(t, Engine{Neighbors: 15}, h, rows); math.Abs(got-want) > 1 {
		t.Errorf("evidence %g, want within 1 of %g", got, want)
	}
}

func TestASampleStandsForAllTheFactors(t *testing.T) {
	rows := et.Rows(4000, 2, 1)
	h := et.Hyper(t, "matern32(length=2)", rows.X, 0.2)
	// A factor's log has a standard deviation near √½.
	if miss := evidence(t, Engine{10, 1000}, h, rows) - evidence(t, Engine{10, 0}, h, rows); miss == 0 || math.Abs(miss) > 3*4000*math.Sqrt(0.5/1000) {
		t.Errorf("the sample misses by %g", miss)
	}
}

func TestGradients(t *testing.T) {
	rows := tiedRows(200)
	for _, e := range []Engine{{Neighbors: 8}, {Neighbors: 20, Sample: 50}} {
		et.CheckGradient(t, e.Objective(rows), et.Hyper(t, mixed, rows.X, 0.3), 1e-6)
	}
}

// Both informations are quadratic in y, so the columns of K's factor give their exact expectations.
func TestInformationIsFishersOnAverage(t *testing.T) {
	const n, slots = 9, 4
	rows := et.Rows(n, 2, 1)
	h := et.Hyper(t, "matern52(length=[1, 2], scale=1.5)", rows.X, 0.3)
	factor := linalg.New(n, n)
	_, err := h.Factor(t.Context(), factor, rows, 0)
	et.Must(t, err)
	got, want := make([]float64, slots*slots), make([]float64, slots*slots)
	for k := range n + 1 {
		rows.Y = make([]float64, n)
		for i := k; i < n; i++ {
			rows.Y[i] = factor.At(i, k)
		}
		objective, information := Engine{}.InformedObjective(rows, 0)
		_, err := objective(t.Context(), h, make([]float64, slots))
		et.Must(t, err)
		weight := 1.0
		if k == n { // y = 0 leaves the constant, which must count once
			weight = 1 - n
		}
		floats.AddScaled(got, weight, information(t.Context()).Data)
		floats.Add(want, et.Information(t, h, rows))
	}
	et.Near(t, "information", got, want, 1e-6)
}

func TestGradientCountsTheJitter(t *testing.T) {
	rows := et.Rows(12, 1, 1)
	rows = rows.Join(rows.Pick([]int{0})) // so that one pivot is all jitter
	grad := make([]float64, 3)
	_, err := Engine{}.Objective(rows)(t.Context(), et.Hyper(t, "matern12(length=1, scale=2)", rows.X, 0), grad)
	et.Must(t, err)
	at := func(kernel string) float64 { return evidence(t, Engine{}, et.Hyper(t, kernel, rows.X, 0), rows) }
	// Doubling and halving round nothing, and the evidence is −n log s − q/s² + c.
	q := (at("matern12(length=1, scale=4)") - at("matern12(length=1, scale=1)") + 13*math.Log(4)) * 16 / 15
	et.Near(t, "slope in the scale", grad[1:2], []float64{q/2 - 13}, 1e-4)
}

func TestRepeatable(t *testing.T) {
	rows := tiedRows(500)
	et.CheckRepeatable(t, Engine{Neighbors: 6}, et.Hyper(t, mixed, rows.X, 0.3), rows, et.Rows(250, 2, 2).X)
}

func TestPartsAddUp(t *testing.T) {
	rows, x := tiedRows(200), et.Rows(1, 2, 2).X
	p, err := Engine{Neighbors: 5}.Condition(t.Context(), et.Hyper(t, mixed, rows.X, 0.3), rows)
	et.Must(t, err)
	total, _ := et.Latent(t, p, x)
	for part := range 3 {
		answer := make([]float64, 2)
		p.(engine.Additive).Part(t.Context(), []int{part}, x, answer[:1], answer[1:])
		total[0] -= answer[0]
	}
	et.Near(t, "what the parts leave", total, []float64{0}, 1e-12)
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	rows := tiedRows(30)
	if _, err := (Engine{}).Objective(rows)(ctx, et.Hyper(t, "rbf", rows.X, 0.1), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func BenchmarkGradient(b *testing.B) {
	rows := et.Rows(4000, 8, 1)
	h, objective := et.Hyper(b, "matern32", rows.X, 0.3), Engine{}.Objective(rows)
	for b.Loop() {
		_, err := objective(b.Context(), h, make([]float64, len(h.Kernel.Theta)+1))
		et.Must(b, err)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(rows.Y)), "ns/row")
}
