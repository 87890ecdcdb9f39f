// Package optim minimises a smooth function of a vector inside a box.
//
// The method is limited-memory BFGS with bounds, arranged for functions that
// cost far more than the optimiser's own arithmetic: it keeps a long memory,
// forms the quadratic model as a dense matrix, and minimises that model over
// the box exactly. Coordinates should be logarithms, or otherwise such that a
// change of 1 is large but not absurd.
//
// Only differences of the function's values are used, so adding a constant to
// it changes nothing but rounding.
package optim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Func returns the value to minimise at x and fills grad with its gradient.
// It must neither change nor keep x. A value or gradient that is not finite
// means that the function cannot be computed there, and the search steps back.
// An error ends the search.
type Func func(x, grad []float64) (float64, error)

// Settings limit a search. The zero value works.
type Settings struct {
	// MaxEvaluations is the most calls of the function; zero means 1,000.
	MaxEvaluations int
	// Tolerance is absolute, in the units of the function: the search stops
	// when the gain still to be expected is below it. Zero means 1e-4.
	Tolerance float64
	// Curvature, if set, returns a positive semi-definite estimate of the Hessian
	// at the point that the function last saw. The model then starts from it at
	// each step, and the latest secants only correct it.
	Curvature func() *mat.SymDense
	// Guess, if set, is a positive definite Hessian for the secants to start from,
	// such as the Model of a search on a similar function. It is not changed.
	Guess *mat.SymDense
	// TrustGuess takes the Guess's word for the directions that the search has not explored,
	// which it would otherwise probe before it stops.
	TrustGuess bool
	// Roughness, if set with Curvature, says that the gradient is an estimate, which may lead so far
	// short of the minimum. If the tolerance asks for more, the search calls Sharpen
	// once it comes near, and from then on the gradient must be as good as the tolerance.
	Roughness float64
	Sharpen   func()
}

// Result is the best point that a search saw. With a Curvature it may be one short step
// further, and the Value is then the model's.
type Result struct {
	X           []float64
	Value       float64
	Evaluations int
	// Converged reports that the gain still to be expected is below the
	// tolerance or lost in the function's rounding noise. It is false if the
	// evaluations ran out, or if the way down is barred by points where the
	// function cannot be computed.
	Converged bool
	// Model is the Hessian that the search last believed in.
	Model *mat.SymDense
}

// ErrBadStart reports that the function or its gradient is not finite at the start.
var ErrBadStart = errors.New("the objective is not finite at the starting point")

var errExhausted = errors.New("no evaluations left")

const (
	defaultEvaluations = 1000
	defaultTolerance   = 1e-4

	// The first step knows nothing of curvature, and a long one can leap from
	// the basin that the caller chose onto a plateau.
	firstStep = 0.5
	maxStep   = 2

	// Within sameCurvature of its point, an estimate of the Hessian is still as good
	// as a new one.
	sameCurvature = 0.2
	// A step that is cut to shortStep is clearly within that, so rounding cannot decide.
	shortStep = 0.9 * sameCurvature

	// flatCurvature is assumed of unexplored directions when judging convergence.
	flatCurvature = 0.01

	// A step is taken to leave at least this share of its gain to the next.
	bestContraction = 0.1

	// A rough gradient serves while a step promises so many times its Roughness.
	roughMargin = 10
)

// Minimize searches for a local minimum of f in the box lower ≤ x ≤ upper,
// from the point of the box nearest to start. Bounds may be infinite or equal,
// and a nil slice means no bound on that side. It never evaluates f outside
// the box, nor moves a coordinate by more than 2 in one step. An iteration
// usually takes one evaluation, and O(n³) arithmetic for n coordinates.
//
// If f returns an error, Minimize returns it with the best point so far.
func Minimize(f Func, start, lower, upper []float64, s Settings) (Result, error) {
	p, err := newProblem(f, start, lower, upper, s)
	if err != nil {
		return Result{}, err
	}
	here, err := p.evaluate(slices.Clone(start))
	if err != nil {
		return Result{}, err
	}
	if !here.finite() {
		return Result{Evaluations: p.evaluations}, ErrBadStart
	}
	converged, err := p.descend(here)
	if errors.Is(err, errExhausted) {
		err = nil
	}
	return Result{X: p.best.x, Value: p.best.value, Evaluations: p.evaluations, Converged: converged, Model: p.model}, err
}

