package nuts

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// maxDepth is the most times that a trajectory doubles.
	maxDepth = 10
	// divergence is the rise in energy at which the integrator has broken down.
	divergence = 1000
)

// A trajectory is the record of one transition.
type trajectory struct {
	*sampler
	energy     float64 // at the start
	steps      int
	acceptance float64 // the sum over steps of the Metropolis probability
	diverged   bool
}

// A span is a run of consecutive states.
type span struct {
	first, last state
	pick        state     // drawn in proportion to exp(−energy)
	logWeight   float64   // log Σ exp(−energy), relative to the start
	momentum    []float64 // summed over the states
}

// transition moves the chain. It doubles a trajectory, forwards or backwards at
// random, until it turns on itself (Betancourt 2017, appendix A).
func (c *sampler) transition(depthLimit int) (*trajectory, error) {
	start := c.launch()
	t := &trajectory{sampler: c, energy: start.energy()}
	whole := &span{first: start, last: start, momentum: start.momentum}
	step := c.step
	for depth := range depthLimit {
		if c.rng.IntN(2) == 0 {
			whole.first, whole.last, step = whole.last, whole.first, -step
		}
		added, err := t.grow(whole.last, step, depth)
		if added == nil {
			return t, err
		}
		// Favouring the new half is still reversible, and moves further.
		if c.rng.Float64() < math.Exp(added.logWeight-whole.logWeight) {
			c.here = added.pick
		}
		if whole = join(whole, added); whole == nil {
			break
		}
	}
	return t, nil
}

// grow takes 2^depth steps on from a state. It returns no span if they diverge
// or hold a U-turn.
func (t *trajectory) grow(from state, step float64, depth int) (*span, error) {
	if depth == 0 {
		s, err := t.leapfrog(from, step)
		if err != nil {
			return nil, err
		}
		t.steps++
		logWeight := t.energy - s.energy()
		if !(logWeight > -divergence) {
			t.diverged = true
			return nil, nil
		}
		t.acceptance += math.Exp(min(0, logWeight))
		return &span{first: s, last: s, pick: s, logWeight: logWeight, momentum: s.momentum}, nil
	}
	a, err := t.grow(from, step, depth-1)
	if a == nil {
		return nil, err
	}
	b, err := t.grow(a.last, step, depth-1)
	if b == nil {
		return nil, err
	}
	both := join(a, b)
	if both != nil && t.rng.Float64() < math.Exp(b.logWeight-both.logWeight) {
		both.pick = b.pick
	}
	return both, nil
}

// join returns a followed by b, with a's pick, or nil if that makes a U-turn.
// It also tries each half with one state of the other, since an orbit that has
// come full circle looks straight from its ends.
func join(a, b *span) *span {
	momentum := add(a.momentum, b.momentum)
	if turned(a.first, b.last, momentum) ||
		turned(a.first, b.first, add(a.momentum, b.first.momentum)) ||
		turned(a.last, b.last, add(a.last.momentum, b.momentum)) {
		return nil
	}
	logWeight := floats.LogSumExp([]float64{a.logWeight, b.logWeight})
	return &span{first: a.first, last: b.last, pick: a.pick, logWeight: logWeight, momentum: momentum}
}

func turned(first, last state, momentum []float64) bool {
	return floats.Dot(first.momentum, momentum) <= 0 || floats.Dot(last.momentum, momentum) <= 0
}

func add(a, b []float64) []float64 { return floats.AddTo(make([]float64, len(a)), a, b) }
