// Package frame holds inputs by column, with the summaries that starts,
// bounds and default bases are derived from.
package frame

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Points are inputs stored by column, as vector code wants them: p[d][i] is
// input d of row i. There is at least one column.
type Points [][]float64

// NewPoints returns rows points at the origin.
func NewPoints(rows, columns int) Points {
	p, store := make(Points, columns), memory.Floats(rows*columns)
	for d := range p {
		p[d] = store[d*rows : (d+1)*rows : (d+1)*rows]
	}
	return p
}

// Dims is the size of a caller's matrix. Nil is empty, and so is a nil pointer of
// any type, or its transpose, on which the method would panic.
func Dims(m mat.Matrix) (rows, columns int) {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return 0, 0
	}
	if transpose, ok := m.(mat.Untransposer); ok {
		columns, rows = Dims(transpose.Untranspose())
		return rows, columns
	}
	return m.Dims()
}

// FromMatrix copies a matrix whose rows are points.
func FromMatrix(m mat.Matrix) Points {
	rows, columns := m.Dims()
	p := NewPoints(rows, columns)
	if dense, ok := m.(*mat.Dense); ok {
		// Much of a large copy's time is the first touch of its pages, which the cores share
		// by taking different columns. A group reads two cache lines of each row.
		const group = 16
		raw := dense.RawMatrix()
		par.Columns(rows, (columns+group-1)/group, func(g int) {
			some := p[g*group : min(columns, (g+1)*group)]
			for i := range rows {
				for d, v := range raw.Data[i*raw.Stride+g*group:][:len(some)] {
					some[d][i] = v
				}
			}
		})
		return p
	}
	for d := range p {
		mat.Col(p[d], d, m)
	}
	return p
}

// Matrix copies the points into a matrix whose rows are points.
func (p Points) Matrix() *mat.Dense {
	m := mat.NewDense(p.Len(), len(p), nil)
	for d, column := range p {
		m.SetCol(d, column)
	}
	return m
}

// Len is the number of points.
func (p Points) Len() int { return len(p[0]) }

// Slice returns points from up to but not including to, sharing their storage.
func (p Points) Slice(from, to int) Points {
	part := make(Points, len(p))
	for d, column := range p {
		part[d] = column[from:to]
	}
	return part
}

// Pick copies the given rows.
func (p Points) Pick(rows []int) Points {
	picked := NewPoints(len(rows), len(p))
	for d, column := range p {
		for i, row := range rows {
			picked[d][i] = column[row]
		}
	}
	return picked
}

// Join copies p's points followed by q's.
func (p Points) Join(q Points) Points {
	joined := NewPoints(p.Len()+q.Len(), len(p))
	for d := range joined {
		copy(joined[d][copy(joined[d], p[d]):], q[d])
	}
	return joined
}

// Pick copies the given rows of a column. A nil column stays nil.
func Pick[T any](column []T, rows []int) []T {
	if column == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = column[row]
	}
	return picked
}

// Spaced returns at most count row numbers, evenly spread over rows rows.
func Spaced(rows, count int) []int {
	spaced := make([]int, min(rows, count))
	for i := range spaced {
		spaced[i] = i * (rows - 1) / max(1, len(spaced)-1)
	}
	return spaced
}

// All returns the numbers of so many rows.
func All(rows int) []int { return Spaced(rows, rows) }

// Subset draws count of the rows without replacement, or all if they are fewer,
// and returns them in order.
func Subset(rows, count int, seed uint64) []int {
	random := rand.New(rand.NewPCG(seed, uint64(rows)))
	chosen := make([]int, 0, min(rows, count))
	for i := range rows {
		if random.IntN(rows-i) < count-len(chosen) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// Others returns the rows that are not among those listed, which are in order.
func Others(rows int, listed []int) []int {
	return slices.DeleteFunc(All(rows), func(row int) bool {
		_, found := slices.BinarySearch(listed, row)
		return found
	})
}

// Ascending returns the row numbers in order of their values, with ties as they come.
func Ascending(values []float64) []int {
	type keyed struct { // sorting row numbers alone would miss the cache at every look
		value float64
		row   int
	}
	keys, order := make([]keyed, len(values)), make([]int, len(values))
	for i, v := range values {
		keys[i] = keyed{v, i}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if a.value == b.value {
			return a.row - b.row
		}
		return cmp.Compare(a.value, b.value)
	})
	for i, key := range keys {
		order[i] = key.row
	}
	return order
}

// Finite reports whether no value is NaN or infinite.
func Finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

// Known returns the values that are not gaps, which may be the values themselves.
func Known(values []float64) []float64 {
	if !slices.ContainsFunc(values, math.IsNaN) {
		return values
	}
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

// Largest returns up to count of the values, those of the largest magnitude first.
func Largest[T any](values []T, count int, size func(T) float64) []T {
	sorted := slices.SortedStableFunc(slices.Values(values), func(a, b T) int { return cmp.Compare(math.Abs(size(b)), math.Abs(size(a))) })
	return sorted[:min(count, len(sorted))]
}
