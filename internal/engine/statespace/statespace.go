// Package statespace is exact Gaussian process regression along one input, in time
// and memory linear in the number of rows: Särkkä and Solin, Applied Stochastic
// Differential Equations, chapter 12.
//
// A kernel is multiplied out into terms, each a product of processes along that
// input and of features of any inputs (powers, harmonics, switches, bases). So
//
//	y = h(x)·state(x) + Φ(x)·weights + noise,
//
// where the state moves, and both it and the weights have the prior N(0, I).
// The weights stay out of the Kalman filter, where a broad prior would cost
// most of the digits: their features are filtered beside y, and the innovations
// regressed on one another (de Jong, The diffuse Kalman filter, 1991).
//
// The gradient is one backward pass whatever the number of hyperparameters. It
// replays the filter from checkpoints, a block of rows at a time.
package statespace

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Engine is the Kalman filter and smoother. It is exact, but for a periodic
// term, which errs by less than 1e-7 of its variance.
type Engine struct{}

// longestBlock rows are enough for vector code, and stay in cache. With a power
// of two, a column of a table would crowd into a few of the cache's sets.
const longestBlock = 248

// Memory implements engine.Engine.
func (Engine) Memory(k *cov.Function, rows engine.Rows) int64 {
	const perRow = 5 // sorted copies, and the sort
	n, state, rest := int64(len(rows.Y)), int64(0), int64(0)
	if m, err := lower(k); err == nil {
		state, rest = int64(m.stateSize()), int64(m.columns()*m.columns()+4*m.rows*longestBlock)
	}
	return 8 * (int64(perRow+len(rows.X))*n + state*(2*n/longestBlock+longestBlock) + rest)
}

// Objective implements engine.Engine.
func (Engine) Objective(rows engine.Rows) engine.Objective {
	var s *series
	return func(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
		m, err := lower(h.Kernel)
		if err != nil {
			return 0, err
		}
		if s == nil {
			s = newSeries(rows, m.column)
		}
		r, err := solve(ctx, m, s, h)
		if err != nil {
			return 0, err
		}
		if grad != nil {
			clear(grad)
			r.backward(ctx, grad, func(b *block, _ stateMatrix) {
				b.contract(ctx, grad, r.information)
				grad[h.NoiseIndex()] += 2 * h.Noise * h.Noise * simd.Sum(b.byVariance)
			})
		}
		return r.evidence, ctx.Err()
	}
}

// run is a finished forward pass.
type run struct {
	*model
	series           *series
	stride           int // rows in a block
	variance, jitter float64
	evidence         float64
	information      information
	checkpoints      linalg.Matrix // the state before each block and after the last, its means whitened
}

// solve filters with the least jitter that works. Jitter is a share of the mean
// square of y, not of the prior variance, which a broad mean would inflate.
func solve(ctx context.Context, m *model, s *series, h engine.Hyper) (*run, error) {
	r := &run{model: m, series: s}
	r.cut(longestBlock)
	least := h.LeastJitter(engine.Rows{Noise: s.noise})
	for _, r.jitter = range engine.Jitters {
		if r.jitter < least {
			continue
		}
		if r.variance = h.Noise * h.Noise; r.jitter > 0 {
			r.variance += r.jitter * s.meanSquare()
		}
		if err := r.forward(ctx); !errors.Is(err, engine.ErrNumerical) {
			return r, err
		}
	}
	return nil, engine.ErrNumerical
}

// meanSquare is that of y, or 1 if y is all zeros and so has no unit.
func (s *series) meanSquare() float64 {
	if sum := simd.Dot(s.y, s.y); sum > 0 {
		return sum / float64(len(s.y))
	}
	return 1
}

// cut divides the series into blocks, with a blank checkpoint for each.
func (r *run) cut(stride int) {
	n := len(r.series.x)
	r.stride, r.checkpoints = min(stride, n), linalg.New((n+stride-1)/stride+1, r.stateSize())
}

func (r *run) blocks() int { return r.checkpoints.Rows - 1 }

func (r *run) checkpoint(index int) stateMatrix {
	return stateMatrix{r.checkpoints.Row(index), r.states + r.columns()}
}

func (r *run) newFilter() (*block, filter) {
	b := newBlock(r.model, r.stride)
	if r.isSmall() {
		return b, newSmall(b)
	}
	return b, newGeneral(b)
}

func (r *run) load(b *block, index int) {
	b.load(r.series, index*r.stride, min(len(r.series.x), (index+1)*r.stride), r.variance)
}

func (r *run) forward(ctx context.Context) error {
	b, f := r.newFilter()
	defer b.table.release()
	for i := range r.states {
		r.checkpoint(0).row(i)[i] = 1
	}
	r.information = newInformation(r.weights)
	var logPrecision float64
	for index := 0; index < r.blocks() && ctx.Err() == nil; index++ {
		state := r.checkpoint(index + 1)
		copy(state.data, r.checkpoints.Row(index))
		r.load(b, index)
		f.forward(state, false)
		root := b.precision
		simd.Sqrt(root, root)
		for j := range r.columns() {
			simd.Mul(b.news.Row(j), b.news.Row(j), root)
		}
		r.information.absorb(ctx, b.news)
		simd.Log(root, root)
		if logPrecision += 2 * simd.Sum(root); math.IsNaN(logPrecision) {
			break
		}
	}
	r.evidence = (logPrecision - r.information.finish() - float64(len(r.series.x))*math.Log(2*math.Pi)) / 2
	if !frame.Finite(r.evidence) {
		return cmp.Or(ctx.Err(), engine.ErrNumerical)
	}
	all := linalg.View(r.checkpoints.Data, r.checkpoints.Rows*r.states, r.states+r.columns())
	linalg.SolveRows(ctx, r.information.Matrix, linalg.Plain, all.Slice(r.states, all.Rows, r.states, all.Cols))
	return ctx.Err()
}

// rewind loads a block with its columns whitened, and the state before it.
func (r *run) rewind(ctx context.Context, b *block, index int, state stateMatrix) {
	r.load(b, index)
	r.information.whiten(ctx, linalg.Plain, b.news)
	copy(state.data, r.checkpoints.Row(index))
}

// backward smooths from the last block to the first, and shows each to visit
// with the adjoint that it leaves for the one before. Grad may be nil.
func (r *run) backward(ctx context.Context, grad []float64, visit func(b *block, adjoint stateMatrix)) {
	b, f := r.newFilter()
	defer b.table.release()
	state, adjoint := r.newState(), r.newState()
	b.adjoint = linalg.New(r.rows, r.stride)
	for index := r.blocks() - 1; index >= 0 && ctx.Err() == nil; index-- {
		r.rewind(ctx, b, index, state)
		f.forward(state, grad != nil)
		f.backward(adjoint, grad)
		visit(b, adjoint)
	}
}
