package statespace

import (
	"math"

	"github.com/ockham-gp/ockham/internal/kern/cov"
)

// damped is the process with poles at −Slow and −Fast. Its states are the
// function and its slope over ω = √(Slow·Fast), whose prior is N(0, I), and
//
//	F = [0 ω; −ω −Slow−Fast].
type damped struct{ cov.Damped }

func (damped) order() int { return 2 }

// spans measures a gap in the longer length, the shorter, and their geometric mean.
func (d damped) spans(gap float64) (u, v, w float64) {
	gap = min(gap, longestSpan/d.Slow)
	return d.Slow * gap, d.Fast * gap, math.Sqrt(d.Slow) * math.Sqrt(d.Fast) * gap
}

func (d damped) steps(dst []step, _, gaps []float64) {
	for t, gap := range gaps {
		u, v, w := d.spans(gap)
		e := math.Exp(-u)
		level, _ := cov.Phi(u)
		g, _ := cov.Phi(v - u)
		g *= e // the response to a unit of slope, over the gap
		// What the level and the slope forget, 1 − Aᵢᵢ, with nothing taken from 1.
		x, y := u*(level-g), u*level+v*g
		s, xy := &dst[t], w*g*(u+v)*g
		s.a[0], s.a[1] = vector{x: e + u*g, y: w * g}, vector{x: -w * g, y: 1 - y}
		s.q[0], s.q[1] = vector{x: x*(2-x) - w*g*w*g, y: xy}, vector{x: xy, y: y*(2-y) - w*g*w*g}
		if v < 0.25 {
			s.q[0].x = 4 * u * v * (u + v) * dividedExp(-2*u, -u-v, -2*v)
		}
	}
}

// dividedExp is the divided difference of the exponential at 0, a, b and c, by
// a series that is good to fourteen digits if they are within ½ of 0.
func dividedExp(a, b, c float64) (sum float64) {
	one, two, three := 1.0, 1.0, 1.0 // the sums of all monomials of a degree in so many variables
	for _, weight := range inverseFactorials[3:] {
		sum += weight * three
		one *= a
		two = two*b + one
		three = three*c + two
	}
	return sum
}

// contract takes Fast's derivative in coordinates where the function is a
// smoothed copy of an Ornstein–Uhlenbeck process with rate Slow. There ∂A·A⁻¹ has
// rank one and no growing exponential, and only the slope's prior variance changes,
// which no row sees. The two derivatives add up to that in the gap.
func (d damped) contract(grad []float64, gap float64, by *matrix) {
	u, v, w := d.spans(gap)
	_, second := cov.Phi(v - u)
	along := vector{x: w * second, y: 1 + u*second}
	byFast := w*along.dot(by[0]) - v*along.dot(by[1])
	grad[d.FastSlot] -= byFast
	grad[d.SlowSlot] -= w*(by[0].y-by[1].x) - (u+v)*by[1].y - byFast
}
