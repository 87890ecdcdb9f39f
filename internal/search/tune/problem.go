// Package tune is the one driver of every engine. It owns the hyperparameter
// vector θ, its priors and restarts, and both maximising and sampling.
package tune

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Problem is a model with its data. θ is the kernel's slots and then the
// likelihood's own, of which there may be any number.
type Problem struct {
	Engine     engine.Engine
	Kernel     *cov.Kernel
	Likelihood obs.Likelihood
	Own        []param.Slot
	Offset     float64 // see engine.Hyper
	Rows       engine.Rows
	// Weak adds our weak priors wherever the user wrote none.
	Weak bool
	// Coupled asks for the engine's curvature however many slots are free, since secants would be slow to learn it.
	Coupled bool
	// Progress, if set, is called after each evaluation, from any goroutine.
	Progress func()
}

// Slots describes θ.
func (p Problem) Slots() []param.Slot {
	return slices.Concat(p.Kernel.Slots, p.Own)
}

// Hyper gives θ to an engine.
func (p Problem) Hyper(theta []float64) engine.Hyper {
	return engine.NewHyper(p.Kernel.At(theta), p.LikelihoodAt(theta), p.Offset)
}

// Evaluate returns the engine's objective at θ.
func (p Problem) Evaluate(ctx context.Context, theta []float64) (float64, error) {
	return p.Engine.Objective(p.Rows)(ctx, p.Hyper(theta), nil)
}

// LikelihoodAt returns the likelihood at θ.
func (p Problem) LikelihoodAt(theta []float64) obs.Likelihood {
	return obs.With(p.Likelihood, theta[len(p.Kernel.Slots):])
}

// Noise returns the slot of additive noise, to read or to change, or nil.
func (p Problem) Noise() *param.Slot {
	if i := slices.IndexFunc(p.Own, param.Slot.IsNoise); i >= 0 {
		return &p.Own[i]
	}
	return nil
}

// space maps θ to and from the positions of its free slots.
type space struct {
	slots []param.Slot
	free  []int
	// place is where each free slot is in an engine's gradient, or -1 if nowhere.
	place        []int
	lower, upper []float64
}

func (p Problem) space() space {
	s := space{slots: p.Slots()}
	_, differentiates := p.Engine.(engine.OwnDifferentiator)
	for i, slot := range s.slots {
		if !slot.Fixed {
			place := min(i, len(p.Kernel.Slots))
			known := slot.IsNoise() || differentiates && i == len(p.Kernel.Slots) && slot.Role != param.Location
			if i >= len(p.Kernel.Slots) && !known {
				place = -1
			}
			s.free, s.place = append(s.free, i), append(s.place, place)
			s.lower, s.upper = append(s.lower, slot.Position(slot.Lower)), append(s.upper, slot.Position(slot.Upper))
		}
	}
	return s
}

func (s space) theta(position []float64) []float64 {
	theta := param.Starts(s.slots)
	for j, i := range s.free {
		theta[i] = s.slots[i].At(position[j])
	}
	return theta
}

// position clamps θ to the bounds.
func (s space) position(theta []float64) []float64 {
	position := make([]float64, len(s.free))
	for j, i := range s.free {
		position[j] = min(max(s.slots[i].Position(theta[i]), s.lower[j]), s.upper[j])
	}
	return position
}

// logPrior returns the log prior at θ, and adds its gradient to grad if given.
func (p Problem) logPrior(s space, theta, grad []float64) float64 {
	var sum float64
	for _, i := range s.free {
		slot := s.slots[i]
		density, slope := slot.Belief(p.Weak).LogDensity(theta[i], slot.Role == param.Location)
		sum += density
		if grad != nil {
			grad[i] += slope
		}
	}
	return sum
}

// density is objective + log prior as a function of position, with its gradient
// unless grad is nil. It is −Inf where the arithmetic gives out.
type density func(position, grad []float64) (float64, error)

// logPosterior is a density with, if the engine offers it, its curvature at the
// latest gradient.
type logPosterior struct {
	density
	curvature func() *mat.SymDense
	// The gradient is an estimate of this roughness, if any, until sharpen is called.
	roughness float64
	sharpen   func()
}

