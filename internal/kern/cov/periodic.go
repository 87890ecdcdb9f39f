package cov

import (
	"math"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// periodic is exp(−2 Σ sin²(π u)/length²) with u = Δ/period. It is a product
// over columns, because a sine of the Euclidean distance is no covariance.
type periodic []cycle

type cycle struct {
	column                 int
	frequency, weight      float64 // 1/period and 2/length²
	periodSlot, lengthSlot int
}

func periodicShape(f *Function, t *Term) shape {
	p := make(periodic, len(t.Columns))
	for i, d := range t.Columns {
		l := f.Value(t, "length", i)
		p[i] = cycle{d, 1 / f.Value(t, "period", i), 2 / (l * l), t.Slots["period"][i], t.Slots["length"][i]}
	}
	return p
}

func (p periodic) forward(t *tile, k *kept) []float64 {
	value, square := t.buffer(), t.buffer()
	clear(value)
	for _, c := range p {
		u, sin, cos := t.buffer(), t.buffer(), t.buffer()
		a, b := t.input(c.column)
		for i, x := range a {
			simd.Affine(t.line(u, i), b, x, -1)
		}
		simd.Affine(u, u, 0, c.frequency)
		simd.SinCosPi(sin, cos, u)
		simd.Mul(square, sin, sin)
		simd.Axpy(value, -c.weight, square)
		k.more = append(k.more, u, sin, cos)
	}
	simd.Exp(value, value)
	return value
}

func (p periodic) backward(t *tile, k *kept, w []float64, factor float64, grad []float64) {
	weighted, g := t.buffer(), t.buffer()
	simd.Mul(weighted, w, k.value)
	for i, c := range p {
		u, sin, cos := k.more[3*i], k.more[3*i+1], k.more[3*i+2]
		simd.Mul(g, weighted, sin)
		grad[c.lengthSlot] += 2 * factor * c.weight * simd.Dot(g, sin)
		simd.Mul(g, g, cos)
		grad[c.periodSlot] += 2 * math.Pi * factor * c.weight * simd.Dot(g, u)
	}
}
