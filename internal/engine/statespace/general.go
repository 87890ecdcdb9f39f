package statespace

import (
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// filter runs the recursions over its block. Both take and leave a matrix with
// a row for each state, as it stands just after a row is observed.
type filter interface {
	// forward is the Kalman filter on [P | M]: the covariance, and a mean for
	// each column. Keep must be set if a gradient is to follow.
	forward(state stateMatrix, keep bool)
	// backward is the Bryson–Frazier smoother on [B | R], with which the smoothed
	// means are M + PR and their covariance P + PBP. It is also the filter
	// differentiated in reverse: it adds the lengths' gradient to grad, and
	// leaves the rest in the block. If grad is nil, that is only the derivatives
	// in the columns and the variances.
	backward(adjoint stateMatrix, grad []float64)
}

// general is the filter for any model, at O(states²) a row.
type general struct {
	*block
	transitions *transitions
	gains       linalg.Matrix // g = Ph/s, for each of the block's rows
	predicted   linalg.Matrix // the kept states, likewise
	h, work     []float64
	pull        []float64 // see absorb
}

// newGeneral needs a block that is yet to be loaded.
func newGeneral(b *block) *general {
	vectors := linalg.New(3, b.states+b.columns())
	return &general{
		block: b, transitions: newTransitions(b.model, len(b.gaps)), gains: linalg.New(len(b.gaps), b.states),
		h: vectors.Row(0)[:b.states], work: vectors.Row(1), pull: vectors.Row(2),
	}
}

// stateSize counts the numbers in [P | M].
func (m *model) stateSize() int { return m.states * (m.states + m.columns()) }

func (m *model) newState() stateMatrix {
	return stateMatrix{make([]float64, m.stateSize()), m.states + m.columns()}
}

func (g *general) forward(state stateMatrix, keep bool) {
	if keep && g.predicted.Rows == 0 {
		g.predicted = linalg.New(g.gains.Rows, len(state.data))
	}
	g.transitions.set(g.gaps)
	for t := range g.n {
		g.transitions.predict(state, t)
		if keep {
			copy(g.predicted.Row(t), state.data)
		}
		g.observe(state, t)
	}
}

// features returns row t's h, until the next call.
func (g *general) features(t int) []float64 {
	values, stride := g.table.values.Data, g.table.values.Stride
	for row, state := range g.observed {
		g.h[state] = values[row*stride+t]
	}
	return g.h
}

// observe conditions the state on row t.
func (g *general) observe(state stateMatrix, t int) {
	h, work, gain := g.features(t), g.work, g.gains.Row(t)
	state.weigh(work, h)
	news, stride, means := g.news.Data[t:], g.news.Stride, work[g.states:]
	for j, mean := range means {
		innovation := news[j*stride] - mean
		news[j*stride], means[j] = innovation, -innovation
	}
	g.precision[t] = 1 / (g.variance[t] + simd.Dot(h, work))
	simd.Affine(gain, work, 0, g.precision[t])
	simd.Affine(work, work, 0, -1)
	simd.AddOuter(state.data, gain, work)
}

// absorb takes the adjoint from just after row t to just before it:
//
//	B ← LᵀBL − hhᵀ/s,  R ← LᵀR + hvᵀ/s,  L = I − ghᵀ.
//
// It leaves [−Bg | K⁻¹y] in pull and returns the row's diagonal entry of K⁻¹.
// L is applied to one side and then the other, so that the second removes the
// rounding of the first, which is large beside a precise row.
func (g *general) absorb(adjoint stateMatrix, t int) float64 {
	h, gain, precision, pull := g.features(t), g.gains.Row(t), g.precision[t], g.pull
	simd.Affine(g.work[:g.states], gain, 0, -1)
	adjoint.weigh(pull, g.work[:g.states])
	news, stride, solved := g.news.Data[t:], g.news.Stride, pull[g.states:]
	for j := range solved {
		solved[j] += news[j*stride] * precision
	}
	for i, feature := range h {
		row := adjoint.row(i)
		if feature != 0 {
			simd.Axpy(row, feature, pull)
		}
		simd.Axpy(row[:len(h)], -simd.Dot(gain, row)-feature*precision, h)
	}
	return precision + simd.Dot(gain, pull)
}

func (g *general) backward(adjoint stateMatrix, grad []float64) {
	byColumn, solved := g.filtered(g.adjoint), g.pull[g.states:]
	for t := g.n - 1; t >= 0; t-- {
		diagonal := g.absorb(adjoint, t)
		g.byVariance[t] = (simd.Dot(solved, solved) - diagonal) / 2
		for j, v := range solved {
			byColumn.Data[j*byColumn.Stride+t] = -v
		}
		if grad != nil {
			state := stateMatrix{g.predicted.Row(t), adjoint.width}
			g.smooth(state, adjoint)
			for row, i := range g.observed {
				g.adjoint.Set(row, t, simd.Dot(state.row(i), g.pull)-g.gains.At(t, i)*diagonal/g.precision[t])
			}
			g.transitions.contract(grad, state, adjoint, t)
		}
		g.transitions.sandwich(adjoint, t, linalg.Transposed)
	}
}

// smooth adds PR to the state's means, by whichever makes the longer vectors.
func (g *general) smooth(state, adjoint stateMatrix) {
	d := g.states
	if g.columns() > d {
		for i := range d {
			row := state.row(i)
			for k, p := range row[:d] {
				simd.Axpy(row[d:], p, adjoint.row(k)[d:])
			}
		}
		return
	}
	r := g.work[:d]
	for j := d; j < state.width; j++ {
		for i := range r {
			r[i] = adjoint.row(i)[j]
		}
		for i := range r {
			row := state.row(i)
			row[j] += simd.Dot(r, row)
		}
	}
}
