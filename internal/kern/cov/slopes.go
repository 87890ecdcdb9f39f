package cov

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Slopes is Line with its derivatives in the point: row d of dst gets ∂k(a, bⱼ)/∂aᵈ,
// which is zero for a category. It uses one core.
func (f *Function) Slopes(line []float64, dst linalg.Matrix, a, b frame.Points) {
	f.slopes(line, dst, 0, a, b)
}

// slopes is Slopes for as many inputs, from the first on, as dst has rows.
func (f *Function) slopes(line []float64, dst linalg.Matrix, first int, a, b frame.Points) {
	t := f.newTile(a, b, false)
	defer t.release()
	for d := range dst.Rows {
		clear(dst.Row(d))
	}
	for column := 0; column < len(line); column += tileColumns {
		t.move(0, 1, column, min(tileColumns, len(line)-column))
		simd.Affine(line[column:column+t.cols], f.top.evaluate(t), 0, f.top.variance)
		jacobian{f, t, dst.Slice(0, dst.Rows, column, column+t.cols), first}.add(f.top, simd.Fill(t.buffer(), f.top.variance))
	}
}

// Derivative is Cross and Gram for two variables: the function at the point a, and its
// derivative there in input d. It fills the two rows of cross, and the lower triangle of gram.
func (f *Function) Derivative(cross, gram linalg.Matrix, a, b frame.Points, d int) {
	f.slopes(cross.Row(0), cross.Slice(1, 2, 0, cross.Cols), d, a, b)
	t := f.newTile(a, a, false)
	defer t.release()
	t.move(0, 1, 0, 1)
	f.top.evaluate(t)
	own := jacobian{f, t, linalg.New(1, 1), d}.jet(f.top)
	gram.Row(0)[0], gram.Row(1)[0], gram.Row(1)[1] = own.value, own.slope, own.mixed
}

// jacobian gathers derivatives in the inputs on a tile of one row, which has been evaluated.
type jacobian struct {
	*Function
	*tile
	dst   linalg.Matrix
	first int // the input of its first row
}

// gather adds factor·g to the derivative in input d, if that is wanted.
func (j jacobian) gather(d int, factor float64, g []float64) {
	if d >= j.first && d < j.first+j.dst.Rows {
		simd.Axpy(j.dst.Row(d-j.first), factor, g)
	}
}

// sloped is a shape that knows its derivative in the inputs.
type sloped interface {
	// slopes adds w∘∂value/∂aᵈ to row d of the jacobian, leaving w as it is.
	slopes(j jacobian, k *kept, w []float64)
}

// add is sloped.slopes for any node. The weights include its variance.
func (j jacobian) add(n *node, w []float64) {
	if s, ok := n.shape.(sloped); ok {
		s.slopes(j, &j.kept[n.id], w)
		return
	}
	for d := j.first; d < j.first+j.dst.Rows; d++ {
		if !j.Kernel.Columns[d].IsCategory() {
			change := j.difference(n, d, j.b)
			simd.Mul(change, change, w)
			j.gather(d, 1, change)
		}
	}
}

// step is a small part of an input's spread, near ε^¼, which balances rounding against
// curvature in a second difference. As a power of two that is no finer than the point's own
// precision, it adds exactly.
func (j jacobian) step(d int) float64 {
	return math.Exp2(math.Round(math.Log2(max(j.Kernel.Columns[d].Spread*0x1p-14, math.Abs(j.a[d][0])*0x1p-50))))
}

func (j jacobian) moved(d int, step float64) frame.Points {
	return slices.Replace(slices.Clone(j.a), d, d+1, []float64{j.a[d][0] + step})
}

// difference stands in for the derivative of a leaf that is not sloped, such as a user's own.
func (j jacobian) difference(leaf *node, d int, b frame.Points) []float64 {
	change := simd.Fill(j.buffer(), 0)
	for _, step := range []float64{j.step(d), -j.step(d)} {
		t := j.newTile(j.moved(d, step), b, false)
		t.move(0, 1, j.column, j.cols)
		simd.Axpy(change, 0.5/step, leaf.evaluate(t))
		t.release()
	}
	return change
}

// jet is k, ∂k/∂a and ∂²k/∂a∂b in one input, where b = a.
type jet struct{ value, slope, mixed float64 }

// jet needs a tile of the point with itself, and includes the node's variance.
func (j jacobian) jet(n *node) (all jet) {
	switch operands := n.shape.(type) {
	case sum:
		for _, term := range operands {
			t := j.jet(term)
			all = jet{all.value + t.value, all.slope + t.slope, all.mixed + t.mixed}
		}
		return all
	case product:
		all.value = 1
		for _, factor := range operands {
			f := j.jet(factor)
			all = jet{all.value * f.value, all.slope*f.value + all.value*f.slope, all.mixed*f.value + 2*all.slope*f.slope + all.value*f.mixed}
		}
		return all
	}
	k, d := &j.kept[n.id], j.first
	j.dst.Data[0] = 0
	j.add(n, []float64{n.variance})
	all = jet{value: n.variance * k.value[0], slope: j.dst.Data[0]}
	if leaf, ok := n.shape.(interface {
		mixed(j jacobian, k *kept, d int) float64
	}); ok {
		all.mixed = n.variance * leaf.mixed(j, k, d)
	} else {
		step := j.step(d)
		all.mixed = n.variance * (j.difference(n, d, j.moved(d, step))[0] - j.difference(n, d, j.moved(d, -step))[0]) / (2 * step)
	}
	return all
}

func (s sum) slopes(j jacobian, _ *kept, w []float64) {
	passed := j.buffer()
	for _, term := range s {
		simd.Affine(passed, w, 0, term.variance)
		j.add(term, passed)
	}
}

func (p product) slopes(j jacobian, _ *kept, w []float64) {
	passed := j.buffer()
	for _, receiver := range p {
		copy(passed, w)
		for _, other := range p {
			if other != receiver {
				simd.Mul(passed, passed, j.kept[other.id].value)
			}
		}
		j.add(receiver, passed)
	}
}
