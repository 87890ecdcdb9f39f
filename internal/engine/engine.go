// Package engine is the contract between the one driver and the many ways of
// doing inference. An engine turns a kernel and rows into an objective with its
// gradient, and into a posterior. No engine imports another.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Rows are training observations. Engines never change them.
type Rows struct {
	X frame.Points
	// Y is a measurement less the model's mean, a count, or a class's index.
	Y []float64
	// Noise is each row's known variance, or nil.
	Noise []float64
	// Classes is the number of classes, or 0 where Y is no class.
	Classes int
	// Size is each count's exposure or trials, or nil.
	Size []float64
}

// Site returns the likelihood of row i.
func (r Rows) Site(l obs.Site, i int) obs.Site {
	if r.Size == nil {
		return l
	}
	return obs.WithSize(l, r.Size[i]).(obs.Site)
}

// Pick copies the given rows.
func (r Rows) Pick(rows []int) Rows {
	return Rows{r.X.Pick(rows), frame.Pick(r.Y, rows), frame.Pick(r.Noise, rows), r.Classes, frame.Pick(r.Size, rows)}
}

// Functions returns the rows that each latent function sees: these, or with more than two
// classes, each class against the rest.
func (r Rows) Functions() []Rows {
	if r.Classes <= 2 {
		return []Rows{r}
	}
	each := make([]Rows, r.Classes)
	for c := range each {
		each[c] = Rows{X: r.X, Y: make([]float64, len(r.Y)), Classes: 2}
	}
	for i, y := range r.Y {
		each[int(y)].Y[i] = 1
	}
	return each
}

// Sample draws about count of the rows, or returns all if they are no more. Each
// class keeps its share, and none is left too rare to learn from.
func (r Rows) Sample(count int, seed uint64) Rows {
	if len(r.Y) <= count {
		return r
	}
	if r.Classes == 0 {
		return r.Pick(frame.Subset(len(r.Y), count, seed))
	}
	byClass := make([][]int, r.Classes)
	for i, y := range r.Y {
		byClass[int(y)] = append(byClass[int(y)], i)
	}
	var chosen []int
	for _, own := range byClass {
		share := max(count*len(own)/len(r.Y), count/(5*r.Classes), 1)
		chosen = append(chosen, frame.Pick(own, frame.Subset(len(own), share, seed))...)
	}
	slices.Sort(chosen)
	return r.Pick(chosen)
}

// Join copies r's rows followed by more's.
func (r Rows) Join(more Rows) Rows {
	all := Rows{X: r.X.Join(more.X), Y: slices.Concat(r.Y, more.Y), Classes: r.Classes, Size: slices.Concat(r.Size, more.Size)}
	if r.Noise != nil || more.Noise != nil {
		all.Noise = make([]float64, len(all.Y))
		copy(all.Noise, r.Noise)
		copy(all.Noise[len(r.Y):], more.Noise)
	}
	return all
}

// Hyper is one setting of the hyperparameters.
type Hyper struct {
	Kernel *cov.Function
	// Own are the values of the likelihood's parameters. Noise is the one that is the
	// standard deviation of additive noise, or else 0.
	Own   []float64
	Noise float64
	// Offset is the constant prior mean of the latent function under a likelihood
	// that is not additive, and so cannot have it subtracted from Y.
	Offset float64
	// Gradient is for an Estimator's informed objective.
	Gradient Gradient

	shared *shared
}

// Gradient says how an Estimator is to find one.
type Gradient int

const (
	// Computed is exact.
	Computed Gradient = iota
	// Calibrating is exact, and also finds the estimate's error.
	Calibrating
	// Estimated takes off the latest error that was found, if any. That leaves an
	// error in proportion to the distance from there.
	Estimated
)

// NewHyper takes the values of the likelihood's parameters from the likelihood.
func NewHyper(k *cov.Function, l obs.Likelihood, offset float64) Hyper {
	_, own := obs.Parameters(l)
	return Hyper{Kernel: k, Own: own, Noise: obs.Noise(l), Offset: offset}
}

// Site returns an engine's likelihood at these values.
func (h Hyper) Site(l obs.Site) obs.Site { return obs.With(l, h.Own).(obs.Site) }

// NoiseIndex is the place of log Noise in an Objective's gradient.
func (h Hyper) NoiseIndex() int { return len(h.Kernel.Theta) }

// Variance is row i's whole noise variance.
func (h Hyper) Variance(rows Rows, i int) float64 {
	if rows.Noise == nil {
		return h.Noise * h.Noise
	}
	return h.Noise*h.Noise + rows.Noise[i]
}

// Engine is a method of inference with its settings. It holds no data.
type Engine interface {
	// Objective returns the function to tune, with a workspace of its own.
	Objective(rows Rows) Objective
	// Condition computes the posterior.
	Condition(ctx context.Context, h Hyper, rows Rows) (Posterior, error)
	// Restore rebuilds, digit for digit, a posterior that gave the state. The
	// state comes from a file, and is checked.
	Restore(ctx context.Context, h Hyper, rows Rows, state State) (Posterior, error)
	// Memory estimates the bytes that one objective or posterior needs.
	Memory(k *cov.Function, rows Rows) int64
}

// Objective returns the log evidence, or what stands in for it. Unless grad is
// nil it is overwritten with the gradient: an entry for each of the kernel's
// slots, in the slot's coordinate, and one at NoiseIndex. The driver differentiates
// in any other parameter of the likelihood.
//
// It may keep buffers and warm starts between calls, so one goroutine uses it
// at a time. An error that wraps ErrNumerical rules out these values only.
type Objective func(ctx context.Context, h Hyper, grad []float64) (float64, error)

