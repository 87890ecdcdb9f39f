package sparse

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

const mixed = "matern52(length=[1, 2], scale=1.5) * periodic(period=3, length=1.1) + linear(scale=0.2) + white(scale=0.05)"

func noisyRows(n int) engine.Rows {
	rows := et.Rows(n, 2, 1)
	for i := range n {
		rows.Noise = append(rows.Noise, 0.02*float64(i%4))
	}
	return rows
}

func TestEqualsTheDenseModelWhenEveryRowIsAPoint(t *testing.T) {
	for _, kernel := range []string{mixed, "rbf(length=30)", "linear", "white"} {
		for _, n := range []int{1, 2, 90} {
			rows := noisyRows(n)
			rows = rows.Join(rows.Pick([]int{0}))
			et.CheckDense(t, Engine{}, et.Hyper(t, kernel, rows.X, 0.3), rows, et.Rows(7, 2, 2).X, 1e-7)
		}
	}
}

func TestBoundIsTitsiass(t *testing.T) {
	const n, m = 60, 9
	rows, points := noisyRows(n), et.Rows(m, 2, 3).X
	h := et.Hyper(t, "matern32(length=[1, 2], scale=1.5)", rows.X, 0.3)
	all := mat.DenseCopyOf(et.Gram(t, h.Kernel, rows.X.Join(points)))
	var solved, q mat.Dense
	et.Must(t, solved.Solve(all.Slice(n, n+m, n, n+m), all.Slice(n, n+m, 0, n)))
	q.Mul(all.Slice(0, n, n, n+m), &solved)
	var missed float64
	for i := range n {
		missed += (all.At(i, i) - q.At(i, i)) / h.Variance(rows, i)
		q.Set(i, i, q.At(i, i)+h.Variance(rows, i))
	}
	normal, _ := distmv.NewNormal(make([]float64, n), mat.NewSymDense(n, q.RawMatrix().Data), nil)
	p, err := fit(t.Context(), h, points, rows)
	et.Must(t, err)
	et.Near(t, "bound", []float64{p.bound}, []float64{normal.LogProb(rows.Y) - missed/2}, 1e-8)
}

func TestGradients(t *testing.T) {
	rows := noisyRows(blockRows + 30)
	for _, kernel := range []string{mixed, "rbf(length=3) + constant(scale=10)", "matern12 + white(scale=0.1) * linear"} {
		et.CheckGradient(t, Engine{Inducing: 40}.Objective(rows), et.Hyper(t, kernel, rows.X, 0.3), 2e-5)
	}
}

func TestRepeatable(t *testing.T) {
	rows := noisyRows(blockRows + 30)
	et.CheckRepeatable(t, Engine{Inducing: 150}, et.Hyper(t, mixed, rows.X, 0.3), rows, et.Rows(250, 2, 2).X)
}

func answers(t *testing.T, p engine.Posterior, err error) []float64 {
	t.Helper()
	et.Must(t, err)
	mean, variance := et.Latent(t, p, et.Rows(5, 2, 2).X)
	return append(append(mean, variance...), p.Report().LogEvidence)
}

func TestSumsMergeInAnyOrder(t *testing.T) {
	const n = 2500
	rows, random := noisyRows(n), rand.New(rand.NewPCG(1, 2))
	b, err := NewBasis(t.Context(), et.Hyper(t, "rbf(length=2) + constant(scale=100)", rows.X, 0.1), rows.X.Slice(0, 100))
	et.Must(t, err)
	whole, err := b.Summarise(t.Context(), rows)
	et.Must(t, err)
	p, err := b.Condition(t.Context(), whole)
	want := answers(t, p, err)
	for range 4 {
		var merged Sums
		for left := random.Perm(n); len(left) > 0; {
			size := min(len(left), random.IntN(700))
			shard, err := b.Summarise(t.Context(), rows.Pick(left[:size]))
			et.Must(t, err)
			merged, left = shard.Merge(merged), left[size:]
		}
		p, err := b.Condition(t.Context(), merged)
		et.Near(t, "merged", answers(t, p, err), want, 1e-8)
	}
}

func TestRestoredWithoutRowsThenUpdated(t *testing.T) {
	rows, more := noisyRows(200), et.Rows(50, 2, 3)
	h := et.Hyper(t, mixed, rows.X, 0.3)
	first, err := fit(t.Context(), h, rows.X.Slice(0, 30), rows)
	et.Must(t, err)
	restored, err := Engine{}.Restore(t.Context(), h, engine.Rows{}, first.State())
	et.Must(t, err)
	refit, err := fit(t.Context(), h, first.Points, rows.Join(more))
	want := answers(t, refit, err)
	updated, err := restored.(engine.Updater).Update(t.Context(), more)
	et.Near(t, "updated", answers(t, updated, err), want, 1e-10)

	for name, values := range first.State() {
		for _, damage := range [][]float64{values[1:], append([]float64{math.NaN()}, values[1:]...)} {
			state := maps.Clone(first.State())
			state[name] = damage
			if _, err := (Engine{}).Restore(t.Context(), h, engine.Rows{}, state); err == nil {
				t.Errorf("a state with damaged %s was accepted", name)
			}
		}
	}
}

func TestUpdateWarnsOfRowsBeyondThePoints(t *testing.T) {
	rows, more := et.Rows(200, 1, 1), et.Rows(20, 1, 2)
	p, err := Engine{Inducing: 20}.Condition(t.Context(), et.Hyper(t, "rbf(length=1)", rows.X, 0.2), rows)
	et.Must(t, err)
	for warnings := range 2 {
		updated, err := p.(engine.Updater).Update(t.Context(), more)
		et.Must(t, err)
		if got := updated.Report().Warnings; len(got) != warnings {
			t.Errorf("got %q, want %d warnings", got, warnings)
		}
		for i := range more.Y {
			more.X[0][i] += 5
		}
	}
}

func TestPartsAddUp(t *testing.T) {
	rows, x := noisyRows(100), frame.Points{{1}, {2}}
	p, err := Engine{Inducing: 20}.Condition(t.Context(), et.Hyper(t, mixed, rows.X, 0.3), rows)
	et.Must(t, err)
	want, _ := et.Latent(t, p, x)
	means, variance := make([]float64, 2), make([]float64, 1)
	p.(engine.Additive).Part(t.Context(), []int{0}, x, means[:1], variance)
	p.(engine.Additive).Part(t.Context(), []int{1, 2}, x, means[1:], variance)
	et.Near(t, "sum of parts", []float64{means[0] + means[1]}, want, 1e-12)
}

func TestNoNoiseIsRefused(t *testing.T) {
	rows := noisyRows(10)
	if _, err := (Engine{}).Condition(t.Context(), et.Hyper(t, "rbf", rows.X, 0), rows); !errors.Is(err, errNoNoise) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkGradient(b *testing.B) {
	rows := et.Rows(8*blockRows, 8, 1)
	h, objective := et.Hyper(b, "matern52", rows.X, 0.3), Engine{}.Objective(rows)
	for b.Loop() {
		_, err := objective(b.Context(), h, make([]float64, len(h.Kernel.Theta)+1))
		et.Must(b, err)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(rows.Y)), "ns/row")
}
