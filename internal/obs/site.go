package obs

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Site is a likelihood of one latent value f, which engines approximate by a normal
// site. It is log-concave, so a posterior has one mode and its sites have positive
// precisions, and it keeps its relative accuracy in the far tails. A label y is 0 or 1.
type Site interface {
	Likelihood
	// At expands log p(y | f) in f.
	At(y, f float64) Expansion
	// Tilted expands log ∫ p(y | f) N(f | mean, variance) df in the mean, to
	// second order. The tilted distribution's own mean is mean + variance·Slope,
	// and its variance is variance − variance²·Curvature.
	Tilted(y, mean, variance float64) Expansion
}

// Expansion is a log density with its derivatives.
type Expansion struct {
	Log, Slope float64
	Curvature  float64 // minus the second derivative, and so never negative
	Third      float64
}

// signed turns an expansion in the margin sign·f into one in f.
func (e Expansion) signed(sign float64) Expansion {
	return Expansion{e.Log, sign * e.Slope, e.Curvature, sign * e.Third}
}

// sign is +1 for the positive class and −1 for the other.
func sign(y float64) float64 { return 2*y - 1 }

// Probabilities returns the probabilities of labels 0 and 1, averaged over a
// normal latent value. The smaller is accurate however small it is.
func Probabilities(l Site, mean, variance float64) (negative, positive float64) {
	smaller := math.Exp(l.Tilted(1, -math.Abs(mean), variance).Log)
	if mean > 0 {
		return smaller, 1 - smaller
	}
	return 1 - smaller, smaller
}

// Expected returns the mean of log p(y | f) over a normal f by Gauss–Hermite
// quadrature, with its slope in the mean and, as Curvature, −2 times its slope
// in the variance. Both are exact derivatives of the quadrature sum.
func Expected(l Site, y, mean, variance float64) Expansion {
	const negligibleVariance = 1e-12
	if variance < negligibleVariance {
		return l.At(y, mean)
	}
	var sum Expansion
	sd := math.Sqrt(variance)
	for k, z := range hermiteNodes {
		e, w := l.At(y, mean+sd*z), hermiteWeights[k]
		sum.Log += w * e.Log
		sum.Slope += w * e.Slope
		sum.Curvature -= w * e.Slope * z
	}
	sum.Curvature = max(0, sum.Curvature/sd)
	return sum
}

// typicalLabel is Likelihood.Typical for a link from probabilities: the constant that
// fits best, kept finite by half a row. With a function for each class, a common
// level means nothing.
func typicalLabel(y []float64, classes int, link func(positive, all float64) float64) (level, spread float64) {
	if classes == 2 && link != nil {
		level = link(floats.Sum(y)+0.5, float64(len(y))+1)
	}
	return level, 2
}
