package tune

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
)

// terrain is an engine whose objective is a function of u = log noise.
type terrain struct {
	engine.Engine
	height func(u float64, rows int) float64
}

func (e terrain) Objective(rows engine.Rows) engine.Objective {
	return func(_ context.Context, h engine.Hyper, grad []float64) (float64, error) {
		const step = 1e-6
		u, n := math.Log(h.Noise), len(rows.Y)
		if grad != nil {
			grad[len(grad)-1] = (e.height(u+step, n) - e.height(u-step, n)) / (2 * step)
		}
		return e.height(u, n), nil
	}
}

func peaks(t *testing.T, rows int, settings Settings, height func(u float64, rows int) float64) (places []float64) {
	p := Problem{Engine: terrain{height: height}, Rows: et.Rows(rows, 1, 1), Likelihood: obs.Gaussian{}, Own: []param.Slot{param.Magnitude(param.Noise, 1, 2, 1e9)}}
	p.Kernel = et.Hyper(t, "constant(scale=fixed(1))", p.Rows.X, 0).Kernel.Kernel
	optima, err := Maximize(t.Context(), p, settings)
	et.Must(t, err)
	for _, optimum := range optima {
		places = append(places, math.Log(optimum.Theta[1]))
	}
	return places
}

func bump(u, at, width float64) float64 { return math.Exp(-(u - at) * (u - at) / (2 * width * width)) }

func TestRestartsListEachOptimumOnceTheBestFirst(t *testing.T) {
	got := peaks(t, 10, Settings{Restarts: 12}, func(u float64, _ int) float64 {
		return max(3-(u+1)*(u+1)*3, 2-(u-0.8)*(u-0.8))
	})
	et.Near(t, "optima", got, []float64{-1, 0.8}, 0.02)
}

// A subset sees only a slope up to a plateau, from which no gradient leads back
// to the peak that all the rows show.
func TestASubsetSwitchesNothingOffForGood(t *testing.T) {
	got := peaks(t, 1000, Settings{}, func(u float64, rows int) float64 {
		if rows < 1000 {
			return -100 * math.Exp(-2*u)
		}
		return -100*math.Exp(-2*u) + 50*bump(u, 3, 0.4)
	})
	et.Near(t, "optimum", got, []float64{3}, 0.01)
}

func TestSubsetIsASeededDrawInOrder(t *testing.T) {
	rows := frame.Subset(100, 30, 1)
	if len(slices.Compact(slices.Clone(rows))) != 30 || !slices.IsSorted(rows) || rows[29] > 99 || slices.Equal(rows, frame.Subset(100, 30, 2)) {
		t.Errorf("got %v", rows)
	}
}

func TestAnExpectedStartIsEvaluatedOnce(t *testing.T) {
	calls := 0
	f := expecting(func(position, grad []float64) (float64, error) {
		if calls++; grad != nil {
			grad[0] = 2 * position[0]
		}
		return position[0] * position[0], nil
	}, []float64{3})
	// An engine's curvature is that of its latest evaluation, so nothing is kept past another.
	for k, step := range []struct {
		at       float64
		gradient bool
		calls    int
	}{{3, false, 1}, {3, true, 1}, {3, true, 2}, {3, false, 3}, {5, false, 4}, {3, true, 5}} {
		var grad []float64
		if step.gradient {
			grad = make([]float64, 1)
		}
		height, err := f([]float64{step.at}, grad)
		et.Must(t, err)
		if height != step.at*step.at || step.gradient && grad[0] != 2*step.at || calls != step.calls {
			t.Errorf("step %d: height %g and gradient %v after %d evaluations", k, height, grad, calls)
		}
	}
}