// A point is one evaluation. Its value is +Inf where the function cannot be computed.
type point struct {
	x, grad []float64
	value   float64
}

func (p point) finite() bool { return !math.IsInf(p.value, 0) }

// A problem is the function with its box, its budget and the best point so far.
type problem struct {
	Settings
	f            Func
	lower, upper []float64
	evaluations  int
	best         point
	model        *mat.SymDense
	estimate     *mat.SymDense // the latest from Curvature
	estimatedAt  []float64
}

func newProblem(f Func, start, lower, upper []float64, s Settings) (*problem, error) {
	n := len(start)
	if lower == nil {
		lower = slices.Repeat([]float64{math.Inf(-1)}, n)
	}
	if upper == nil {
		upper = slices.Repeat([]float64{math.Inf(1)}, n)
	}
	if len(lower) != n || len(upper) != n {
		return nil, fmt.Errorf("optim: %d coordinates have %d lower and %d upper bounds", n, len(lower), len(upper))
	}
	for i, x := range start {
		if !(lower[i] <= upper[i]) {
			return nil, fmt.Errorf("optim: the bounds [%g, %g] of coordinate %d hold no number", lower[i], upper[i], i)
		}
		if !isFinite(clamp(x, lower[i], upper[i])) {
			return nil, fmt.Errorf("optim: coordinate %d starts at %g: %w", i, x, ErrBadStart)
		}
	}
	if s.MaxEvaluations < 0 || !(s.Tolerance >= 0) {
		return nil, fmt.Errorf("optim: the limit of %d evaluations and the tolerance %g must not be negative", s.MaxEvaluations, s.Tolerance)
	}
	s.MaxEvaluations, s.Tolerance = cmp.Or(s.MaxEvaluations, defaultEvaluations), cmp.Or(s.Tolerance, defaultTolerance)
	return &problem{Settings: s, f: f, lower: lower, upper: upper, best: point{value: math.Inf(1)}}, nil
}

// evaluate takes ownership of x and moves it into the box.
func (p *problem) evaluate(x []float64) (point, error) {
	if p.evaluations == p.MaxEvaluations {
		return point{}, errExhausted
	}
	p.evaluations++
	grad := make([]float64, len(x))
	value, err := p.f(p.confine(x), grad)
	if err != nil {
		return point{}, err
	}
	if !isFinite(value) || !isFinite(floats.Dot(grad, grad)) {
		value = math.Inf(1)
	}
	for i := range grad {
		if p.lower[i] == p.upper[i] {
			grad[i] = 0 // A fixed coordinate must not colour the curvature of the others.
		}
	}
	at := point{x: x, grad: grad, value: value}
	if value < p.best.value {
		p.best = at
	}
	return at, nil
}

// confine moves x into the box.
func (p *problem) confine(x []float64) []float64 {
	for i := range x {
		x[i] = clamp(x[i], p.lower[i], p.upper[i])
	}
	return x
}

