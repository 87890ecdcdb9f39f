package nuts

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A sampler is a chain under way.
type sampler struct {
	f      LogDensity
	rng    *rand.Rand
	metric metric
	step   float64
	here   state
}

// A state is a point of phase space; its slices never change. The momentum is
// that of the whitened coordinates, in which the mass matrix is the identity.
type state struct {
	x, grad, momentum []float64
	logDensity        float64 // −Inf wherever anything is not finite
}

func (s state) energy() float64 { return floats.Dot(s.momentum, s.momentum)/2 - s.logDensity }

func (c *sampler) evaluate(x []float64) (state, error) {
	s := state{x: x, grad: make([]float64, len(x)), logDensity: math.Inf(-1)}
	if !isFinite(floats.Sum(x)) {
		return s, nil
	}
	value, err := c.f(x, s.grad)
	if isFinite(value) && isFinite(floats.Dot(s.grad, s.grad)) {
		s.logDensity = value
	} else {
		clear(s.grad)
	}
	return s, err
}

// launch returns the current point with a fresh momentum.
func (c *sampler) launch() state {
	s := c.here
	s.momentum = make([]float64, len(s.x))
	for i := range s.momentum {
		s.momentum[i] = c.rng.NormFloat64()
	}
	return s
}

// leapfrog integrates Hamilton's equations over one step, which may be negative.
func (c *sampler) leapfrog(from state, step float64) (state, error) {
	n := len(from.x)
	momentum := floats.AddScaledTo(make([]float64, n), from.momentum, step/2, c.metric.force(from.grad))
	to, err := c.evaluate(floats.AddScaledTo(make([]float64, n), from.x, step, c.metric.velocity(momentum)))
	floats.AddScaled(momentum, step/2, c.metric.force(to.grad))
	to.momentum = momentum
	return to, err
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
