package statespace

import (
	"math"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// process is a stationary kernel of unit variance as a linear stochastic
// differential equation. Its states have the prior N(0, I), and the first is
// the function.
type process interface {
	order() int // how many states
	// steps fills in the step across each gap. Scratch is as long as the gaps.
	steps(dst []step, scratch, gaps []float64)
	// contract adds one gap's share of the gradient, given the evidence's
	// derivative in a matrix G that changes the transition by G·A.
	contract(grad []float64, gap float64, by *matrix)
}

// matern is a Matérn process (Hartikainen and Särkkä, 2010). Its states are the
// function and its derivatives, orthonormalised. Time is counted in spans,
// u = rate·Δx.
type matern struct {
	states int
	rate   float64
	slot   int // of the length
}

func newMatern(k *cov.Function, leaf *cov.Term) matern {
	order := map[string]int{"matern12": 1, "matern32": 2, "matern52": 3}[leaf.Name]
	return matern{order, math.Sqrt(float64(2*order-1)) / k.Value(leaf, "length", 0), leaf.Slots["length"][0]}
}

func (m matern) order() int { return m.states }

func (m matern) span(gap float64) float64 {
	if u := m.rate * gap; u < longestSpan {
		return u
	}
	return longestSpan
}

func (m matern) contract(grad []float64, gap float64, by *matrix) {
	f := &drifts[m.states]
	grad[m.slot] -= m.span(gap) * (f[0].dot(by[0]) + f[1].dot(by[1]) + f[2].dot(by[2]))
}

// The couplings of Matérn 5/2's states, which put all three poles at −1.
const (
	alpha = 0.57735026918962576451 // √(1/3)
	beta  = 1.63299316185545206546 // √(8/3)
)

// drifts are F in d(state) = F·state·du + noise, by order. Only the last state
// is driven by noise, with intensity −2Fᵢᵢ.
var drifts = [...]matrix{
	1: {{x: -1}},
	2: {{y: 1}, {x: -1, y: -2}},
	3: {{y: alpha}, {x: -alpha, z: beta}, {y: -beta, z: -3}},
}

// step carries the states across a gap: A = exp(F·u), with noise Q = I − AAᵀ.
type step struct{ a, q matrix }

// longestSpan is where nothing is remembered. Stopping there keeps subnormal
// numbers out, and keeps rounding from being magnified in the gradient.
const longestSpan = 100

// steps never subtracts AAᵀ from I. That would lose the function's own noise,
// which is as small as u⁵, and with it the evidence of closely spaced, precise rows.
// So Q is written as a tail of the exponential series plus what is left on paper.
func (m matern) steps(dst []step, decay, gaps []float64) {
	for t, gap := range gaps {
		decay[t] = -m.span(gap)
	}
	simd.Exp(decay[:len(gaps)], decay)
	for t, gap := range gaps {
		s, e, u := &dst[t], decay[t], m.span(gap)
		ee, uu := e*e, u*u
		tail := gammaTail(2*m.states-1, 2*u, ee)
		switch m.states {
		case 1:
			s.a[0].x, s.q[0].x = e, tail
		case 2:
			s.a[0].x, s.a[0].y, s.a[1].x, s.a[1].y = e+e*u, e*u, -e*u, e-e*u
			s.q[0].x, s.q[0].y, s.q[1].x, s.q[1].y = tail, 2*uu*ee, 2*uu*ee, tail+4*u*ee
		default:
			xy, xz, yz := e*alpha*(u+uu), e*(alpha*beta/2)*uu, e*beta*(u-uu/2)
			s.a[0] = vector{e * (1 + u + uu*(1.0/3)), xy, xz}
			s.a[1] = vector{-xy, e * (1 + u - uu), yz}
			s.a[2] = vector{xz, -yz, e * (1 - 2*u + uu*(2.0/3))}
			xy, xz, yz = ee*2*alpha*uu*uu, ee*alpha*beta*uu*(u-uu), ee*beta*uu*(3-3*u+uu)
			s.q[0] = vector{tail, xy, xz}
			s.q[1] = vector{xy, tail + ee*uu*(4*u-uu)*(4.0/3), yz}
			s.q[2] = vector{xz, yz, tail + ee*(6*(u-uu)+uu*(10*u-uu)*(2.0/3))}
		}
	}
}

var inverseFactorials = func() (table [17]float64) {
	table[0] = 1
	for k := 1; k < len(table); k++ {
		table[k] = table[k-1] / float64(k)
	}
	return table
}()

// gammaTail returns e⁻ᶻ Σ zᵏ/k! over k ≥ first, given decay = e⁻ᶻ. It is good to
// twelve digits however small z is. First is 1, 3 or 5.
func gammaTail(first int, z, decay float64) float64 {
	if z > 0.5 {
		head := 0.0
		for k := first - 1; k >= 0; k-- {
			head = head*z + inverseFactorials[k]
		}
		return 1 - decay*head
	}
	// Estrin's scheme, whose products do not wait for one another.
	c, z2 := inverseFactorials[first:first+12], z*z
	z4 := z2 * z2
	sum := c[0] + c[1]*z + z2*(c[2]+c[3]*z) + z4*(c[4]+c[5]*z+z2*(c[6]+c[7]*z)) + z4*z4*(c[8]+c[9]*z+z2*(c[10]+c[11]*z))
	return decay * z * [...]float64{1, z2, z4}[first/2] * sum
}
