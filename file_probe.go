package ockham

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// probe stands in for the user's own functions, which a file cannot hold. It adds
// up the covariances of a few rows with all the rows, so that near pairs count
// whatever the length scale. Sizes are the sums of their magnitudes.
func (m *member) probe(x frame.Points) (sums, sizes []float64) {
	const probed = 8
	line := make([]float64, x.Len())
	for _, i := range frame.Spaced(x.Len(), probed) {
		m.hyper.Kernel.Line(line, x.Slice(i, i+1), x)
		sums, sizes = append(sums, floats.Sum(line)), append(sizes, floats.Norm(line, 1))
	}
	return sums, sizes
}

var errOtherDefinition = errors.New("a kernel or basis of your own gives other values than when the model was saved; pass its original definition in LoadOptions, or fit the model again")

func (m *member) checkProbe(x frame.Points, saved []float64) error {
	const rounding = 1e-9 // far above what another processor changes
	sums, sizes := m.probe(x)
	tolerance := rounding * slices.Max(sizes)
	if !slices.EqualFunc(sums, saved, func(a, b float64) bool { return math.Abs(a-b) <= tolerance && finite(a) }) {
		return errOtherDefinition
	}
	return nil
}
