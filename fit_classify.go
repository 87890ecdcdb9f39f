package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
)

// classifies reports whether the model takes even a numeric target for labels.
func (m Model) classifies() bool {
	return m.Likelihood.Classifies() || m.Likelihood == "" && slices.Contains([]Engine{EngineOneVsRest, EngineCalibrated, EngineGenerative}, Engine(m.Engine.name()))
}

// fitNonGaussian fits a classifier, or a model of counts.
func (j job) fitNonGaussian(ctx context.Context) (*Posterior, error) {
	if err := cmp.Or(j.checkTarget(), j.checkNonGaussian()); err != nil {
		return nil, err
	}
	r, err := j.nonGaussian()
	if err != nil {
		return nil, err
	}
	p, err := j.tuneNonGaussian(ctx, r)
	if err != nil {
		return nil, err
	}
	p.summary.Warnings = append(j.data.absentClassWarnings(), p.summary.Warnings...)
	if r.likelihood == Poisson {
		p.summary.Warnings = append(p.summary.Warnings, p.countWarnings(ctx)...)
	}
	return p, nil
}

func (j job) tuneNonGaussian(ctx context.Context, r recipe) (*Posterior, error) {
	if r.engine.name() == string(EngineGenerative) {
		j.Tune = TuneNone
	}
	d, err := j.draft(r)
	if err != nil {
		return nil, err
	}
	if j.Tune == TuneAuto && j.data.classes != nil && j.tree().Name == "" && !j.isLinear() {
		return j.fitDefaultClassifier(ctx, r, d)
	}
	all := d.Rows
	note := j.thin(d)
	optima, err := j.maximize(ctx, d)
	if err != nil {
		return nil, err
	}
	d.Rows = all
	return j.concludeWith(ctx, d, optima, note)
}

func (j job) checkTarget() error {
	o := j.data
	switch classes := len(o.classes); {
	case o.classes == nil:
		return o.checkCounts()
	case j.Likelihood != "" && !j.Likelihood.Classifies():
		return fmt.Errorf("the %s likelihood needs numbers, and %s holds labels such as %q; choose another target, or leave the likelihood out", j.Likelihood, o.target, o.classes[0])
	case classes == 1:
		return fmt.Errorf("%s has only one class, %q, so there is nothing to tell apart; add rows of another class, or choose another target", o.target, o.classes[0])
	case classes > 4 && 2*classes > len(o.y) && slices.ContainsFunc(o.classes, isFraction):
		return fmt.Errorf("%s has %d different values in %d rows, as a measurement would; to predict it as a number, leave the engine out and do not ask for classes", o.target, classes, len(o.y))
	case classes > obs.MaxClasses || classes > 50 && 2*classes > len(o.y):
		return fmt.Errorf("%s has %d classes in %d rows, as a name or a measurement would; choose another target, or merge the rare classes", o.target, classes, len(o.y))
	}
	return nil
}

func isFraction(label string) bool {
	v, err := strconv.ParseFloat(label, 64)
	return err == nil && finite(v) && v != math.Trunc(v)
}

// absentClassWarnings names a class that a holdout has left with no rows.
func (o *observations) absentClassWarnings() (warnings []string) {
	seen := make([]bool, len(o.classes))
	for i := 0; i < len(o.y) && o.classes != nil; i++ {
		seen[int(o.y[i])] = true
	}
	for class, label := range o.classes {
		if !seen[class] {
			warnings = append(warnings, fmt.Sprintf("every row of the class %q is held out, so the model cannot learn it; hold out less, or cross-validate", label))
		}
	}
	return warnings
}

// checkNonGaussian refuses the settings that would otherwise be ignored.
func (j job) checkNonGaussian() error {
	mean, _, _ := j.Mean.parse()
	switch {
	case j.noise().Given() || j.data.noiseSD != nil:
		return errors.New("classes and counts have no noise to set; leave it out, or add white to the kernel")
	case j.Transform == TransformLog:
		return errors.New("the log transform is for a measured target, not for classes or counts; leave it out")
	case j.searches():
		return errors.New("the kernel search is for regression; for classes or counts write a kernel, or leave it out for the default")
	case mean == meanMoving:
		return errors.New("a moving average is for a measured target; for classes or counts use the zero, average, constant or linear mean")
	case j.Engine.name() == string(EngineGenerative) && (j.tree().Name != "" || j.isLinear() || mean != "" || j.Tune != TuneAuto && j.Tune != TuneNone):
		return errors.New("the generative engine models the inputs themselves, with no kernel, basis, mean or tuning; leave those out")
	case j.Tune == TuneLOO:
		return errors.New("tuning by leave-one-out is for regression; for classes or counts tune by the evidence")
	}
	return nil
}