func (p Problem) logPosterior(ctx context.Context, s space, tolerance float64) logPosterior {
	informed, ok := p.Engine.(engine.Informed)
	const mostParameters = 64 // with more, it costs as many evaluations as it saves
	if !ok || len(s.free) > mostParameters && !p.Coupled || slices.Contains(s.place, -1) {
		return logPosterior{density: p.density(ctx, s, p.Engine.Objective(p.Rows))}
	}
	objective, information := informed.InformedObjective(p.Rows, tolerance)
	l := logPosterior{density: p.density(ctx, s, objective)}
	if estimator, ok := p.Engine.(engine.Estimator); ok && estimator.Roughness(p.Rows) > 0 {
		l = p.estimating(ctx, s, objective, estimator.Roughness(p.Rows)*float64(len(s.free)), tolerance)
	}
	if information != nil {
		l.curvature = func() *mat.SymDense { return p.curvature(s, information(ctx)) }
	}
	return l
}

// estimating asks for estimated gradients. Once sharpened, it calibrates them wherever it has
// moved so far from the last calibration that they would miss the tolerance.
func (p Problem) estimating(ctx context.Context, s space, objective engine.Objective, roughness, tolerance float64) logPosterior {
	var sharp bool
	var calibrated []float64
	var how engine.Gradient
	// The error changes as a variance does, at twice the rate of a position, and its cost is its square.
	reach := math.Sqrt(tolerance/roughness) / 2
	f := p.density(ctx, s, func(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
		h.Gradient = how
		return objective(ctx, h, grad)
	})
	return logPosterior{roughness: roughness, sharpen: func() { sharp = true }, density: func(position, grad []float64) (float64, error) {
		if how = engine.Estimated; sharp && (calibrated == nil || floats.Distance(position, calibrated, math.Inf(1)) > reach) {
			how = engine.Calibrating
		}
		value, err := f(position, grad)
		if how == engine.Calibrating && grad != nil && !math.IsInf(value, 0) {
			calibrated = slices.Clone(position)
		}
		return value, err
	}}
}

// curvature carries an engine's information over to positions, with the priors'.
func (p Problem) curvature(s space, information linalg.Matrix) *mat.SymDense {
	c := mat.NewSymDense(len(s.free), nil)
	for j, i := range s.free {
		slot := s.slots[i]
		for k, other := range s.free[:j] {
			c.SetSym(k, j, information.At(s.place[j], s.place[k])*slot.Stride()*s.slots[other].Stride())
		}
		c.SetSym(j, j, (information.At(s.place[j], s.place[j])+slot.Belief(p.Weak).Curvature(slot.Role == param.Location))*slot.Stride()*slot.Stride())
	}
	return c
}

func (p Problem) density(ctx context.Context, s space, objective engine.Objective) density {
	return func(position, grad []float64) (float64, error) {
		theta := s.theta(position)
		value, full, err := p.evaluate(ctx, s, objective, theta, grad != nil)
		if p.Progress != nil {
			p.Progress()
		}
		switch {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case errors.Is(err, engine.ErrNumerical), err == nil && math.IsNaN(value):
			return math.Inf(-1), nil
		case err != nil:
			return 0, err
		}
		value += p.logPrior(s, theta, full)
		for j := range grad {
			grad[j] = full[s.free[j]] * s.slots[s.free[j]].Stride()
		}
		return value, nil
	}
}

// evaluate returns the objective and, if asked, its gradient in the free slots of θ.
// What the engine cannot differentiate takes central differences, each of which
// starts warm from the evaluation before.
func (p Problem) evaluate(ctx context.Context, s space, objective engine.Objective, theta []float64, differentiate bool) (value float64, grad []float64, err error) {
	const step = 0.01 // large beside the error of an engine that iterates
	h := p.Hyper(theta)
	if !differentiate {
		value, err = objective(ctx, h, nil)
		return value, nil, err
	}
	grad, known := make([]float64, len(theta)), make([]float64, h.NoiseIndex()+1)
	value, err = objective(ctx, h, known)
	for j, i := range s.free {
		if s.place[j] >= 0 {
			grad[i] = known[s.place[j]]
			continue
		}
		slot, moved := s.slots[i], slices.Clone(theta)
		for _, side := range []float64{step, -step} {
			moved[i] = slot.At(slot.Position(theta[i]) + side)
			there, failure := objective(ctx, p.Hyper(moved), nil)
			grad[i], err = grad[i]+there/(2*side*slot.Stride()), cmp.Or(err, failure)
		}
	}
	return value, grad, err
}
