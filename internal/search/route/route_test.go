package route

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// wave is a sine of the given frequency along one input in [0, 5], with noise.
func wave(n int, frequency, noise float64) engine.Rows {
	rows, random := et.Rows(n, 1, 1), rand.New(rand.NewPCG(2, 2))
	for i, x := range rows.X[0] {
		rows.Y[i] = math.Sin(frequency*x) + noise*random.NormFloat64()
	}
	return rows
}

// pilot tunes exactly on a hundred of the rows.
func pilot(t *testing.T, kernel string, rows engine.Rows) Plan {
	t.Helper()
	p := tune.Problem{Engine: exact.Engine{}, Kernel: et.Hyper(t, kernel, rows.X, 0).Kernel.Kernel, Likelihood: obs.Gaussian{}, Own: obs.Gaussian{}.Slots(1), Rows: rows.Sample(100, 0), Weak: true}
	optima, err := tune.Maximize(t.Context(), p, tune.Settings{})
	et.Must(t, err)
	p.Rows = rows
	return Plan{Problem: p, Optimum: optima[0]}
}

func noiseOf(p Plan) float64 { return p.Theta[len(p.Theta)-1] }

func TestChooseFindsDetailThatThePilotTookForNoise(t *testing.T) {
	start := pilot(t, "matern52", wave(1200, 150, 0.05))
	if noiseOf(start) < 0.3 {
		t.Fatalf("the pilot saw the wave: noise %g", noiseOf(start))
	}
	plan, err := Choose(t.Context(), start, true, 0)
	et.Must(t, err)
	if _, dense := plan.Engine.(exact.Engine); !dense || math.Abs(noiseOf(plan)-0.05) > 0.01 {
		t.Errorf("got %T with noise %g, want the dense engine and 0.05", plan.Engine, noiseOf(plan))
	}
}

func TestVecchiaMovesToTheRoughnessOfTheRows(t *testing.T) {
	smooth, walk := wave(300, 3, 0.01), wave(300, 0, 1)
	order := frame.Ascending(walk.X[0])
	for k, i := range order[1:] {
		walk.Y[i] = walk.Y[order[k]] + walk.Y[i]*math.Sqrt(walk.X[0][i]-walk.X[0][order[k]])
	}
	for want, rows := range map[int]engine.Rows{0: smooth, 2: walk} {
		start := pilot(t, "matern32", rows)
		start.Kernels = []*cov.Kernel{et.Hyper(t, "matern52", rows.X, 0).Kernel.Kernel, start.Kernel, et.Hyper(t, "matern12", rows.X, 0).Kernel.Kernel}
		plan, err := Vecchia(t.Context(), start, vecchia.Engine{Neighbors: 10}, false)
		et.Must(t, err)
		if got := slices.Index(start.Kernels, plan.Kernel); got != want {
			t.Errorf("got kernel %d, want %d", got, want)
		}
	}
}

func TestPatchesPartTheRowsIntoRegions(t *testing.T) {
	rows := wave(3000, 1, 0.1)
	h := et.Hyper(t, "rbf", rows.X, 0.1)
	patches := Plan{Problem: tune.Problem{Kernel: h.Kernel.Kernel, Rows: rows}, Optimum: tune.Optimum{Theta: h.Kernel.Theta}}.Patches()
	if len(patches) != 4 || !slices.Equal(slices.Sorted(slices.Values(slices.Concat(patches...))), frame.All(3000)) {
		t.Fatalf("%d patches do not hold each row once", len(patches))
	}
	for k, patch := range patches[1:] {
		if slices.Min(frame.Pick(rows.X[0], patch)) < slices.Max(frame.Pick(rows.X[0], patches[k])) {
			t.Errorf("patch %d overlaps the one before", k+1)
		}
	}
}

func TestHeldBackRowsPickTheApproximation(t *testing.T) {
	for _, c := range []struct {
		kernel           string
		frequency, noise float64
		want             engine.Engine
	}{
		{"matern52(length=0.01, scale=1)", 400, 0.05, vecchia.Engine{}},               // finer than 512 points can follow
		{"periodic(period=0.1, length=1, scale=1)", 20 * math.Pi, 1, sparse.Engine{}}, // far rows say as much as near ones
		{"matern12(length=0.1, scale=1)", 400, 0, vecchia.Engine{}},                   // inducing points need noise
	} {
		rows := wave(2000, c.frequency, c.noise)
		h := et.Hyper(t, c.kernel, rows.X, c.noise)
		plan := Plan{Problem: tune.Problem{Kernel: h.Kernel.Kernel, Likelihood: obs.Gaussian{}, Rows: rows}, Optimum: tune.Optimum{Theta: append(h.Kernel.Theta, h.Noise)}}
		plan, err := Approximate(t.Context(), plan, 0)
		et.Must(t, err)
		if !reflect.DeepEqual(plan.Engine, c.want) {
			t.Errorf("%s: got %T, want %T; %v", c.kernel, plan.Engine, c.want, plan.Notes)
		}
	}
}

func TestOnEveryRowTheApproximationsReachTheDenseOptimum(t *testing.T) {
	start := pilot(t, "rbf", wave(40, 2, 0.2))
	want := start.Objective
	start.Theta = param.Starts(start.Slots())
	byNeighbours, err := Vecchia(t.Context(), start, vecchia.Engine{Neighbors: 40}, true)
	et.Must(t, err)
	byPoints, err := Sparse(t.Context(), start, sparse.Engine{}, true, 0)
	et.Must(t, err)
	et.Near(t, "optima", []float64{byNeighbours.Objective - want, byPoints.Objective - want}, []float64{0, 0}, 0.02)
}

func TestExactEnginesOnlyWhereAffordable(t *testing.T) {
	rows := engine.Rows{X: frame.NewPoints(DenseConditioning, 1), Y: make([]float64, DenseConditioning)}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1e9))
	if Dense(rows, DenseConditioning) || !Dense(rows.Pick(frame.All(100)), DenseTuning) {
		t.Error("with 1 GB, 100 rows fit and 10,000 do not")
	}
	x := et.Rows(9, 2, 1).X
	for kernel, want := range map[string][2]bool{
		"matern32(on=[1])": {true, true}, "matern52(on=[1]) * periodic(on=[1])": {false, true}, "rbf(on=[1])": {false, false},
		"matern32(on=[1]) + linear(on=[2])": {false, false}, "matern32(on=[1]) + basis(linear(on=[1]))": {false, false},
	} {
		k := et.Hyper(t, kernel, x, 0).Kernel
		if got := [2]bool{StateSpace(k, 1500), StateSpace(k, 1e5)}; got != want {
			t.Errorf("%s on 1,500 and 100,000 rows: %v, want %v", kernel, got, want)
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Choose(ctx, pilot(t, "rbf", wave(200, 2, 0.2)), false, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
