package site

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// coupling is the share of the average information that is kept off its diagonal. All of it
// comes from one vector α, so it finds parameters more alike than they are, and a search
// by it overshoots along ridges that the evidence does not have.
const coupling = 0.8

// information starts from that of the regressions that the sites stand for, with targets ν/τ
// and noise 1/τ, as if they did not move with θ. The systems must be inverted.
func information(ctx context.Context, h engine.Hyper, x frame.Points, systems []*System, outcomes []Outcome) linalg.Matrix {
	size := h.NoiseIndex() + 1
	total, amplitudes := linalg.New(size, size), make([]float64, size)
	for i, slot := range h.Kernel.Kernel.Slots {
		if slot.Role == param.Amplitude && !slot.Fixed {
			amplitudes[i] = 1
		}
	}
	for c, s := range systems {
		own := engine.AverageInformation(ctx, h, x, s.Alpha, s.L)
		shrink(own, amplitudes, math.Sqrt(1-outcomes[c].Stretch))
		for i := range size {
			simd.Axpy(total.Row(i), coupling, own.Row(i))
			total.Row(i)[i] += (1 - coupling) * own.At(i, i)
		}
	}
	total.Set(h.NoiseIndex(), h.NoiseIndex(), outcomes[0].OwnInformation)
	return total
}

// shrink replaces the symmetric a with PaP, where P multiplies by the factor along u, a
// vector of zeros and ones.
func shrink(a linalg.Matrix, u []float64, factor float64) {
	cut, au := (1-factor)/max(1, simd.Sum(u)), make([]float64, len(u))
	linalg.MulVec(au, a, linalg.Plain, u)
	simd.Axpy(au, -cut*simd.Dot(u, au)/2, u)
	for i := range u {
		simd.Axpy(a.Row(i), -cut*u[i], au)
		simd.Axpy(a.Row(i), -cut*au[i], u)
	}
}

// alike reports whether the information at one value of a parameter will do for another.
func alike(a, b float64) bool {
	const share = 0.2
	return math.Abs(a-b) <= share*min(math.Abs(a), math.Abs(b))
}
