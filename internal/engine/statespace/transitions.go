package statespace

import (
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// transitions holds the model's transitions across a run of gaps. A is block
// diagonal: each term's features move alike and apart.
type transitions struct {
	terms  []termTransitions
	states int
	gaps   []float64

	// The rest is scratch space.
	steps                []step
	decay, bands, square []float64
	by                   matrix
}

type termTransitions struct {
	*term
	a, q []float64 // a square for each gap: the processes' Kronecker product
}

func newTransitions(m *model, capacity int) *transitions {
	batch := min(capacity, 32) // enough for vector code
	moves := &transitions{states: m.states, steps: make([]step, batch), decay: make([]float64, batch)}
	for i := range m.moving {
		size := capacity * m.moving[i].order * m.moving[i].order
		moves.terms = append(moves.terms, termTransitions{&m.moving[i], make([]float64, size), make([]float64, size)})
	}
	return moves
}

// at picks one gap's square out of the term's a or q.
func (t *term) at(squares []float64, gap int) []float64 {
	return squares[gap*t.order*t.order:][:t.order*t.order]
}

// set readies the methods below. The Kronecker product of two processes has
// A = A₁⊗A₂ and Q = Q₁⊗I + (I − Q₁)⊗Q₂.
func (m *transitions) set(gaps []float64) {
	m.gaps = gaps
	for _, t := range m.terms {
		size := 1
		for i, factor := range t.processes {
			order := factor.order()
			for gap := range gaps {
				place := gap % len(m.steps)
				if place == 0 {
					factor.steps(m.steps, m.decay, gaps[gap:min(gap+len(m.steps), len(gaps))])
				}
				a, q := t.at(t.a, gap), t.at(t.q, gap)
				if i == 0 {
					a[0], q[0] = 1, 0
				}
				kronecker(a, q, t.order, size, &m.steps[place], order)
			}
			size *= order
		}
	}
}

// kronecker grows the size × size corners of a and q by a step of the given
// order. It works backwards, so an entry is read before it is overwritten.
func kronecker(a, q []float64, stride, size int, s *step, order int) {
	for i := size - 1; i >= 0; i-- {
		for j := size - 1; j >= 0; j-- {
			oldA, oldQ := a[i*stride+j], q[i*stride+j]
			kept := -oldQ
			if i == j {
				kept++
			}
			for k := range order {
				at, rowA, rowQ := (i*order+k)*stride+j*order, s.a[k], s.q[k]
				for l := range order {
					a[at+l], q[at+l] = oldA*rowA.at(l), kept*rowQ.at(l)
				}
				q[at+k] += oldQ
			}
		}
	}
}

// stateMatrix is a matrix with a row for each state.
type stateMatrix struct {
	data  []float64
	width int
}

func (s stateMatrix) row(i int) []float64 { return s.data[i*s.width:][:s.width] }

// weigh sets dst = wᵀs.
func (s stateMatrix) weigh(dst, w []float64) {
	clear(dst)
	simd.AddRows(dst, s.data, w)
}

// band returns the rows that hold state i of every one of the term's features.
func (t *term) band(z stateMatrix, i int) []float64 {
	return z.data[(t.state+i*t.width)*z.width:][:t.width*z.width]
}

// multiply replaces a term's rows of z with op(square) times them.
func (m *transitions) multiply(z stateMatrix, t *term, square []float64, op linalg.Op) {
	size := t.width * z.width
	rows := z.data[t.state*z.width:][:t.order*size]
	if t.order == 1 {
		simd.Affine(rows, rows, 0, square[0])
		return
	}
	down, across := t.order, 1
	if op == linalg.Transposed {
		down, across = 1, t.order
	}
	m.bands = append(m.bands[:0], rows...)
	for i := range t.order {
		band := rows[i*size:][:size]
		simd.Affine(band, m.bands, 0, square[i*down])
		for j := 1; j < t.order; j++ {
			simd.Axpy(band, square[i*down+j*across], m.bands[j*size:])
		}
	}
}

// apply replaces z with op(A)·z, for one gap.
func (m *transitions) apply(z stateMatrix, gap int, op linalg.Op) {
	for k := 0; k < len(m.terms) && m.gaps[gap] > 0; k++ {
		t := &m.terms[k]
		m.multiply(z, t.term, t.at(t.a, gap), op)
	}
}

// applyNoise replaces z with Q·z.
func (m *transitions) applyNoise(z stateMatrix, gap int) {
	for k := range m.terms {
		t := &m.terms[k]
		m.multiply(z, t.term, t.at(t.q, gap), linalg.Plain)
	}
}

// sandwich replaces z = [P | M] with [op(A)·P·op(A)ᵀ | op(A)·M].
func (m *transitions) sandwich(z stateMatrix, gap int, op linalg.Op) {
	d := m.states
	if m.square == nil {
		m.square = make([]float64, d*d)
	}
	m.apply(z, gap, op)
	simd.Transpose(m.square, d, z.data, z.width, d, d)
	m.apply(stateMatrix{m.square, d}, gap, op)
	// Nothing in the filter damps the asymmetry that rounding brings.
	const mirrorEvery = 8
	if gap%mirrorEvery == 0 {
		linalg.View(m.square, d, d).Mirror()
	}
	simd.Transpose(z.data, z.width, m.square, d, d, d)
}

// predict is sandwich with the noise Q added.
func (m *transitions) predict(z stateMatrix, gap int) {
	m.sandwich(z, gap, linalg.Plain)
	for k := range m.terms {
		t := &m.terms[k]
		q := t.at(t.q, gap)
		for i := range t.order {
			band := t.band(z, i)[t.state:]
			for j, noise := range q[i*t.order:][:t.order] {
				for feature := range t.width {
					band[j*t.width+feature*(z.width+1)] += noise
				}
			}
		}
	}
}

// contract adds one gap's share of the gradient in the lengths, given the
// predicted P beside the smoothed means, which it spoils, and the adjoint [B | R]
// there. As A changes by G·A, the predicted means move by G·M and P by
// G(P − I) + (P − I)Gᵀ; the evidence responds to them by R and by ½(RRᵀ + B).
func (m *transitions) contract(grad []float64, smoothed, adjoint stateMatrix, gap int) {
	for i := range m.states {
		smoothed.row(i)[i]--
		simd.Axpy(smoothed.row(i)[m.states:], -1, adjoint.row(i)[m.states:])
	}
	for k := range m.terms {
		t := &m.terms[k]
		place := t.order
		for _, factor := range t.processes {
			order := factor.order()
			place /= order
			m.by = matrix{}
			for i := range t.order {
				var row [3]float64
				digit := i / place % order
				for other := range order {
					row[other] = simd.Dot(t.band(adjoint, i), t.band(smoothed, i+(other-digit)*place))
				}
				m.by[digit] = m.by[digit].plus(1, vector{row[0], row[1], row[2]})
			}
			factor.contract(grad, m.gaps[gap], &m.by)
		}
	}
}
