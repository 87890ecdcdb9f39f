package site

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

const (
	mixedIterates = 3
	longestRest   = 12
	// The share of a proposed change that is taken, which falls while the
	// mismatch grows.
	fullDamping, leastDamping = 0.9, 0.1
)

// Mixer speeds a fixed-point iteration on sites. Sites that are updated all at
// once overshoot where rows are alike and creep where classes are separable.
// Anderson mixing (Walker and Ni, 2011) cures both: it finds the combination of
// the last few iterates whose residual is least, and takes a damped step from it.
type Mixer struct {
	past     []iterate // the newest last
	damping  float64
	mismatch float64
	// Far from the fixed point, mixing can leap to the same bad place again and
	// again. So each failure earns a longer rest, of plain steps.
	mixed          bool // whether the latest step was
	failures, rest int
}

// iterate is a value of the sites with the change that was proposed for it.
type iterate struct{ at, change Sites }

// NewMixer returns a mixer with no history.
func NewMixer() *Mixer { return &Mixer{damping: fullDamping, mismatch: math.Inf(1)} }

// Move advances the sites, given those proposed in their place and the marginals
// that they now give, which set the metric.
func (m *Mixer) Move(sites, proposed Sites, mean, variance []float64) {
	now := iterate{sites.clone(), proposed.clone()}
	now.change.add(-1, sites)
	residual := now.change.measured(mean, variance)
	mismatch := simd.Dot(residual, residual)
	if mismatch > m.mismatch {
		m.past, m.damping = nil, max(leastDamping, m.damping*0.7)
		m.blameMixing()
	} else {
		m.damping = min(fullDamping, m.damping*1.15)
	}
	m.mismatch = mismatch
	if m.rest > 0 {
		m.past, m.rest = nil, m.rest-1
	}
	m.mixed = len(m.past) > 0
	sites.add(m.damping, now.change)
	for j, weight := range m.weights(residual, mean, variance) {
		sites.add(weight, m.past[j].at)
		sites.add(weight*m.damping, m.past[j].change)
		sites.add(-weight, now.at)
		sites.add(-weight*m.damping, now.change)
	}
	for i, tau := range sites.Precision {
		// An extrapolated site that leaves the cone takes the plain update.
		if !(tau >= 0) {
			sites.Precision[i], sites.Shift[i] = proposed.Precision[i], proposed.Shift[i]
		}
	}
	m.past = append(m.past, now)
	m.past = m.past[max(0, len(m.past)-mixedIterates):]
}

// Retreat follows a Move that went too far. It takes a plain step from the same
// place, and a shorter one each time that a plain step has failed.
func (m *Mixer) Retreat(sites Sites) {
	if !m.mixed {
		m.damping /= 2
	}
	m.blameMixing()
	m.past = m.past[len(m.past)-1:]
	sites.Clear()
	sites.add(1, m.past[0].at)
	sites.add(m.damping, m.past[0].change)
}

// blameMixing starts a rest, if the step that failed was a mixed one.
func (m *Mixer) blameMixing() {
	if m.mixed {
		m.mixed, m.rest, m.failures = false, min(2*m.failures+1, longestRest), m.failures+1
	}
}

// weights minimises ‖residual + Σ weightⱼ (residualⱼ − residual)‖.
func (m *Mixer) weights(residual, mean, variance []float64) []float64 {
	count := len(m.past)
	differences, normal, weights := make([][]float64, count), linalg.New(count, count), make([]float64, count)
	for j, old := range m.past {
		differences[j] = old.change.measured(mean, variance)
		simd.Axpy(differences[j], -1, residual)
		for k := range j + 1 {
			normal.Set(j, k, simd.Dot(differences[j], differences[k]))
		}
		normal.Row(j)[j] *= 1 + 1e-8
		weights[j] = -simd.Dot(differences[j], residual)
	}
	if count == 0 || linalg.Cholesky(context.Background(), normal) != nil {
		return nil
	}
	linalg.SolveCholesky(normal, weights)
	return weights
}

func (s Sites) clone() Sites { return Sites{slices.Clone(s.Precision), slices.Clone(s.Shift)} }

func (s Sites) add(weight float64, other Sites) {
	simd.Axpy(s.Precision, weight, other.Precision)
	simd.Axpy(s.Shift, weight, other.Shift)
}

// measured returns a change of sites as the changes that it makes to each
// marginal: of the mean in standard deviations, and of the log variance over √2.
// Its squared length is twice the sum of their Kullback–Leibler divergences.
func (s Sites) measured(mean, variance []float64) []float64 {
	changes := make([]float64, 2*len(mean))
	for i, tau := range s.Precision {
		changes[2*i], changes[2*i+1] = (s.Shift[i]-mean[i]*tau)*math.Sqrt(variance[i]), tau*variance[i]/math.Sqrt2
	}
	return changes
}
