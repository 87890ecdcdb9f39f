package vecchia

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// local is the exact model of a few rows, K = LLᵀ, in a reusable workspace.
type local struct {
	h             engine.Hyper
	rows          engine.Rows
	least, jitter float64

	x        frame.Points
	y        []float64 // L⁻¹y once factored
	variance []float64
	l        linalg.Matrix
	u, v     []float64
}

func newLocal(h engine.Hyper, rows engine.Rows, capacity int, leastJitter float64) *local {
	vectors := linalg.New(4, capacity)
	return &local{
		h: h, rows: rows, least: leastJitter, x: frame.NewPoints(capacity, len(rows.X)),
		y: vectors.Row(0), variance: vectors.Row(1), u: vectors.Row(2), v: vectors.Row(3), l: linalg.New(capacity, capacity),
	}
}

// gather copies the given rows in.
func gather[Row int | int32](l *local, members []Row) {
	size := len(members)
	l.y, l.variance, l.u, l.v = l.y[:size], l.variance[:size], l.u[:size], l.v[:size]
	l.l.Rows, l.l.Cols = size, size
	for d, column := range l.rows.X {
		values := l.x[d][:size]
		for i, row := range members {
			values[i] = column[row]
		}
		l.x[d] = values
	}
	shared := l.h.Noise * l.h.Noise
	for i, row := range members {
		l.y[i], l.variance[i] = l.rows.Y[row], shared
		if l.rows.Noise != nil {
			l.variance[i] += l.rows.Noise[row]
		}
	}
}

func (l *local) factor(ctx context.Context) (err error) {
	l.jitter, err = engine.Factor(ctx, l.l, l.least, func() {
		l.h.Kernel.Gram(ctx, l.l, l.x)
		for i, v := range l.variance {
			l.l.Data[i*(l.l.Stride+1)] += v
		}
	})
	linalg.SolveVec(l.l, linalg.Plain, l.y)
	return err
}

// standardError is z = (y − μ)/s, where the last row is N(μ, s²) given the others.
func (l *local) standardError() float64 { return l.y[len(l.y)-1] }

// conditional is the log density of the last row given the others.
func (l *local) conditional() float64 {
	z, last := l.standardError(), len(l.y)-1
	return -z*z/2 - math.Log(math.Sqrt(2*math.Pi)*l.l.At(last, last))
}

// contract adds byMean·∂μ/s + bySpread·∂log s to grad. With u the last row of L⁻¹, and
// a the others' α padded with a zero, ∂μ/s = uᵀ∂K a and ∂log s = uᵀ∂K u/2. So the
// weights have rank two:
//
//	W = uvᵀ + vuᵀ,  v = byMean·a/2 + bySpread·u/4.
func (l *local) contract(ctx context.Context, grad []float64, byMean, bySpread float64) {
	last, u, v := len(l.y)-1, l.u, l.v
	clear(u)
	simd.Affine(v, l.y, 0, byMean/2)
	u[last], v[last] = 1, bySpread/4
	linalg.SolveVec(l.l, linalg.Transposed, u)
	linalg.SolveVec(l.l, linalg.Transposed, v)
	l.h.Kernel.ContractGram(ctx, grad, l.x, func(w []float64, i, column int) {
		simd.Affine(w, v[column:], 0, u[i])
		simd.Axpy(w, v[i], u[column:])
	})
	grad[l.h.NoiseIndex()] += 4 * l.h.Noise * l.h.Noise * (1 + l.jitter) * simd.Dot(u, v)
	if l.jitter > 0 {
		simd.Mul(u, u, v)
		simd.Affine(u, u, 0, 2*l.jitter)
		l.h.Kernel.ContractDiagonal(grad, l.x, u)
	}
}

// dual returns the posterior given the members alone. It lasts until the
// workspace is used again. Should their covariance defeat every jitter, it is
// the posterior given the first half of them, and so on.
func (l *local) dual(ctx context.Context, members []int) *engine.Dual {
	for gather(l, members); l.factor(ctx) != nil && len(members) > 0; gather(l, members) {
		members = members[:len(members)/2]
	}
	linalg.SolveVec(l.l, linalg.Transposed, l.y)
	return &engine.Dual{Kernel: l.h.Kernel, X: l.x, Alpha: l.y, Factor: l.l}
}
