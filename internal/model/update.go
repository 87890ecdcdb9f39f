package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
)

// update returns the model of the kept rows and of further ones, and warnings about those.
// Only a Complete model can lose rows.
func (p *Posterior) update(ctx context.Context, kept []int, more *checked.Observations) (*Posterior, []string, error) {
	const mostWild = 0.1 // of the new rows: more are a change, and no slips
	lost := len(p.Data.Y) - len(kept)
	next := &Posterior{Data: p.Data.Keep(kept).Join(more), Rows: p.Rows - lost + len(more.Y)}
	if lost == 0 && len(more.Y) == 0 {
		for _, m := range p.Members {
			next.Members = append(next.Members, new(*m))
		}
		return next, nil, nil
	}
	if err := p.Best().checkFurther(more); err != nil {
		return nil, nil, err
	}
	if p.Best().Interpolates() {
		if err := next.Data.CheckRepeats(); err != nil {
			return nil, nil, fmt.Errorf("counting the new rows after the old, %w", err)
		}
	}
	wild := p.findWild(ctx, more)
	if float64(len(wild.rows)) > mostWild*float64(len(more.Y)) {
		obvious := wild.Obvious(more.Y)
		wild.rows = slices.DeleteFunc(wild.rows, func(i int) bool {
			return !slices.Contains(obvious, i) && !p.Best().Limits.Exceeded(more.Y[i]) && p.takes(more.Y[i])
		})
	}
	logWeights := make([]float64, 0, len(p.Members))
	for _, m := range p.Members {
		if wild.rows != nil {
			y, _ := m.Targets(p.Data) // conditioning has checked them
			_, wild.spread = obs.Gaussian{}.Typical(y, 0)
		}
		updated, err := m.update(ctx, more, wild, next.Data, kept, p.Complete(), lost > 0)
		if err != nil {
			return nil, nil, err
		}
		if next.Members = append(next.Members, updated); p.averagesDraws() {
			logWeights = next.reweigh(append(logWeights, math.Log(m.Weight)+updated.Report().LogEvidence-m.Report().LogEvidence))
		}
	}
	return next, slices.Concat(WildWarnings(more, wild.rows, wild.foreseen), p.Best().limitWarnings(more), p.levelWarnings(more)), ctx.Err()
}

// Crowded lists the categories whose levels have random effects. Further rows may have new
// levels of these, whose effects then count as noise.
func (p *Posterior) Crowded() (columns []int) {
	for _, effect := range p.Best().Effects {
		columns = append(columns, effect.Column)
	}
	return columns
}

func (p *Posterior) levelWarnings(more *checked.Observations) (warnings []string) {
	for _, d := range p.Crowded() {
		if i := slices.Index(more.X[d], float64(len(more.Columns[d].Levels))); i >= 0 {
			warnings = append(warnings, fmt.Sprintf("%s is the first with a new level of %s; such rows are used, but to learn those levels' own effects, fit the old and new rows together",
				more.Place(i), more.Columns[d].Name))
		}
	}
	return warnings
}

// averagesDraws reports whether an automatic model averages over values of its kernel.
func (p *Posterior) averagesDraws() bool { return p.Best().Weight == 0 && p.isAutomatic() }

// reweigh gives the members weights in proportion to the exponentials. It drops those but
// the first that no longer count, as each may now be large, and returns what is left.
func (p *Posterior) reweigh(logWeights []float64) []float64 {
	const negligible = 7 // nats
	top := slices.Max(logWeights)
	for k := len(logWeights) - 1; k > 0; k-- {
		if logWeights[k] < top-negligible {
			logWeights, p.Members = slices.Delete(logWeights, k, k+1), slices.Delete(p.Members, k, k+1)
		}
	}
	total := floats.LogSumExp(logWeights)
	for k, m := range p.Members[1:] {
		m.Weight = math.Exp(logWeights[k+1] - total)
	}
	return logWeights
}

// takes reports whether every member's transform does.
func (p *Posterior) takes(y float64) bool {
	return !slices.ContainsFunc(p.Members, func(m *Member) bool { return !frame.Finite(m.Transform.Forward(y)) })
}

