package glm

import (
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// link is the likelihood of row i's latent values f, whether one or several.
type link interface {
	// expand returns log p(y | f), and fills in its slope and the weights that
	// make up its curvature W.
	expand(slope, weight []float64, i int, f []float64) float64
	// skew sets dst to the slope of −½ tr(covariance·W).
	skew(dst []float64, i int, f []float64, covariance linalg.Matrix)
}

// outputs is the number of latent functions.
func (e Engine) outputs(rows engine.Rows) int {
	if e.Likelihood == nil {
		return rows.Classes
	}
	return 1
}

func (e Engine) link(h engine.Hyper, rows engine.Rows) link {
	if e.Likelihood == nil {
		return softmax{rows.Y}
	}
	return single{h.Site(e.Likelihood), rows, h.Offset}
}

type single struct {
	likelihood obs.Site
	rows       engine.Rows
	offset     float64
}

func (s single) at(i int, f []float64) obs.Expansion {
	return s.rows.Site(s.likelihood, i).At(s.rows.Y[i], s.offset+f[0])
}

func (s single) expand(slope, weight []float64, i int, f []float64) float64 {
	e := s.at(i, f)
	slope[0], weight[0] = e.Slope, e.Curvature
	return e.Log
}

func (s single) skew(dst []float64, i int, f []float64, covariance linalg.Matrix) {
	dst[0] = covariance.At(0, 0) * s.at(i, f).Third / 2
}

type softmax struct{ y []float64 }

func (s softmax) expand(slope, pi []float64, i int, f []float64) float64 {
	copy(pi, f)
	logTotal := obs.Softmax(pi)
	simd.Affine(slope, pi, 0, -1)
	slope[int(s.y[i])]++
	return f[int(s.y[i])] - logTotal
}

func (softmax) skew(dst []float64, _ int, f []float64, covariance linalg.Matrix) {
	pi := slices.Clone(f)
	obs.Softmax(pi)
	obs.SoftmaxSkew(dst, pi, covariance)
}
