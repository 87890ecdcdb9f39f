package cov

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Each leaf here is sloped, and its mixed is ∂²value/∂aᵈ∂bᵈ where b = a.

// steepness is w∘(−2 dk/dq).
func (r *radial) steepness(j jacobian, k *kept, w []float64) []float64 {
	g := j.buffer()
	simd.Affine(g, g, 0, r.slope(j.tile, k, g, w, 0, j.vector(len(j.Theta))))
	return g
}

// With q = Σ weightᵈ·Δᵈ², the derivative is −2 dk/dq · weightᵈ·(bᵈ − aᵈ).
func (r *radial) slopes(j jacobian, k *kept, w []float64) {
	g, gap := r.steepness(j, k, w), j.buffer()
	for i, d := range r.numbers.columns {
		a, b := j.input(d)
		simd.Affine(gap, b, -a[0], 1)
		simd.Mul(gap, gap, g)
		j.gather(d, r.numbers.weights[i], gap)
	}
}

func (r *radial) mixed(j jacobian, k *kept, d int) float64 {
	if i := slices.Index(r.numbers.columns, d); i >= 0 {
		return r.steepness(j, k, r.numbers.weights[i:i+1])[0]
	}
	return 0
}

func (p periodic) slopes(j jacobian, k *kept, w []float64) {
	g := j.buffer()
	for i, c := range p {
		simd.Mul(g, w, k.value)
		simd.Mul(g, g, k.more[3*i+1])
		simd.Mul(g, g, k.more[3*i+2])
		j.gather(c.column, -2*math.Pi*c.frequency*c.weight, g)
	}
}

func (p periodic) mixed(_ jacobian, _ *kept, d int) float64 {
	if i := slices.IndexFunc(p, func(c cycle) bool { return c.column == d }); i >= 0 {
		return 2 * math.Pi * math.Pi * p[i].weight * p[i].frequency * p[i].frequency
	}
	return 0
}

func (s *dot) slopes(j jacobian, k *kept, w []float64) {
	g, shifted := timesPower(j.tile, w, k.more[0], s.degree-1), j.buffer()
	for _, c := range s.numbers {
		_, b := j.input(c.column)
		simd.Affine(shifted, b, -c.center, 1)
		simd.Mul(shifted, shifted, g)
		j.gather(c.column, float64(s.degree), shifted)
	}
}

func (s *dot) mixed(j jacobian, k *kept, d int) float64 {
	i := slices.IndexFunc(s.numbers, func(c centred) bool { return c.column == d })
	if i < 0 {
		return 0
	}
	n, base, x := float64(s.degree), k.more[0][0], j.a[d][0]-s.numbers[i].center
	return n * (math.Pow(base, n-1) + (n-1)*math.Pow(base, max(0, n-2))*x*x)
}

func (g gate) slopes(j jacobian, k *kept, w []float64) {
	weighted := j.buffer()
	simd.Mul(weighted, w, k.value)
	j.gather(g.column, (1-k.more[0][0])*g.rate, weighted)
}

func (g gate) mixed(_ jacobian, k *kept, d int) float64 {
	if d != g.column {
		return 0
	}
	growth := (1 - k.more[0][0]) * g.rate
	return k.value[0] * growth * growth
}

func (s Damped) slopes(j jacobian, _ *kept, w []float64) {
	a, b := j.input(s.column)
	g := j.buffer()
	for i, x := range b {
		gap := math.Abs(x - a[0])
		first, _ := Phi((s.Fast - s.Slow) * gap)
		g[i] = w[i] * (x - a[0]) * first * math.Exp(-s.Slow*gap)
	}
	j.gather(s.column, s.Slow*s.Fast, g)
}

func (s Damped) mixed(_ jacobian, _ *kept, d int) float64 {
	if d != s.column {
		return 0
	}
	return s.Slow * s.Fast
}

func (constant) slopes(jacobian, *kept, []float64)  {}
func (constant) mixed(jacobian, *kept, int) float64 { return 0 }
