// Package inexact lets the library tell gaussian.New how accurate a covariance
// is, without making that a part of the public API.
package inexact

import "gonum.org/v1/gonum/mat"

// Covariance is a small difference of large matrices, such as a posterior
// covariance, whose rounding error is that of the prior.
type Covariance struct {
	mat.Symmetric
	// Error is the most by which an entry may be wrong.
	Error float64
}
