package linear

import (
	"math"
	"testing"

	"github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

func TestMixFollowsTheLawOfTotalCovariance(t *testing.T) {
	part := func(mean []float64, root, explained float64) *Weights {
		return &Weights{
			Mean: mean, Relevance: []float64{explained, 0},
			root:      linalg.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{root, 0, 0, root}},
			explained: linalg.Matrix{Rows: 2, Cols: 1, Stride: 1, Data: []float64{explained, 0}},
		}
	}
	mixed := Mix([]*Weights{part([]float64{0, 4}, 2, 1), part([]float64{4, 0}, 1, 0)}, []float64{0.25, 0.75})
	covariance, _ := mixed.Covariance(t.Context())
	enginetest.Near(t, "mean", mixed.Mean, []float64{3, 1}, 1e-15)
	enginetest.Near(t, "relevance", mixed.Relevance, []float64{0.25, 0}, 1e-15)
	enginetest.Near(t, "covariance", covariance.RawSymmetric().Data, []float64{1.5 + 3, -3, -3, 1.75 + 3}, 1e-15)
	enginetest.Near(t, "sd", mixed.SD(), []float64{math.Sqrt(4.5), math.Sqrt(4.75)}, 1e-15)
}
