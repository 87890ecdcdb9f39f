package fit

import (
	"cmp"
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
)

// conclude conditions a plan's members, weighs them, and gives the account.
func (j job) conclude(ctx context.Context, p plan) (*Result, error) {
	r := &Result{Posterior: &model.Posterior{Data: j.Data, Rows: len(j.Data.Y)}, Tuning: j.tuning(), Choices: p.choices, Notes: p.notes, planWarnings: p.warnings}
	var err error
	switch {
	case p.searched != nil:
		r.Members, r.Converged = p.searched, p.converged
	case j.Tune == TuneNUTS:
		r.Members, r.Sampling, err = j.draw(ctx, p.draft, p.optima)
		r.Converged = err == nil && !slices.ContainsFunc(r.Sampling.Parameters, SampledParameter.unmixed)
	case p.averaged != nil:
		r.Members, r.Converged = p.averaged, p.optima[0].Converged
	default:
		r.Members, r.Converged = []*model.Member{p.draft.at(p.optima[0].Theta)}, p.optima[0].Converged
	}
	if j.Lazy && p.searched != nil && r.Best().Engine.Is(catalog.StateSpace) {
		return r.lazily(ctx, p)
	}
	if err == nil {
		err = j.condition(ctx, r.Members)
	}
	if err != nil {
		return nil, err
	}
	if p.averaged != nil && len(j.Data.Y) > mostSampledRows {
		r.Members = plausible(r.Members, len(p.optima[0].Theta))
	}
	r.Best().FitOdds(ctx, j.Data)
	if m := r.Best(); m.Encoding != nil && j.values() == obs.Counts {
		// The engines of counts take no variance for a row, so this is for predicting alone.
		m.Encoding = guessHidden(ctx, m, m.Encoding, j.Data.X, func(d int) bool {
			return !j.Data.Columns[d].IsCategory() && (!m.Encoding[d].Flagged || !m.Kernel.Has("after")) // see withGapNoise
		})
	}
	switch {
	case p.searched != nil:
		for k, m := range r.Members {
			r.Candidates = append(r.Candidates, j.candidate(m, p.outlines[k]))
		}
	case r.Sampling != nil:
		r.Warnings = r.Sampling.warnings()
	default:
		r.Optima, r.Warnings = j.listOptima(ctx, p), j.tuningWarnings(ctx, p.draft, p.optima[0].Theta, r.Members)
		if j.Tune == TuneAuto && j.isDefault() && p.averaged == nil {
			err = j.stack(ctx, p, r)
		}
	}
	if j.isLinear() {
		r.Basis, r.Prior = r.Best().Kernel.Operands(cov.SumName)[0].Basis.Spec.Format(-1), j.Prior.Format(-1)
	}
	r.Warnings = slices.Concat(j.Data.AbsentClassWarnings(), r.Warnings, p.warnings, countWarnings(ctx, r.Posterior))
	return r, cmp.Or(ctx.Err(), err)
}

func (r *Result) lazily(ctx context.Context, p plan) (*Result, error) {
	r.Warnings = p.warnings
	return r, r.Best().Condition(ctx, r.Data)
}

func (j job) condition(ctx context.Context, members []*model.Member) error {
	step := j.stage("conditioning", len(members))
	return par.Try(ctx, len(members), func(k int) error {
		defer step()
		return members[k].Condition(ctx, j.Data)
	})
}

func (j job) listOptima(ctx context.Context, p plan) (list []Optimum) {
	if !j.tunes() || j.Tune == TuneLOO || len(p.optima) < 2 {
		return nil
	}
	for _, optimum := range p.optima {
		if evidence, err := p.draft.Evaluate(ctx, optimum.Theta); err == nil {
			m := p.draft.at(optimum.Theta)
			list = append(list, Optimum{m.Kernel.String(), m.Noise(), evidence + m.LogRatio + m.Transform.LogJacobian(j.Data.Y)})
		}
	}
	return list
}
