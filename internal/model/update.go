package model

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Update returns the model given further rows too.
func (p *Posterior) Update(ctx context.Context, more *checked.Observations) (*Posterior, error) {
	next := &Posterior{Data: p.Data.Join(more), Rows: p.Rows + len(more.Y)}
	if err := more.Suit(p.Best().Likelihood); err != nil {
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

// update adds more rows to a member. All is those after the ones still held.
func (m *Member) update(ctx context.Context, more, all *checked.Observations, complete bool) (*Member, error) {
	if _, err := m.Transform.Apply(more.Y, more.Target); err != nil {
		return nil, err
	}
	next := m.forRows(ctx, more)
	newer := next.StandIns
	next.StandIns = joinStandIns(m, m.StandIns, newer, all)
	updater, updates := m.Posterior.(engine.Updater)
	if !updates && !complete {
		return nil, fmt.Errorf("engine %s cannot add rows, and the model no longer holds its old ones; fit all the rows again", m.Engine)
	}
	recentres := obs.Adds(m.Likelihood) && m.Mean.Is(MeanAverage, MeanMoving) && !m.summarises() && m.Effects == nil
	if recentres {
		y, err := next.Targets(all)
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
	rows, err := next.Rows(all)
	if err := cmp.Or(err, m.Engine.CheckMemory(m.Method, m.Hyper.Kernel, rows)); err != nil {
		return nil, err
	}
	posterior, err := updater.Update(ctx, rows.Pick(frame.All(len(all.Y))[len(all.Y)-len(more.Y):]))
	if err == nil && recentres {
		posterior = posterior.(engine.Retargeter).Retarget(rows.Y)
	}
	return next, next.adopt(posterior, err)
}