// descend iterates from here and reports whether it converged.
func (p *problem) descend(here point) (bool, error) {
	if len(here.x) == 0 {
		return true, nil
	}
	var past history
	radius, lastGain, tooStiff := firstStep, 0.0, false
	for {
		lo, hi := p.room(here.x, radius)
		informed := p.Curvature != nil
		model := p.buildModel(past, here, radius)
		step, gain := minimizeQuadratic(model, here.grad, lo, hi)
		if p.tooRough() && gain < roughMargin*p.Roughness {
			var err error
			if here, err = p.sharpen(here, step); err != nil {
				return false, err
			}
			lastGain = gain
			continue
		}
		if informed && !p.tooRough() && p.finish(here, radius, gain, lastGain) {
			return true, nil
		}
		trusted := p.Guess != nil && p.TrustGuess
		if gain < p.Tolerance && trusted {
			return true, nil
		}
		if gain < p.Tolerance {
			// The model may only be too stiff in directions that it has not
			// explored, so ask again as if those were nearly flat.
			lo, hi = p.room(here.x, maxStep)
			flat := past.hessian(slices.Repeat([]float64{flatCurvature}, len(here.x)))
			bold, boldGain := minimizeQuadratic(flat, here.grad, lo, hi)
			if boldGain <= 0 || boldGain < p.Tolerance && lastGain < p.Tolerance && !tooStiff {
				return true, nil
			}
			if boldGain >= p.Tolerance && lastGain < p.Tolerance || gain <= 0 {
				step, model = bold, flat
			}
		}
		// So near the end, a step that fails shows only the noise in the gradient.
		nearlyDone, leastGain := (informed || trusted) && gain < 10*p.Tolerance, p.Tolerance/100
		if nearlyDone {
			leastGain = p.Tolerance
		}
		found, err := p.lineSearch(here, step, leastGain)
		if err == nil && found.fraction == 0 && p.tooRough() {
			if here, err = p.sharpen(here, make([]float64, len(step))); err == nil {
				continue // The gradient may have misled.
			}
		}
		if err != nil || found.fraction == 0 && nearlyDone {
			return err == nil, err
		}
		if found.fraction == 0 && (informed || p.Guess != nil) {
			p.Curvature, p.Guess = nil, nil // They may have misled; ask the secants alone.
			continue
		}
		if found.fraction == 0 {
			if len(past) == 0 || found.levelled && gain < p.Tolerance {
				return found.levelled, nil
			}
			past, radius = nil, firstStep // The model misled; try the gradient alone.
			continue
		}
		tooStiff = past.add(here, found.point, model)
		length := floats.Distance(here.x, found.x, math.Inf(1))
		switch {
		case found.fraction < 1:
			radius = max(2*length, radius/4)
		case informed && here.value-found.value < gain/2:
			// The estimate is too soft somewhere, and full steps would swing across that valley.
			radius = max(length/2, shortStep)
		default:
			radius = max(radius, 2*length)
		}
		radius = min(radius, maxStep)
		here, lastGain = found.point, here.value-found.value
	}
}

// finish ends a search that has a Curvature, and so no unexplored direction, if one short step
// should leave less than the tolerance. Such a search converges linearly, so the step will leave
// the share of its gain that the last one did, and an evaluation would only confirm that.
func (p *problem) finish(here point, radius, gain, lastGain float64) bool {
	contraction := max(bestContraction, gain/lastGain)
	if !(contraction < 0.5) {
		return gain < p.Tolerance
	}
	lo, hi := p.room(here.x, min(radius, sameCurvature))
	step, near := minimizeQuadratic(p.model, here.grad, lo, hi)
	if left := math.Abs(gain-near) + contraction*near; !(left < p.Tolerance) {
		return false
	}
	p.best = point{x: p.confine(floats.AddTo(step, step, here.x)), value: here.value - near}
	return true
}

func (p *problem) tooRough() bool { return p.Roughness > p.Tolerance }

// sharpen asks for a good gradient, and returns the point to go on from. The step is too
// doubtful for a line search, so it is taken unless it loses more than the roughness.
func (p *problem) sharpen(here point, step []float64) (point, error) {
	worst := here.value + p.Roughness
	p.Sharpen()
	p.Roughness = 0
	there, err := p.evaluate(floats.AddTo(step, step, here.x))
	if err != nil || there.value < worst {
		return there, err
	}
	return p.evaluate(here.x)
}

// buildModel makes the quadratic model from the best that is known.
func (p *problem) buildModel(past history, here point, radius float64) *mat.SymDense {
	switch {
	case p.Curvature != nil:
		if p.estimate == nil || floats.Distance(here.x, p.estimatedAt, math.Inf(1)) > sameCurvature {
			p.estimate, p.estimatedAt = p.Curvature(), here.x
		}
		p.model = past.correct(clone(p.estimate), here.grad)
	case p.Guess != nil:
		p.model = past.update(clone(p.Guess))
	default:
		p.model = past.hessian(past.diagonal(here.grad, radius))
	}
	return p.model
}

func clone(b *mat.SymDense) *mat.SymDense {
	c := mat.NewSymDense(b.SymmetricDim(), nil)
	c.CopySym(b)
	return c
}

// room returns the limits on a step from x that stays in the box and within the radius.
func (p *problem) room(x []float64, radius float64) (lo, hi []float64) {
	lo, hi = make([]float64, len(x)), make([]float64, len(x))
	for i := range x {
		lo[i], hi[i] = max(p.lower[i]-x[i], -radius), min(p.upper[i]-x[i], radius)
	}
	return lo, hi
}

func clamp(x, lo, hi float64) float64 { return max(lo, min(x, hi)) }

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
