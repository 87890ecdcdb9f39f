package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// recipe is a model with every choice made but its hyperparameters' values.
type recipe struct {
	kernel     cov.Tree
	mean       Mean
	noise      param.Value
	likelihood Likelihood
	log        bool
	engine     Engine
	// level and spread are the size expected of the function under a likelihood
	// other than the Gaussian, where the target does not show it.
	level, spread float64
}

// draft is a recipe bound to the data and ready to tune. Its problem may be
// adjusted first: other slots, fewer rows, a cheaper engine.
type draft struct {
	tune.Problem
	member    member // all but the kernel's and the noise's values
	ownTerms  int    // how many of the kernel's summands are not the mean's
	noiseless bool   // the problem's noise only stands in for none
}

// fit takes a recipe the usual way: draft, tune, condition.
func (j job) fit(ctx context.Context, r recipe) (*Posterior, error) {
	d, err := j.draft(r)
	if err != nil {
		return nil, err
	}
	optima, err := j.maximize(ctx, d)
	if err != nil {
		return nil, err
	}
	return j.conclude(ctx, d, optima)
}

func (j job) draft(r recipe) (*draft, error) {
	d := &draft{member: member{weight: 1, likelihood: r.likelihood, log: r.log, engine: r.engine}, ownTerms: len(r.kernel.Operands(cov.SumName))}
	y, err := d.member.transformed(j.data)
	if err != nil {
		return nil, err
	}
	if r.likelihood == Gaussian {
		r.level, r.spread = levelAndSpread(y)
	}
	if d.member.centring, err = r.mean.centre(j.data.Frame, y, r.level, r.spread); err != nil {
		return nil, err
	}
	if d.Rows, err = d.member.rows(j.data); err != nil {
		return nil, err
	}
	d.Noise, d.Offset, d.Weak = tune.NoNoise, d.member.latentOffset(), j.Tune != TuneEvidence
	amplitude := r.spread
	if r.likelihood == Gaussian {
		d.Noise = param.NoiseSlot(r.spread).With(r.noise)
		amplitude = cmp.Or(floats.Norm(d.Rows.Y, 2)/math.Sqrt(float64(len(y))), r.spread)
		if d.Noise.Start == 0 && !hasWhite(r.kernel) {
			if err := j.data.checkRepeats(); err != nil {
				return nil, err
			}
		}
	}
	// These engines' jitter is a share of the scale, so on many exact rows tuning
	// would shrink the scale only to shrink the jitter. It sees the least noise
	// in its place.
	if name := Engine(r.engine.name()); r.likelihood == Gaussian && d.Noise.Start == 0 && (name == EngineExact || name == EngineVecchia) {
		d.Noise.Start, d.noiseless = d.Noise.Lower, true
	}
	if d.Kernel, err = cov.Compile(cov.Sum(r.kernel, d.member.terms), j.data.Frame, amplitude); err != nil {
		return nil, err
	}
	if d.Engine, err = r.engine.build(engineSetting{r.likelihood, d.Kernel, len(j.data.classes)}); err != nil {
		return nil, err
	}
	if j.Tune == TuneLOO {
		if _, dense := d.Engine.(exact.Engine); !dense {
			return nil, fmt.Errorf("tuning by leave-one-out needs regression with the exact engine, not %s; choose that engine, or tune by the evidence", r.engine)
		}
		d.Engine = exact.Engine{LeaveOneOut: true}
	}
	return d, checkMemory(r.engine, d.Engine.Memory(d.Kernel.At(param.Starts(d.Kernel.Slots)), d.Rows), len(y))
}

// tunes is false also for one row, which can only mislead: it always equals
// its own average.
func (j job) tunes() bool {
	return j.Tune != TuneNone && (j.Tune != TuneAuto || len(j.data.y) > 1)
}

// maximize returns the distinct optima of a draft, the best first.
func (j job) maximize(ctx context.Context, d *draft) ([]tune.Optimum, error) {
	starts := j.periodStarts(d)
	if !j.tunes() {
		return []tune.Optimum{{Theta: append(starts, param.Starts(d.Slots()))[0], Converged: true}}, nil
	}
	settings := tune.Settings{Restarts: j.Restarts, Starts: starts, Seed: j.Seed, Search: optim.Settings{Tolerance: 1e-3}}
	if j.Tune == TuneEvidence {
		// The optimum itself was asked for, and with few rows it is cheap to polish.
		n := float64(len(d.Rows.Y))
		settings.Search.Tolerance = min(1e-3, max(1e-6, n*n/4e9))
	}
	if j.Restarts == 0 {
		settings.Restarts = 3 + min(len(starts), 4)
	}
	problem := d.Problem
	problem.Progress = j.stage("tuning", 0)
	optima, err := tune.Maximize(ctx, problem, settings)
	return optima, explainNumerical(err)
}

// conclude conditions a draft at its best optimum or, for full Bayes, at draws
// from around its optima.
func (j job) conclude(ctx context.Context, d *draft, optima []tune.Optimum) (*Posterior, error) {
	j.stage("conditioning", 0)
	best := d.at(optima[0].Theta)
	if err := best.condition(ctx, j.data); err != nil {
		return nil, err
	}
	p := &Posterior{data: j.data, members: []*member{best}}
	p.summary.Tuning, p.summary.Converged = j.Tune, optima[0].Converged
	if j.Tune == TuneNUTS {
		return p, j.sample(ctx, d, optima, p)
	}
	if j.tunes() && j.Tune != TuneLOO && len(optima) > 1 {
		for _, optimum := range optima {
			m := d.at(optimum.Theta)
			p.summary.Optima = append(p.summary.Optima, Optimum{m.kernel.String(), m.noise, optimum.Objective + m.logJacobian(j.data)})
		}
	}
	if p.summary.Warnings = unitWarnings(d); j.tunes() {
		p.summary.Warnings = slices.Concat(p.summary.Warnings, boundWarnings(d, optima[0].Theta, j.data), noiseWarnings(ctx, d, best, j.data))
	}
	if j.Tune == TuneAuto && j.tree().Name == "" && !j.isLinear() {
		return p, j.stack(ctx, d, optima, p)
	}
	return p, nil
}

// at returns the member that the draft becomes at θ, yet to be conditioned.
func (d *draft) at(theta []float64) *member {
	m, h := d.member, d.Hyper(theta)
	m.kernel, m.noise = cov.Sum(h.Kernel.Tree().Operands(cov.SumName)[:d.ownTerms]...), h.Noise
	if d.noiseless {
		m.noise = 0
	}
	return &m
}

func explainNumerical(err error) error {
	if errors.Is(err, engine.ErrNumerical) {
		return fmt.Errorf("%w, even with jitter; allow more noise, give the kernel values nearer the data's size, and check that a kernel of your own is a valid one", err)
	}
	return err
}
