package exact

import (
	"context"
	"errors"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

type posterior struct {
	engine.Dual
	hyper  engine.Hyper
	rows   engine.Rows
	report engine.Report
}

// Report implements engine.Posterior.
func (p *posterior) Report() engine.Report { return p.report }

// Condition implements engine.Engine.
func (Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	return condition(ctx, h, rows, h.LeastJitter(rows))
}

func condition(ctx context.Context, h engine.Hyper, rows engine.Rows, jitter float64) (engine.Posterior, error) {
	s := newSystem(rows)
	evidence, err := s.solve(ctx, h, jitter)
	if err != nil {
		return nil, err
	}
	return s.posterior(h, evidence), nil
}

func (s *system) posterior(h engine.Hyper, evidence float64) *posterior {
	report := engine.Report{LogEvidence: evidence, Kind: engine.Exact, Jitter: s.jitter}
	return &posterior{
		Dual:  engine.Dual{Kernel: h.Kernel, X: s.rows.X, Alpha: s.alpha, Factor: s.l},
		hyper: h, rows: s.rows, report: report,
	}
}

// Update implements engine.Updater. It borders the factor, in O(n²) per row:
//
//	L₂₁ = K₂₁ L₁₁⁻ᵀ,  L₂₂L₂₂ᵀ = K₂₂ − L₂₁L₂₁ᵀ.
func (p *posterior) Update(ctx context.Context, more engine.Rows) (engine.Posterior, error) {
	h, all := p.hyper, p.rows.Join(more)
	old, n := len(p.rows.Y), len(all.Y)
	if least := h.LeastJitter(all); least > p.report.Jitter {
		return condition(ctx, h, all, least)
	}
	if p.NeedFactor(ctx); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s := newSystem(all)
	s.jitter = p.report.Jitter
	s.l.Slice(0, old, 0, old).CopyFrom(p.Factor)
	border, corner := s.l.Slice(old, n, 0, old), s.l.Slice(old, n, old, n)
	h.Kernel.Cross(ctx, border, more.X, p.X)
	linalg.SolveRows(ctx, p.Factor, linalg.Plain, border)
	h.Kernel.Gram(ctx, corner, more.X)
	for i := range corner.Rows {
		corner.Set(i, i, (corner.At(i, i)+h.Variance(more, i))*(1+s.jitter))
	}
	linalg.SymmetricProduct(ctx, corner, -1, border, linalg.Plain, 1)
	if err := linalg.Cholesky(ctx, corner); errors.Is(err, linalg.ErrIndefinite) {
		return condition(ctx, h, all, s.jitter) // the old rows need more jitter too
	}
	return s.posterior(h, s.evidence()), ctx.Err()
}

// Retarget implements engine.Retargeter.
func (p *posterior) Retarget(y []float64) engine.Posterior {
	s := &system{rows: p.rows, l: p.AsDual().Factor, alpha: make([]float64, len(y)), jitter: p.report.Jitter}
	s.rows.Y = y
	return s.posterior(p.hyper, s.evidence())
}
