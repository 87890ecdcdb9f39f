package tune

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// quadratic is an engine that has the same curvature everywhere.
type quadratic struct{ terrain }

func (e quadratic) InformedObjective(rows engine.Rows, _ float64) (engine.Objective, engine.Information) {
	return e.Objective(rows), func(context.Context) linalg.Matrix { return linalg.View([]float64{4, 3, 3, 4}, 2, 2) }
}

func TestDrawsAroundAnOptimumHaveItsCovariance(t *testing.T) {
	const pairs = 20_000
	flat := terrain{height: func(float64, int) float64 { return 0 }}
	p := Problem{Engine: flat, Rows: et.Rows(5, 1, 1), Likelihood: obs.Gaussian{}, Own: []param.Slot{param.Magnitude(param.Noise, 1, 1, 1e9)}, Weak: true}
	p.Kernel = et.Hyper(t, "constant(scale=lognormal(1, 0.5))", p.Rows.X, 0).Kernel.Kernel
	optimum := []float64{2, 0.5}
	if got := Around(t.Context(), p, optimum, 1, 1); got != nil {
		t.Errorf("with no curvature the draws are %v", got)
	}
	p.Engine = quadratic{flat}
	draws, logs := Around(t.Context(), p, optimum, pairs, 1), mat.NewDense(2*pairs, 2, nil)
	for i, theta := range draws[1:] {
		logs.SetRow(i, []float64{math.Log(theta[0] / optimum[0]), math.Log(theta[1] / optimum[1])})
	}
	et.Near(t, "the first", draws[0], optimum, 0)
	et.Near(t, "a pair", logs.RawRowView(0), []float64{-logs.At(1, 0), -logs.At(1, 1)}, 1e-12)
	var got mat.SymDense
	stat.CovarianceMatrix(&got, logs, nil)
	// The priors add 4 and 1 to the diagonal, and [8 3; 3 5] has a determinant of 31.
	et.Near(t, "covariance", []float64{31 * got.At(0, 0), 31 * got.At(0, 1), 31 * got.At(1, 1)}, []float64{5, -3, 8}, 0.03)
}
