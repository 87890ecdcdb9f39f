package fit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Spec is what the caller assumes. The root package's Model documents it.
type Spec struct {
	Kernel cov.Tree
	Basis  feature.Spec
	Prior  linear.Prior
	Mean   model.Mean
	Noise  []param.Value // one at most, in a valid Spec
	// Likelihood and Transform are names in package obs.
	Likelihood, Transform string
	Engine                catalog.Engine
	Tune, Bounds          string
	VaryingNoise          bool
}

// The ways of tuning.
const (
	TuneAuto     = "auto"
	TuneNone     = "none"
	TuneEvidence = "evidence"
	TuneLOO      = "loo"
	TuneNUTS     = "nuts"
)

// chosen is nil if the likelihood is left to the data.
func (m Spec) chosen() obs.Likelihood { return obs.FindLikelihood(m.Likelihood) }

// values is what a numeric target is taken for.
func (m Spec) values() obs.Values {
	switch {
	case m.chosen() != nil:
		return m.chosen().Traits().Values
	case m.Engine.Is(catalog.OneVsRest, catalog.Calibrated, catalog.Generative):
		return obs.Labels
	}
	return obs.Measurements
}

// adds reports whether a numeric target gets additive noise.
func (m Spec) adds() bool { return m.chosen() == nil || obs.Adds(m.chosen()) }

func (m Spec) isLinear() bool { return len(m.Basis.Terms) > 0 }

// HasOwn reports whether the model has a kernel or basis of the caller's own.
func (m Spec) HasOwn() bool {
	return m.Kernel.HasOwn() || cov.BasisLeaf(cov.Basis{Spec: m.Basis}).HasOwn()
}

func (m Spec) searches() bool { return m.Kernel.Name == "auto" }

// isDefault reports whether the kernel is ours to choose.
func (m Spec) isDefault() bool { return m.Kernel.Name == "" && !m.isLinear() }

// IsAutomatic reports whether the whole model is ours to choose.
func (m Spec) IsAutomatic() bool {
	auto := func(name string) bool { return name == "" || name == "auto" }
	// These are what an exposure and trials imply, and leave the inputs to us.
	implied := slices.Contains([]string{"", obs.NegativeBinomial{}.Traits().Name, obs.Binomial{}.Traits().Name}, m.Likelihood)
	return m.isDefault() && m.Mean == "" && m.Noise == nil && !m.VaryingNoise && implied && auto(m.Transform) && auto(m.Tune) && m.Engine.Name() == ""
}

// bounds is nil if none were stated.
func (m Spec) bounds() (*obs.Limits, error) {
	if m.Bounds == "" {
		return nil, nil
	}
	low, high, found := strings.Cut(m.Bounds, ":")
	var limits obs.Limits
	var lowErr, highErr error
	limits.Low, lowErr = strconv.ParseFloat(cmp.Or(strings.TrimSpace(low), "-Inf"), 64)
	limits.High, highErr = strconv.ParseFloat(cmp.Or(strings.TrimSpace(high), "+Inf"), 64)
	if !found || lowErr != nil || highErr != nil || !(limits.Low < limits.High) {
		return nil, fmt.Errorf("the bounds are %q; write LOW:HIGH, as in 0:100, and leave blank a side that has none", m.Bounds)
	}
	return &limits, nil
}

func (m Spec) noise() param.Value {
	if len(m.Noise) > 0 {
		return m.Noise[0]
	}
	return param.Value{}
}

func (m Spec) name() string {
	if m.isLinear() {
		return "basis " + m.Basis.Format(-1)
	}
	return cmp.Or(m.Kernel.String(), "the default kernel")
}

// forSeries asks for a kernel search where the rest leaves room for one.
func (m Spec) forSeries(data dataset.Data) Spec {
	searching := m
	if searching.Kernel = cov.Leaf("auto"); m.isDefault() && data.Labels == nil && searching.Validate() == nil {
		return searching
	}
	return m
}

// Forecaster reports whether the model of a series of numbers is the forecaster's to choose.
func (m Spec) Forecaster() bool { return m.forSeries(dataset.Data{}).searches() }

