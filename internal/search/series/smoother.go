package series

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// test is the evidence on a further feature u: with K the covariance of the target z,
// its pull is uᵀK⁻¹z and its precision uᵀK⁻¹u.
type test struct{ pull, precision float64 }

// size is the estimate of the feature's weight.
func (t test) size() float64 { return t.pull / t.precision }

// score is that in standard deviations. A feature that others span has none.
func (t test) score() float64 {
	if !(t.precision > 1e-9) {
		return 0
	}
	return t.pull / math.Sqrt(t.precision)
}

// smoothed tests each row against all the others.
type smoothed struct {
	*fit
	// spikes are the tests of each row by itself, and shifts those of it and all later ones.
	spikes, shifts []test
	// With C the covariance of all but the weights' part, solved is C⁻¹ times the root's
	// combinations of the columns. Links start the recursion for a column of C⁻¹, whose
	// diagonal is own.
	solved, links linalg.Matrix
	own           []float64
}

// smooth is the backward pass of de Jong, Smoothing and interpolation with the state-space
// model, 1989. It follows a solve.
func (f *fit) smooth(ctx context.Context) smoothed {
	n, k, states := len(f.z), len(f.sd), f.loadings.Cols
	s := smoothed{f, make([]test, n), make([]test, n), linalg.New(n, k+1), linalg.New(n, states), make([]float64, n)}
	root, _ := f.root(ctx)
	linalg.Product(ctx, s.solved, 1, f.pass.columns, linalg.Plain, root, linalg.Transposed, 0)
	dynamics, decay := f.dynamics(f.step), make([]float64, states)
	r, information := linalg.New(states, k+1), linalg.New(states, states)
	for t := n - 1; t >= 0; t-- {
		h, gains, u, link := f.loadings.Row(t), f.pass.gains.Row(t), s.solved.Row(t), s.links.Row(t)
		simd.Affine(u, u, 0, math.Sqrt(f.pass.precision[t]))
		simd.AddRows(u, r.Data, gains)
		simd.AddOuter(r.Data, h, u)
		simd.AddRows(link, information.Data, gains)
		s.own[t] = f.pass.precision[t] + simd.Dot(gains, link)
		simd.AddOuter(information.Data, link, h)
		simd.Axpy(link, s.own[t], h)
		simd.AddOuter(information.Data, h, link)
		later := r.Row(destination)
		s.spikes[t] = test{u[k], s.own[t] - simd.Dot(u[:k], u)}
		s.shifts[t] = test{later[k], information.At(destination, destination) - simd.Dot(later[:k], later)}
		dynamics.decays(decay, f.gaps[t])
		r.ScaleRows(decay)
		information.ScaleRows(decay)
		for i := range h {
			simd.Mul(information.Row(i), information.Row(i), decay)
		}
	}
	return s
}

// inverse returns the lower triangle of K⁻¹ for the rows [from, to).
func (s smoothed) inverse(ctx context.Context, from, to int) linalg.Matrix {
	block, decays, dynamics := linalg.New(to-from, to-from), linalg.New(to-from, s.links.Cols), s.dynamics(s.step)
	r := make([]float64, s.links.Cols)
	for j := range block.Rows {
		dynamics.decays(decays.Row(j), s.gaps[from+j])
		copy(r, s.links.Row(from+j))
		block.Set(j, j, s.own[from+j])
		for i := j - 1; i >= 0; i-- {
			simd.Mul(r, r, decays.Row(i+1))
			block.Set(j, i, simd.Dot(r, s.pass.gains.Row(from+i)))
			simd.Axpy(r, block.At(j, i), s.loadings.Row(from+i))
		}
	}
	linalg.SymmetricProduct(ctx, block, -1, s.solved.Slice(from, to, 0, len(s.sd)), linalg.Plain, 1)
	return block
}

// cavity predicts row t, noise and all, from the others.
func (s smoothed) cavity(t int) obs.Normal {
	usual := s.filter(&s.model, s.design).noise
	return obs.Normal{Mean: s.z[t] - s.spikes[t].size(), Variance: max(usual, 1/s.spikes[t].precision-s.extra[t])}
}
