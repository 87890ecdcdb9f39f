package onevsrest

import (
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// powers are a and b.
type powers [2]float64

var normalised = powers{1, 0}

// claims holds log p and −log(1 − p), each with a row per point and a column per
// class.
type claims [2]linalg.Matrix

// claimsOf takes latent moments with a row per member.
func claimsOf(l obs.Site, mean, variance linalg.Matrix) claims {
	classes := max(2, mean.Rows)
	all := claims{linalg.New(mean.Cols, classes), linalg.New(mean.Cols, classes)}
	for c := range mean.Rows {
		for i, m := range mean.Row(c) {
			yes, no := l.Tilted(1, m, variance.At(c, i)).Log, l.Tilted(0, m, variance.At(c, i)).Log
			if mean.Rows == 1 {
				copy(all[0].Row(i), []float64{no, yes})
				copy(all[1].Row(i), []float64{-yes, -no})
			} else {
				all[0].Set(i, c, yes)
				all[1].Set(i, c, -no)
			}
		}
	}
	return all
}

// combine sets dst to point i's probabilities, and returns the log of what they
// were divided by.
func (c claims) combine(dst []float64, p powers, i int) float64 {
	simd.Affine(dst, c[0].Row(i), 0, p[0])
	simd.Axpy(dst, p[1], c[1].Row(i))
	return obs.Softmax(dst)
}

// calibrate minimises the log loss of leave-one-out claims, which is convex in
// the powers. A normal prior about plain normalising keeps them finite where no
// row is misclassified, and leaves a small sample nearly alone.
func calibrate(c claims, y []float64) (powers, error) {
	const priorVariance, leastPower = 0.25, 0.05
	probabilities := make([]float64, c[0].Cols)
	loss := func(x, grad []float64) (total float64, _ error) {
		for k := range grad {
			grad[k] = (x[k] - normalised[k]) / priorVariance
			total += grad[k] * (x[k] - normalised[k]) / 2
		}
		for i, class := range y {
			total += c.combine(probabilities, powers(x), i)
			for k := range grad {
				own := c[k].At(i, int(class))
				total -= x[k] * own
				grad[k] += simd.Dot(probabilities, c[k].Row(i)) - own
			}
		}
		return total, nil
	}
	start := normalised
	result, err := optim.Minimize(loss, start[:], []float64{leastPower, 0}, nil, optim.Settings{Tolerance: 1e-8})
	if err != nil {
		return normalised, engine.ErrNumerical
	}
	return powers(result.X), nil
}