// checkFurther refuses a target that the member cannot learn from.
func (m *Member) checkFurther(more *checked.Observations) error {
	if i := slices.IndexFunc(more.Y, func(y float64) bool { return !m.Transform.Takes(y) }); i >= 0 && m.Encoding != nil {
		return fault.Cell(i, more.Target, "%s has %s = %g, and the old rows led the model to work on its %s; correct it, or fit the old and new rows together", more.Place(i), more.Target, more.Y[i], m.Transform.Noun)
	}
	return more.Suit(m.Likelihood)
}

func (m *Member) limitWarnings(more *checked.Observations) []string {
	i := slices.IndexFunc(more.Y, m.Limits.Exceeded)
	if i < 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s is the first with %s beyond the model's limit (%g, against %g), which still holds; if the value is right, fit the old and new rows together",
		more.Place(i), more.Target, more.Y[i], min(max(more.Y[i], m.Limits.Low), m.Limits.High))}
}

// reviseEffects lets each new row in turn correct the effects of its levels, as a Kalman
// filter would. The member has stand-ins for the new rows, if any. The effect of a new level
// is not learnt, and widens its row's stand-in.
func (m *Member) reviseEffects(ctx context.Context, more *checked.Observations) {
	old, x := m.Centring, m.encode(more.X)
	rows, _ := m.Rows(more) // the caller has checked them
	smooth := m.Response(ctx, more.X, 0)
	m.Effects, m.EffectVariances = slices.Clone(old.Effects), slices.Clone(old.EffectVariances)
	for k := range m.Effects {
		m.Effects[k].Values, m.EffectVariances[k].Values = slices.Clone(m.Effects[k].Values), slices.Clone(m.EffectVariances[k].Values)
	}
	for i, y := range rows.Y {
		miss := y - smooth[i] + 2*old.Effects.At(x, i) - m.Effects.At(x, i)
		variance := m.Hyper.Variance(rows, i) + m.EffectVariances.At(x, i)
		for k, effect := range m.Effects {
			if level, _ := effect.Locate(x[effect.Column][i]); level == len(more.Columns[effect.Column].Levels) {
				if m.StandIns == nil {
					m.StandIns = joinStandIns(m, []obs.StandIn{}, nil, more)
				}
				m.StandIns[i].Variance += m.EffectVariances[k].Values[level]
			} else if level >= 0 && variance > 0 {
				gain := m.EffectVariances[k].Values[level] / variance
				effect.Values[level] += gain * miss
				m.EffectVariances[k].Values[level] *= 1 - gain
			}
		}
	}
}

// update adds more rows to a member. All is those after the ones that are kept.
func (m *Member) update(ctx context.Context, more *checked.Observations, wild wildRows, all *checked.Observations, kept []int, complete, forgets bool) (*Member, error) {
	if _, err := m.Transform.Apply(more.Y, more.Target); err != nil && wild.foreseen == nil {
		return nil, err
	}
	next := m.forRows(ctx, more, wild)
	if m.Effects != nil {
		next.reviseEffects(ctx, more)
	}
	newer := next.StandIns
	next.StandIns = joinStandIns(m, frame.Pick(m.StandIns, kept), newer, all)
	updater, updates := m.Posterior.(engine.Updater)
	if updates = updates && !forgets; !updates && !complete {
		return nil, fmt.Errorf("engine %s cannot add rows, and the model no longer holds its old ones; fit all the rows again", m.Engine)
	}
	_, heavy := m.Likelihood.(obs.HeavyTailed) // a stray row would count in full in an average
	recentres := obs.Adds(m.Likelihood) && m.Mean.Is(MeanAverage, MeanMoving) && !m.summarises() && m.Effects == nil && !heavy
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
	if _, retargets := m.Posterior.(engine.Retargeter); !updates || recentres && !retargets || m.Effects != nil && complete {
		return next, next.Condition(ctx, all)
	}
	rows, err := next.Rows(all)
	if err := cmp.Or(err, m.Engine.CheckMemory(m.Method, m.Hyper.Kernel, rows)); err != nil {
		return nil, err
	}
	next.raiseHighest(all, rows.X)
	posterior, err := updater.Update(ctx, rows.Pick(frame.All(len(all.Y))[len(all.Y)-len(more.Y):]))
	if err == nil && recentres {
		posterior = posterior.(engine.Retargeter).Retarget(rows.Y)
	}
	return next, next.adopt(posterior, err)
}
