package simd

import (
	"math"
	"math/big"
	"testing"
)

func wide(x float64) *big.Float { return big.NewFloat(x).SetPrec(160) }

// taylor sums the terms xᵏ/k! in high precision, apart for each k modulo 4.
func taylor(x *big.Float) (sums [4]*big.Float) {
	sums = [4]*big.Float{wide(0), wide(0), wide(0), wide(0)}
	term := wide(1)
	for k := range 60 {
		sums[k%4].Add(sums[k%4], term)
		term.Mul(term, x).Quo(term, wide(float64(k+1)))
	}
	return sums
}

func exactExp(x float64) *big.Float {
	const halvings = 10
	y := wide(0)
	for _, sum := range taylor(wide(x / (1 << halvings))) {
		y.Add(y, sum)
	}
	for range halvings {
		y.Mul(y, y)
	}
	return y
}

// requireAccurate allows an error of 1.2 units in the last place.
func requireAccurate(t *testing.T, name string, x, got float64, want *big.Float) {
	t.Helper()
	unit := math.Nextafter(math.Abs(got), math.Inf(1)) - math.Abs(got)
	gap := wide(got)
	if units, _ := gap.Sub(gap, want).Quo(gap, wide(unit)).Float64(); !(math.Abs(units) <= 1.2) {
		t.Errorf("%s(%v) = %v is off by %.2f units", name, x, got, units)
	}
}

func TestExpAndLogAreAccurate(t *testing.T) {
	rng := seeded()
	x := append(uniform(rng, 1000, -708, 709), uniform(rng, 1000, -1, 1)...)
	x = append(x, expUnderflow, expOverflow, 1e-9, -1e-9)
	y, back := make([]float64, len(x)), make([]float64, len(x))
	Exp(y, x)
	for i := range x {
		requireAccurate(t, "Exp", x[i], y[i], exactExp(x[i]))
		y[i] *= 1 - rng.Float64()/1e3
	}
	y[0], y[1] = 5e-324, 3e-310
	Log(back, y)
	for i := range y {
		// One step of Newton's method doubles the digits of the logarithm.
		want := wide(y[i])
		want.Quo(want, exactExp(back[i])).Sub(want, wide(1)).Add(want, wide(back[i]))
		requireAccurate(t, "Log", y[i], back[i], want)
	}
}

func TestSinCosPiIsAccurate(t *testing.T) {
	rng := seeded()
	pi, _ := wide(0).SetString("3.14159265358979323846264338327950288419716939937510")
	x := append(uniform(rng, 1500, -2, 2), uniform(rng, 200, 1e9, 2e9)...)
	x = append(x, 1e-200, 1+1e-15, 0.5-1e-15)
	sin, cos := make([]float64, len(x)), make([]float64, len(x))
	SinCosPi(sin, cos, x)
	for i, v := range x {
		sums := taylor(wide(0).Mul(pi, wide(math.Remainder(v, 2))))
		requireAccurate(t, "sin π", v, sin[i], sums[1].Sub(sums[1], sums[3]))
		requireAccurate(t, "cos π", v, cos[i], sums[0].Sub(sums[0], sums[2]))
	}
}

func TestSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	x := []float64{0, nan, inf, -inf, 1e300, -1e300, math.Nextafter(expOverflow, inf), math.Nextafter(expUnderflow, -inf)}
	Exp(x, x)
	requireSame(t, "Exp", x, []float64{1, nan, inf, 0, inf, 0, inf, 0})

	x = []float64{1, nan, inf, -inf, -1, -5e-324, 0, math.Copysign(0, -1)}
	Log(x, x)
	requireSame(t, "Log", x, []float64{0, nan, inf, nan, nan, nan, -inf, -inf})

	x = []float64{0, 0.5, 1, -0.5, 1<<52 + 1, 1<<51 + 0.5, math.MaxFloat64, inf, nan}
	cos := make([]float64, len(x))
	SinCosPi(x, cos, x)
	for i := range x { // the sign of a zero is not promised
		x[i], cos[i] = x[i]+0, cos[i]+0
	}
	requireSame(t, "sin π", x, []float64{0, 1, 0, -1, 0, 1, 0, nan, nan})
	requireSame(t, "cos π", cos, []float64{1, 0, -1, 0, -1, 0, 1, nan, nan})
}
