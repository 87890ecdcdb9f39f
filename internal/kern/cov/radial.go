package cov

import (
	"math"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// profile is a radial kernel as a function of q = c·r², where r is the distance
// in lengths and c is whatever constant saves the profile a pass.
type profile interface {
	constant() float64
	// value returns k(q), and may append to k.more.
	value(t *tile, k *kept, q []float64) []float64
	// slope sets g = w∘(−2 dk/dq) up to the returned multiplier, and adds the
	// gradient of any parameter of its own.
	slope(t *tile, k *kept, g, w []float64, factor float64, grad []float64) float64
}

// radial is a profile of the scaled distance. With q = Σ weightᵈ·Δᵈ², the
// derivative in log lengthᵈ is −2 dk/dq · weightᵈ·Δᵈ².
type radial struct {
	profile
	numbers, categories axes
	oneLength, wide     bool

	// For a memo: whose distances these are, and what turns them into q.
	term       *Term
	node       int
	unitWeight float64
}

// axes are inputs with their weights c/length² and their lengths' slots.
type axes struct {
	columns, slots []int
	weights, means []float64
}

func radialShape(p profile) func(*Function, *Term) shape {
	return func(f *Function, t *Term) shape {
		slots := t.Slots["length"]
		r := &radial{profile: p, oneLength: slots[0] == slots[len(slots)-1]}
		if n := len(t.Columns); n > 1 {
			r.numbers = axes{make([]int, 0, n), make([]int, 0, n), make([]float64, 0, n), make([]float64, 0, n)}
		}
		for i, d := range t.Columns {
			group, l := &r.numbers, f.Value(t, "length", i)
			if f.Kernel.Columns[d].IsCategory() {
				group = &r.categories
			}
			group.columns, group.slots = append(group.columns, d), append(group.slots, slots[i])
			group.weights = append(group.weights, p.constant()/(l*l))
			group.means = append(group.means, f.Kernel.Columns[d].Mean)
		}
		r.wide = len(r.numbers.columns) >= wideInputs
		f.wide = f.wide || r.wide
		if l := f.Theta[slots[0]]; r.wide && r.oneLength {
			r.term, r.node, r.unitWeight = t, f.nodes-1, p.constant()/(l*l)
			f.rescaled = append(f.rescaled, r)
		}
		return r
	}
}

func (r *radial) forward(t *tile, k *kept) []float64 {
	q := t.buffer()
	switch {
	case r.term != nil && t.recalled != nil:
		r.rescale(t, q, t.recalled[r.node])
	case r.wide && t.blocked:
		r.numbers.wideDistances(t, k, q)
	case len(r.numbers.columns) > 0:
		a, b := t.inputs(r.numbers.columns)
		simd.SquaredDistances(q, a, b, r.numbers.weights)
	default:
		clear(q)
	}
	if len(r.categories.columns) > 0 {
		a, b := t.inputs(r.categories.columns)
		simd.AddUnlike(q, a, b, r.categories.weights)
	}
	k.more = append(k.more, q)
	return r.value(t, k, q)
}

func (r *radial) backward(t *tile, k *kept, w []float64, factor float64, grad []float64) {
	g := t.buffer()
	factor *= r.slope(t, k, g, w, factor, grad)
	if r.oneLength {
		slots := r.numbers.slots
		if len(slots) == 0 {
			slots = r.categories.slots
		}
		grad[slots[0]] += factor * simd.Dot(g, k.more[0])
		return
	}
	if sums := simd.Fill(t.vector(len(r.categories.columns)), 0); len(sums) > 0 {
		a, b := t.inputs(r.categories.columns)
		simd.SumUnlike(sums, g, a, b)
		r.categories.pull(grad, factor, sums)
	}
	sums := simd.Fill(t.vector(len(r.numbers.columns)), 0)
	if r.wide && t.blocked {
		r.numbers.wideSquares(t, k, sums, g)
	} else if len(sums) > 0 {
		a, b := t.inputs(r.numbers.columns)
		simd.WeightedSquares(sums, g, a, b)
	}
	r.numbers.pull(grad, factor, sums)
}

// pull adds to grad the slopes in the log lengths, given those in the weights.
func (x *axes) pull(grad []float64, factor float64, sums []float64) {
	for i, slot := range x.slots {
		grad[slot] += factor * x.weights[i] * sums[i]
	}
}

// rbf is exp(q) with q = −r²/2.
type rbf struct{}

func (rbf) constant() float64 { return -0.5 }

func (rbf) value(t *tile, _ *kept, q []float64) []float64 {
	value := t.buffer()
	simd.Exp(value, q)
	return value
}

func (rbf) slope(_ *tile, k *kept, g, w []float64, _ float64, _ []float64) float64 {
	simd.Mul(g, w, k.value)
	return -2
}

// matern is a polynomial in a = √q times exp(−a), with q = 2ν·r².
type matern struct{ twiceNu int }

func (m matern) constant() float64 { return float64(m.twiceNu) }

func (m matern) value(t *tile, k *kept, q []float64) []float64 {
	value, a, decay, square := t.buffer(), t.buffer(), t.buffer(), 0.0
	if m.twiceNu == 5 {
		square = 1.0 / 3
	}
	simd.Matern(value, a, decay, q, 1, square)
	if k.more = append(k.more, a, decay); m.twiceNu == 1 {
		return decay
	}
	return value
}

func (m matern) slope(t *tile, k *kept, g, w []float64, _ float64, _ []float64) float64 {
	a, decay := k.more[1], k.more[2]
	simd.Mul(g, w, decay)
	if m.twiceNu == 3 {
		return 1
	}
	extra := t.buffer()
	if m.twiceNu == 5 {
		simd.Affine(extra, a, 1, 1)
		simd.Mul(g, g, extra)
		return 1.0 / 3
	}
	// exp(−a)/a is infinite between equal points, where the Δ² that multiplies
	// it is zero and so is the limit. A tiny shift keeps that product from NaN.
	simd.Affine(extra, a, 0x1p-100, 1)
	simd.Div(g, g, extra)
	return 1
}

// rational is (1 + q)^−α with q = r²/2α.
type rational struct {
	alpha float64
	slot  int
}

func rationalShape(f *Function, t *Term) shape {
	return radialShape(rational{f.Value(t, "alpha", 0), t.Slots["alpha"][0]})(f, t)
}

func (r rational) constant() float64 { return 0.5 / r.alpha }

func (r rational) value(t *tile, k *kept, q []float64) []float64 {
	base, logarithm, value := t.buffer(), t.buffer(), t.buffer()
	simd.Affine(base, q, 1, 1)
	if r.alpha < 1e5 {
		simd.Log(logarithm, base)
	} else { // the rounding of 1 + q would be magnified α times
		for i, v := range q {
			logarithm[i] = math.Log1p(v)
		}
	}
	simd.Affine(value, logarithm, 0, -r.alpha)
	simd.Exp(value, value)
	k.more = append(k.more, base, logarithm)
	return value
}

func (r rational) slope(_ *tile, k *kept, g, w []float64, factor float64, grad []float64) float64 {
	q, base, logarithm := k.more[0], k.more[1], k.more[2]
	simd.Mul(g, w, k.value)
	throughPower := simd.Dot(g, logarithm)
	simd.Div(g, g, base)
	grad[r.slot] += factor * r.alpha * (simd.Dot(g, q) - throughPower)
	return 2 * r.alpha
}