// Validate reports the faults that need no data to see.
func (m Spec) Validate() error {
	return errors.Join(
		oneOf("likelihood", m.Likelihood, obs.LikelihoodNames()...),
		oneOf("transform", m.Transform, append([]string{"auto"}, obs.TransformNames()...)...),
		oneOf("tuning", m.Tune, TuneAuto, TuneNone, TuneEvidence, TuneLOO, TuneNUTS),
		m.Mean.Check(), m.Engine.Check(), m.validateNoise(), m.validateRowNoise(), m.validateSearch(), m.validateLinear(),
	)
}

func oneOf(what, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("unknown %s %q; %s", what, value, spelling.Hint(value, choices))
}

func (m Spec) validateRowNoise() error {
	_, heavy := m.chosen().(obs.HeavyTailed)
	_, err := m.bounds()
	switch {
	case m.VaryingNoise && m.Noise != nil:
		return errors.New("a noise that varies has no one value; leave the value out")
	case (m.VaryingNoise || heavy) && m.Prior.IsPoint():
		return fmt.Errorf("the prior %s takes the noise to be normal and even; use a normal or ard prior", m.Prior.Format(-1))
	}
	return err
}

func (m Spec) validateNoise() error {
	noise := m.noise()
	if len(m.Noise) > 1 || noise.Kind == param.Shared || noise.Years {
		return errors.New("noise: that is not one standard deviation; give a number, fixed(…) or a prior")
	}
	if err := noise.Check(true); err != nil {
		return fmt.Errorf("noise: %w", err)
	}
	return nil
}

// validateSearch refuses the settings that a search would have to ignore.
func (m Spec) validateSearch() error {
	switch engine := m.Engine.Name(); {
	case !m.searches() && m.Kernel.Has("auto"):
		return errors.New("kernel auto cannot be combined with other kernels; use it alone")
	case !m.searches():
		return nil
	case !m.adds():
		return fmt.Errorf("the kernel search is for regression, not the %s likelihood; write a kernel, or leave it out for the default", m.Likelihood)
	case m.Tune == TuneNone:
		return errors.New("kernel auto has no values until it is tuned; write a kernel, or leave out tuning none")
	case m.Mean != "" && m.Mean != model.MeanConstant:
		return fmt.Errorf("kernel auto finds the level and the trend itself; leave out the mean %s, or write a kernel", m.Mean)
	case engine != "" && engine != catalog.Exact:
		return fmt.Errorf("kernel auto chooses an engine to suit the kernel that it finds; leave out the engine %s, or write a kernel", m.Engine)
	}
	return nil
}

func (m Spec) validateLinear() error {
	prior, chosen := m.Prior, m.Engine.Name()
	switch {
	case m.isLinear() && m.Kernel.Name != "":
		return errors.New("a model has a kernel or a basis, not both; add them as kernels, as in rbf + basis(linear)")
	case !m.isLinear() && (prior.Kind != linear.Normal || !prior.IsStandard()):
		return fmt.Errorf("the prior %s is on the weights of a basis; give a basis too, such as linear", prior.Format(4))
	case chosen == catalog.LeastSquares && !prior.IsPoint():
		return fmt.Errorf("engine %s needs a basis and the prior flat, ridge, lasso or lq; give those, and leave the engine out", chosen)
	case chosen != "" && (prior.IsPoint() && chosen != catalog.LeastSquares || prior.IsGeneral() && chosen != catalog.Weights):
		return fmt.Errorf("engine %s cannot use the prior %s; leave the engine out", chosen, prior.Format(4))
	case prior.IsPoint() && m.Mean.Is(model.MeanConstant, model.MeanLinear):
		return fmt.Errorf("the prior %s cannot add an uncertain mean; put those terms in the basis, and leave the mean out", prior.Format(-1))
	case prior.IsPoint() && m.Tune != "" && m.Tune != TuneAuto && m.Tune != TuneNone:
		return fmt.Errorf("the prior %s has no evidence to tune by; leave the tuning out, or use a normal or ard prior", prior.Format(-1))
	}
	if err := prior.Check(); err != nil {
		return fmt.Errorf("prior: %w", err)
	}
	return nil
}
