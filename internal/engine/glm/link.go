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
	// expand returns log p(y | f), and fills in its slope and the weights that
	// make up its curvature W.
	expand(slope, weight []float64, y float64, f []float64) float64
	// skew sets dst to the slope of −½ tr(covariance·W).
	skew(dst []float64, y float64, f []float64, covariance linalg.Matrix)
}

// outputs is the number of latent functions.
func (e Engine) outputs(rows engine.Rows) int {
	if e.Likelihood == nil {
		return rows.Classes
	}
	return 1
}

func (e Engine) link(h engine.Hyper) link {
	if e.Likelihood == nil {
		return softmax{}
	}
	return single{h.Site(e.Likelihood), h.Offset}
}

type single struct {
	obs.Site
	offset float64
}

func (s single) expand(slope, weight []float64, y float64, f []float64) float64 {
	e := s.At(y, s.offset+f[0])
	slope[0], weight[0] = e.Slope, e.Curvature
	return e.Log
}

func (s single) skew(dst []float64, y float64, f []float64, covariance linalg.Matrix) {
	dst[0] = covariance.At(0, 0) * s.At(y, s.offset+f[0]).Third / 2
}

type softmax struct{}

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
