package explain

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// dense conditions each part on the rows X. With K = LLᵀ the covariance of y,
// α = K⁻¹y, and c the covariances between a part at some point and y,
//
//	mean = c·α,  variance = prior variance − ‖L⁻¹c‖².
type dense struct {
	*engine.Dual
	processes []process // by part
}

// process is a part's prior: a process g with a weighted sum of kernels, plus a
// variable that is the same at every point.
type process struct {
	kernels []*cov.Function
	weights []float64
	// centred makes that variable minus the average of g over X. Otherwise it is
	// independent of g.
	centred bool
	// The variable's covariances with y, or nil if it is zero, and its variance.
	cross    []float64
	variance float64
}

func (p *process) add(k *cov.Function, weight float64) {
	p.kernels, p.weights = append(p.kernels, k), append(p.weights, weight)
}

func newDense(ctx context.Context, posterior *engine.Dual, parts []*part) *dense {
	n, f := posterior.X.Len(), posterior.Kernel
	d := &dense{posterior, make([]process, len(parts))}
	level := &d.processes[0]
	level.cross = make([]float64, n)
	for i, p := range parts {
		own := &d.processes[i]
		own.add(f.Part(p.summands), 1)
		switch {
		case p.kind == cycle && p.periodic != nil:
			envelope, share := cycleAverage(f, p)
			own.add(envelope, -share)
			level.add(envelope, share)
		case p.kind == effect:
			d.centre(ctx, own)
			simd.Axpy(level.cross, -1, own.cross)
			level.variance += own.variance
		}
	}
	return d
}

// cycleAverage returns the covariance of a cycle's average over its period, as a
// share of its envelope. The share is the constant term in the Fourier series of
// exp(−2 sin²(πu)/length²), which the midpoint rule finds to rounding.
func cycleAverage(f *cov.Function, p *part) (envelope *cov.Function, share float64) {
	const nodes = 1024
	theta, slot := slices.Clone(f.Theta), p.periodic[0].Slots["length"][0]
	for i := range nodes {
		s := math.Sin(math.Pi*(float64(i)+0.5)/nodes) / theta[slot]
		share += math.Exp(-2*s*s) / nodes
	}
	theta[slot] = math.Inf(1) // makes the periodic factor 1
	return f.Kernel.At(theta).Part(p.summands), share
}

// centre takes its average over X from a process.
func (d *dense) centre(ctx context.Context, p *process) {
	n := d.X.Len()
	cross := make([]float64, n)
	engine.Blocks(ctx, n, func(from, to int) {
		c, release := d.covariances(ctx, p, d.X.Slice(from, to))
		defer release()
		for i := range c.Rows {
			cross[from+i] = -simd.Sum(c.Row(i)) / float64(n)
		}
	})
	p.centred, p.cross, p.variance = true, cross, -simd.Sum(cross)/float64(n)
}

// covariances lends those of g between the points and X.
func (d *dense) covariances(ctx context.Context, p *process, x frame.Points) (c linalg.Matrix, release func()) {
	c, release = engine.Scratch(x.Len(), d.X.Len())
	term, releaseTerm := engine.Scratch(x.Len(), d.X.Len())
	defer releaseTerm()
	clear(c.Data)
	for i, k := range p.kernels {
		k.Cross(ctx, term, x, d.X)
		simd.Axpy(c.Data, p.weights[i], term.Data)
	}
	return c, release
}

// means fills in one part's posterior mean at each point.
func (d *dense) means(ctx context.Context, part int, x frame.Points, mean []float64) {
	p, shift := &d.processes[part], 0.0
	if p.cross != nil {
		shift = simd.Dot(p.cross, d.Alpha)
	}
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		c, release := d.covariances(ctx, p, x.Slice(from, to))
		defer release()
		for i := range c.Rows {
			mean[from+i] = shift + simd.Dot(c.Row(i), d.Alpha)
		}
	})
}

// variances adds one part's posterior variance at each point to zeros.
func (d *dense) variances(ctx context.Context, part int, x frame.Points, variance []float64) {
	p := &d.processes[part]
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		block, prior, term := x.Slice(from, to), variance[from:to], make([]float64, to-from)
		for i, k := range p.kernels {
			k.Diagonal(term, block)
			simd.Axpy(prior, p.weights[i], term)
		}
		c, release := d.covariances(ctx, p, block)
		defer release()
		for i := range c.Rows {
			if prior[i] += p.variance; p.centred {
				prior[i] -= 2 * simd.Sum(c.Row(i)) / float64(c.Cols)
			}
			if p.cross != nil {
				simd.Axpy(c.Row(i), 1, p.cross)
			}
		}
		linalg.SolveRows(ctx, d.Factor, linalg.Plain, c)
		for i := range c.Rows {
			prior[i] = max(0, prior[i]-simd.Dot(c.Row(i), c.Row(i)))
		}
	})
}
