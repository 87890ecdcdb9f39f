package ockham

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/kernel"
)

// Model is what is assumed about the data: a mean, a kernel or a basis, and a
// likelihood. Whatever is left zero is chosen from the data. In JSON each part
// is the text that the command's flag of that name takes.
type Model struct {
	// Kernel is the covariance of the function. For regression the default is
	// Matérn 5/2 with a length per column, or past 2,500 rows whichever Matérn
	// the evidence favours. kernel.Auto searches more widely.
	Kernel kernel.Kernel `json:"kernel,omitzero"`
	// Basis makes the model a linear one, in place of a Kernel.
	Basis basis.Basis `json:"basis,omitzero"`
	// Prior is on the weights of the Basis.
	Prior basis.Prior `json:"prior,omitzero"`
	Mean  Mean        `json:"mean,omitzero"`
	// Noise is the standard deviation of a Gaussian likelihood. Use
	// kernel.Fixed(0) for exact observations.
	Noise      kernel.Param `json:"noise,omitzero"`
	Likelihood Likelihood   `json:"likelihood,omitzero"`
	Transform  Transform    `json:"transform,omitzero"`
	Engine     Engine       `json:"engine,omitzero"`
	Tune       Tuning       `json:"tune,omitzero"`
}

// Likelihood is how an observation arises from the function. The default is
// Gaussian for a numeric target, and a calibrated classifier for labels.
type Likelihood string

// The likelihoods.
const (
	Gaussian Likelihood = "gaussian"
	Logistic Likelihood = "logistic"
	Probit   Likelihood = "probit"
	Softmax  Likelihood = "softmax"
	Poisson  Likelihood = "poisson" // counts, with the function as the log rate
)

// Classifies reports whether the likelihood is one of class labels.
func (l Likelihood) Classifies() bool { return l == Logistic || l == Probit || l == Softmax }

// Transform is what is done to a numeric target before it is modelled.
// Predictions and the evidence are always of the target itself.
type Transform string

// The transforms.
const (
	TransformAuto Transform = "auto" // the default: none, unless a kernel search finds that the log is better
	TransformNone Transform = "none"
	TransformLog  Transform = "log" // the kernel and the noise then describe log y
)

// Tuning is how hyperparameters are chosen.
type Tuning string

// The ways of tuning.
const (
	TuneAuto     Tuning = "auto"     // the default: the evidence, with weak priors from the data
	TuneNone     Tuning = "none"     // the values as given
	TuneEvidence Tuning = "evidence" // the evidence, with only the priors that were written
	TuneLOO      Tuning = "loo"      // the leave-one-out log predictive density
	TuneNUTS     Tuning = "nuts"     // none are chosen: predictions average over their posterior
)

// Validate reports the faults in a model that need no data to see.
func (m Model) Validate() error {
	_, _, meanErr := m.Mean.parse()
	_, engineErr := m.Engine.parse()
	return errors.Join(
		oneOf("likelihood", m.Likelihood, Gaussian, Logistic, Probit, Softmax, Poisson),
		oneOf("transform", m.Transform, TransformAuto, TransformNone, TransformLog),
		oneOf("tuning", m.Tune, TuneAuto, TuneNone, TuneEvidence, TuneLOO, TuneNUTS),
		meanErr, engineErr, m.validateNoise(), m.validateSearch(), m.validateLinear(),
	)
}

func oneOf[T ~string](what string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("unknown %s %q; %s", what, value, spelling.Hint(string(value), names))
}

func (m Model) validateNoise() error {
	noise := m.noise()
	if len(opaque.Box[[]param.Value](m.Noise).Open()) > 1 || noise.Kind == param.Shared || noise.Years {
		return fmt.Errorf("noise: %s is not one standard deviation; give a number, fixed(…) or a prior", m.Noise)
	}
	if err := noise.Check(true); err != nil {
		return fmt.Errorf("noise: %w", err)
	}
	return nil
}

func (m Model) noise() param.Value {
	if values := opaque.Box[[]param.Value](m.Noise).Open(); len(values) > 0 {
		return values[0]
	}
	return param.Value{}
}

func (m Model) tree() cov.Tree { return treeOf(m.Kernel) }

func treeOf(k kernel.Kernel) cov.Tree { return opaque.Box[cov.Tree](k).Open() }

func kernelOf(tree cov.Tree) kernel.Kernel { return kernel.Kernel(opaque.Wrap(tree)) }
