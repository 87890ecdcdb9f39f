package statespace

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// series is the rows in order of one input, x.
type series struct {
	inputs      frame.Points
	x, y, noise []float64
	order       []int // each one's place among the rows; nil if they came sorted
}

func newSeries(rows engine.Rows, column int) *series {
	var order []int
	if !slices.IsSorted(rows.X[column]) {
		order = frame.Ascending(rows.X[column])
		rows = rows.Pick(order)
	}
	return &series{rows.X, rows.X[column], rows.Y, rows.Noise, order}
}

// block is a run of rows made ready for a filter, with room for its results.
// Whatever can be done to all the rows at once, by vector code, is done here.
type block struct {
	*model
	all      []term
	from, n  int
	table    *table
	gaps     []float64
	variance []float64 // of each row's noise, white terms and all

	// The forward pass leaves these.
	precision []float64     // 1/s, where s is the variance of the innovation
	news      linalg.Matrix // the innovations, which replace the columns in the table
	// The backward pass leaves the evidence's derivatives in the table's values
	// and in the variances.
	adjoint    linalg.Matrix
	byVariance []float64
}

func newBlock(m *model, capacity int) *block {
	vectors := linalg.New(4, capacity)
	return &block{
		model: m, all: m.terms(), table: newTable(m, capacity),
		gaps: vectors.Row(0), variance: vectors.Row(1), precision: vectors.Row(2), byVariance: vectors.Row(3),
	}
}

// load readies rows [from, to) of the series, each with the given variance
// beyond its own.
func (b *block) load(s *series, from, to int, variance float64) {
	n := to - from
	b.from, b.n, b.adjoint.Cols = from, n, n
	b.gaps, b.variance, b.precision, b.byVariance = b.gaps[:n], b.variance[:n], b.precision[:n], b.byVariance[:n]
	previous := s.x[max(from-1, 0)]
	for t, x := range s.x[from:to] {
		b.gaps[t], previous = x-previous, x
	}
	b.table.set(b.all, s.inputs.Slice(from, to))
	b.news = b.filtered(b.table.values)
	copy(b.news.Row(b.weights), s.y[from:to])
	if s.noise == nil {
		simd.Fill(b.variance, variance)
	} else {
		simd.Affine(b.variance, s.noise[from:to], variance, 1)
	}
	for row := b.firstWhite(); row < b.rows; row++ {
		simd.MulAdd(b.variance, b.table.values.Row(row), b.table.values.Row(row))
	}
}

func (m *model) firstWhite() int { return len(m.observed) + m.columns() }

// filtered returns the rows of a table that are the model's columns.
func (m *model) filtered(table linalg.Matrix) linalg.Matrix {
	return table.Slice(len(m.observed), m.firstWhite(), 0, table.Cols)
}

// contract finishes the backward pass: it adds the gradient that flows through
// the features. The columns were whitened by w.
func (b *block) contract(ctx context.Context, grad []float64, w information) {
	w.whiten(ctx, linalg.Transposed, b.filtered(b.adjoint))
	b.table.set(b.fixed, b.table.x)
	for row := b.firstWhite(); row < b.rows; row++ {
		simd.Affine(b.adjoint.Row(row), b.table.values.Row(row), 0, 2)
		simd.Mul(b.adjoint.Row(row), b.adjoint.Row(row), b.byVariance)
	}
	b.table.contract(grad, b.all, b.adjoint)
}
