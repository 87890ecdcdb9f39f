package inducing

import (
	"cmp"
	"context"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Basis is inducing points with their covariance K = LLᵀ. A point x has the
// features φ = L⁻¹k(points, x), whose weights have the prior N(0, I).
type Basis struct {
	Points        frame.Points
	Factor        linalg.Matrix // L
	kernel        *cov.Function
	jitter, least float64
}

// NewBasis factors the covariance, in O(m³). It always has the least jitter: points
// chosen for short lengths are redundant at long ones, and a jitter that came and
// went would put steps in the bound.
func NewBasis(ctx context.Context, k *cov.Function, points frame.Points, least float64) (b *Basis, err error) {
	b = &Basis{Points: points, Factor: linalg.New(points.Len(), points.Len()), kernel: k, least: least}
	b.jitter, err = engine.Factor(ctx, b.Factor, least, func() {
		k.Gram(ctx, b.Factor, points)
		for i := range b.Factor.Rows { // where the function is zero, any variance will do
			b.Factor.Set(i, i, cmp.Or(b.Factor.At(i, i), 1))
		}
	})
	return b, err
}

// Jitter is the jitter to report: 0 unless the least was too little.
func (b *Basis) Jitter() float64 {
	if b.jitter > b.least {
		return b.jitter
	}
	return 0
}

// Project fills in a row φ for each point under k, which may be a part of the kernel.
// Unless unseen is nil it gets the variances that they leave, k(x, x) − φ·φ.
func (b *Basis) Project(ctx context.Context, k *cov.Function, x frame.Points, phi linalg.Matrix, unseen []float64) {
	k.Cross(ctx, phi, x, b.Points)
	linalg.SolveRows(ctx, b.Factor, linalg.Plain, phi)
	k.Diagonal(unseen, x)
	for i := range unseen {
		unseen[i] = max(0, unseen[i]-simd.Dot(phi.Row(i), phi.Row(i)))
	}
}

// Contract adds Σ (L⁻ᵀWL⁻¹)∘∂K to grad. It spoils the symmetric w, which is in full.
func (b *Basis) Contract(ctx context.Context, grad []float64, w linalg.Matrix) {
	linalg.SolveRows(ctx, b.Factor, linalg.Transposed, w)
	w = w.Transpose()
	linalg.SolveRows(ctx, b.Factor, linalg.Transposed, w)
	for i := range w.Rows {
		w.Row(i)[i] *= 1 + b.jitter
	}
	b.kernel.ContractGram(ctx, grad, b.Points, cov.MatrixWeights(w))
}

// Posterior is a function whose features have the weights N(Mean, (Root·Rootᵀ)⁻¹).
// It is an engine.Regressor, Joint, Differentiator, Additive and Summariser.
type Posterior struct {
	*Basis
	Kernel *cov.Function
	Offset float64
	Mean   []float64
	Root   linalg.Matrix
}

// Summarises implements engine.Summariser.
func (*Posterior) Summarises() {}

// Moments fills in the mean of each φ·weights and, unless seen is nil, its variance.
// It leaves in phi a square root of their covariance.
func (p *Posterior) Moments(ctx context.Context, phi linalg.Matrix, mean, seen []float64) {
	linalg.MulVec(mean, phi, linalg.Plain, p.Mean)
	linalg.SolveRows(ctx, p.Root, linalg.Plain, phi)
	for i := range seen {
		seen[i] = simd.Dot(phi.Row(i), phi.Row(i))
	}
}

// Marginals visits each point with its mean, less Offset, and the two parts of its variance.
func (p *Posterior) Marginals(ctx context.Context, k *cov.Function, x frame.Points, visit func(i int, mean, seen, unseen float64)) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		phi, release := engine.Scratch(to-from, len(p.Mean))
		defer release()
		mean, seen, unseen := make([]float64, to-from), make([]float64, to-from), make([]float64, to-from)
		p.Project(ctx, k, x.Slice(from, to), phi, unseen)
		p.Moments(ctx, phi, mean, seen)
		for i := range mean {
			visit(from+i, mean[i], seen[i], unseen[i])
		}
	})
}

// Latent implements engine.Regressor.
func (p *Posterior) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	p.Marginals(ctx, p.Kernel, x, func(i int, m, seen, unseen float64) { mean[i], variance[i] = p.Offset+m, seen+unseen })
}

// Part implements engine.Additive.
func (p *Posterior) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	p.Marginals(ctx, p.Kernel.Part(summands), x, func(i int, m, seen, unseen float64) { mean[i], variance[i] = m, seen+unseen })
}

// Joint implements engine.Joint.
func (p *Posterior) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	phi, release := engine.Scratch(x.Len(), len(p.Mean))
	defer release()
	p.Kernel.Cross(ctx, phi, x, p.Points)
	p.Kernel.Gram(ctx, covariance, x)
	p.condition(ctx, phi, mean, covariance)
	simd.Affine(mean, mean, p.Offset, 1)
}

// Derivative implements engine.Differentiator.
func (p *Posterior) Derivative(ctx context.Context, x frame.Points, d int, mean []float64, covariance linalg.Matrix) {
	phi, release := engine.Scratch(2, len(p.Mean))
	defer release()
	p.Kernel.Derivative(phi, covariance, x, p.Points, d)
	p.condition(ctx, phi, mean, covariance)
	mean[0] += p.Offset
}

// condition turns a prior covariance into the posterior's, for variables that have the
// covariances k with the points. It spoils k.
func (p *Posterior) condition(ctx context.Context, k linalg.Matrix, mean []float64, covariance linalg.Matrix) {
	linalg.SolveRows(ctx, p.Factor, linalg.Plain, k)
	linalg.SymmetricProduct(ctx, covariance, -1, k, linalg.Plain, 1)
	p.Moments(ctx, k, mean, nil)
	linalg.SymmetricProduct(ctx, covariance, 1, k, linalg.Plain, 1)
}
