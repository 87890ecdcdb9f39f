package statespace

import (
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// transitions holds the model's transitions across a run of gaps. A is block
// diagonal: each term's features move alike and apart.
type transitions struct {
	terms         []termTransitions
	gaps, scratch []float64
	states        int
	by            matrix // scratch
}

type termTransitions struct {
	*term
	steps [][]step    // by process, then by gap
	a, q  [][]float64 // by gap, the factors' Kronecker product
}

func newTransitions(m *model, capacity int) *transitions {
	moves := &transitions{states: m.states, scratch: make([]float64, capacity)}
	for i := range m.moving {
		t := termTransitions{term: &m.moving[i]}
		t.a, t.q = linalg.New(capacity, t.order*t.order).Lines(), linalg.New(capacity, t.order*t.order).Lines()
		for range t.processes {
			t.steps = append(t.steps, make([]step, capacity))
		}
		moves.terms = append(moves.terms, t)
	}
	return moves
}

// set computes each process's steps.
func (m *transitions) set(gaps []float64) {
	m.gaps = gaps
	for _, t := range m.terms {
		for i, factor := range t.processes {
			factor.steps(t.steps[i], m.scratch, gaps)
		}
	}
}

// combine follows set, and readies the methods below. The Kronecker product of
// two processes has A = A₁⊗A₂ and Q = Q₁⊗I + (I − Q₁)⊗Q₂.
func (m *transitions) combine() {
	for _, t := range m.terms {
		for gap := range m.gaps {
			a, q, size := t.a[gap], t.q[gap], 1
			a[0], q[0] = 1, 0
			for i, factor := range t.processes {
				kronecker(a, q, t.order, size, &t.steps[i][gap], factor.order())
				size *= factor.order()
			}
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

// band returns the rows that hold state i of every one of the term's features.
func (t *term) band(z stateMatrix, i int) []float64 {
	return z.data[(t.state+i*t.width)*z.width:][:t.width*z.width]
}

// apply sets dst = op(A)·src for one gap.
func (m *transitions) apply(dst, src stateMatrix, gap int, op linalg.Op) {
	for k := range m.terms {
		t := &m.terms[k]
		a, down, across := t.a[gap], t.order, 1
		if op == linalg.Transposed {
			down, across = 1, t.order
		}
		for i := range t.order {
			out := t.band(dst, i)
			simd.Affine(out, t.band(src, 0), 0, a[i*down])
			for j := 1; j < t.order; j++ {
				simd.Axpy(out, a[i*down+j*across], t.band(src, j))
			}
		}
	}
}

// sandwich sets dst = [op(A)·P·op(A)ᵀ | op(A)·M] from z = [P | M], which it spoils.
func (m *transitions) sandwich(dst, z stateMatrix, gap int, op linalg.Op) {
	m.apply(dst, z, gap, op)
	simd.Transpose(z.data, z.width, dst.data, dst.width, m.states, m.states)
	m.apply(dst, z, gap, op)
	// Nothing in the filter damps the asymmetry that rounding brings.
	const mirrorEvery = 8
	if gap%mirrorEvery == 0 {
		linalg.Matrix{Rows: m.states, Cols: m.states, Stride: dst.width, Data: dst.data}.Mirror()
	}
}

// predict is sandwich with the noise Q added.
func (m *transitions) predict(dst, z stateMatrix, gap int) {
	m.sandwich(dst, z, gap, linalg.Plain)
	for k := range m.terms {
		t := &m.terms[k]
		for i := range t.order {
			band := t.band(dst, i)[t.state:]
			for j, noise := range t.q[gap][i*t.order:][:t.order] {
				for feature := range t.width {
					band[j*t.width+feature*(dst.width+1)] += noise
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
