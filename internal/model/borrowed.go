package model

import (
	"context"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// withBorrowed is a member's posterior with its WeightMeans put back, each in its own summand.
// Only a series has those, and its engine has all of these methods.
type withBorrowed struct{ m *Member }

// Part implements engine.Additive.
func (w withBorrowed) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	w.m.Posterior.(engine.Additive).Part(ctx, summands, x, mean, variance)
	w.m.addBorrowed(mean, 1, x, summands)
}

// Joint implements engine.Joint.
func (w withBorrowed) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	w.m.Posterior.(engine.Joint).Joint(ctx, x, mean, covariance)
	w.m.addBorrowed(mean, 1, x, nil)
}

// PartMeans implements engine.Splitter.
func (w withBorrowed) PartMeans(ctx context.Context, x frame.Points, means linalg.Matrix) {
	w.m.Posterior.(engine.Splitter).PartMeans(ctx, x, means)
	for summand, mean := range means.Lines() {
		w.m.addBorrowed(mean, 1, x, []int{summand})
	}
}
