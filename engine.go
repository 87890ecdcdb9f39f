package ockham

import "github.com/ockham-gp/ockham/internal/model/catalog"

// Engine is a method of inference, with any settings, as the command line
// writes it. The summary always names the one that was used.
type Engine string

// The engines that need no more than a kernel and Gaussian noise.
const (
	EngineAuto  Engine = "auto"  // the default: exact where that is affordable
	EngineExact Engine = "exact" // dense: O(n³) time and O(n²) memory
)

// EngineWeights is exact inference in weight space, for a basis or a sum of basis,
// constant and linear kernels. With p weights it takes O(np²) time and O(p²)
// memory, and EngineAuto chooses it where that is cheaper.
const EngineWeights Engine = "weights"

// EngineLeastSquares makes the point estimates of the priors basis.Flat, Ridge,
// Lasso and Lq, which choose it themselves. It has no evidence.
const EngineLeastSquares Engine = "least-squares"

// The engines whose time is linear in the rows.
const (
	// EngineStateSpace is exact on one input, for any sums and products of Matérn,
	// periodic, constant, linear, polynomial, white and change-point kernels.
	EngineStateSpace Engine = "statespace"
	// EngineSparse is Sparse(512).
	EngineSparse Engine = "sparse"
	// EngineVecchia is Vecchia(30).
	EngineVecchia Engine = "vecchia"
)

// Sparse is the variational approximation on so many inducing points. It suits
// smooth functions, at O(inducing²) time a row and no memory for the rows.
func Sparse(inducing int) Engine {
	return Engine(catalog.Sparse.With("inducing", inducing))
}

// Vecchia conditions each row on so many of its nearest neighbours, and a
// prediction on up to five times as many. It suits rough and spatial data, at
// O(neighbors³) time a row.
func Vecchia(neighbors int) Engine {
	return Engine(catalog.Vecchia.With("neighbors", neighbors))
}

// The engines for classes and counts. The sparse engine serves them too.
const (
	// EngineLaplace is the Gaussian at the posterior's mode. On a basis it works
	// with the weights, in time linear in the rows.
	EngineLaplace Engine = "laplace"
	// EngineEP is expectation propagation, which is slower than EngineLaplace and
	// much more accurate where classes are well separated.
	EngineEP Engine = "ep"
	// EngineOneVsRest normalises a two-class model of each class. They are fitted
	// by EngineEP, or as in "one-vs-rest(over=laplace)".
	EngineOneVsRest Engine = "one-vs-rest"
	// EngineCalibrated is EngineOneVsRest with a correction fitted to its
	// leave-one-out predictions. It is the default classifier.
	EngineCalibrated Engine = "calibrated"
	// EngineGenerative is a Gaussian density of the inputs in each class, each with
	// its own covariance, or as in "generative(covariance=shared)".
	EngineGenerative Engine = "generative"
)
