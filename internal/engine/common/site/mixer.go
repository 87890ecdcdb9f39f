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
	far           = 0.05 // a row's share of a squared residual
	// The share of a proposed change that is taken, which falls while the
	// mismatch grows.
	fullDamping, leastDamping = 1, 0.1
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

// Move advances the sites, given those proposed in their place.
func (m *Mixer) Move(sites, proposed Sites, by Metric) {
	now := iterate{sites.clone(), proposed.clone()}
	now.change.add(-1, sites)
	residual := by.measure(now.change)
	mismatch := simd.Dot(residual, residual)
	if mismatch > m.mismatch {
		m.past, m.damping = nil, max(leastDamping, m.damping*0.7)
		m.blameMixing()
	} else {
		m.damping = min(fullDamping, m.damping*1.15)
	}
	// Far away the plain steps are Newton's. While they do well, the past would only hold them back.
	if mismatch > far*float64(len(sites.Shift)) && mismatch < m.mismatch/2 {
		m.past = nil
	}
	m.mismatch = mismatch
	if m.rest > 0 {
		m.past, m.rest = nil, m.rest-1
	}
	m.mixed = len(m.past) > 0
	sites.add(m.damping, now.change)
	for j, weight := range m.weights(residual, by) {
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
func (m *Mixer) weights(residual []float64, by Metric) []float64 {
	count := len(m.past)
	differences, normal, weights := make([][]float64, count), linalg.New(count, count), make([]float64, count)
	for j, old := range m.past {
		differences[j] = by.measure(old.change)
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

// Metric measures changes of sites by what they do to the marginals.
type Metric struct {
	Mean, Variance []float64
	// Reach stands for a row's covariances with all the rows. Alone its site moves it by its
	// variance, but sites that change together move their rows by as much as 1/τ.
	Reach []float64
}

// NewMetric takes the marginals under the sites.
func NewMetric(sites Sites, mean, variance []float64) Metric {
	reach, typical := make([]float64, len(mean)), max(simd.Sum(sites.Precision)/float64(len(mean)), LeastPrecision)
	for i, tau := range sites.Precision {
		reach[i] = max(variance[i], 1/(tau+typical))
	}
	return Metric{mean, variance, reach}
}

// measure returns a vector whose squared length is about twice the Kullback–Leibler divergence
// that the change makes, at most: for each row a term of the mean, and one of the variance.
func (m Metric) measure(change Sites) []float64 {
	terms := make([]float64, 2*len(m.Mean))
	for i, tau := range change.Precision {
		root := math.Sqrt(m.Reach[i])
		terms[2*i], terms[2*i+1] = (change.Shift[i]-m.Mean[i]*tau)*root, tau*math.Sqrt(m.Variance[i]/2)*root
	}
	return terms
}
