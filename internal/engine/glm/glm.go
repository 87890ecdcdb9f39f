// Package glm is the Laplace approximation in weight space: Bayesian logistic,
// probit, softmax and Poisson regression on any basis (Rasmussen and Williams,
// section 3.2; Bishop, section 4.5).
//
// It works in u = weight/SD, whose prior is standard, with the features
// ψ = SD∘φ. There is a set of p weights for each of C latent functions, and
// A = I + Σ Wᵢ ⊗ ψᵢψᵢᵀ is their posterior precision. A Newton step costs n(Cp)²
// flops, and holds only a block of the features at a time.
package glm

import (
	"context"
	"errors"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/newton"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Engine serves kernels that have cov.Features.
type Engine struct {
	// Likelihood is that of one latent function. Nil means the softmax of one
	// function for each class.
	Likelihood obs.Site
}

var errNoFeatures = errors.New("the kernel has no finite basis, so it has no weights; use a basis, or an engine for kernels")

const blockRows = 1024

// Memory implements engine.Engine.
func (e Engine) Memory(k *cov.Function, rows engine.Rows) int64 {
	features, _ := k.FiniteFeatures()
	outputs := int64(e.outputs(rows))
	size := outputs * int64(len(features.SD))
	return 8 * (3*size*size + 2*outputs*size*blockRows + 2*outputs*int64(len(rows.Y)))
}

// Objective implements engine.Engine.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	var weights []float64 // at the last mode
	return func(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
		m, err := e.fit(ctx, h, rows, weights)
		if err != nil {
			return 0, err
		}
		weights = m.inWeights(m.at.Coefficients)
		if grad != nil {
			m.gradient(ctx, grad)
		}
		return m.outcome.LogEvidence, ctx.Err()
	}
}

// mode is the search for the most probable weights. Latent values are stored a
// row of the data after another, and weights a function after another.
type mode struct {
	link
	features  *cov.Features
	rows      engine.Rows
	functions int

	at           newton.Point
	precision, l linalg.Matrix
	outcome      site.Outcome
}

// fit climbs from the given weights, which may be nil.
func (e Engine) fit(ctx context.Context, h engine.Hyper, rows engine.Rows, start []float64) (*mode, error) {
	features, ok := h.Kernel.Features()
	if !ok {
		return nil, errNoFeatures
	}
	m := &mode{link: e.link(h, rows), features: features, rows: rows, functions: e.outputs(rows)}
	size := m.functions * len(features.SD)
	m.at, m.precision, m.l = newton.Origin(size, m.functions*len(rows.Y)), linalg.New(size, size), linalg.New(size, size)
	for j, w := range start {
		if sd := m.sd(j); sd > 0 {
			m.at.Coefficients[j] = w / sd
		}
	}
	m.evaluate(ctx, m.at)
	converged, err := newton.Climb(ctx, m, m.at, newton.Tolerance)
	if err != nil {
		return nil, err
	}
	m.outcome = site.Outcome{LogEvidence: m.Height(m.at) - linalg.LogDet(m.l)/2, Converged: converged}
	return m, m.outcome.Check()
}

func (m *mode) sd(j int) float64 { return m.features.SD[j%len(m.features.SD)] }

func (m *mode) inWeights(u []float64) []float64 {
	weights := make([]float64, len(u))
	for j := range u {
		weights[j] = u[j] * m.sd(j)
	}
	return weights
}

// view arranges values in rows of the given width.
func view(values []float64, width int) linalg.Matrix {
	return linalg.View(values, len(values)/width, width)
}

// blocks visits ψ for consecutive blocks of rows, with their part of latent.
func (m *mode) blocks(ctx context.Context, latent []float64, visit func(psi, f linalg.Matrix, from int)) {
	for from := 0; from < len(m.rows.Y) && ctx.Err() == nil; from += blockRows {
		to := min(from+blockRows, len(m.rows.Y))
		psi, release := design.Evaluate(m.features, m.rows.X.Slice(from, to))
		psi.ScaleRows(m.features.SD)
		visit(psi, view(latent[from*m.functions:to*m.functions], m.functions), from)
		release()
	}
}

// evaluate sets a point's latent values from its coefficients.
func (m *mode) evaluate(ctx context.Context, p newton.Point) {
	u := view(p.Coefficients, len(m.features.SD))
	m.blocks(ctx, p.Latent, func(psi, f linalg.Matrix, _ int) {
		linalg.Product(ctx, f, 1, psi, linalg.Transposed, u, linalg.Transposed, 0)
	})
}

// Height implements newton.Problem.
func (m *mode) Height(p newton.Point) float64 {
	height := -simd.Dot(p.Coefficients, p.Coefficients) / 2
	f, slope, weight := view(p.Latent, m.functions), make([]float64, m.functions), make([]float64, m.functions)
	for i := range m.rows.Y {
		height += m.expand(slope, weight, i, f.Row(i))
	}
	return height
}

