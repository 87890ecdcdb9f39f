package design

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Linear is the function Offset + φ(x)·w with w ~ N(Mean, Root·Rootᵀ). It is an
// engine.Regressor, Joint, Additive and Summariser. A point costs O(p²).
type Linear struct {
	Features *cov.Features
	Mean     []float64
	Root     linalg.Matrix
	Offset   float64
}

// Weights returns the distribution of w, which the caller must not change.
func (l *Linear) Weights() (mean []float64, root linalg.Matrix) { return l.Mean, l.Root }

// Latent implements engine.Regressor: Bishop's equations 3.58 and 3.59.
func (l *Linear) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		v, release := engine.Scratch(to-from, l.Root.Cols)
		defer release()
		l.project(ctx, x.Slice(from, to), mean[from:to], v)
		for i := range v.Rows {
			variance[from+i] = simd.Dot(v.Row(i), v.Row(i))
		}
	})
}

// Summarises implements engine.Summariser.
func (*Linear) Summarises() {}

// Part implements engine.Additive.
func (l *Linear) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	part, mask := Linear{l.Features, make([]float64, len(l.Mean)), l.Root.Clone(), 0}, l.Features.Within(summands)
	simd.Mul(part.Mean, l.Mean, mask)
	part.Root.ScaleRows(mask)
	part.Latent(ctx, x, mean, variance)
}

// Joint implements engine.Joint.
func (l *Linear) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	v, release := engine.Scratch(x.Len(), l.Root.Cols)
	defer release()
	l.project(ctx, x, mean, v)
	linalg.SymmetricProduct(ctx, covariance, 1, v, linalg.Plain, 0)
}

// project fills in the means, and v with a row φᵀ·Root for each point.
func (l *Linear) project(ctx context.Context, x frame.Points, mean []float64, v linalg.Matrix) {
	phi, release := Evaluate(l.Features, x)
	defer release()
	clear(mean)
	for j, w := range l.Mean {
		simd.Axpy(mean, w, phi.Row(j))
	}
	simd.Affine(mean, mean, l.Offset, 1)
	linalg.Product(ctx, v, 1, phi, linalg.Transposed, l.Root, linalg.Plain, 0)
}

// Evaluate lends φ at some points, a row for each feature.
func Evaluate(features *cov.Features, x frame.Points) (phi linalg.Matrix, release func()) {
	phi, release = engine.Scratch(len(features.SD), x.Len())
	features.Fill(phi.Lines(), x)
	return phi, release
}

// Levels lists the features of the levels of a category, given its Unseen one.
func Levels(described []feature.Feature, unseen int) []int {
	var levels []int
	for j := unseen - 1; j >= 0 && described[j].Kind == feature.Level; j-- {
		levels = append(levels, j)
	}
	slices.Reverse(levels)
	return levels
}