// nonGaussian fills in the model's defaults.
func (j job) nonGaussian() (recipe, error) {
	r := recipe{kernel: j.tree(), mean: cmp.Or(j.Mean, MeanConstant), likelihood: j.defaultLikelihood(), spread: 1}
	r.level, r.engine = j.data.typicalLatent(r.likelihood), j.defaultEngine(r.likelihood)
	if r.likelihood != Poisson {
		r.spread = 2
	}
	switch {
	case j.isLinear():
		prior, spec := j.prior(), specOf(j.Basis)
		if prior.IsPoint() || prior.IsGeneral() {
			return r, fmt.Errorf("the prior %s is for a measured target; for classes or counts use normal(sd=…) or ard", j.Prior)
		}
		if r.kernel = prior.Leaf(spec); !prior.IsStandard() || !spec.HasConstant() {
			r.mean = cmp.Or(j.Mean, MeanZero) // the model is exactly as written
		}
	case r.engine.name() == string(EngineGenerative):
		r.kernel, r.mean = cov.Leaf("constant").Set("scale", param.Value{Kind: param.Fixed, Number: 1}), MeanZero
	case r.kernel.Name != "":
	case r.likelihood == Poisson && r.engine.name() == string(EngineSparse):
		r.kernel = cov.Leaf("matern52") // inducing points cannot see a white term
	case r.likelihood == Poisson:
		// Real counts vary more than Poisson's, and white gives each its own rate.
		r.kernel = cov.Sum(cov.Leaf("matern52"), cov.Leaf("white"))
	default:
		r.kernel = cov.Leaf("rbf").Set("length", param.Value{Kind: param.Shared})
	}
	return r, nil
}

func (j job) defaultLikelihood() Likelihood {
	name := Engine(j.Engine.name())
	switch {
	case j.Likelihood != "":
		return j.Likelihood
	case name == EngineGenerative:
		return Softmax
	case name != EngineLaplace && (name != "" || !j.isLinear()):
		return Probit // its averages have a closed form
	case len(j.data.classes) > 2:
		return Softmax
	}
	return Logistic
}

// functions is how many latent functions the model has.
func (o *observations) functions() int {
	if len(o.classes) > 2 {
		return len(o.classes)
	}
	return 1
}

// defaultEngine resolves auto, and puts a two-class engine under one-vs-rest if
// there are more classes.
func (j job) defaultEngine(l Likelihood) Engine {
	// About half a minute of expectation propagation on two cores.
	const mostDenseWork = 2e11
	n, functions := float64(len(j.data.y)), float64(j.data.functions())
	dense := functions*n*n*n <= mostDenseWork && 8*(functions+4)*n*n < float64(memory.Limit())/2
	chosen := j.Engine
	switch {
	case chosen.name() != "":
	case j.isLinear() || l == Softmax:
		chosen = EngineLaplace
	case l == Poisson && dense:
		chosen = EngineEP // in a run of zeros the mode is far above most of the posterior
	case l == Poisson:
		chosen = Engine(fmt.Sprintf("%s(inducing=%d)", EngineSparse, classifierInducing))
	case dense:
		chosen = EngineCalibrated
	default:
		chosen = Engine(fmt.Sprintf("%s(over=%s(inducing=%d))", EngineCalibrated, EngineSparse, classifierInducing))
	}
	if functions > 1 && l != Softmax && slices.Contains([]Engine{EngineLaplace, EngineEP, EngineSparse}, Engine(chosen.name())) {
		return EngineOneVsRest + "(over=" + chosen + ")"
	}
	return chosen
}

// typicalLatent is the constant function that fits best, kept finite by half a
// row. With a function for each class, a common level means nothing.
func (o *observations) typicalLatent(l Likelihood) float64 {
	total, n := floats.Sum(o.y)+0.5, float64(len(o.y))
	switch {
	case l == Poisson:
		return math.Log(total / n)
	case l == Softmax || len(o.classes) > 2:
		return 0
	case l == Probit:
		return distuv.UnitNormal.Quantile(total / (n + 1))
	}
	return math.Log(total / (n + 1 - total))
}
