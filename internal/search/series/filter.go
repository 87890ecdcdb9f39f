package series

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// The states, each of which only decays from one row to the next. A trend whose
// slope fades is the level that it is heading for, less the way still to go.
const (
	destination = iota
	shortfall
	briefVariation
	slowVariation
	firstDrift // and one for each drifting feature
)

// dynamics is the Markov part of a model. Lengths are in steps.
type dynamics struct {
	noise float64 // a variance
	walk  float64 // the variance that a step adds to the level
	// variances and lengths are those of each state but the destination.
	variances, lengths []float64
}

func (d dynamics) equal(other dynamics) bool {
	return d.noise == other.noise && d.walk == other.walk && slices.Equal(d.variances, other.variances) && slices.Equal(d.lengths, other.lengths)
}

// decays fills in what is left of each state after a gap.
func (d dynamics) decays(dst []float64, gap float64) {
	dst[destination] = 1
	for i := shortfall; i < len(dst); i++ {
		if dst[i] = dst[i-1]; d.lengths[i] != d.lengths[i-1] {
			dst[i] = math.Exp(-min(gap/d.lengths[i], 100))
		}
	}
}

// filter is a Kalman filter that whitens many columns at once.
type filter struct {
	dynamics
	gaps []float64 // before each row
	// extra is each row's variance beyond the noise.
	extra []float64
	// heed multiplies each row's squared innovations.
	heed []float64
	// loadings has a row for each observation: the multiple of each state that it holds.
	loadings linalg.Matrix
}

// whitened is what a pass of the filter leaves.
type whitened struct {
	// columns are the innovations, each divided by its standard deviation.
	columns linalg.Matrix
	// precision is one over the variance of each row's innovation, and gains minus
	// the share of it that each state takes.
	precision []float64
	gains     linalg.Matrix
}

func newWhitened(rows, columns, states int) whitened {
	return whitened{linalg.New(rows, columns), make([]float64, rows), linalg.New(rows, states)}
}

// whiten filters the columns. The covariance of the states stands beside a mean for each column,
// in one matrix. The means are negated, so that one update serves both, and a row reads the matrix
// once: to finish the last row's update, to decay, and to predict. What a gap adds goes in
// beforehand, divided by the decay to come.
func (f filter) whiten(dst whitened, columns linalg.Matrix) {
	states := f.loadings.Cols
	width := (states + columns.Cols + 3) &^ 3 // whole vectors
	z, vectors := linalg.New(states, width), linalg.New(4, width)
	work, last, decay, added := vectors.Row(0), vectors.Row(1), simd.Fill(vectors.Row(2), 1), vectors.Row(3)[:states]
	for i := shortfall; i < states; i++ {
		z.Set(i, i, f.variances[i])
	}
	toGo := f.variances[shortfall] // the level itself starts from zero
	z.Data[0], z.Data[shortfall], z.Data[width] = toGo, -toGo, -toGo
	gains, lastGap, coupled := make([]float64, states), math.NaN(), 0.0
	for t, gap := range f.gaps {
		if gap != lastGap {
			f.decays(decay[:states], gap)
			for i := range added {
				added[i] = f.variances[i] * (1/(decay[i]*decay[i]) - 1)
			}
			added[destination], coupled, lastGap = gap*(f.walk+2*toGo/f.lengths[shortfall]), 2*toGo*(1-1/decay[shortfall]), gap
		}
		for i, v := range added {
			z.Data[i*(width+1)] += v
		}
		z.Data[shortfall] += coupled
		z.Data[width] = z.Data[shortfall]

		h, innovations := f.loadings.Row(t), dst.columns.Row(t)
		work, last = last, work
		clear(work[:states])
		copy(work[states:], columns.Row(t))
		simd.Recur(work, z.Data, gains, last, decay, decay, h)
		precision := 1 / (simd.Dot(h, work) + f.noise + f.extra[t])
		gains, dst.precision[t] = dst.gains.Row(t), precision
		multiply(gains, work, -precision)
		multiply(innovations, work[states:], math.Sqrt(precision*f.heed[t]))
	}
}

// multiply sets dst = c·x. A part of a vector is slower to store than its numbers one by one.
func multiply(dst, x []float64, c float64) {
	whole := len(dst) &^ 3
	simd.Affine(dst[:whole], x, 0, c)
	for j := whole; j < len(dst); j++ {
		dst[j] = c * x[j]
	}
}
