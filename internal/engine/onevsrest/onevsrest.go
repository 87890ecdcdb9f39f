// Package onevsrest classifies with one two-class model for each class against
// all the others, under a common kernel. Two classes need only one model.
//
// If p_c is model c's probability of its class, the answer is proportional to
//
//	p_c^a / (1 − p_c)^b.
//
// Plainly normalised, a = 1 and b = 0. Calibrated, they are fitted to the rows'
// leave-one-out predictions. At a = b = 1 the answer is the chance that c is the
// one class to claim the point, given that exactly one does.
package onevsrest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Engine combines two-class models. Its evidence is the sum of theirs, which
// compares kernels, but for more than two classes is not that of the labels.
type Engine struct {
	// Binary is an engine for Likelihood whose posteriors are a Member, and whose
	// objective is the sum over its rows' Functions.
	Binary     engine.Engine
	Likelihood obs.Site
	Calibrate  bool
}

// Member is the posterior of one class against the rest.
type Member interface {
	engine.Posterior
	function
	// Cavities fills in the latent distribution of each of the rows that it was
	// conditioned on, given the others.
	Cavities(ctx context.Context, rows engine.Rows, mean, variance []float64)
}

type function interface {
	engine.Regressor
	engine.Joint
	engine.Additive
}

// Memory implements engine.Engine. A member keeps about half of what it needs
// while it works, and a few work at once.
func (e Engine) Memory(k *cov.Function, rows engine.Rows) int64 {
	if rows.Classes == 2 {
		return e.Binary.Memory(k, rows) * 3 / 2
	}
	return e.Binary.Memory(k, rows) * int64(rows.Classes+4) / 2
}

// Objective implements engine.Engine.
func (e Engine) Objective(rows engine.Rows) engine.Objective { return e.Binary.Objective(rows) }

// InformedObjective implements engine.Informed, if the members' engine does.
func (e Engine) InformedObjective(rows engine.Rows, accuracy float64) (engine.Objective, engine.Information) {
	if binary, ok := e.Binary.(engine.Informed); ok {
		return binary.InformedObjective(rows, accuracy)
	}
	return e.Objective(rows), nil
}

// members builds each member's posterior.
func members(ctx context.Context, h engine.Hyper, rows []engine.Rows, build func(h engine.Hyper, c int) (engine.Posterior, error)) ([]Member, error) {
	if len(rows) > 1 {
		h = h.Sharing()
	}
	built := make([]Member, len(rows))
	return built, par.Try(ctx, len(rows), func(c int) error {
		p, err := build(h, c)
		if err == nil {
			built[c] = p.(Member)
		}
		return err
	})
}

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	own := rows.Functions()
	built, err := members(ctx, h, own, func(h engine.Hyper, c int) (engine.Posterior, error) { return e.Binary.Condition(ctx, h, own[c]) })
	if err != nil {
		return nil, err
	}
	p := &posterior{built, h.Site(e.Likelihood), normalised}
	if !e.Calibrate {
		return p.complete(), nil
	}
	mean, variance := linalg.New(len(own), len(rows.Y)), linalg.New(len(own), len(rows.Y))
	par.For(ctx, len(own), func(c int) { built[c].Cavities(ctx, own[c], mean.Row(c), variance.Row(c)) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p.powers, err = calibrate(claimsOf(p.likelihood, mean, variance), rows.Y)
	return p.complete(), err
}

// Restore implements engine.Engine.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	saved, err := state.Take("powers", 2)
	if err != nil {
		return nil, err
	}
	if !(saved[0] > 0 && saved[1] >= 0) {
		return nil, errors.New("the powers of the calibration are not positive")
	}
	own := rows.Functions()
	built, err := members(ctx, h, own, func(h engine.Hyper, c int) (engine.Posterior, error) {
		part := engine.State{}
		for name, values := range state {
			if rest, ok := strings.CutPrefix(name, prefix(c)); ok {
				part[rest] = values
			}
		}
		return e.Binary.Restore(ctx, h, own[c], part)
	})
	if err != nil {
		return nil, err
	}
	return (&posterior{built, h.Site(e.Likelihood), powers(saved)}).complete(), nil
}

// prefix marks a member's entries in the state.
func prefix(member int) string { return fmt.Sprintf("member%d.", member+1) }
