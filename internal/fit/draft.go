package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// recipe is a model with every choice made but its hyperparameters' values.
type recipe struct {
	obs.Model
	Kernel cov.Tree
	Mean   model.Mean
	Noise  param.Value
	Engine catalog.Engine

	// These go to the member as they are.
	Encoding                           encode.Encoding
	LogNoise, Effects, EffectVariances encode.Curves
	StandIns                           []obs.StandIn
	LogRatio                           float64

	varies bool // the noise may vary with the inputs
	// settled says that the likelihood has its values already, which rest on the above.
	settled bool
	// trial, if there is one, has tuned the recipe on a sample.
	trial *trial
}

// draft is a recipe bound to the rows and ready to tune. Its problem may be
// adjusted first: other slots, fewer rows, a cheaper engine.
type draft struct {
	tune.Problem
	member    model.Member // all but the values of θ
	frame     frame.Frame  // encoded
	ownTerms  int          // how many of the kernel's summands are not the mean's
	noiseless bool         // the problem's noise only stands in for none
}

func (j job) draft(r recipe) (*draft, error) {
	d := &draft{ownTerms: len(r.Kernel.Operands(cov.SumName)), frame: r.Encoding.Frame(j.Data.Frame)}
	d.member = model.Member{Weight: 1, Model: r.Model, Encoding: r.Encoding, LogNoise: r.LogNoise, StandIns: r.StandIns, LogRatio: r.LogRatio}
	y, err := d.member.Targets(j.Data)
	if err != nil {
		return nil, err
	}
	level, spread := obs.WithSize(r.Likelihood, j.Data.MeanSize()).Typical(y, len(j.Data.Classes))
	if d.member.Centring, err = r.Mean.Centre(j.Data.Frame, y, level, spread); err != nil {
		return nil, err
	}
	d.member.Effects, d.member.EffectVariances = r.Effects, r.EffectVariances
	if d.Rows, err = d.member.Rows(j.Data); err != nil {
		return nil, err
	}
	d.Likelihood, d.Own, d.Offset, d.Weak = r.Likelihood, obs.Slots(r.Likelihood, spread), d.member.LatentOffset(), j.Tune != TuneEvidence
	if noise := d.Noise(); noise != nil {
		*noise, spread = noise.With(r.Noise), cmp.Or(floats.Norm(d.Rows.Y, 2)/math.Sqrt(float64(len(y))), spread)
		if noise.Start == 0 && !r.Kernel.Has("white") {
			if err := j.Data.CheckRepeats(); err != nil {
				return nil, err
			}
		}
		// These engines' jitter is a share of the scale, so on many exact rows tuning
		// would shrink the scale only to shrink the jitter. It sees the least noise
		// in its place.
		if noise.Start == 0 && r.Engine.Is(catalog.Exact, catalog.Vecchia) {
			noise.Start, d.noiseless = noise.Lower, true
		}
	}
	_, values := obs.Parameters(r.Likelihood)
	for i := range d.Own { // the engine of additive noise knows of no other parameter
		if own := &d.Own[i]; r.settled || obs.Adds(r.Likelihood) && !own.IsNoise() {
			own.Start, own.Fixed = cmp.Or(values[i], own.Start), true
		}
	}
	if d.Kernel, err = cov.Compile(cov.Sum(r.Kernel, d.member.Terms), d.frame, spread); err != nil {
		return nil, err
	}
	if r.Encoding != nil {
		setTablePriors(d.Kernel.Summands()[:d.ownTerms], d.Kernel, j.Data.Classes != nil)
	}
	if err := j.equip(&d.member, r.Engine, d.Kernel); err != nil {
		return nil, err
	}
	if d.Engine = d.member.Method; j.Tune == TuneLOO {
		if !r.Engine.Is(catalog.Exact) {
			return nil, fmt.Errorf("tuning by leave-one-out needs regression with the exact engine, not %s; choose that engine, or tune by the evidence", r.Engine)
		}
		d.Engine = exact.Engine{LeaveOneOut: true}
	}
	return d, r.Engine.CheckMemory(d.Engine, d.Kernel.Start(), d.Rows)
}

// equip gives a member the named engine.
func (j job) equip(m *model.Member, name catalog.Engine, k *cov.Kernel) (err error) {
	m.Engine = name
	m.Method, err = name.Build(catalog.Setting{
		Likelihood: m.Likelihood, Kernel: k, Classes: len(j.Data.Classes), Prior: j.Prior, Seed: j.Seed,
		KnownNoise: j.noise().Kind == param.Fixed || j.noise().Given() && j.Tune == TuneNone,
	})
	return err
}

// at returns the member that the draft becomes at θ, yet to be conditioned.
func (d *draft) at(theta []float64) *model.Member {
	m := d.member
	m.Kernel, m.Likelihood = cov.Sum(d.Kernel.At(theta).Tree().Operands(cov.SumName)[:d.ownTerms]...), d.LikelihoodAt(theta)
	if d.noiseless {
		m.Likelihood = obs.WithNoise(m.Likelihood, 0)
	}
	return &m
}

// maximize plans a draft by tuning it on the given rows.
func (j job) maximize(ctx context.Context, d *draft, rows engine.Rows) (plan, error) {
	starts := search.PeriodStarts(d.Kernel, frame.Frame{X: rows.X, Columns: d.frame.Columns}, rows.Y)
	for i := range starts {
		starts[i] = append(starts[i], param.Starts(d.Own)...)
	}
	if !j.tunes() {
		return plan{draft: d, optima: []tune.Optimum{{Theta: append(starts, param.Starts(d.Slots()))[0], Converged: true}}}, nil
	}
	settings := tune.Settings{Restarts: cmp.Or(j.Restarts, restarts+min(len(starts), periodRestarts)), Starts: starts, Seed: j.Seed, Search: optim.Settings{Tolerance: tolerance}}
	if j.Tune == TuneEvidence {
		// The optimum itself was asked for, and with few rows it is cheap to polish.
		n := float64(len(rows.Y))
		settings.Search.Tolerance = min(tolerance, max(1e-6, n*n/4e9))
	}
	problem := d.Problem
	problem.Rows, problem.Progress = rows, j.stage("tuning", 0)
	optima, err := tune.Maximize(ctx, problem, settings)
	return plan{draft: d, optima: optima}, err
}
