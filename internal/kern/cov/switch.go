package cov

import "github.com/ockham-gp/ockham/internal/num/simd"

// gate is σ(z)·σ(z′) with z = ±(x − at)/width and σ the logistic function. As a
// factor it switches another kernel on, or off, at a change point.
type gate struct {
	column, atSlot, widthSlot int
	at, rate                  float64 // rate is ±1/width
}

func switchShape(direction float64) func(*Function, *Term) shape {
	return func(f *Function, t *Term) shape {
		return gate{t.Columns[0], t.Slots["at"][0], t.Slots["width"][0], f.Value(t, "at", 0), direction / f.Value(t, "width", 0)}
	}
}

func (g gate) sigmoid(t *tile, x []float64) []float64 {
	s := t.vector(len(x))
	for i, v := range x {
		s[i] = (g.at - v) * g.rate
	}
	simd.Exp(s, s)
	for i, e := range s {
		s[i] = 1 / (1 + e)
	}
	return s
}

func (g gate) forward(t *tile, k *kept) []float64 {
	a, b := t.input(g.column)
	return t.outer(k, g.sigmoid(t, a), g.sigmoid(t, b))
}

// outer is the forward pass of a shape that is a value of one row times that of the other.
func (t *tile) outer(k *kept, left, right []float64) []float64 {
	value := t.buffer()
	for i, s := range left {
		simd.Affine(t.line(value, i), right, 0, s)
	}
	k.more = append(k.more, left, right)
	return value
}

// outerSlopes follows outer, and returns the slopes of Σ w∘value in the values of each side.
func (t *tile) outerSlopes(k *kept, w []float64) (byLeft, byRight []float64) {
	left, right := k.more[0], k.more[1]
	byLeft, byRight = t.vector(t.rows), t.vector(t.cols)
	clear(byRight)
	for i, s := range left {
		byLeft[i] = simd.Dot(t.line(w, i), right)
		simd.Axpy(byRight, s, t.line(w, i))
	}
	return byLeft, byRight
}

func (g gate) backward(t *tile, k *kept, w []float64, factor float64, grad []float64) {
	byLeft, byRight := t.outerSlopes(k, w)
	side := func(x, sigmoid, weights []float64) {
		for i, s := range sigmoid {
			slope := factor * weights[i] * s * (1 - s) * g.rate
			grad[g.atSlot] -= slope
			grad[g.widthSlot] -= slope * (x[i] - g.at)
		}
	}
	a, b := t.input(g.column)
	side(a, k.more[0], byLeft)
	side(b, k.more[1], byRight)
}
