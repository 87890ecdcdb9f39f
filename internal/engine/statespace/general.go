package statespace

import (
	"github.com/ockham-gp/ockham/internal/linalg"
	"github.com/ockham-gp/ockham/internal/simd"
)

// filter runs the recursions over its block. Both take and leave a matrix with
// a row for each state, as it stands just after a row is observed.
type filter interface {
	// forward is the Kalman filter on [P | M]: the covariance, and a mean for
	// each column. Keep must be set if backward is to follow.
	forward(state linalg.Matrix, keep bool)
	// backward is the Bryson–Frazier smoother on [B | R], with which the smoothed
	// means are M + PR and their covariance P + PBP. It is also the filter
	// differentiated in reverse: it adds the lengths' gradient to grad, and
	// leaves the rest in the block.
	backward(adjoint linalg.Matrix, grad []float64)
}

// general is the filter for any model, at O(states²) a row.
type general struct {
	*block
	gains     linalg.Matrix // g = Ph/s, a row for each of the block's
	predicted linalg.Matrix // the kept states, likewise
	spare     linalg.Matrix
	work      []float64
	pull      []float64 // see absorb
}

func newGeneral(b *block) *general {
	width := b.states + b.columns()
	return &general{
		block: b, gains: linalg.New(cap(b.gaps), b.states), spare: b.newState(),
		work: make([]float64, width), pull: make([]float64, width),
	}
}

func (m *model) newState() linalg.Matrix { return linalg.New(m.states, m.states+m.columns()) }

func (g *general) forward(state linalg.Matrix, keep bool) {
	if keep && g.predicted.Rows == 0 {
		g.predicted = linalg.New(g.gains.Rows, len(state.Data))
	}
	g.motion.combine()
	for t := range g.n {
		g.advance(state, t)
		if keep {
			copy(g.predicted.Row(t), state.Data)
		}
		g.observe(state, t)
	}
}

// advance carries the state up to row t.
func (g *general) advance(state linalg.Matrix, t int) {
	if g.gaps[t] > 0 {
		g.motion.predict(g.spare, state, t)
		copy(state.Data, g.spare.Data)
	}
}

// project sets dst = hᵀz, where h is the features in column t of a table.
func (m *model) project(dst []float64, z, table linalg.Matrix, t int) {
	clear(dst)
	for row, state := range m.observed {
		simd.Axpy(dst, table.At(row, t), z.Row(state))
	}
}

// measure returns h·v.
func (m *model) measure(v []float64, table linalg.Matrix, t int) (sum float64) {
	for row, state := range m.observed {
		sum += table.At(row, t) * v[state]
	}
	return sum
}

// spread adds h·vᵀ to z.
func (m *model) spread(z linalg.Matrix, v []float64, table linalg.Matrix, t int) {
	for row, state := range m.observed {
		simd.Axpy(z.Row(state), table.At(row, t), v)
	}
}

// observe conditions the state on row t.
func (g *general) observe(state linalg.Matrix, t int) {
	values, work := g.table.values, g.work
	g.project(work, state, values, t)
	g.precision[t] = 1 / (g.measure(work, values, t) + g.variance[t])
	for j := range g.columns() {
		work[g.states+j] -= values.At(len(g.observed)+j, t)
		g.innovations.Set(j, t, -work[g.states+j])
	}
	gain := g.gains.Row(t)
	simd.Affine(gain, work, 0, g.precision[t])
	for i, share := range gain {
		simd.Axpy(state.Row(i), -share, work)
	}
}

// absorb takes the adjoint from just after row t to just before it:
//
//	B ← LᵀBL − hhᵀ/s,  R ← LᵀR + hvᵀ/s,  L = I − ghᵀ.
//
// It leaves [−Bg | K⁻¹y] in pull and returns the row's diagonal entry of K⁻¹.
// L is applied to one side and then the other, so that the second removes the
// rounding of the first, which is large beside a precise row.
func (g *general) absorb(adjoint linalg.Matrix, t int) float64 {
	values, gain, pull, d := g.table.values, g.gains.Row(t), g.pull, g.states
	clear(pull)
	for i, share := range gain {
		simd.Axpy(pull, -share, adjoint.Row(i))
	}
	for j := range g.columns() {
		pull[d+j] += g.innovations.At(j, t) * g.precision[t]
	}
	g.spread(adjoint, pull, values, t)
	h := g.work[:d]
	clear(h)
	for row, state := range g.observed {
		h[state] = values.At(row, t)
	}
	for i := range d {
		row := adjoint.Row(i)[:d]
		simd.Axpy(row, -simd.Dot(row, gain)-h[i]*g.precision[t], h)
	}
	return g.precision[t] + simd.Dot(gain, pull)
}

// retreat carries the adjoint from row t back to the one before.
func (g *general) retreat(adjoint linalg.Matrix, t int) {
	if g.gaps[t] > 0 {
		g.motion.sandwich(g.spare, adjoint, t, linalg.Transposed)
		copy(adjoint.Data, g.spare.Data)
	}
}

func (g *general) backward(adjoint linalg.Matrix, grad []float64) {
	d, state := g.states, g.spare
	for t := g.n - 1; t >= 0; t-- {
		diagonal := g.absorb(adjoint, t)
		state.Data = g.predicted.Row(t)
		g.smooth(state, adjoint)
		solved := g.pull[d:]
		g.byVariance[t] = (simd.Dot(solved, solved) - diagonal) / 2
		for j, v := range solved {
			g.adjoint.Set(len(g.observed)+j, t, -v)
		}
		for row, i := range g.observed {
			g.adjoint.Set(row, t, simd.Dot(state.Row(i), g.pull)-g.gains.At(t, i)*diagonal/g.precision[t])
		}
		g.motion.contract(grad, state, adjoint, t)
		g.retreat(adjoint, t)
	}
}

// smooth adds PR to the state's means.
func (g *general) smooth(state, adjoint linalg.Matrix) {
	r := g.work[:g.states]
	for j := g.states; j < state.Cols; j++ {
		for i := range r {
			r[i] = adjoint.At(i, j)
		}
		for i := range r {
			row := state.Row(i)
			row[j] += simd.Dot(r, row)
		}
	}
}
