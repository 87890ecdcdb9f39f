package series

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// target is y under a transform, less its mean and divided by its spread. In those units
// one set of priors serves all data, and a fit under one transform starts that under another.
type target struct {
	*rows
	transform      *obs.Transform
	limits         *obs.Limits
	offset, spread float64
	// loading is how much the transformed target changes for a share of its level. The siblings'
	// weights are lent at that rate, and shape is what they add to each row.
	loading   float64
	lent      map[string][]float64
	shape     []float64
	unitPrior value
	// z stands in for each row, with extra as its variance beyond the noise.
	z, extra []float64
	// aside marks the rows that teach nothing, kept counts the others, and censored
	// lists those of them that lie on a limit.
	aside    []bool
	kept     int
	censored []int
	// logRatio turns the evidence of z into that of the kept y. Jacobian is its part
	// that does not come from the censored rows.
	logRatio, jacobian float64
	// heed is how much each row counts towards the evidence, and heeded their sum over those kept.
	heed   []float64
	heeded float64
	// given is the user's noise.
	given      param.Slot
	fixedNoise float64
}

// void stands in for a row that is set aside.
var void = obs.Void(0, 1)

func (c *chooser) newTarget(m model, transform *obs.Transform) *target {
	r, aside, s, n := c.rows, c.aside, c.Settings, len(c.y)
	t := &target{rows: r, transform: transform, limits: s.Limits, z: make([]float64, n), extra: make([]float64, n), aside: slices.Clone(aside)}
	y := kept(r.y, aside)
	t.kept, t.heed = len(y), make([]float64, n)
	t.standardise(m, y)
	for i, v := range r.y {
		if aside[i] {
			t.extra[i] = void.Variance
			continue
		}
		if t.z[i], t.extra[i] = t.standard(i, transform.Forward(v)), t.knownVariance(i); s.Limits.Reached(v) {
			t.censored = append(t.censored, i)
		}
	}
	if len(t.censored) == t.kept { // nothing would hold the function
		t.censored = nil
	}
	for i := range r.y {
		if t.heed[i] = math.Exp(float64(i+1-n) / c.horizon); aside[i] {
			t.jacobian += t.heed[i] * math.Log(2*math.Pi*void.Variance) / 2
		} else {
			t.jacobian, t.heeded = t.jacobian+t.heed[i]*(transform.LogJacobian(r.y[i:i+1])-math.Log(t.spread)), t.heeded+t.heed[i]
		}
	}
	t.logRatio = t.jacobian
	t.given, t.fixedNoise = param.NoiseSlot(1).With(s.Noise.Per(t.spread)), s.Noise.Initial()
	return t
}

// standardise sets the units, given the targets that are kept.
func (t *target) standardise(m model, y []float64) {
	if level := m.usualLevel(y, t.aside); level > 0 {
		t.loading = level * t.transform.Slope(level)
	}
	t.lent, t.shape, t.unitPrior = m.siblings.lent(t.transform), make([]float64, len(t.y)), t.priors().unit
	for _, b := range m.blocks {
		for j, mean := range t.lent[b.name] {
			simd.Axpy(t.shape, t.loading*mean, b.features[j])
		}
	}
	z := kept(t.shape, t.aside)
	for i, v := range y {
		z[i] = t.transform.Forward(v) - z[i]
	}
	t.offset, t.spread = frame.Moments(z)
	if m.siblings != nil && t.loading > 0 {
		if usual, known := m.siblings.usual["unit"]; known {
			if len(y) < youngRows {
				usual.width = math.Hypot(m.siblings.variety, youngUnlike)
			}
			t.spread = max(t.spread, t.loading*usual.get())
			t.unitPrior = about(t.loading*usual.get()/t.spread, usual.width)
		}
	}
	t.spread = cmp.Or(t.spread, t.loading, 1)
}

// standard takes a transformed value of row i to the target's units, and transformed is its inverse.
func (t *target) standard(i int, v float64) float64 { return (v - t.offset - t.shape[i]) / t.spread }

func (t *target) transformed(i int, z float64) float64 { return t.offset + t.shape[i] + t.spread*z }

func kept(values []float64, aside []bool) (some []float64) {
	for i, v := range values {
		if !aside[i] {
			some = append(some, v)
		}
	}
	return some
}

func (t *target) knownVariance(i int) float64 {
	if t.known == nil {
		return 0
	}
	return t.known[i] * t.transform.Variance(1/t.spread, t.y[i])
}

// clone gives the target stand-ins of its own.
func (t *target) clone() *target {
	c := *t
	c.z, c.extra = slices.Clone(t.z), slices.Clone(t.extra)
	return &c
}

// predict gives row i's distribution, as the other rows see it.
func (s smoothed) predict(i int) obs.Component {
	cavity := s.cavity(i)
	cavity.Variance += s.knownVariance(i)
	return obs.Component{
		Model: obs.Model{Likelihood: obs.Gaussian{}, Transform: s.transform, Limits: s.limits}, Weight: 1,
		Function: obs.Normal{Mean: s.transformed(i, cavity.Mean), Variance: s.spread * s.spread * cavity.Variance},
	}
}

// censor is a sweep of expectation propagation over the rows on a limit, all at once. It
// follows a solve, and ends with one.
func (f *fit) censor(ctx context.Context) error {
	const share = 0.7 // of each update, since neighbours move together
	s, noise := f.smooth(ctx), f.filter(&f.model, f.design).noise+1e-12
	f.logRatio = f.jacobian
	for _, i := range f.censored {
		c, y := s.predict(i), f.y[i]
		site := c.StandIn(y)
		floor := noise + f.knownVariance(i)
		old, fresh := (1-share)/(noise+f.extra[i]), share/(floor+site.Variance/(f.spread*f.spread))
		f.z[i], f.extra[i] = (old*f.z[i]+fresh*f.standard(i, site.Value))/(old+fresh), max(0, 1/(old+fresh)-noise)
		stood := obs.Normal{Mean: c.Function.Mean, Variance: c.Function.Variance + f.spread*f.spread*(f.extra[i]-f.knownVariance(i))}
		f.logRatio += obs.Mixture{c}.LogDensity(y) - obs.Gaussian{}.LogDensity(f.transformed(i, f.z[i]), stood) - f.transform.LogJacobian(f.y[i:i+1])
	}
	return f.solve(ctx)
}

// settle climbs, by turns with the stand-ins of any censored rows.
func (f *fit) settle(ctx context.Context) error {
	err := f.climb(ctx)
	for round, before := 0, math.Inf(-1); err == nil && f.censored != nil && round < mostSettlings && math.Abs(f.score-before) > 2*tolerance(len(f.z)); round++ {
		before = f.score
		err = cmp.Or(f.censor(ctx), f.censor(ctx), f.climb(ctx))
	}
	return err
}
