package series

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
)

// target is y under a transform, less its mean and divided by its spread. In those units
// one set of priors serves all data, and a fit under one transform starts that under another.
type target struct {
	*rows
	transform      *obs.Transform
	limits         *obs.Limits
	offset, spread float64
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
	// given is the user's noise.
	given      param.Slot
	fixedNoise float64
}

// void stands in for a row that is set aside.
var void = obs.Void(0, 1)

func newTarget(r *rows, transform *obs.Transform, aside []bool, s Settings) *target {
	n := len(r.y)
	t := &target{rows: r, transform: transform, limits: s.Limits, z: make([]float64, n), extra: make([]float64, n), aside: slices.Clone(aside)}
	y := kept(r.y, aside)
	z, _ := transform.Apply(y, "") // the transform was chosen to suit them
	if t.offset, t.spread = frame.Moments(z); t.spread == 0 && !transform.Multiplies {
		t.spread = math.Abs(t.offset)
	}
	t.spread, t.kept = cmp.Or(t.spread, 1), len(y)
	for i, v := range r.y {
		if aside[i] {
			t.extra[i] = void.Variance
			continue
		}
		if t.z[i], t.extra[i] = (transform.Forward(v)-t.offset)/t.spread, t.knownVariance(i); s.Limits.Reached(v) {
			t.censored = append(t.censored, i)
		}
	}
	if len(t.censored) == t.kept { // nothing would hold the function
		t.censored = nil
	}
	t.jacobian = transform.LogJacobian(y) - float64(t.kept)*math.Log(t.spread) + float64(n-t.kept)*math.Log(2*math.Pi*void.Variance)/2
	t.logRatio = t.jacobian
	noise := s.Noise
	noise.Number /= t.spread
	if noise.Prior.A /= t.spread; noise.Prior.Family != param.LogNormal {
		noise.Prior.B /= t.spread
	}
	t.given, t.fixedNoise = param.NoiseSlot(1).With(noise), s.Noise.Initial()
	return t
}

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
		Function: obs.Normal{Mean: s.offset + s.spread*cavity.Mean, Variance: s.spread * s.spread * cavity.Variance},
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
		f.z[i], f.extra[i] = (old*f.z[i]+fresh*(site.Value-f.offset)/f.spread)/(old+fresh), max(0, 1/(old+fresh)-noise)
		stood := obs.Normal{Mean: c.Function.Mean, Variance: c.Function.Variance + f.spread*f.spread*(f.extra[i]-f.knownVariance(i))}
		f.logRatio += obs.Mixture{c}.LogDensity(y) - obs.Gaussian{}.LogDensity(f.offset+f.spread*f.z[i], stood) - f.transform.LogJacobian(f.y[i:i+1])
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
