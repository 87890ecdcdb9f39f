package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/penalized"
	"github.com/ockham-gp/ockham/internal/engine/weights"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/internal/text/expr"
	"github.com/ockham-gp/ockham/kernel"
)

// EngineWeights is exact inference in weight space, for a basis or a sum of basis,
// constant and linear kernels. With p weights it takes O(np²) time and O(p²)
// memory, and EngineAuto chooses it where that is cheaper.
const EngineWeights Engine = "weights"

// EngineLeastSquares makes the point estimates of the priors basis.Flat, Ridge,
// Lasso and Lq, which choose it themselves. It has no evidence.
const EngineLeastSquares Engine = "least-squares"

func linearEngines() []engineKind {
	kind := func(name Engine, e engine.Engine) engineKind {
		return engineKind{
			name: string(name), likelihoods: []Likelihood{Gaussian},
			build: func(map[string]*expr.Node, engineSetting) (engine.Engine, error) { return e, nil },
		}
	}
	return []engineKind{kind(EngineWeights, weights.Engine{}), kind(EngineLeastSquares, penalized.Engine{})}
}

func specOf(b basis.Basis) feature.Spec { return opaque.Box[feature.Spec](b).Open() }

func (m Model) prior() linear.Prior { return opaque.Box[linear.Prior](m.Prior).Open() }

func (m Model) isLinear() bool { return len(specOf(m.Basis).Terms) > 0 }

func (m Model) validateLinear() error {
	prior, chosen := m.prior(), Engine(m.Engine.name())
	mean, _, _ := m.Mean.parse()
	switch {
	case m.isLinear() && m.tree().Name != "":
		return errors.New("a model has a kernel or a basis, not both; add them as kernels, as in rbf + basis(linear)")
	case !m.isLinear() && (prior.Kind != linear.Normal || !prior.IsStandard()):
		return fmt.Errorf("the prior %s is on the weights of a basis; give a basis too, such as linear", m.Prior.Rounded(4))
	case chosen == EngineLeastSquares && !prior.IsPoint():
		return fmt.Errorf("engine %s needs a basis and the prior flat, ridge, lasso or lq; give those, and leave the engine out", chosen)
	case chosen != "" && (prior.IsPoint() && chosen != EngineLeastSquares || prior.IsGeneral() && chosen != EngineWeights):
		return fmt.Errorf("engine %s cannot use the prior %s; leave the engine out", chosen, m.Prior.Rounded(4))
	case prior.IsPoint() && (mean == MeanConstant || mean == MeanLinear):
		return fmt.Errorf("the prior %s cannot add an uncertain mean; put those terms in the basis, and leave the mean out", m.Prior)
	case prior.IsPoint() && m.Tune != "" && m.Tune != TuneAuto && m.Tune != TuneNone:
		return fmt.Errorf("the prior %s has no evidence to tune by; leave the tuning out, or use a normal or ard prior", m.Prior)
	}
	if err := prior.Check(); err != nil {
		return fmt.Errorf("prior: %w", err)
	}
	return nil
}

// linearRecipe is regression on the model's basis, with the mean that suits it.
func (j job) linearRecipe() (recipe, error) {
	prior, spec := j.prior(), specOf(j.Basis)
	r := j.regression(prior.Leaf(spec))
	r.mean = cmp.Or(j.Mean, MeanZero)
	if j.Mean != "" || !prior.IsStandard() || prior.IsPoint() || !spec.HasConstant() {
		return r, nil
	}
	// Once the average is taken off, the evidence would shrink the constant's prior
	// to nothing, and the doubt about the level with it. A term that is not tuned
	// keeps that doubt.
	y, err := (&member{log: r.log}).transformed(j.data)
	if err != nil {
		return r, err
	}
	_, spread := levelAndSpread(y)
	level := cov.Leaf("constant").Set("scale", param.Value{Kind: param.Fixed, Number: spread})
	r.kernel, r.mean = cov.Sum(r.kernel, level), MeanAverage
	return r, nil
}

