package model

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/weights"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Update returns the model given further rows too.
func (p *Posterior) Update(ctx context.Context, more *checked.Observations) (*Posterior, error) {
	next := &Posterior{Data: p.Data.Join(more), Rows: p.Rows + len(more.Y)}
	if err := p.Best().Check(more.Y, more.Target); err != nil {
		return nil, err
	}
	if p.Best().Interpolates() {
		if err := next.Data.CheckRepeats(); err != nil {
			return nil, fmt.Errorf("counting the new rows after the old, %w", err)
		}
	}
	for _, m := range p.Members {
		updated, err := m.update(ctx, more, next.Data, p.Complete())
		if err != nil {
			return nil, err
		}
		next.Members = append(next.Members, updated)
	}
	return next, ctx.Err()
}

// forOtherRows copies a member, without what its engine has prepared from its rows.
func (m *Member) forOtherRows() *Member {
	next := *m
	if prepared, ok := m.Method.(weights.Engine); ok {
		next.Method = weights.Engine{Prior: prepared.Prior}
	}
	return &next
}

// update adds more rows to a member. All is those after the ones still held.
func (m *Member) update(ctx context.Context, more, all *checked.Observations, complete bool) (*Member, error) {
	next := m.forOtherRows()
	updater, updates := m.Posterior.(engine.Updater)
	if !updates && !complete {
		return nil, fmt.Errorf("engine %s cannot add rows, and the model no longer holds its old ones; fit all the rows again", m.Engine)
	}
	recentres := obs.Adds(m.Likelihood) && m.Mean.Is(MeanAverage, MeanMoving) && !m.summarises()
	if recentres {
		y, err := m.Transform.Apply(all.Y, all.Target)
		if err != nil {
			return nil, err
		}
		level, spread := m.Likelihood.Typical(y, 0)
		if next.Centring, err = m.Mean.Centre(all.Frame, y, level, spread); err != nil {
			return nil, err
		}
	}
	if _, retargets := m.Posterior.(engine.Retargeter); !updates || recentres && !retargets {
		return next, next.Condition(ctx, all)
	}
	added, err := next.Rows(more)
	if err != nil {
		return nil, err
	}
	rows, err := next.Rows(all)
	if err := cmp.Or(err, m.Engine.CheckMemory(m.Method, m.Hyper.Kernel, rows)); err != nil {
		return nil, err
	}
	posterior, err := updater.Update(ctx, added)
	if err == nil && recentres {
		posterior = posterior.(engine.Retargeter).Retarget(rows.Y)
	}
	return next, next.adopt(posterior, err)
}