// Step implements newton.Problem.
func (m *mode) Step(ctx context.Context, p, next newton.Point) error {
	width, step := len(m.features.SD), next.Coefficients
	simd.Affine(step, p.Coefficients, 0, -1)
	m.precision.Zero()
	m.blocks(ctx, p.Latent, func(psi, f linalg.Matrix, from int) {
		slopes, weights := linalg.New(f.Rows, f.Cols), linalg.New(f.Rows, f.Cols)
		for i := range f.Rows {
			m.expand(slopes.Row(i), weights.Row(i), from+i, f.Row(i))
		}
		linalg.Product(ctx, view(step, width), 1, slopes, linalg.Transposed, psi, linalg.Transposed, 1)
		m.addCurvature(ctx, psi, weights)
	})
	m.precision.AddDiagonal(1)
	if _, err := engine.Factor(ctx, m.l, 0, func() { m.l.CopyFrom(m.precision) }); err != nil {
		return err
	}
	linalg.SolveCholesky(m.l, step)
	simd.Axpy(step, 1, p.Coefficients)
	m.evaluate(ctx, next)
	return ctx.Err()
}

// addCurvature adds Σ Wᵢ ⊗ ψᵢψᵢᵀ to the precision. Wᵢ is diag(wᵢ), less wᵢwᵢᵀ
// under the softmax.
func (m *mode) addCurvature(ctx context.Context, psi, w linalg.Matrix) {
	width, root := psi.Rows, make([]float64, psi.Cols)
	scaled, release := engine.Scratch(m.precision.Rows, psi.Cols)
	defer release()
	for c := range m.functions {
		for i := range root {
			root[i] = math.Sqrt(max(w.At(i, c), site.LeastPrecision))
		}
		from, to := c*width, (c+1)*width
		for j := range width {
			simd.Mul(scaled.Row(from+j), psi.Row(j), root)
		}
		linalg.SymmetricProduct(ctx, m.precision.Slice(from, to, from, to), 1, scaled.Slice(from, to, 0, psi.Cols), linalg.Plain, 1)
		for j := from; j < to && m.functions > 1; j++ {
			simd.Mul(scaled.Row(j), scaled.Row(j), root)
		}
	}
	if m.functions > 1 {
		linalg.SymmetricProduct(ctx, m.precision, -1, scaled, linalg.Plain, 1)
	}
}

// root returns L⁻ᵀ, a square root of the covariance of u.
func (m *mode) root(ctx context.Context) linalg.Matrix {
	root := linalg.New(m.l.Rows, m.l.Rows)
	root.AddDiagonal(1)
	linalg.SolveRows(ctx, m.l, linalg.Plain, root)
	return root
}

// gradient uses, for each weight,
//
//	∂/∂log SDⱼ = uⱼ² + (A⁻¹)ⱼⱼ − 1 + 2uⱼ (A⁻¹t)ⱼ,
//
// where t is the slope of −½ log det A in u, which matters because the mode moves.
func (m *mode) gradient(ctx context.Context, grad []float64) {
	width, root := len(m.features.SD), m.root(ctx)
	t := make([]float64, root.Rows)
	m.blocks(ctx, m.at.Latent, func(psi, f linalg.Matrix, from int) {
		skews := linalg.New(f.Rows, f.Cols)
		covariances(ctx, psi, root, func(i int, covariance linalg.Matrix) { m.skew(skews.Row(i), from+i, f.Row(i), covariance) })
		linalg.Product(ctx, view(t, width), 1, skews, linalg.Transposed, psi, linalg.Transposed, 1)
	})
	linalg.SolveCholesky(m.l, t)
	byLogSD := make([]float64, width)
	for j, u := range m.at.Coefficients {
		byLogSD[j%width] += u*(u+2*t[j]) + simd.Dot(root.Row(j), root.Row(j)) - 1
	}
	clear(grad)
	m.features.Pull(grad, byLogSD)
}

// covariances visits each column of features with the covariance of its latent
// values, given a square root of that of the weights.
func covariances(ctx context.Context, features, root linalg.Matrix, visit func(i int, covariance linalg.Matrix)) {
	width, size := features.Rows, root.Cols
	functions := root.Rows / width
	spread, release := engine.Scratch(features.Cols, functions*size)
	defer release()
	for c := range functions {
		linalg.Product(ctx, spread.Slice(0, spread.Rows, c*size, (c+1)*size), 1,
			features, linalg.Transposed, root.Slice(c*width, (c+1)*width, 0, size), linalg.Plain, 0)
	}
	covariance := linalg.New(functions, functions)
	for i := range spread.Rows {
		site.Inner(covariance, view(spread.Row(i), size))
		visit(i, covariance)
	}
}
