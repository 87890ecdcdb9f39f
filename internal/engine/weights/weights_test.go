package weights

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

var kernels = []string{
	"basis(polynomial(degree=3), scale=0.3)",
	"basis(linear + gaussian(count=12), scale=ard) + constant(scale=2)",
	"basis(fourier(count=2, on=[x1]) + wavelet(levels=2), scale=0.7) + linear(offset=2, center=fixed(1), scale=0.5, on=[x2])",
	"basis(linear, scale=[1, 0, 2])",
}

func withNoise(rows engine.Rows) engine.Rows {
	rows.Noise = make([]float64, len(rows.Y))
	for i := range rows.Noise {
		rows.Noise[i] = 0.02 * float64(i%5)
	}
	return rows
}

func condition(t *testing.T, e engine.Engine, h engine.Hyper, rows engine.Rows) engine.Posterior {
	t.Helper()
	p, err := e.Condition(t.Context(), h, rows)
	enginetest.Must(t, err)
	return p
}

func answers(t *testing.T, p engine.Posterior, x frame.Points) []float64 {
	mean, variance := enginetest.Latent(t, p, x)
	return slices.Concat(mean, variance, []float64{p.Report().LogEvidence})
}

func TestWeightSpaceAgreesWithFunctionSpace(t *testing.T) {
	x := enginetest.Rows(9, 2, 2).X
	for _, kernel := range kernels {
		for _, n := range []int{1, 5, 257} {
			for _, rows := range []engine.Rows{enginetest.Rows(n, 2, 1), withNoise(enginetest.Rows(n, 2, 1))} {
				enginetest.CheckDense(t, Engine{}, enginetest.Hyper(t, kernel, x, 0.3), rows, x, 1e-8)
			}
		}
	}
}

func TestGradient(t *testing.T) {
	rows := enginetest.Rows(40, 2, 1)
	for _, kernel := range []string{kernels[0], kernels[1], kernels[3], "basis(wavelet) + constant"} {
		h := enginetest.Hyper(t, kernel, rows.X, 0.3)
		enginetest.CheckGradient(t, Engine{}.Objective(rows), h, 1e-6)
		enginetest.CheckGradient(t, Engine{}.Objective(withNoise(rows)), h, 1e-6)
	}
	// A linear leaf's fixed center, the second slot, gets no derivative.
	h := enginetest.Hyper(t, "linear(offset=2, center=fixed(1), scale=0.5)", rows.X, 0.3)
	got, want := make([]float64, 4), make([]float64, 4)
	_, err := Engine{}.Objective(rows)(t.Context(), h, got)
	enginetest.Must(t, err)
	_, err = exact.Engine{}.Objective(rows)(t.Context(), h, want)
	enginetest.Must(t, err)
	want[1] = 0
	enginetest.Near(t, "gradient", got, want, 1e-9)
}

func TestRepeatable(t *testing.T) {
	rows := enginetest.Rows(20000, 2, 1)
	enginetest.CheckRepeatable(t, Engine{}, enginetest.Hyper(t, kernels[1], rows.X, 0.3), rows, enginetest.Rows(250, 2, 2).X)
}

func TestPartsAndLeaveOneOutAgreeWithFunctionSpace(t *testing.T) {
	rows := withNoise(enginetest.Rows(30, 2, 1))
	h := enginetest.Hyper(t, kernels[2], rows.X, 0.3)
	var results [2]frame.Points
	for i, e := range []engine.Engine{Engine{}, exact.Engine{}} {
		p, r := condition(t, e, h, rows), frame.NewPoints(30, 4)
		p.(engine.Additive).Part(t.Context(), []int{1}, rows.X, r[0], r[1])
		p.(engine.LeaveOneOut).LeaveOneOut(t.Context(), r[2], r[3])
		results[i] = r
	}
	enginetest.Near(t, "answers", slices.Concat(results[0]...), slices.Concat(results[1]...), 1e-9)
}

func TestUpdatingFromNoRowsEqualsTheBatch(t *testing.T) {
	rows := withNoise(enginetest.Rows(25, 2, 1))
	h := enginetest.Hyper(t, kernels[1], rows.X, 0.3)
	p := condition(t, Engine{}, h, rows.Pick(nil))
	prior := make([]float64, 25)
	h.Kernel.Diagonal(prior, rows.X)
	enginetest.Near(t, "prior", answers(t, p, rows.X), slices.Concat(make([]float64, 25), prior, []float64{0}), 1e-12)
	for i := range rows.Y {
		row := rows.Pick([]int{i})
		if row.Noise[0] == 0 {
			row.Noise = nil
		}
		var err error
		p, err = p.(engine.Updater).Update(t.Context(), row)
		enginetest.Must(t, err)
	}
	enginetest.Near(t, "updated", answers(t, p, rows.X), answers(t, condition(t, Engine{}, h, rows), rows.X), 1e-11)
}

