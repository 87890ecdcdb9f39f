package glm

import (
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// link is the likelihood of a row's latent values f, whether one or several.
type link interface {
	outputs(rows engine.Rows) int
	// expand returns log p(y | f), and fills in its slope and the weights that
	// make up its curvature W.
	expand(slope, weight []float64, y float64, f []float64) float64
	// skew sets dst to the slope of −½ tr(covariance·W).
	skew(dst []float64, y float64, f []float64, covariance linalg.Matrix)
}

func (e Engine) link(offset float64) link {
	if e.Likelihood == nil {
		return softmax{}
	}
	return single{e.Likelihood, offset}
}

type single struct {
	obs.Likelihood
	offset float64
}

func (single) outputs(engine.Rows) int { return 1 }

func (s single) expand(slope, weight []float64, y float64, f []float64) float64 {
	e := s.At(y, s.offset+f[0])
	slope[0], weight[0] = e.Slope, e.Curvature
	return e.Log
}

func (s single) skew(dst []float64, y float64, f []float64, covariance linalg.Matrix) {
	dst[0] = covariance.At(0, 0) * s.At(y, s.offset+f[0]).Third / 2
}

type softmax struct{}

func (softmax) outputs(rows engine.Rows) int { return rows.Classes }

func (softmax) expand(slope, pi []float64, y float64, f []float64) float64 {
	copy(pi, f)
	logTotal := obs.Softmax(pi)
	simd.Affine(slope, pi, 0, -1)
	slope[int(y)]++
	return f[int(y)] - logTotal
}

func (softmax) skew(dst []float64, _ float64, f []float64, covariance linalg.Matrix) {
	pi := slices.Clone(f)
	obs.Softmax(pi)
	obs.SoftmaxSkew(dst, pi, covariance)
}