// OwnDifferentiator marks an engine of sites whose gradient has at NoiseIndex the slope
// in the log of the likelihood's first parameter, which saves the driver two evaluations.
type OwnDifferentiator interface {
	DifferentiatesOwn()
}

// Informed is an engine that can also estimate its objective's curvature, which
// saves the optimiser the evaluations that it would spend on learning it.
type Informed interface {
	// InformedObjective is Objective with its Information, which may be nil. The
	// objective may be wrong by the accuracy, if that makes it cheaper.
	InformedObjective(rows Rows, accuracy float64) (Objective, Information)
}

// Estimator is an Informed engine that can estimate its gradient for less than it costs.
// The objective's value stays exact.
type Estimator interface {
	// Roughness is how far short of the optimum the estimate is expected to lead at most, in
	// nats for each free parameter. It is 0 if on these rows an estimate would save nothing.
	Roughness(rows Rows) float64
}

// Information returns a positive semi-definite stand-in for minus the Hessian,
// at the point of its Objective's latest gradient and indexed like that.
type Information func(ctx context.Context) linalg.Matrix

// ErrNumerical marks hyperparameters at which double precision gives out.
var ErrNumerical = fault.Mark(fault.ErrNotConverged, errors.New("the covariance matrix is not positive definite"))

// Posterior is a conditioned model: immutable, and safe for concurrent use. It
// is also a Regressor, a Classifier or both, and may offer the other
// interfaces here.
type Posterior interface {
	Report() Report
	// State is what Restore needs beyond the hyperparameters and the rows.
	State() State
}

// Regressor has one latent function. A row's answer does not depend on the
// other rows asked about, and the memory used does not grow with their number.
type Regressor interface {
	// Latent fills in the function's posterior mean and variance at each point.
	Latent(ctx context.Context, x frame.Points, mean, variance []float64)
}

// Meaner gives the latent mean alone, where that is far cheaper than Latent.
type Meaner interface {
	Mean(ctx context.Context, x frame.Points, mean []float64)
}

// Summariser marks a posterior whose State is all that Restore needs, so that a
// model need not keep its rows.
type Summariser interface {
	Summarises()
}

// FactorKeeper can save a factor that Restore would otherwise compute again.
type FactorKeeper interface {
	StateWithFactor() State
}

// Classifier gives class probabilities, averaged over the posterior.
type Classifier interface {
	// Probabilities fills a row of dst per point and a column per class.
	Probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix)
}

// Joint gives the latent function's covariance between points.
type Joint interface {
	// Joint fills mean, and the lower triangle of covariance.
	Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix)
}

// Differentiator gives the latent function's derivative in closed form.
type Differentiator interface {
	// Derivative is Joint for two variables: the function at the one point x, and its
	// derivative there in input d.
	Derivative(ctx context.Context, x frame.Points, d int, mean []float64, covariance linalg.Matrix)
}

// Additive gives the posterior of a part of a sum of kernels.
type Additive interface {
	// Part is Latent for the sum of the chosen cov.Kernel.Summands.
	Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64)
}

// Splitter gives the means of all the parts, where that is far cheaper than Part.
type Splitter interface {
	// PartMeans fills a row of means for each of the cov.Kernel.Summands, and a
	// column for each point.
	PartMeans(ctx context.Context, x frame.Points, means linalg.Matrix)
}

// LeaveOneOut predicts each training row from the others, in closed form.
type LeaveOneOut interface {
	// LeaveOneOut fills in the mean and variance of each row's Y.
	LeaveOneOut(ctx context.Context, mean, variance []float64)
}

// Updater adds rows more cheaply than conditioning anew.
type Updater interface {
	// Update returns the posterior given further rows too.
	Update(ctx context.Context, more Rows) (Posterior, error)
}

// Retargeter conditions on other targets at the same rows, reusing the work
// that does not depend on them.
type Retargeter interface {
	Retarget(y []float64) Posterior
}

// Estimate is a point estimate. It has no evidence, and takes from its kernel only
// the features.
type Estimate interface {
	// Noise was given or estimated, and stands in place of Hyper.Noise.
	Noise() float64
	// Freedom is n − p if Noise is the textbook estimate of least squares, and else 0.
	Freedom() float64
	// Lambda weighs the penalty. It was given or chosen, and is 0 if there is none.
	Lambda() float64
}

// The kinds of evidence.
const (
	Exact       = "exact"
	Approximate = "approximate"
	LowerBound  = "lower_bound"
	NoEvidence  = "none"
)

// Report is what a posterior has to say about itself.
type Report struct {
	LogEvidence float64
	Kind        string
	// Jitter is the share of its own size that was added to each diagonal entry
	// of a matrix to make it factorable.
	Jitter float64
	// Kernelless is set if the kernel is no part of the model.
	Kernelless bool
	// Unsettled is set if the engine's own iteration stopped short, with a warning.
	Unsettled bool
	// Warnings are in plain words, for the user.
	Warnings []string
}

// State is a posterior's saved numbers, by name.
type State map[string][]float64

// Take returns the named numbers, of which there must be size.
func (s State) Take(name string, size int) ([]float64, error) {
	if len(s[name]) != size {
		return nil, fmt.Errorf("%s has %d numbers where %d belong", name, len(s[name]), size)
	}
	return s[name], nil
}

// Record is a Posterior for others to embed, where its answers are known at once.
type Record struct {
	Reported Report
	Saved    State
}

// Report implements Posterior.
func (r Record) Report() Report { return r.Reported }

// State implements Posterior.
func (r Record) State() State { return r.Saved }
