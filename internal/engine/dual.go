package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Dual is the form that every dense Gaussian posterior takes. With k the
// covariances between a point and X,
//
//	mean = Offset + k·Alpha,  variance = k(x, x) − ‖Factor⁻¹ (Scale∘k)‖².
//
// It is a Regressor, Meaner, Joint, Differentiator and Additive. A point costs O(n²).
type Dual struct {
	Kernel *cov.Function
	X      frame.Points
	Offset float64
	Alpha  []float64
	Scale  []float64 // nil stands for ones
	// Factor is empty while it is deferred. AsDual returns a Dual that has it.
	Factor linalg.Matrix

	deferred atomic.Pointer[deferredFactor]

	packing sync.Once
	packed  *linalg.Packed // Factor, once LatentAt has been called; or nil
}

// mostPacked rows make a packed factor of 17 MB. A larger one comes from main
// memory in any layout.
const mostPacked = 2048

// BlockRows is how many points are predicted at a time: enough for the
// triangular solve to run at full speed, and few enough to stay in cache.
const BlockRows = 240

// Blocks calls visit for consecutive blocks of count points, on spare cores.
func Blocks(ctx context.Context, count int, visit func(from, to int)) {
	par.For(ctx, (count+BlockRows-1)/BlockRows, func(block int) {
		visit(block*BlockRows, min(count, (block+1)*BlockRows))
	})
}

// Latent implements Regressor.
func (d *Dual) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	d.marginals(ctx, d.Kernel, d.Offset, x, mean, variance)
}

// Latents is Latent at one block of points, with a row of moments for each of several
// posteriors that have the same Kernel and X.
func Latents(ctx context.Context, duals []*Dual, x frame.Points, mean, variance linalg.Matrix) {
	n, first := x.Len(), duals[0]
	both, release := Scratch(2*n, first.X.Len())
	defer release()
	k, v, prior := both.Slice(0, n, 0, both.Cols), both.Slice(n, 2*n, 0, both.Cols), make([]float64, n)
	first.Kernel.Cross(ctx, k, x, first.X)
	first.Kernel.Diagonal(prior, x)
	for c, d := range duals {
		v.CopyFrom(k)
		d.whiten(ctx, v)
		for i := range n {
			mean.Set(c, i, d.Offset+simd.Dot(k.Row(i), d.Alpha))
			variance.Set(c, i, max(0, prior[i]-simd.Dot(v.Row(i), v.Row(i))))
		}
	}
}

// LatentAt is Latent for the first point of x, with the same digits and, after
// the first call, no allocation.
func (d *Dual) LatentAt(x frame.Points) (mean, variance float64) {
	d.NeedFactor(context.Background())
	n, size := d.X.Len(), d.X.Len()
	if n <= mostPacked {
		d.packing.Do(func() { d.packed = linalg.Pack(d.Factor) })
		size = d.packed.Size
	}
	store := borrow(size + 1)
	defer scratch.Put(store)
	k, prior := (*store)[:n], (*store)[size:]
	d.Kernel.Line(k, x, d.X)
	d.Kernel.Diagonal(prior, x)
	mean = d.Offset + simd.Dot(k, d.Alpha)
	if n <= mostPacked {
		d.scale(k)
		clear((*store)[n:size])
		d.packed.Solve((*store)[:size])
	} else {
		d.whiten(context.Background(), linalg.View(k, 1, n))
	}
	return mean, max(0, prior[0]-simd.Dot(k, k))
}

// Mean implements Meaner, at O(n) a point.
func (d *Dual) Mean(ctx context.Context, x frame.Points, mean []float64) {
	Blocks(ctx, x.Len(), func(from, to int) {
		k, release := Scratch(to-from, d.X.Len())
		defer release()
		d.means(ctx, d.Kernel, d.Offset, x.Slice(from, to), mean[from:to], k)
	})
}

// Part implements Additive.
func (d *Dual) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	d.marginals(ctx, d.Kernel.Part(summands), 0, x, mean, variance)
}

func (d *Dual) marginals(ctx context.Context, k *cov.Function, offset float64, x frame.Points, mean, variance []float64) {
	d.NeedFactor(ctx) // before the blocks take the spare cores
	Blocks(ctx, x.Len(), func(from, to int) {
		v, release := Scratch(to-from, d.X.Len())
		defer release()
		block := x.Slice(from, to)
		d.means(ctx, k, offset, block, mean[from:to], v)
		d.whiten(ctx, v)
		k.Diagonal(variance[from:to], block)
		for i := range v.Rows {
			variance[from+i] = max(0, variance[from+i]-simd.Dot(v.Row(i), v.Row(i)))
		}
	})
}

// Joint implements Joint.
func (d *Dual) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	v, release := Scratch(x.Len(), d.X.Len())
	defer release()
	d.means(ctx, d.Kernel, d.Offset, x, mean, v)
	d.whiten(ctx, v)
	d.Kernel.Gram(ctx, covariance, x)
	linalg.SymmetricProduct(ctx, covariance, -1, v, linalg.Plain, 1)
}

// Derivative implements Differentiator.
func (d *Dual) Derivative(ctx context.Context, x frame.Points, input int, mean []float64, covariance linalg.Matrix) {
	v, release := Scratch(2, d.X.Len())
	defer release()
	d.Kernel.Derivative(v, covariance, x, d.X, input)
	mean[0], mean[1] = d.Offset+simd.Dot(v.Row(0), d.Alpha), simd.Dot(v.Row(1), d.Alpha)
	d.whiten(ctx, v)
	linalg.SymmetricProduct(ctx, covariance, -1, v, linalg.Plain, 1)
}

// means fills in the means, and v with a row k per point.
func (d *Dual) means(ctx context.Context, k *cov.Function, offset float64, x frame.Points, mean []float64, v linalg.Matrix) {
	k.Cross(ctx, v, x, d.X)
	for i := range mean {
		mean[i] = offset + simd.Dot(v.Row(i), d.Alpha)
	}
}

// whiten replaces each row k of v with Factor⁻¹ (Scale∘k).
func (d *Dual) whiten(ctx context.Context, v linalg.Matrix) {
	if d.NeedFactor(ctx); ctx.Err() != nil {
		return
	}
	for i := range v.Rows {
		d.scale(v.Row(i))
	}
	linalg.SolveRows(ctx, d.Factor, linalg.Plain, v)
}

func (d *Dual) scale(k []float64) {
	if d.Scale != nil {
		simd.Mul(k, k, d.Scale)
	}
}

// AsDual returns d to those who hold a posterior that embeds it.
func (d *Dual) AsDual() *Dual {
	d.NeedFactor(context.Background())
	return d
}

type deferredFactor struct {
	sync.Mutex
	compute func(context.Context) linalg.Matrix
}

// DeferFactor leaves the Factor to be computed when it is first needed, as it never is for a
// mean or a summary.
func (d *Dual) DeferFactor(compute func(context.Context) linalg.Matrix) {
	d.deferred.Store(&deferredFactor{compute: compute})
}

// NeedFactor computes a deferred Factor. If the context is done, it may stay deferred.
func (d *Dual) NeedFactor(ctx context.Context) {
	deferred := d.deferred.Load()
	if deferred == nil {
		return
	}
	deferred.Lock()
	defer deferred.Unlock()
	if d.deferred.Load() == nil || ctx.Err() != nil {
		return
	}
	if factor := deferred.compute(ctx); ctx.Err() == nil {
		d.Factor = factor
		d.deferred.Store(nil)
	}
}