func TestAnyShardingAndMergeOrderAgree(t *testing.T) {
	rows, x := enginetest.Rows(700, 2, 1), enginetest.Rows(9, 2, 2).X
	h, random := enginetest.Hyper(t, kernels[1], rows.X, 0.3), rand.New(rand.NewPCG(1, 2))
	want := answers(t, condition(t, Engine{}, h, rows), x)
	for _, size := range []int{3, 41, 300} {
		var shards []design.Summary
		for members := range slices.Chunk(random.Perm(700), size) {
			shard, err := Engine{}.Summarize(t.Context(), h, rows.Pick(members))
			enginetest.Must(t, err)
			shard, err = design.RestoreSummary(shard.State(), shard.Size())
			enginetest.Must(t, err)
			shards = append(shards, shard)
		}
		for ; len(shards) > 1; shards = shards[1:] {
			i := 1 + random.IntN(len(shards)-1)
			shards[i] = shards[i].Merge(shards[0])
		}
		p, err := Engine{}.Restore(t.Context(), h, engine.Rows{}, shards[0].State())
		enginetest.Must(t, err)
		enginetest.Near(t, "merged", answers(t, p, x), want, 1e-11)
	}
}

// With K = ΦS₀Φᵀ + σ²I and G = S₀ΦᵀK⁻¹, the posterior is N(m₀ + G(y − Φm₀), S₀ − GΦS₀).
func TestAnyGaussianPrior(t *testing.T) {
	const n = 12
	rows := enginetest.Rows(n, 2, 1)
	h := enginetest.Hyper(t, "basis(linear, scale=1)", rows.X, 0.5)
	phi := append(frame.Points{slices.Repeat([]float64{1}, n)}, rows.X...).Matrix()
	for _, entries := range [][]float64{{4, 1, 0, 1, 2, -0.5, 0, -0.5, 1}, {1, 2, 0, 2, 4, 0, 0, 0, 0}} {
		m0, s0 := mat.NewVecDense(3, []float64{1, -2, 0.5}), mat.NewSymDense(3, entries)
		var k, inverse, gain, covariance mat.Dense
		var r, mean mat.VecDense
		k.Product(phi, s0, phi.T())
		k.Add(&k, mat.NewDiagDense(n, slices.Repeat([]float64{0.25}, n)))
		enginetest.Must(t, inverse.Inverse(&k))
		gain.Product(s0, phi.T(), &inverse)
		r.MulVec(phi, m0)
		r.SubVec(mat.NewVecDense(n, rows.Y), &r)
		mean.MulVec(&gain, &r)
		mean.AddVec(&mean, m0)
		covariance.Product(&gain, phi, s0)
		covariance.Sub(s0, &covariance)
		logDet, _ := mat.LogDet(&k)

		prior, err := NewPrior(m0.RawVector().Data, s0)
		enginetest.Must(t, err)
		e := Engine{Prior: prior}
		p := condition(t, e, h, rows).(withRows)
		root := mat.NewDense(3, 3, p.Root.Data)
		var got mat.Dense
		got.Mul(root, root.T())
		enginetest.Near(t, "mean", p.Mean, mean.RawVector().Data, 1e-9)
		enginetest.Near(t, "covariance", got.RawMatrix().Data, covariance.RawMatrix().Data, 1e-9)
		enginetest.Near(t, "evidence", []float64{p.evidence}, []float64{-(mat.Inner(&r, &inverse, &r) + logDet + n*math.Log(2*math.Pi)) / 2}, 1e-9)
		enginetest.CheckGradient(t, e.Objective(withNoise(rows)), h, 1e-6)
		enginetest.CheckRepeatable(t, e, h, rows, rows.X)
	}
}

func TestRefusals(t *testing.T) {
	rows := enginetest.Rows(5, 1, 1)
	for kernel, want := range map[string]error{"basis(linear) + rbf": errInfinite, "linear(center=1)": errInfinite, "constant": design.ErrNoNoise} {
		for _, rows := range []engine.Rows{rows, withNoise(rows)} {
			if _, err := (Engine{}).Condition(t.Context(), enginetest.Hyper(t, kernel, rows.X, 0), rows); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", kernel, err, want)
			}
		}
	}
	h := enginetest.Hyper(t, "basis(linear)", rows.X, 1)
	for _, name := range []string{"triangle", "rows", "prior"} {
		state := condition(t, Engine{}, h, rows).State()
		state[name] = []float64{1}
		if _, err := (Engine{}).Restore(t.Context(), h, rows, state); err == nil {
			t.Errorf("a damaged %s was restored", name)
		}
	}
}

func BenchmarkSummarize(b *testing.B) {
	rows := enginetest.Rows(100_000, 50, 1)
	h := enginetest.Hyper(b, "basis(linear)", rows.X, 0.3)
	for b.Loop() {
		_, err := Engine{}.Summarize(b.Context(), h, rows)
		enginetest.Must(b, err)
	}
}
