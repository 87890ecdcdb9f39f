// Package exact is dense Gaussian process regression: Rasmussen and Williams,
// Gaussian Processes for Machine Learning, algorithm 2.1 and section 5.4.
//
// Throughout, K is the covariance of y with the noise on its diagonal,
// K = LLᵀ, and α = K⁻¹y. The evidence with its gradient costs n³ flops and one
// n × n matrix, whatever the number of hyperparameters.
package exact

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Engine is exact inference under Gaussian noise.
type Engine struct {
	// LeaveOneOut makes the objective the leave-one-out log predictive
	// density in place of the evidence.
	LeaveOneOut bool
}

// Memory implements engine.Engine.
func (e Engine) Memory(_ *cov.Function, rows engine.Rows) int64 {
	n := int64(len(rows.Y))
	if e.LeaveOneOut {
		return 2 * 8 * n * n
	}
	return 8 * n * n
}

// system is K factored and solved for y.
type system struct {
	rows   engine.Rows
	hyper  engine.Hyper
	l      linalg.Matrix
	alpha  []float64
	jitter float64
}

// tuner is a system that is solved at one θ after another.
type tuner struct {
	*system
	// factored says that l is still the factor, as it is after a value with no gradient.
	factored bool
	// keptInformation is set by estimate, which leaves no K⁻¹ to find it from.
	keptInformation linalg.Matrix
	correction      []float64 // the gradient less its estimate, when last calibrated
}

func newSystem(rows engine.Rows) *system {
	n := len(rows.Y)
	return &system{rows: rows, l: linalg.New(n, n), alpha: make([]float64, n)}
}

// solve factors K with at least the given jitter, and returns the log evidence.
func (s *system) solve(ctx context.Context, h engine.Hyper, jitter float64) (evidence float64, err error) {
	s.hyper = h
	if s.jitter, err = h.Factor(ctx, s.l, s.rows, jitter); err != nil {
		return 0, err
	}
	return s.evidence(), nil
}

// evidence computes α from the factor, and returns log p(y).
func (s *system) evidence() float64 {
	copy(s.alpha, s.rows.Y)
	linalg.SolveVec(s.l, linalg.Plain, s.alpha)
	misfit := simd.Dot(s.alpha, s.alpha)
	linalg.SolveVec(s.l, linalg.Transposed, s.alpha)
	return -(misfit + linalg.LogDet(s.l) + float64(len(s.alpha))*math.Log(2*math.Pi)) / 2
}

// Objective implements engine.Engine.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	objective, _ := e.InformedObjective(rows, 0)
	return objective
}

// InformedObjective implements engine.Informed.
func (e Engine) InformedObjective(rows engine.Rows, _ float64) (engine.Objective, engine.Information) {
	s := newSystem(rows)
	if e.LeaveOneOut {
		return (&leaveOneOut{system: s}).objective, nil
	}
	t := &tuner{system: s}
	return t.objective, t.information
}

func (t *tuner) objective(ctx context.Context, h engine.Hyper, grad []float64) (evidence float64, err error) {
	if was := t.hyper; t.factored && was.Kernel.Kernel == h.Kernel.Kernel && slices.Equal(was.Kernel.Theta, h.Kernel.Theta) && was.Noise == h.Noise {
		t.hyper, evidence = h, t.evidence()
	} else {
		evidence, err = t.solve(ctx, h, h.LeastJitter(t.rows))
	}
	if t.factored = err == nil && grad == nil; err != nil || grad == nil {
		return evidence, err
	}
	if h.Gradient == engine.Computed {
		linalg.InverseFromCholesky(ctx, t.l)
		t.gradient(ctx, grad)
	} else {
		t.estimate(ctx, grad)
	}
	return evidence, ctx.Err()
}

// gradient finds K⁻¹ in place of the factor. W = ½(ααᵀ − K⁻¹) is equation 5.9, a line at a time.
func (s *system) gradient(ctx context.Context, grad []float64) {
	s.contract(ctx, s.hyper, grad, func(w []float64, i, column int) {
		simd.Affine(w, s.l.Row(i)[column:column+len(w)], 0, -0.5)
		simd.Axpy(w, s.alpha[i]/2, s.alpha[column:column+len(w)])
	})
}

// information finds K⁻¹ where objective left it.
func (t *tuner) information(ctx context.Context) linalg.Matrix {
	if t.hyper.Gradient != engine.Computed {
		return t.keptInformation
	}
	return engine.AverageInformation(ctx, t.hyper, t.rows.X, t.alpha, t.l)
}

// contract sets grad to Σ W∘∂K, counting the noise and the jitter in K.
func (s *system) contract(ctx context.Context, h engine.Hyper, grad []float64, weights cov.Weights) {
	clear(grad)
	h.Kernel.ContractGram(ctx, grad, s.rows.X, weights)
	diagonal := make([]float64, len(s.alpha))
	for i := range diagonal {
		weights(diagonal[i:i+1], i, i)
	}
	grad[h.NoiseIndex()] = 2 * h.Noise * h.Noise * (1 + s.jitter) * simd.Sum(diagonal)
	if s.jitter > 0 {
		simd.Affine(diagonal, diagonal, 0, s.jitter)
		h.Kernel.ContractDiagonal(grad, s.rows.X, diagonal)
	}
}
