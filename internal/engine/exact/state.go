package exact

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// leastDeferredRows take about 10 ms to factor. Fewer are factored as they are
// loaded, which keeps the files of many small members small.
const leastDeferredRows = 1000

// State implements engine.Posterior. It has O(n) numbers, so K must be factored again.
func (p *posterior) State() engine.State {
	if len(p.Alpha) < leastDeferredRows {
		return engine.State{"jitter": {p.report.Jitter}}
	}
	return p.solvedState()
}

func (p *posterior) solvedState() engine.State {
	return engine.State{"jitter": {p.report.Jitter}, "evidence": {p.report.LogEvidence}, "alpha": p.Alpha}
}

// StateWithFactor implements engine.FactorKeeper.
func (p *posterior) StateWithFactor() engine.State {
	state := p.solvedState()
	state["factor"] = p.AsDual().Factor.Lower()
	return state
}

// Restore implements engine.Engine. Given α, it defers the factor.
func (Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	jitter, err := state.Take("jitter", 1)
	if err != nil {
		return nil, err
	}
	if state["alpha"] == nil {
		return condition(ctx, h, rows, jitter[0])
	}
	n := len(rows.Y)
	alpha, errAlpha := state.Take("alpha", n)
	evidence, errEvidence := state.Take("evidence", 1)
	lower, errFactor := savedFactor(state, n)
	if err := cmp.Or(errAlpha, errEvidence, errFactor); err != nil {
		return nil, err
	}
	p := (&system{rows: rows, alpha: alpha, jitter: jitter[0]}).posterior(h, evidence[0])
	p.DeferFactor(func(ctx context.Context) linalg.Matrix {
		l := linalg.New(n, n)
		if lower != nil {
			l.SetLower(lower)
		} else if _, err := h.Factor(ctx, l, rows, jitter[0]); err != nil {
			// It factored before it was saved, so the file is false. Predictions refuse a NaN.
			l.AddDiagonal(math.NaN())
		}
		return l
	})
	return p, nil
}

// savedFactor returns the factor's lower triangle, if the state has it.
func savedFactor(state engine.State, n int) ([]float64, error) {
	if state["factor"] == nil {
		return nil, nil
	}
	lower, err := state.Take("factor", n*(n+1)/2)
	for i := 1; i <= n && err == nil; i++ {
		if pivot := lower[i*(i+1)/2-1]; pivot <= 0 || !frame.Finite(pivot) {
			err = errors.New("factor has a diagonal that is not positive")
		}
	}
	return lower, err
}
