// Package laplace approximates the posterior of one latent function by the
// Gaussian at its mode: Rasmussen and Williams, algorithms 3.1, 3.2 and 5.1.
//
// A Newton step costs n³/3 flops and the gradient two more such. Each evaluation
// starts from the previous one's sites, and takes cheaper steps where it can: by
// conjugate gradients, or under the last factor. One factorisation is then enough
// for many rows, and two or three for few.
package laplace

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/newton"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Engine is the Laplace approximation for two classes or for counts.
type Engine struct {
	Likelihood obs.Site

	tolerance float64 // of the mode; zero means newton.Tolerance
}

// Memory implements engine.Engine.
func (Engine) Memory(_ *cov.Function, rows engine.Rows) int64 { return site.Memory(rows) }

// Objective implements engine.Engine.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	return site.Objective(rows, e.evaluation)
}

// InformedObjective implements engine.Informed.
func (e Engine) InformedObjective(rows engine.Rows, accuracy float64) (engine.Objective, engine.Information) {
	e.tolerance = min(accuracy/10, newton.SafeStep/10)
	return site.InformedObjective(rows, e.evaluation)
}

func (e Engine) evaluation() site.Evaluation { return e.fit }

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	return site.Condition(ctx, e.Likelihood, h, rows, newton.Unconverged, e.fit)
}

// Restore implements engine.Engine.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	return site.Restore(ctx, e.Likelihood, h, rows, state, newton.Unconverged)
}

// mode is the search for the latent values f = Kα of greatest posterior density.
type mode struct {
	*site.System
	likelihood obs.Site
	rows       engine.Rows
	offset     float64
	sites      site.Sites
	tolerance  float64
}

// fit moves the sites to the mode's.
func (e Engine) fit(ctx context.Context, system *site.System, h engine.Hyper, rows engine.Rows, sites site.Sites, gradient bool) (site.Outcome, error) {
	m := &mode{system, h.Site(e.Likelihood), rows, h.Offset, sites, cmp.Or(e.tolerance, newton.Tolerance)}
	p := newton.Origin(len(rows.Y), len(rows.Y))
	if warm := !sites.Blank(); !m.approach(ctx, p, warm) && warm && m.solve(ctx, p) == nil {
		m.polish(p, math.Inf(1))
	}
	converged, err := newton.Climb(ctx, m, p, m.tolerance)
	if err != nil {
		return site.Outcome{}, err
	}
	outcome := site.Outcome{LogEvidence: m.Height(p) - linalg.LogDet(m.L)/2, Converged: converged}
	if err := outcome.Check(); err != nil || !gradient {
		return outcome, err
	}
	m.Invert(ctx)
	m.Partner = m.partner(p)
	return outcome, nil
}

// at expands the likelihood of row i.
func (m *mode) at(i int, f float64) obs.Expansion {
	return m.rows.Site(m.likelihood, i).At(m.rows.Y[i], m.offset+f)
}

// Height implements newton.Problem.
func (m *mode) Height(p newton.Point) float64 {
	height := -simd.Dot(p.Coefficients, p.Latent) / 2
	for i, f := range p.Latent {
		height += m.at(i, f).Log
	}
	return height
}

// expand sets the sites to the likelihood's quadratic expansion about p.
func (m *mode) expand(p newton.Point) {
	for i, f := range p.Latent {
		e := m.at(i, f)
		m.sites.Precision[i], m.sites.Shift[i] = e.Curvature, e.Curvature*f+e.Slope
	}
}

// Step implements newton.Problem.
func (m *mode) Step(ctx context.Context, p, next newton.Point) error {
	m.expand(p)
	if err := m.solve(ctx, next); err != nil {
		return err
	}
	if size := floats.Distance(p.Latent, next.Latent, math.Inf(1)); size < newton.SafeStep || m.Height(next) > m.Height(p) {
		m.polish(next, size)
	}
	return nil
}

// polish follows a step of the given size with more under the same curvature,
// each in O(n²), for as long as they shrink quickly.
func (m *mode) polish(p newton.Point, size float64) {
	const leastShrinking = 3
	next := newton.Origin(len(m.rows.Y), len(m.rows.Y))
	for size > m.tolerance {
		for i, f := range p.Latent {
			next.Coefficients[i] = m.Root[i]*m.Root[i]*f + m.at(i, f).Slope
		}
		m.Weigh(next.Coefficients, next.Coefficients)
		linalg.SymmetricMulVec(next.Latent, m.K, next.Coefficients)
		previous := size
		size = floats.Distance(p.Latent, next.Latent, math.Inf(1))
		height := m.Height(next)
		if !(size < previous/leastShrinking && (height > m.Height(p) || size < newton.SafeStep && !math.IsNaN(height))) {
			return
		}
		copy(p.Coefficients, next.Coefficients)
		copy(p.Latent, next.Latent)
	}
}

// solve sets p to the posterior mean under the sites.
func (m *mode) solve(ctx context.Context, p newton.Point) error {
	if err := m.Solve(ctx, m.sites); err != nil {
		return err
	}
	copy(p.Coefficients, m.Alpha)
	linalg.SymmetricMulVec(p.Latent, m.K, m.Alpha)
	return nil
}

// partner follows Invert, which left R = (K + W⁻¹)⁻¹ in L. It returns α + 2u,
// where uᵀ∂Kα is the part of the gradient that comes from the mode's moving
// (equations 5.23 and 5.24): u = (I − RK)s, sᵢ = ½ var(fᵢ) ∂³log p.
func (m *mode) partner(p newton.Point) []float64 {
	n := len(m.rows.Y)
	s, ks, partner := make([]float64, n), make([]float64, n), make([]float64, n)
	for i, f := range p.Latent {
		w := m.Root[i] * m.Root[i]
		s[i] = (1 - m.L.At(i, i)/w) / w * m.at(i, f).Third / 2
	}
	linalg.SymmetricMulVec(ks, m.K, s)
	linalg.SymmetricMulVec(partner, m.L, ks)
	for i := range partner {
		partner[i] = m.Alpha[i] + 2*(s[i]-partner[i])
	}
	return partner
}
