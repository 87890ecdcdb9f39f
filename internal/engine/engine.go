// Package engine is the contract between the one driver and the many ways of
// doing inference. An engine turns a kernel and rows into an objective with its
// gradient, and into a posterior. No engine imports another.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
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
}

// Pick copies the given rows.
func (r Rows) Pick(rows []int) Rows {
	return Rows{r.X.Pick(rows), frame.Pick(r.Y, rows), frame.Pick(r.Noise, rows), r.Classes}
}

// Join copies r's rows followed by more's.
func (r Rows) Join(more Rows) Rows {
	all := Rows{X: r.X.Join(more.X), Y: slices.Concat(r.Y, more.Y), Classes: r.Classes}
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
	// Noise is the standard deviation of a Gaussian likelihood.
	Noise float64
	// Offset is the constant prior mean of the latent function under any other
	// likelihood, which cannot have it subtracted from Y.
	Offset float64
}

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
// slots, in the slot's coordinate, and a last one for log Noise.
//
// It may keep buffers and warm starts between calls, so one goroutine uses it
// at a time. An error that wraps ErrNumerical rules out these values only.
type Objective func(ctx context.Context, h Hyper, grad []float64) (float64, error)

// Informed is an engine that can also estimate its objective's curvature, which
// saves the optimiser the evaluations that it would spend on learning it.
type Informed interface {
	// InformedObjective is Objective with its Information, which may be nil. The
	// objective may be wrong by the accuracy, if that makes it cheaper.
	InformedObjective(rows Rows, accuracy float64) (Objective, Information)
}

// Information returns a positive semi-definite stand-in for minus the Hessian,
// at the point of its Objective's latest gradient and indexed like that.
type Information func(ctx context.Context) linalg.Matrix

// ErrNumerical marks hyperparameters at which double precision gives out.
var ErrNumerical = errors.New("the covariance matrix is not positive definite")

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

// Additive gives the posterior of a part of a sum of kernels.
type Additive interface {
	// Part is Latent for the sum of the chosen cov.Kernel.Summands.
	Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64)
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

// NoiseEstimator is a posterior with a noise of its own, in place of Hyper.Noise.
type NoiseEstimator interface {
	Noise() float64
}

// The kinds of evidence.
const (
	Exact       = "exact"
	Approximate = "approximate"
	LowerBound  = "lower_bound"
)

// Report is what a posterior has to say about itself.
type Report struct {
	LogEvidence float64
	Kind        string
	// Jitter is the share of its own size that was added to each diagonal entry
	// of a matrix to make it factorable.
	Jitter float64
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
