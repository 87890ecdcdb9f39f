package cov

import (
	"math"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// DampedName is the family of (L e^(−|Δ|/L) − l e^(−|Δ|/l))/(L − l): a trend
// whose slope fades over the shorter length, and its level over the longer.
const DampedName = "damped"

var damping = parameter{name: "damping", onAxis: true, slot: dampingSlot}

// dampingSlot starts apart from the length: by symmetry, no gradient could part them.
func dampingSlot(f frame.Frame, columns []int, width int) param.Slot {
	return lengthAround(pooled(f, columns, spread)/10, f.X.Len(), width)
}

// Damped is a damped leaf by the inverses of its lengths. With u = Slow·|Δ| and
// v = Fast·|Δ| it is e⁻ᵘ(1 + u·φ₁(v − u)), which divides by no small difference.
type Damped struct {
	Slow, Fast         float64
	SlowSlot, FastSlot int

	column int
}

// Damped returns the rates of a damped leaf.
func (f *Function) Damped(t *Term) Damped {
	a, b := 1/f.Value(t, length.name, 0), 1/f.Value(t, damping.name, 0)
	i, j := t.Slots[length.name][0], t.Slots[damping.name][0]
	if a > b {
		a, b, i, j = b, a, j, i
	}
	return Damped{a, b, i, j, t.Columns[0]}
}

// Phi returns φ₁ = (1 − e⁻ᶻ)/z and φ₂ = (1 − φ₁)/z, the functions of exponential
// integrators, to fourteen digits for any z ≥ 0.
func Phi(z float64) (first, second float64) {
	if z > 0.1 {
		first = (1 - math.Exp(-z)) / z
		return first, (1 - first) / z
	}
	for k := 10.0; k >= 2; k-- {
		second = (1 - z*second) * (1 / k)
	}
	return 1 - z*second, second
}

// forward keeps the derivatives in the logs of the longer and the shorter length.
func (d Damped) forward(t *tile, k *kept) []float64 {
	const forgotten = 1000 // spans, past which products could overflow
	value, bySlow, byFast := t.buffer(), t.buffer(), t.buffer()
	a, b := t.input(d.column)
	for i, x := range a {
		simd.Affine(t.line(value, i), b, x, -1)
	}
	for i, gap := range value {
		gap = min(math.Abs(gap), forgotten/d.Slow)
		u, v := d.Slow*gap, d.Fast*gap
		first, second := Phi(v - u)
		decay := math.Exp(-u)
		value[i], bySlow[i], byFast[i] = decay*(1+u*first), decay*u*(v*second), decay*u*(v*(first-second))
	}
	k.more = append(k.more, bySlow, byFast)
	return value
}

func (d Damped) backward(_ *tile, k *kept, w []float64, factor float64, grad []float64) {
	grad[d.SlowSlot] += factor * simd.Dot(w, k.more[0])
	grad[d.FastSlot] += factor * simd.Dot(w, k.more[1])
}
