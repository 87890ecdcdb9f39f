package statespace

import (
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// filter runs the recursions over its block. Both take and leave a matrix with
// a row for each state, as it stands just after a row is observed.
type filter interface {
	// forward is the Kalman filter on [P | M]: the covariance, and a mean for
	// each column. Keep must be set if backward is to follow.
	forward(state stateMatrix, keep bool)
	// backward is the Bryson–Frazier smoother on [B | R], with which the smoothed
	// means are M + PR and their covariance P + PBP. It is also the filter
	// differentiated in reverse: it adds the lengths' gradient to grad, and
	// leaves the rest in the block.
	backward(adjoint stateMatrix, grad []float64)
}

// general is the filter for any model, at O(states²) a row.
type general struct {
	*block
	values, byValues, news [][]float64 // the rows of the table, its adjoint and the innovations
	gains                  [][]float64 // g = Ph/s, for each of the block's rows
	predicted              [][]float64 // the kept states, likewise
	spare                  stateMatrix
	work                   []float64
	pull                   []float64 // see absorb
}

// newGeneral needs a block that is yet to be loaded, whose rows are whole.
func newGeneral(b *block) *general {
	spare := b.newState()
	return &general{
		block: b, values: b.table.values.Lines(), byValues: b.adjoint.Lines(), news: b.innovations.Lines(),
		gains: linalg.New(len(b.gaps), b.states).Lines(), spare: spare,
		work: make([]float64, spare.width), pull: make([]float64, spare.width),
	}
}

func (m *model) newState() stateMatrix {
	width := m.states + m.columns()
	return stateMatrix{make([]float64, m.states*width), width}
}

func (g *general) forward(state stateMatrix, keep bool) {
	if keep && g.predicted == nil {
		g.predicted = linalg.New(len(g.gains), len(state.data)).Lines()
	}
	g.transitions.combine()
	for t := range g.n {
		g.advance(state, t)
		if keep {
			copy(g.predicted[t], state.data)
		}
		g.observe(state, t)
	}
}

// advance carries the state up to row t.
func (g *general) advance(state stateMatrix, t int) {
	if g.gaps[t] > 0 {
		g.transitions.predict(g.spare, state, t)
		copy(state.data, g.spare.data)
	}
}

// project sets dst = hᵀz, where h is the features in column t of a table.
func (m *model) project(dst []float64, z stateMatrix, table [][]float64, t int) {
	clear(dst)
	for row, state := range m.observed {
		simd.Axpy(dst, table[row][t], z.row(state))
	}
}

// observe conditions the state on row t.
func (g *general) observe(state stateMatrix, t int) {
	work, s := g.work, g.variance[t]
	g.project(work, state, g.values, t)
	for row, i := range g.observed {
		s += g.values[row][t] * work[i]
	}
	for j, news := range g.news {
		news[t] = g.values[len(g.observed)+j][t] - work[g.states+j]
		work[g.states+j] = -news[t]
	}
	g.precision[t] = 1 / s
	simd.Affine(g.gains[t], work, 0, 1/s)
	for i, share := range g.gains[t] {
		simd.Axpy(state.row(i), -share, work)
	}
}

// absorb takes the adjoint from just after row t to just before it:
//
//	B ← LᵀBL − hhᵀ/s,  R ← LᵀR + hvᵀ/s,  L = I − ghᵀ.
//
// It leaves [−Bg | K⁻¹y] in pull and returns the row's diagonal entry of K⁻¹.
// L is applied to one side and then the other, so that the second removes the
// rounding of the first, which is large beside a precise row.
func (g *general) absorb(adjoint stateMatrix, t int) float64 {
	gain, precision, pull, h := g.gains[t], g.precision[t], g.pull, g.work[:g.states]
	clear(pull)
	for i, share := range gain {
		simd.Axpy(pull, -share, adjoint.row(i))
	}
	for j, news := range g.news {
		pull[g.states+j] += news[t] * precision
	}
	clear(h)
	for row, i := range g.observed {
		h[i] = g.values[row][t]
		simd.Axpy(adjoint.row(i), h[i], pull)
	}
	for i := range h {
		row := adjoint.row(i)[:len(h)]
		simd.Axpy(row, -simd.Dot(row, gain)-h[i]*precision, h)
	}
	return precision + simd.Dot(gain, pull)
}

// retreat carries the adjoint from row t back to the one before.
func (g *general) retreat(adjoint stateMatrix, t int) {
	if g.gaps[t] > 0 {
		g.transitions.sandwich(g.spare, adjoint, t, linalg.Transposed)
		copy(adjoint.data, g.spare.data)
	}
}

func (g *general) backward(adjoint stateMatrix, grad []float64) {
	for t := g.n - 1; t >= 0; t-- {
		diagonal, state := g.absorb(adjoint, t), stateMatrix{g.predicted[t], adjoint.width}
		g.smooth(state, adjoint)
		g.byVariance[t] = -diagonal / 2
		for j, solved := range g.pull[g.states:] {
			g.byVariance[t] += solved * solved / 2
			g.byValues[len(g.observed)+j][t] = -solved
		}
		for row, i := range g.observed {
			g.byValues[row][t] = simd.Dot(state.row(i), g.pull) - g.gains[t][i]*diagonal/g.precision[t]
		}
		g.transitions.contract(grad, state, adjoint, t)
		g.retreat(adjoint, t)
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
