package linear

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Weights is the posterior of a model's weights, in the basis as written.
type Weights struct {
	Names []string
	Mean  []float64
	// Relevance is 1 − posterior variance/prior variance, before any mapping to
	// the basis as written. It is nil unless each weight has a prior of its own.
	Relevance []float64
	// The covariance is root·rootᵀ − explained·explainedᵀ.
	root, explained linalg.Matrix
}

// weighted is a posterior in weight space.
type weighted interface {
	Weights() (mean []float64, root linalg.Matrix)
}

// dual is a posterior in function space.
type dual interface{ AsDual() *engine.Dual }

// WeightsOf returns the weights of the kernel's summands that have some, or nil if
// none is a basis or the posterior cannot tell. Level is a constant that the model
// adds to the function, and goes to the constant's weight.
func WeightsOf(ctx context.Context, k *cov.Function, posterior engine.Posterior, level float64) *Weights {
	basis := slices.IndexFunc(k.Kernel.Summands(), func(t *cov.Term) bool { return t.Name == cov.BasisName })
	if basis < 0 {
		return nil
	}
	features, _ := k.FiniteFeatures()
	var mean []float64
	var root, explained linalg.Matrix
	switch p := posterior.(type) {
	case weighted:
		mean, root = p.Weights()
		explained = linalg.New(root.Rows, 0)
	case dual:
		mean, root, explained = fromDual(ctx, features, p.AsDual())
	default:
		return nil
	}
	w := &Weights{}
	w.Names, w.Mean = Written(features, mean, level)
	_, w.root = features.Written(root)
	_, w.explained = features.Written(explained)
	if scales := k.Kernel.Summands()[basis].Slots["scale"]; scales[0] != scales[len(scales)-1] {
		w.Relevance = make([]float64, len(w.Names))
		unwritten := Weights{Mean: mean, root: root, explained: explained}
		sd := unwritten.SD()
		for j, d := range features.Describe() {
			if i := slices.Index(w.Names, d.Name); i >= 0 && features.SD[j] > 0 {
				left := sd[j] / features.SD[j]
				w.Relevance[i] = max(w.Relevance[i], 1-left*left)
			}
		}
	}
	return w
}

// Mix returns weights with the mean and covariance of a mixture.
func Mix(parts []*Weights, shares []float64) *Weights {
	if len(parts) == 1 {
		return parts[0]
	}
	first, p := parts[0], len(parts[0].Mean)
	width, explained := first.root.Cols+1, first.explained.Cols
	mixed := &Weights{
		Names: first.Names, Mean: make([]float64, p), Relevance: slices.Clone(first.Relevance),
		root: linalg.New(p, len(parts)*width), explained: linalg.New(p, len(parts)*explained),
	}
	clear(mixed.Relevance)
	for k, part := range parts {
		simd.Axpy(mixed.Mean, shares[k], part.Mean)
		simd.Axpy(mixed.Relevance, shares[k], part.Relevance)
	}
	for k, part := range parts {
		for j, mean := range part.Mean {
			own := append(slices.Clone(part.root.Row(j)), mean-mixed.Mean[j])
			simd.Axpy(mixed.root.Row(j)[k*width:][:width], math.Sqrt(shares[k]), own)
			simd.Axpy(mixed.explained.Row(j)[k*explained:][:explained], math.Sqrt(shares[k]), part.explained.Row(j))
		}
	}
	return mixed
}

// Written maps one value of the weights to the basis as written.
func Written(features *cov.Features, weights []float64, level float64) (names []string, written []float64) {
	names, column := features.Written(linalg.Matrix{Rows: len(weights), Cols: 1, Stride: 1, Data: weights})
	for j, name := range names {
		if name == feature.OneName {
			column.Data[j] += level
		}
	}
	return names, column.Data
}

// fromDual predicts each weight as the posterior predicts a point: its covariance
// with the function at x is SD²·φ(x). It costs O(pn²).
func fromDual(ctx context.Context, features *cov.Features, d *engine.Dual) (mean []float64, root, explained linalg.Matrix) {
	p := len(features.SD)
	mean, root, explained = make([]float64, p), linalg.New(p, p), linalg.New(p, d.X.Len())
	features.Fill(design.Columns(explained), d.X)
	for j, sd := range features.SD {
		k := explained.Row(j)
		simd.Affine(k, k, 0, sd*sd)
		mean[j] = simd.Dot(k, d.Alpha)
		if root.Set(j, j, sd); d.Scale != nil {
			simd.Mul(k, k, d.Scale)
		}
	}
	linalg.SolveRows(ctx, d.Factor, linalg.Plain, explained)
	return mean, root, explained
}

// SD returns each weight's standard deviation.
func (w *Weights) SD() []float64 {
	sd := make([]float64, len(w.Mean))
	for j := range sd {
		if whole := floats.Norm(w.root.Row(j), 2); whole > 0 {
			share := floats.Norm(w.explained.Row(j), 2) / whole
			sd[j] = whole * math.Sqrt(max(0, 1-share*share))
		}
	}
	return sd
}

// Covariance returns the weights' covariance, and the rounding error that its
// entries may have.
func (w *Weights) Covariance(ctx context.Context) (covariance *mat.SymDense, rounding float64) {
	c := linalg.New(len(w.Mean), len(w.Mean))
	linalg.SymmetricProduct(ctx, c, 1, w.root, linalg.Plain, 0)
	if w.explained.Cols > 0 {
		rounding = 1e-10 * floats.Max(c.Data)
		linalg.SymmetricProduct(ctx, c, -1, w.explained, linalg.Plain, 1)
	}
	c.Mirror()
	return mat.NewSymDense(c.Rows, c.Data), rounding
}
