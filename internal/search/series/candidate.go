package series

import (
	"cmp"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Candidate is a model in the data's own units.
type Candidate struct {
	// Outline names the parts, as in "line + random walk + cycle".
	Outline   string
	Weight    float64
	Kernel    cov.Tree // with every value written
	Noise     float64
	Transform *obs.Transform
	Offset    float64 // subtracted from the transformed target
	// WeightMeans, if there are any, are the prior means of the weights of the kernel's finite features.
	WeightMeans []float64
	// StandIns, if there are any, replace the caller's rows. LogRatio then turns their
	// evidence into that of the rows, but for the transform's Jacobian.
	StandIns  []obs.StandIn
	LogRatio  float64
	Converged bool
}

// candidate writes out a rival with every size magnified, which leaves its mean as it is.
func (r rival) candidate(y []float64, magnification float64) Candidate {
	c := Candidate{Outline: r.name, Weight: r.weight, Transform: r.transform, Offset: r.offset, Converged: r.converged}
	for range r.seasons() {
		c.Outline += " + cycle"
	}
	c.Kernel, c.WeightMeans = r.kernel(r.spread * magnification)
	if c.Noise = r.size(r.noise) * r.spread * magnification; r.given.Fixed {
		c.Noise = r.fixedNoise
	}
	c.StandIns, c.LogRatio = r.standIns(y)
	return c
}

// kernel writes the model for a target of the given spread.
func (f *fit) kernel(spread float64) (_ cov.Tree, means []float64) {
	// A walk is a process too long to feel the pull of its mean.
	const spans = 100
	long := spans * max(f.axis.Span/f.step, 10)
	process := func(name string, length param.Value, scale float64) cov.Tree {
		length.Number *= f.step
		return cov.Tree{Name: name, On: f.on()}.Set("length", f.timed(length)).Set("scale", tuned(scale))
	}
	terms, lent := []cov.Tree{f.blocks[0].leaf.Set("scale", param.FixedAt(spread*f.blocks[0].scale))}, map[int]block{}
	if f.walk.present() {
		terms = append(terms, process("matern12", param.FixedAt(long), spread*f.size(f.walk)*math.Sqrt(long/2)))
	}
	if damping := f.damping.get(); f.slope.present() {
		terms = append(terms, process("damped", param.FixedAt(long), spread*f.size(f.slope)*math.Sqrt(long*damping)).Set("damping", f.timed(tuned(damping*f.step))))
	}
	for _, b := range f.blocks[1:] {
		if f.lent[b.name] != nil {
			lent[len(terms)] = b
		}
		scale := spread * f.size(b.size)
		switch b.role {
		case season:
			shape := func(count int, size float64) cov.Tree {
				return b.harmonics(f.rows, count, b.fall()).Set("scale", tuned(size*b.amplitudes(count)[0]))
			}
			terms = append(terms, shape(len(b.features), scale))
			if count := b.drifting(); count > 0 {
				fading := process("matern12", tuned(b.memory.get()*b.cycle.Period/f.step), 1).Set("scale", param.FixedAt(1))
				terms = append(terms, cov.Product(shape(count, spread*f.driftSize(b)), fading))
			}
		default:
			if scale > 0 {
				terms = append(terms, b.leaf.Set("scale", tuned(scale*b.scale)))
			}
		}
	}
	for _, v := range []fading{f.slow, f.brief} {
		if v.size.present() {
			terms = append(terms, process("matern12", tuned(v.memory.get()), spread*f.size(v.size)))
		}
	}
	return cov.Sum(terms...), f.weightMeans(cov.Sum(terms...), lent)
}

// weightMeans places what the siblings lent to some of a kernel's summands.
func (f *fit) weightMeans(kernel cov.Tree, lent map[int]block) []float64 {
	if len(lent) == 0 {
		return nil
	}
	k, _ := cov.Compile(kernel, f.Frame, 1) // each leaf has been compiled, or cannot fail
	features, _ := k.Start().FiniteFeatures()
	means := make([]float64, len(features.SD))
	for summand, b := range lent {
		within, own := features.Within([]int{summand}), f.lent[b.name]
		first := slices.Index(within, 1) + int(simd.Sum(within)) - len(own) // a line's constant comes before them
		for j, mean := range own {
			if means[first+j] = f.loading * mean; b.role == season {
				means[first+j] *= math.Pow(float64(j/2+1), b.fall())
			}
		}
	}
	return means
}

func tuned(v float64) param.Value { return param.Value{Kind: param.Start, Number: v} }

// standIns are for all the caller's rows. Of those too old to have been tuned on, it sets
// aside the ones that are obviously wild or that the transform cannot take.
func (f *fit) standIns(y []float64) (standIns []obs.StandIn, logRatio float64) {
	wild, aside := obs.NewWildness(y), make([]bool, len(y))
	if len(y) > len(f.y) {
		for _, i := range wild.Obvious(y) {
			aside[i] = true
		}
	}
	for t, i := range f.places {
		aside[i] = f.aside[t]
	}
	standIns, plain := make([]obs.StandIn, len(y)), f.censored == nil
	for i, v := range y {
		if standIns[i].Value = f.transform.Forward(v); aside[i] || math.IsNaN(0*standIns[i].Value) {
			standIns[i], plain = obs.Void(f.offset, f.spread), false
			logRatio += wild.LogDensity(v) + math.Log(2*math.Pi*standIns[i].Variance)/2 - f.transform.LogJacobian(y[i:i+1])
		}
	}
	if plain {
		return nil, 0
	}
	for _, t := range f.censored {
		standIns[f.places[t]] = obs.StandIn{Value: f.transformed(t, f.z[t]), Variance: f.spread * f.spread * max(0, f.extra[t]-f.knownVariance(t))}
	}
	return standIns, logRatio + f.logRatio - f.jacobian
}

// stopped is the model of a series that has ended: its last zeros, and nothing else. The longer
// they have gone on, the less weight is left for a return to the living model.
func (c *chooser) stopped(y []float64) Candidate {
	const faint, returning = 1e-3, 0.25
	size := faint * cmp.Or(simd.Sum(y)/float64(len(y)), 1)
	s := Candidate{
		Outline: "stopped", Weight: 1 - returning/float64(len(c.y)-c.stop), Converged: true,
		Kernel: cov.Leaf("constant").Set("scale", param.FixedAt(size)), Noise: size, Transform: obs.None,
		StandIns: slices.Repeat([]obs.StandIn{obs.Void(0, size/faint)}, len(y)),
	}
	for _, i := range c.places[c.stop:] {
		s.StandIns[i] = obs.StandIn{}
	}
	return s
}
