package statespace

import (
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// table evaluates features on a run of points, a row for each feature.
type table struct {
	x       frame.Points
	values  linalg.Matrix
	release func()
}

// newTable borrows its storage until release is called.
func newTable(m *model, capacity int) *table {
	values, release := engine.Scratch(m.rows, capacity)
	return &table{values: values, release: release}
}

// rows picks the term's rows out of a table.
func (t *term) rows(table linalg.Matrix) linalg.Matrix {
	return table.Slice(t.row, t.row+t.width, 0, table.Cols)
}

// set evaluates the terms at x. The other rows are left as they were.
func (f *table) set(terms []term, x frame.Points) {
	f.x, f.values.Cols = x, x.Len()
	for i := range terms {
		terms[i].evaluate(terms[i].rows(f.values), x, -1, noSlot)
	}
}

// evaluate fills in the term's features, with one of its maps differentiated in
// a slot unless varied is −1.
func (t *term) evaluate(dst linalg.Matrix, x frame.Points, varied, slot int) {
	simd.Fill(dst.Row(0), t.scale)
	width := 1
	for i, m := range t.maps {
		factor, release := engine.Scratch(m.width, dst.Cols)
		if i == varied {
			m.fill(factor, x, slot)
		} else {
			m.fill(factor, x, noSlot)
		}
		for j := m.width - 1; j >= 0; j-- { // downwards, so the sources go last
			for row := range width {
				simd.Mul(dst.Row(j*width+row), dst.Row(row), factor.Row(j))
			}
		}
		width *= m.width
		release()
	}
}

// contract adds Σ adjoint∘∂values to grad.
func (f *table) contract(grad []float64, terms []term, adjoint linalg.Matrix) {
	for i := range terms {
		t := &terms[i]
		dot := func(values linalg.Matrix) (sum float64) {
			for row := range t.width {
				sum += simd.Dot(adjoint.Row(t.row+row), values.Row(row))
			}
			return sum
		}
		byScale := dot(t.rows(f.values))
		for _, slot := range t.scaleSlots {
			grad[slot] += byScale
		}
		slopes, release := engine.Scratch(t.width, f.values.Cols)
		for varied, m := range t.maps {
			for _, slot := range m.slots {
				t.evaluate(slopes, f.x, varied, slot)
				grad[slot] += dot(slopes)
			}
		}
		release()
	}
}
