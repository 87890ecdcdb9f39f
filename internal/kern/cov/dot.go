package cov

import "github.com/ockham-gp/ockham/internal/num/simd"

// dot is ((x−c)·(x′−c) + offset²)^degree. A category adds 1 between rows at the
// same level, as its indicator columns would.
type dot struct {
	numbers    []centred
	categories []int
	degree     int
	offset     float64
	offsetSlot int
}

type centred struct {
	column int
	center float64
	slot   int // -1 where the family has no center
}

func dotShape(f *Function, t *Term) shape {
	s := &dot{degree: t.Degree, offset: f.Value(t, "offset", 0), offsetSlot: t.Slots["offset"][0]}
	for i, d := range t.Columns {
		switch {
		case f.Kernel.Columns[d].IsCategory():
			s.categories = append(s.categories, d)
		case t.Slots["center"] == nil:
			s.numbers = append(s.numbers, centred{d, 0, -1})
		default:
			s.numbers = append(s.numbers, centred{d, f.Value(t, "center", i), t.Slots["center"][i]})
		}
	}
	return s
}

func (s *dot) forward(t *tile, k *kept) []float64 {
	base, shifted := simd.Fill(t.buffer(), s.offset*s.offset+float64(len(s.categories))), t.vector(t.cols)
	for _, c := range s.numbers {
		a, b := t.input(c.column)
		simd.Affine(shifted, b, -c.center, 1)
		for i, x := range a {
			simd.Axpy(t.line(base, i), x-c.center, shifted)
		}
	}
	if len(s.categories) > 0 {
		a, b := t.inputs(s.categories)
		simd.AddUnlike(base, a, b, simd.Fill(t.vector(len(a)), -1))
	}
	k.more = append(k.more, base)
	return timesPower(t, base, base, s.degree-1)
}

func (s *dot) backward(t *tile, k *kept, w []float64, factor float64, grad []float64) {
	g := timesPower(t, w, k.more[0], s.degree-1)
	factor *= float64(s.degree)
	if s.offset != 0 {
		grad[s.offsetSlot] += factor * 2 * s.offset * s.offset * simd.Sum(g)
	}
	shifted := t.vector(t.cols)
	for _, c := range s.numbers {
		if c.slot < 0 {
			continue
		}
		a, b := t.input(c.column)
		simd.Affine(shifted, b, -c.center, 1)
		for i, x := range a {
			line := t.line(g, i)
			grad[c.slot] -= factor * ((x-c.center)*simd.Sum(line) + simd.Dot(line, shifted))
		}
	}
}

// timesPower returns x∘baseⁿ, which for n = 0 is x itself.
func timesPower(t *tile, x, base []float64, n int) []float64 {
	if n == 0 {
		return x
	}
	result := t.buffer()
	for range n {
		simd.Mul(result, x, base)
		x = result
	}
	return result
}

// constant is 1 everywhere.
type constant struct{}

func (constant) forward(t *tile, _ *kept) []float64                   { return simd.Fill(t.buffer(), 1) }
func (constant) backward(*tile, *kept, []float64, float64, []float64) {}

// white is 1 for an observation with itself.
type white struct{ constant }

func (white) forward(t *tile, _ *kept) []float64 {
	value := t.buffer()
	clear(value)
	for i := range t.rows {
		if j := t.row + i - t.column; t.same && j >= 0 && j < t.cols {
			t.line(value, i)[j] = 1
		}
	}
	return value
}