func (j job) fitLinear(ctx context.Context) (p *Posterior, err error) {
	r, err := j.linearRecipe()
	switch {
	case err != nil:
		return nil, err
	case j.prior().IsPoint():
		p, err = j.fitPoint(ctx, r)
	case j.prior().IsGeneral():
		p, err = j.fitWeights(ctx, r)
	default:
		p, err = j.fitRegression(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	leaf := p.best().kernel.Operands(cov.SumName)[0]
	p.summary.Basis, p.summary.Prior = leaf.Basis.Spec.Format(-1), j.Prior.String()
	if scales := len(leaf.Values["scale"]); j.prior().Kind == linear.ARD && j.tunes() && 2*scales > len(j.data.y) {
		p.summary.Warnings = append(p.summary.Warnings, fmt.Sprintf("ard tunes %d scales on %d rows, so it may fit the noise and be too sure; check it by cross-validation, or use the lasso", scales, len(j.data.y)))
	}
	return p, nil
}

// suitsWeights reports whether a Gaussian recipe is to be fitted in weight space.
// Left to choose, it is if it can be and there are more rows than weights, or so
// few weights that the better accuracy of QR comes free.
func (j job) suitsWeights(r recipe) bool {
	const few = 200
	if chosen := Engine(r.engine.name()); chosen != "" {
		return chosen == EngineWeights
	}
	noiseless := r.noise.Given() && r.noise.Initial() == 0
	if j.Tune == TuneLOO || noiseless && (j.data.noiseSD == nil || slices.Contains(j.data.noiseSD, 0)) {
		return false
	}
	k, err := cov.Compile(r.kernel, j.data.Frame, 1)
	if err != nil {
		return false
	}
	features, finite := k.At(param.Starts(k.Slots)).Features()
	return finite && len(features.SD) <= max(len(j.data.y), few)
}

// fitWeights reads the rows once, where it can, for tuning and conditioning both.
func (j job) fitWeights(ctx context.Context, r recipe) (*Posterior, error) {
	// QR resolves a far smaller noise than a covariance matrix can, and a good
	// instrument has one.
	const finerNoise = 1e-5
	r.engine = EngineWeights
	d, err := j.draft(r)
	if err != nil {
		return nil, err
	}
	if d.Noise.Prior.Family == param.Flat {
		d.Noise.Lower *= finerNoise
	}
	prior, err := j.prior().General()
	if err != nil {
		return nil, err
	}
	j.stage("summarizing", 0)
	method, prepared, err := weights.Engine{Prior: prior}.Prepare(ctx, d.Kernel.At(param.Starts(d.Kernel.Slots)), d.Rows)
	if err != nil {
		return nil, err
	}
	d.Engine, d.member.preset = method, method
	tuned := *d
	if prepared {
		tuned.Rows = d.Rows.Pick(nil) // or the driver would explore on subsets, to no gain
	}
	optima, err := j.maximize(ctx, &tuned)
	if err != nil {
		return nil, err
	}
	return j.conclude(ctx, d, optima)
}

// pointDraft returns the draft of a point estimate, and its engine.
func (j job) pointDraft(r recipe) (*draft, penalized.Engine, error) {
	method := penalized.Engine{Q: j.prior().Power(), Lambda: j.prior().Lambda, Seed: j.Seed}
	method.KnownNoise = r.noise.Kind == param.Fixed || r.noise.Given() && j.Tune == TuneNone
	r.engine = EngineLeastSquares
	d, err := j.draft(r)
	return d, method, err
}

func (j job) fitPoint(ctx context.Context, r recipe) (*Posterior, error) {
	d, method, err := j.pointDraft(r)
	if err != nil {
		return nil, err
	}
	j.stage("estimating", 0)
	m := d.at(param.Starts(d.Slots()))
	m.preset = method
	if err := m.condition(ctx, j.data); err != nil {
		return nil, err
	}
	m.noise = m.posterior.(penalized.Estimate).Noise()
	p := &Posterior{data: j.data, members: []*member{m}, summary: Summary{Tuning: TuneNone, Converged: true}}
	if method.Q > 0 && method.Lambda == 0 {
		p.summary.Notes = []string{"cross-validation chose lambda, for functions scaled to unit variance and with no penalty on the constant"}
	}
	return p, nil
}

func (o LoadOptions) parse(text string) (cov.Tree, error) {
	var known cov.Known
	for _, d := range o.Kernels {
		known.Kernels = append(known.Kernels, treeOf(kernel.Custom(d, kernel.Own{})).Custom)
	}
	for _, d := range o.Bases {
		known.Bases = append(known.Bases, specOf(basis.Custom(d)).Terms[0].Custom)
	}
	return cov.Parse(text, known)
}
