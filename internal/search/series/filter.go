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

// whiten filters the columns. The covariance of the states stands beside a mean for each
// column, in one matrix, so that a row costs three vector operations.
func (f filter) whiten(dst whitened, columns linalg.Matrix) {
	states := f.loadings.Cols
	width := (states + columns.Cols + 3) &^ 3 // whole vectors
	z, kept := linalg.New(states, width), linalg.New(states, width)
	lines, work, decay := z.Lines(), make([]float64, width), make([]float64, states)
	for i := shortfall; i < states; i++ {
		lines[i][i] = f.variances[i]
	}
	toGo := f.variances[shortfall] // the level itself starts from zero
	lines[destination][destination], lines[destination][shortfall], lines[shortfall][destination] = toGo, -toGo, -toGo
	lastGap := math.NaN()
	for t, gap := range f.gaps {
		if gap != lastGap {
			f.decays(decay, gap)
			for i, a := range decay {
				simd.Affine(simd.Fill(kept.Row(i), a)[:states], decay, 0, a)
			}
			lastGap = gap
		}
		simd.Mul(z.Data, z.Data, kept.Data)
		lines[destination][destination] += gap * (f.walk + 2*toGo/f.lengths[shortfall])
		lines[destination][shortfall] -= 2 * toGo * (1 - decay[shortfall])
		lines[shortfall][destination] = lines[destination][shortfall]
		for i := shortfall; i < states; i++ {
			lines[i][i] += f.variances[i] * (1 - decay[i]*decay[i])
		}

		// The means are kept negated, so that one update serves them and the covariance.
		h, gains, innovations := f.loadings.Row(t), dst.gains.Row(t), dst.columns.Row(t)
		clear(work[:states])
		copy(work[states:], columns.Row(t))
		simd.AddRows(work, z.Data, h)
		variance := f.noise + f.extra[t]
		for i, v := range h {
			variance += v * work[i]
		}
		precision := 1 / variance
		for i := range gains {
			gains[i] = -work[i] * precision
		}
		simd.AddOuter(z.Data, gains, work)
		dst.precision[t] = precision
		root := math.Sqrt(precision * f.heed[t])
		whole := len(innovations) &^ 3
		simd.Affine(innovations[:whole], work[states:], 0, root)
		for j := whole; j < len(innovations); j++ {
			innovations[j] = root * work[states+j]
		}
	}
}
